VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
COMMIT  ?= $(shell git rev-parse HEAD 2>/dev/null)
CLI     := github.com/uidready/uidready/cmd/internal/cli
LDFLAGS := -X $(CLI).version=$(VERSION) -X $(CLI).commit=$(COMMIT)

.PHONY: build test test-services lint demo bases accuracy bench bench-images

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

# These need root on Debian 12, with the packages that .ci/run installs.
bases:
	testimages/corpus/bases.sh

SETS ?= $(dir $(wildcard testimages/corpus/*/labels.tsv))

accuracy: build bases
	go run ./testimages/accuracy $(ACCURACY_FLAGS) $(SETS)

CORPUS_STORE ?= $(or $(TMPDIR),/tmp)/uidready-accuracy
BENCH_IMAGE  ?= oci:$(CORPUS_STORE)/open

bench: build $(if $(filter oci:$(CORPUS_STORE)/open,$(BENCH_IMAGE)),bench-images)
	go run ./testimages/bench -image $(BENCH_IMAGE) $(BENCH_FLAGS)

bench-images: bases
	go run ./testimages/accuracy -store $(CORPUS_STORE) -steps build testimages/corpus/open
