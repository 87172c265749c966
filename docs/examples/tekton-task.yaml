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
    - name: uidready-image
      description: Where you pushed the result of `make image`.
    - name: flags
      type: array
      default: []
  workspaces:
    - name: source
      description: Holds .uidready.yaml, if there is one, and receives the reports.
  steps:
    - name: scan
      image: $(params.uidready-image)
      workingDir: $(workspaces.source.path)
      env:
        - name: HOME
          value: /tekton/home
      args: [scan, $(params.image), -o, uidready.json, -o, uidready.html, "$(params.flags[*])"]
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop: [ALL]
