#!/bin/sh
# Runs a suite with bin/optbench, and then times the same trials with bin/bench.test.
#   SUITE     a suite file, or the name of a bundled one; by default quick
#   PROGRAMS  the commands of its external optimizers, as NAME=COMMAND;NAME=COMMAND
set -euf

suite=${SUITE:-quick}
set --
IFS=';'
for program in ${PROGRAMS:-}; do
	set -- "$@" --program "$program"
done

bin/optbench run "$@" -- "$suite"
out=$(bin/optbench run --print-out -- "$suite")
bin/bench.test -test.run '^$' -test.bench '^BenchmarkTrial$' -test.benchtime 100ms -suite "$suite" "$@" >"$out/bench.tmp" || {
	cat "$out/bench.tmp" >&2
	exit 1
}
mv "$out/bench.tmp" "$out/bench.txt"
echo "timings  $out/bench.txt (for go tool benchstat)"
