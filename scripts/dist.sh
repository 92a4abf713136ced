#!/usr/bin/env bash
# Builds dist/optbench-OS-ARCH for each of $TARGETS, and dist/SHA256SUMS.
# Usage: scripts/dist.sh [flags of go build]
set -euo pipefail

mkdir -p dist
# Checksums must never vouch for a binary left from another commit.
rm -f dist/optbench-* dist/SHA256SUMS
for target in ${TARGETS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64}; do
	binary=dist/optbench-${target/\//-}
	CGO_ENABLED=0 GOOS=${target%/*} GOARCH=${target#*/} go build "$@" -o "$binary" ./cmd/optbench
	echo "$binary"
done
[[ ! -f LICENSE ]] || cp LICENSE dist/

sum=(sha256sum)
command -v sha256sum >/dev/null || sum=(shasum -a 256) # macOS
(cd dist && "${sum[@]}" optbench-* >SHA256SUMS)
echo dist/SHA256SUMS
