# SUITE is a suite file, or the name of a bundled one.
export SUITE ?= study.toml

COMMIT := $(shell git describe --always --dirty --abbrev=40 --exclude '*' 2>/dev/null)
GOFLAGS_BUILD := -trimpath -ldflags '-X example.com/optbench/runner.commit=$(COMMIT)'
GOLANGCI_LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

.PHONY: build bench test lint

build:
	go build $(GOFLAGS_BUILD) -o bin/optbench ./cmd/optbench

# Records, table and figures, and then the same trials under testing.B.
bench: build
	go test $(GOFLAGS_BUILD) -c -o bin/bench.test ./bench
	@bin/optbench run "$$SUITE"
	@out=$$(bin/optbench run "$$SUITE" --print-out) && \
	  { bin/bench.test -test.run '^$$' -test.bench '^BenchmarkTrial$$' -test.benchtime 100ms -suite "$$SUITE" >"$$out/bench.tmp" || { cat "$$out/bench.tmp"; exit 1; }; } && \
	  mv "$$out/bench.tmp" "$$out/bench.txt" && echo "timings  $$out/bench.txt (for go tool benchstat)"

test:
	go test ./...

bin/golangci-lint:
	GOBIN='$(CURDIR)/bin' go install $(GOLANGCI_LINT)

lint: bin/golangci-lint
	bin/golangci-lint run ./...

include $(wildcard *.mk)
