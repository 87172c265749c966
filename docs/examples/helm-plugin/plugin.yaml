# Makes "uidready patch" a post-renderer for Helm 4. uidready must be on PATH.
#   helm plugin install THIS_DIRECTORY
#   helm install shop ./chart -n shop --post-renderer uidready --post-renderer-args=--namespace=shop
apiVersion: v1
type: postrenderer/v1
name: uidready
version: 1.0.0
runtime: subprocess
runtimeConfig:
  platformCommand:
    - command: uidready
      args: [patch, "-"]
