# A small shop, as it might come from a plain Kubernetes cluster. docs/audit.md takes it to OpenShift.
apiVersion: v2
name: shop
version: 1.0.0
