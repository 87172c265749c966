# Add to .gitlab-ci.yml, in a stage after the job that pushes the image.
uidready:
  stage: test
  image: docker.io/library/golang:1.26
  variables:
    UIDREADY_SOURCE: https://gitlab.example.com/tools/uidready.git # your copy
    IMAGE: $CI_REGISTRY_IMAGE:$CI_COMMIT_SHA
    CONTAINERFILE: Dockerfile # the file that built the image
  script:
    - tools=$(mktemp -d)
    - git clone --quiet --depth 1 "$UIDREADY_SOURCE" "$tools/source"
    - go build -C "$tools/source" -o "$tools/uidready" ./cmd/uidready
    - login=$(printf '%s:%s' "$CI_REGISTRY_USER" "$CI_REGISTRY_PASSWORD" | base64 | tr -d '\n')
    - printf '{"auths":{"%s":{"auth":"%s"}}}' "$CI_REGISTRY" "$login" > "$tools/auth.json"
    - '"$tools/uidready" scan "$IMAGE" --containerfile "$CONTAINERFILE" --authfile "$tools/auth.json" -o uidready.xml -o uidready.html'
  artifacts:
    when: always
    paths: [uidready.html]
    reports:
      junit: uidready.xml
