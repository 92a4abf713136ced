#!/usr/bin/env bash
# Shows that the gate catches planted faults and raises no false alarms. Run it on an idle machine.
# Usage: scripts/compare-selftest.sh [SAME [SLOW [FAULTS]]]
#   SAME    comparisons of a build with itself (20)
#   SLOW    comparisons with one optimizer 25% slower, another each time (10)
#   FAULTS  1 to try the convergence faults and a change of rounding, or 0 (1)
set -euo pipefail

same=${1:-20} slow=${2:-10} faults=${3:-1}
# shellcheck source=scripts/plant.sh
source "$(dirname "$0")/plant.sh"

# build NAME builds bench/ with that fault.
build() { go test -overlay "$work/$1.json" -c -o "$work/$1.test" ./bench; }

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
	plant no-scaling optimizers/memory.go 's|sy/yy|1|'
	plant across-batches optimizers/overlap.go 's|o.Batch.Mean(y, 0, o.shared)|o.Batch.Mean(y, 0, size); copy(o.before, o.G)|'
	# Gradients move by up to a unit in its last place.
	plant rounding optimizers/oracle.go 's|^\treturn o.countGradient(rows, loss)|\tvec.Scale(g, 3, g); vec.Scale(g, 1.0/3, g)\n&|'
	for fault in no-scaling:lbfgs across-batches:mb-lbfgs; do
		build "${fault%:*}"
		ROUNDS=1 against "${fault%:*}"
		[[ $verdict == *"Regression: convergence of ${fault#*:} on"* ]] || status=1
	done
	build rounding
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

((slow == 0)) || { plant_slowdown && build slow; }
victims=(adam mb-lbfgs sgd newton pb-lbfgs bfgs svrg rmsprop adagrad adamw)
caught=0
for ((i = 0; i < slow; i++)); do
	victim=${victims[i % ${#victims[@]}]}
	SLOWED=$victim PERCENT=25 against slow
	[[ $verdict != *"Regression: time of $victim on"* ]] || caught=$((caught + 1))
done

echo "false alarms: $alarms of $same; slowdowns caught and named: $caught of $slow"
((20 * alarms <= same && 10 * caught >= 9 * slow)) || status=1
exit $status
