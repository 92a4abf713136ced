#!/usr/bin/env bash
# Runs two builds of bench/ in alternating rounds, and prints benchstat's table and the verdict.
# Usage: scripts/compare-builds.sh OLD.test NEW.test OPTBENCH [flags of optbench compare]
set -euo pipefail

old=$1 new=$2 optbench=$3
shift 3
suite=${SUITE:-gate}
rounds=${ROUNDS:-20}
benchtime=${BENCHTIME:-15ms}
format=${FORMAT:-text}
IFS=';' read -ra programs <<<"${PROGRAMS:-}"

mkdir -p out/compare
out=$(mktemp -d out/compare/XXXXXX)

# run SIDE ROUND PATTERN BENCHTIME
run() {
	local log=$out/$1-$2.log build=$new
	[[ $1 == new ]] || build=$old
	"$build" -test.run '^$' -test.bench "^BenchmarkTrial\$/$3" -test.benchtime "$4" -suite "$suite" ${programs[@]+"${programs[@]/#/-program=}"} -out "$out/$1/round-$2" >"$log" 2>&1 && return
	grep -v '^Unit \|ns/op' "$log" >&2
	echo "compare: the $1 build failed" >&2
	# A trial that fails in the old build only leaves less to compare.
	[[ $1 == old ]] || exit 1
}

# Convergence needs every seed, but no clock: each trial runs once.
echo "running every seed of $suite, then $rounds rounds of its first; results are in $out" >&2
run old 0 . 1x
run new 0 . 1x

# Time needs many rounds, but only one seed. Who goes first alternates, so that drift favours neither.
seed=$(sed -n 's|^BenchmarkTrial/.*/\(seed=[0-9]*\).*|\1|p' "$out/new-0.log" | sed -n 1p)
for ((round = 1; round <= rounds; round++)); do
	sides=(old new)
	((round % 2)) || sides=(new old)
	for side in "${sides[@]}"; do
		run "$side" "$round" "././^$seed\$" "$benchtime"
		cat "$out/$side-$round.log" >>"$out/$side.txt"
	done
done
rm "$out"/*.log

[[ $format != markdown ]] || printf '<details><summary>benchstat</summary>\n\n```\n'
go tool benchstat "old=$out/old.txt" "new=$out/new.txt"
[[ $format != markdown ]] || printf '```\n\n</details>\n'
echo
"$optbench" compare --strict --format "$format" "$@" "$out/old" "$out/new"
