name: uidready
description: Fail the job when an image will not run under OpenShift's arbitrary UID.
inputs:
  image:
    description: The image, spelled as podman spells it, such as docker-daemon:app:ci.
    required: true
  containerfile:
    description: The Containerfile or Dockerfile that built the image. With it, each finding points at its line.
    default: ""
  fail-on:
    description: error, warning or never. Left out, .uidready.yaml decides, or else it is error.
    default: ""
  sarif:
    description: The file to write for code scanning.
    default: uidready.sarif
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v5
      with:
        go-version: "1.26"
        cache: false
    - shell: bash
      run: go build -C "$GITHUB_ACTION_PATH/../../.." -o "$RUNNER_TEMP/uidready" ./cmd/uidready
    - shell: bash
      env:
        IMAGE: ${{ inputs.image }}
        CONTAINERFILE: ${{ inputs.containerfile }}
        FAIL_ON: ${{ inputs.fail-on }}
        SARIF: ${{ inputs.sarif }}
      run: |
        "$RUNNER_TEMP/uidready" scan "$IMAGE" ${CONTAINERFILE:+--containerfile "$CONTAINERFILE"} ${FAIL_ON:+--fail-on "$FAIL_ON"} \
          -o "sarif=$SARIF" -o "markdown=$GITHUB_STEP_SUMMARY"
