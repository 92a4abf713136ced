#!/usr/bin/env bash
# Shows that the gate catches planted faults and raises no false alarms. Run it on an idle machine.
# Usage: scripts/compare-selftest.sh [SAME [SLOW [FAULTS]]]
#   SAME    comparisons of a build with itself (20)
#   SLOW    comparisons with one optimizer 25% slower, another each time (10)
#   FAULTS  1 to try the convergence faults and a change of rounding, or 0 (1)
set -euo pipefail

same=${1:-20} slow=${2:-10} faults=${3:-1}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM HUP

# plant NAME FILE SED-SCRIPT [CODE] builds bench/ with one file edited, and leaves the tree as it is.
plant() {
	sed "$3" "$2" >"$work/$1.go"
	if cmp -s "$2" "$work/$1.go"; then
		echo "the edit '$3' no longer applies to $2" >&2
		exit 2
	fi
	echo "${4:-}" >>"$work/$1.go"
	printf '{"Replace": {"%s": "%s"}}' "$PWD/$2" "$work/$1.go" >"$work/$1.json"
	go test -overlay "$work/$1.json" -c -o "$work/$1.test" ./bench
}

# against NAME compares a build with the sound one, and leaves the verdict in $verdict.
against() {
	"$(dirname "$0")/compare-builds.sh" "$work/sound.test" "$work/$1.test" "$work/optbench" >"$work/log" 2>&1 || true
	verdict=$(sed -n '/^Verdict/,$p' "$work/log")
	[[ -n $verdict ]] || { cat "$work/log" && exit 2; }
	printf '%s\n' "$1${SLOWED:+ $SLOWED}: $verdict"
}

go build -o "$work/optbench" ./cmd/optbench
go test -c -o "$work/sound.test" ./bench
status=0

if ((faults)); then
	plant no-scaling optimizers/memory.go 's|m.gamma = sy, sy/yy|m.gamma = sy, 1|'
	plant across-batches optimizers/overlap.go 's|o.Batch.Mean(y, 0, o.shared)|o.Batch.Mean(y, 0, size); copy(o.before, o.G)|'
	# Gradients move by up to a unit in its last place.
	plant rounding optimizers/oracle.go 's|^\treturn o.countGradient(rows, loss)|\tvec.Scale(g, 3, g); vec.Scale(g, 1.0/3, g)\n&|'
	for fault in no-scaling:lbfgs across-batches:mb-lbfgs; do
		ROUNDS=1 against "${fault%:*}"
		[[ $verdict == *"Regression: convergence of ${fault#*:} on"* ]] || status=1
	done
	ROUNDS=1 against rounding
	grep -- '- Yes, in' "$work/log" || status=1
	[[ $verdict != *"Regression: convergence"* ]] || status=1
	echo "convergence faults caught, and rounding passed: $( ((status)) && echo NO || echo yes)"
fi

alarms=0
for ((i = 0; i < same; i++)); do
	against sound
	[[ $verdict == "Verdict: no regression" ]] || alarms=$((alarms + 1))
done

# Each step of the kind that $SLOWED names then waits for a quarter of the time that it took.
((slow == 0)) || plant slow optimizers/optimizer.go 's|binding(new\([0-9]*\))|binding(slowed(name, new\1))|g; s|^import (|&"os"; "time"|' '
func slowed[P any, T vec.Float](name string, construct Constructor[P, T]) Constructor[P, T] {
	if name != os.Getenv("SLOWED") {
		return construct
	}
	return func(p P, run *Run[T]) (Step, error) {
		step, err := construct(p, run)
		epoch := time.Now()
		return func() error {
			start := time.Since(epoch)
			err := step()
			for end := start + (time.Since(epoch)-start)*5/4; time.Since(epoch) < end; {
			}
			return err
		}, err
	}
}'
victims=(adam mb-lbfgs sgd newton pb-lbfgs bfgs svrg rmsprop adagrad adamw)
caught=0
for ((i = 0; i < slow; i++)); do
	victim=${victims[i % ${#victims[@]}]}
	SLOWED=$victim against slow
	[[ $verdict != *"Regression: time of $victim on"* ]] || caught=$((caught + 1))
done

echo "false alarms: $alarms of $same; slowdowns caught and named: $caught of $slow"
((20 * alarms <= same && 10 * caught >= 9 * slow)) || status=1
exit $status
