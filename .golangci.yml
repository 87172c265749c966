version: "2"
run:
  build-tags: [services]
  timeout: 20m
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, misspell, nolintlint, revive, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    misspell:
      ignore-rules: [mosquitto]
  exclusions:
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
