.PHONY: install dist

# Into $GOBIN, or else ~/go/bin.
install:
	go install $(GOFLAGS_BUILD) ./cmd/optbench

# Static binaries and their checksums, in dist/. TARGETS='linux/amd64' builds fewer.
dist:
	@scripts/dist.sh $(GOFLAGS_BUILD)
