VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
COMMIT  ?= $(shell git rev-parse HEAD 2>/dev/null)
CLI     := github.com/uidready/uidready/cmd/internal/cli
LDFLAGS := -X $(CLI).version=$(VERSION) -X $(CLI).commit=$(COMMIT)

.PHONY: build test test-services lint demo

build:
	CGO_ENABLED=0 go build -ldflags '$(LDFLAGS)' -o bin/uidready ./cmd/uidready

test:
	go test ./...

# The same tests, and those against podman, Docker, a registry, an API server and Chromium.
test-services:
	go test -race -tags services -p 1 -timeout 60m ./...

lint:
	go vet -tags services ./...
	golangci-lint run

demo: build
	go run ./testimages/demo
