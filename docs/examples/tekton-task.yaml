# Logins come from the service account's registry secrets, which Tekton puts in $HOME/.docker.
apiVersion: tekton.dev/v1
kind: Task
metadata:
  name: uidready
spec:
  description: Fail the pipeline when an image will not run under OpenShift's arbitrary UID.
  params:
    - name: image
      description: The image to scan.
    - name: containerfile
      description: The file in the workspace that built the image. Leave it empty for an image that was built elsewhere.
      default: Dockerfile
    - name: uidready-image
      description: Where you pushed the result of `make image`.
    - name: flags
      type: array
      default: []
  workspaces:
    - name: source
      description: Holds the Containerfile and any .uidready.yaml, and receives the reports.
  steps:
    - name: scan
      image: $(params.uidready-image)
      workingDir: $(workspaces.source.path)
      env:
        - name: HOME
          value: /tekton/home
      args: [scan, $(params.image), --containerfile=$(params.containerfile), -o, uidready.json, -o, uidready.html, "$(params.flags[*])"]
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop: [ALL]
