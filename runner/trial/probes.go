package trial

import (
	"errors"
	"slices"

	"example.com/optbench/optimizers"
	"example.com/optbench/results"
)

// probe tests each goal at the last accepted iterate, and reports whether one is met for the first time.
func (t *trial[T]) probe() (crossed bool) {
	for _, goal := range t.goals {
		crossed = t.note(goal, t.test(goal)) || crossed
	}
	t.fillRow()
	return crossed
}

// test charges a probe in full even where a row has done its work, so that rows cannot move the probes.
func (t *trial[T]) test(goal results.Goal) bool {
	if t.subsets.Has(goal.Metric) {
		t.offClock()
		_, crossed := t.record.Reached[goal.Metric]
		met, rows := t.subsets.Probe(t.stepper.run.Reported(), goal, !crossed)
		t.pace.allowance.chargeProbe(rows)
		return met
	}
	if t.subsets != nil {
		t.pace.allowance.chargeProbe(t.cost(goal.Metric))
	}
	if t.hasRow() {
		return goal.Met(t.record.Trace[goal.Metric].Last())
	}
	t.offClock()
	return t.meets(t.stepper.run.Reported(), goal, t.record.Reached[goal.Metric].Held != nil)
}

// note enters a probe's result in the record, and reports whether it is the first to meet the goal.
func (t *trial[T]) note(goal results.Goal, met bool) (first bool) {
	return t.record.Reached.Probe(goal, t.stepper.done.Iterations, met)
}

func (t *trial[T]) reachedAll() bool { return len(t.record.Reached) == len(t.goals) }

func (t *trial[T]) holdsAll() bool {
	return !slices.ContainsFunc(t.goals, func(goal results.Goal) bool { return t.record.Reached[goal.Metric].Held == nil })
}

// A trial that stops at its target goes on, off the record, until so many further probes in a row have
// met it, which takes a fifth more work, or for mostProbesAhead, which doubles the work.
const (
	probesToHold    = 4
	mostProbesAhead = 15
)

// lookAhead finds out whether a trial that stopped at its target would have kept it, or had only met a
// lucky value of a noisy metric.
func (t *trial[T]) lookAhead() error {
	done := &t.stepper.done
	t.stepper.run.Watch(nil)
	earnedBy := effort(done)
	for probes, held := 0, 0; held < probesToHold && probes < mostProbesAhead && !t.pace.end.reachedBy(done); probes++ {
		if !t.pace.allowance.looksAhead(done, earnedBy) {
			for metric, crossing := range t.record.Reached {
				crossing.Unconfirmed = true
				t.record.Reached[metric] = crossing
			}
			break
		}
		err := t.worker.guard(func() (err error) {
			for until := spaced(done).or(t.pace.end); err == nil && !until.reachedBy(done); {
				err = t.stepper.advance(until)
			}
			return err
		})
		t.moved()
		if t.worker.line.interrupted.Load() {
			return errInterrupted
		}
		if _, stopped := errors.AsType[*optimizers.Stop](err); err != nil && !stopped {
			for _, goal := range t.goals {
				t.note(goal, false)
			}
			break
		}
		if t.probe(); err != nil {
			break
		}
		if held++; !t.holdsAll() {
			held = -1
		}
	}
	return nil
}
