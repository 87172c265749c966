# Makes "uidready patch" a function for kustomize. uidready must be on PATH.
# List this file under "transformers:" in kustomization.yaml, and run:
#   kustomize build --enable-alpha-plugins --enable-exec .
apiVersion: v1
kind: ConfigMap
metadata:
  name: uidready
  annotations:
    config.kubernetes.io/function: |
      exec: {path: uidready, args: [patch, "-"]}
# Flags of uidready patch, without their dashes.
data:
  openshift: "4.22"
