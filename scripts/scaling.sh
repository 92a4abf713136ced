#!/usr/bin/env bash
# Prints the time and the peak memory of each command, on 2,000 and on 20,000 tiny trials.
# Usage, after make build: scripts/scaling.sh seeds|settings|problems (what there are many of).
# Needs GNU time.
set -euo pipefail
shape=${1:?give seeds, settings or problems}
optbench=$(cd "$(dirname "$0")/.." && pwd)/bin/optbench
dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT

suite() {
	local trials=$1 seeds=5 condition='condition = 10'
	local optimizers='{kind = "gd"}, {kind = "heavy-ball"}, {kind = "adam", lr = 0.1}'
	case $shape in
	seeds) seeds=$((trials / 4)) ;;
	settings) optimizers="{kind = \"gd\", grid.lr = [$(seq -s, -f %ge-4 5001 $((4999 + trials / 5)))]}" ;;
	problems) condition="grid.condition = [$(seq -s, 10 $((9 + trials / 20)))]" ;;
	*) echo "unknown shape $shape" >&2 && exit 2 ;;
	esac
	cat <<-TOML
		seeds = $seeds
		baseline = "lbfgs"
		budget.iterations = 100
		target.gap = 1e-6
		problem = [{kind = "quadratic", dim = 10, $condition}]
		optimizer = [{kind = "lbfgs"}, $optimizers]
	TOML
}

measure() {
	local name=$1
	shift
	command time -f "$shape $trials $name: %e s, %M KiB" -o "$dir/time" "$optbench" "$@" >"$dir/log" 2>&1 || { tail "$dir/log" >&2 && exit 1; }
	cat "$dir/time"
}

for trials in 2000 20000; do
	suite "$trials" >"$dir/suite.toml"
	for name in run resume; do measure "$name" run "$dir/suite.toml" --out "$dir/$trials"; done
	for name in table plot report; do measure "$name" "$name" "$dir/$trials"; done
done
