COMMIT  ?= $(shell git rev-parse HEAD 2>/dev/null)
VERSION ?= $(patsubst v%,%,$(shell git describe --tags --dirty 2>/dev/null || echo 0.0.0-$$(git describe --always --dirty 2>/dev/null || echo unknown)))
CLI     := github.com/uidready/uidready/cmd/internal/cli
LDFLAGS := -X $(CLI).version=$(VERSION) -X $(CLI).commit=$(COMMIT)
RELEASE := go run ./cmd/internal/release

# The product needs no C. With the same settings everywhere, the tests and the builds share what is compiled.
export CGO_ENABLED := 0
export GOFLAGS     := $(shell go env GOFLAGS) -trimpath

.PHONY: build agent test test-services test-race lint demo dist image bases accuracy bench bench-images

build:
	go build -ldflags '$(LDFLAGS)' -o bin/uidready ./cmd/uidready

# The agent that verify puts into containers is committed, so that "go install" needs no second step.
# Its bytes depend on the Go release, so that is fixed.
AGENT    := scanner/trial/internal/agent
AGENT_GO := go1.26.8

agent:
	set -e; for arch in amd64 arm64; do \
		GOTOOLCHAIN=$(AGENT_GO) GOOS=linux GOARCH=$$arch GOAMD64=v1 GOARM64=v8.0 \
			go build -buildvcs=false -ldflags '-s -w -buildid=' -o $(AGENT)/built/$$arch ./$(AGENT)/program; \
		gzip -dc $(AGENT)/built/$$arch.gz 2>/dev/null | cmp -s - $(AGENT)/built/$$arch || gzip -9nc $(AGENT)/built/$$arch >$(AGENT)/built/$$arch.gz; \
		rm $(AGENT)/built/$$arch; \
	done

test:
	go test ./...

# The packages that have tests against podman, Docker, a registry, an API server or Chromium.
# Go's cache of results knows nothing of those, so it is not used.
test-services:
	go test -tags services -count 1 -p 1 -timeout 40m $(sort $(dir $(shell find . -name '*_services_test.go')))

# The packages that share data between goroutines. The runs of a trial go side by side under any engine, so one will do.
test-race: export CGO_ENABLED := 1
test-race:
	go test -race ./layers/... ./scanner ./scanner/trial/... ./fixups
	go test -race -tags services -count 1 -run '(Companions.*|RunsWithWhatItsPodAdds|AnInterruptionLeavesNothing)/docker' ./scanner/trial

# The linter's cache holds absolute paths, so it gives false results to any other checkout.
lint:
	go vet -tags services ./...
	GOLANGCI_LINT_CACHE=$(CURDIR)/bin/lint-cache golangci-lint run

demo: build
	go run ./testimages/demo bin/uidready

PLATFORMS ?= linux_amd64 linux_arm64 darwin_amd64 darwin_arm64 windows_amd64 windows_arm64
ARCHIVES  := $(foreach p,$(PLATFORMS),dist/uidready_$(VERSION)_$p$(if $(filter windows_%,$p),.zip,.tar.gz))

# $(call compile,OS,ARCH,DIR)
compile = GOOS=$1 GOARCH=$2 go build -ldflags '-s -w $(LDFLAGS)' -o $3/ ./cmd/uidready

dist: build
	rm -rf dist/stage dist/uidready_*
	mkdir -p dist/stage/completions
	cp -r LICENSE README.md CHANGELOG.md docs/examples/helm-plugin docs/examples/kustomize-function.yaml dist/stage/
	bin/uidready completion bash >dist/stage/completions/uidready.bash
	bin/uidready completion zsh >dist/stage/completions/_uidready
	bin/uidready completion fish >dist/stage/completions/uidready.fish
	bin/uidready completion powershell >dist/stage/completions/uidready.ps1
	set -e; for archive in $(ARCHIVES); do \
		platform=$${archive#dist/uidready_$(VERSION)_}; platform=$${platform%%.*}; \
		$(call compile,$${platform%_*},$${platform#*_},dist/stage); \
		$(RELEASE) archive dist/stage $$archive; \
		rm dist/stage/uidready*; \
	done
	rm -r dist/stage
	$(RELEASE) checksums dist/checksums.txt $(ARCHIVES)

ARCH  ?= $(shell go env GOARCH)
IMAGE ?= localhost/uidready:latest

image:
	$(call compile,linux,$(ARCH),dist/image)
	$(RELEASE) image dist/image/uidready $(ARCH) $(IMAGE) dist/uidready-image.tar
	rm -r dist/image
	@echo "$(IMAGE) is in dist/uidready-image.tar"

# The rest needs root on Debian 12, with the programs that .ci/install brings.
STORE       ?= $(or $(TMPDIR),/tmp)/uidready-accuracy
SETS        ?= $(patsubst %/labels.tsv,%,$(wildcard testimages/corpus/*/labels.tsv))
BENCH_IMAGE ?= oci:$(STORE)/open

bases:
	testimages/corpus/bases.sh

accuracy: build bases
	go run ./testimages/accuracy -store $(STORE) $(ACCURACY_FLAGS) $(SETS)

bench: build $(if $(filter oci:$(STORE)/open,$(BENCH_IMAGE)),bench-images)
	go run ./testimages/bench -image $(BENCH_IMAGE) $(BENCH_FLAGS)

bench-images: bases
	go run ./testimages/accuracy -store $(STORE) -steps build testimages/corpus/open
