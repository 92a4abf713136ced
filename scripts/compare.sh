#!/usr/bin/env bash
# Builds the revision BASE and the working tree, and judges the one against the other.
# Usage: scripts/compare.sh BASE. The settings are those of compare-builds.sh.
set -euo pipefail

base=$(git rev-parse --verify --quiet --end-of-options "${1:-}^{commit}") || {
	echo "compare: '${1:-}' is no revision; try: make compare BASE=main" >&2
	exit 2
}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM HUP

# Unlike `git worktree`, an archive leaves no trace in the repository, however this script ends.
mkdir "$work/base"
git archive "$base" | tar -x -C "$work/base"
if [[ ! -d $work/base/bench ]]; then
	echo "compare: $1 has no bench/, so there is nothing to compare with" >&2
	exit 2
fi

echo "building $1 and the working tree" >&2
(cd "$work/base" && go test -trimpath -c -o "$work/old.test" ./bench) || exit 2
go test -trimpath -c -o "$work/new.test" ./bench || exit 2
go build -trimpath -o "$work/optbench" ./cmd/optbench || exit 2

# An acceptance that the base has already would hide every later regression of the same optimizer.
accepted='accepted-regressions.csv'
touch "$work/base/$accepted" "$work/$accepted"
if [[ -f $accepted ]]; then
	awk 'FILENAME == ARGV[1] { old[$0]; next } { print ($0 in old ? "" : $0) }' "$work/base/$accepted" "$accepted" >"$work/$accepted"
fi

"$(dirname "$0")/compare-builds.sh" "$work/old.test" "$work/new.test" "$work/optbench" --accept "$work/$accepted"
