#!/usr/bin/env bash
# Prints the time and the peak memory of each command, on 2,000 and on 20,000 tiny trials: the medians
# of 15 rounds, in which the two sizes alternate.
# Usage, after make build: scripts/scaling.sh seeds|settings|problems (what there are many of).
# Needs bash 5 and GNU time.
set -euo pipefail
export LC_NUMERIC=C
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
	sync # or this command would pay for the writes of the last
	local name=$1 start=$EPOCHREALTIME
	shift
	command time -f %M -o "$dir/memory" "$optbench" "$@" >"$dir/log" 2>&1 || { tail "$dir/log" >&2 && exit 1; }
	awk "BEGIN { print $EPOCHREALTIME - $start }" >>"$dir/$name-$trials.seconds"
	cat "$dir/memory" >>"$dir/$name-$trials.kib"
}

median() { sort -g "$dir/$1" | sed -n 8p; }

for round in {1..15}; do
	for trials in 2000 20000; do
		suite "$trials" >"$dir/suite.toml"
		out=$dir/$round-$trials
		for name in run resume; do measure "$name" run "$dir/suite.toml" --out "$out"; done
		for name in table plot report; do measure "$name" "$name" "$out"; done
	done
done

for name in run resume table plot report; do
	echo "$name $(median "$name-2000.seconds") $(median "$name-20000.seconds") $(median "$name-2000.kib") $(median "$name-20000.kib")"
done | awk '{ printf "%-7s %5.2f s, %5.2f s (%4.1f×)  %3.0f MiB, %3.0f MiB (%.1f×)\n", $1, $2, $3, $3 / $2, $4 / 1024, $5 / 1024, $5 / $4 }'
