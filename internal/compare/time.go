package compare

import (
	"fmt"
	"slices"

	"example.com/optbench/internal/analysis"
	"example.com/optbench/results"
)

// time checks the time of a pass over the data, so that a run that only needs more passes does not also
// look slower.
func (p pair) time(threshold float64) []*Check {
	const quantity = "time per pass"
	c := p.check(Time, quantity)
	if c.Old, c.New = timings(p.oldRounds), timings(p.newRounds); len(c.Old) == 0 || len(c.New) == 0 {
		return nil // it did not run, which is for the other questions
	}
	if why := p.otherTask(); why != "" {
		return p.decided(Time, quantity, NotCompared, why)
	}
	all := &results.Cell{Records: slices.Concat(slices.Concat(p.oldRounds...), slices.Concat(p.newRounds...))}
	if clocks := analysis.Clocks(all); len(clocks) > 1 {
		return p.decided(Time, quantity, NotCompared, contrast(clocks[0], clocks[1]))
	}
	c.matters = func(from, to float64) bool { return to > from*(1+threshold) }
	return []*Check{c}
}

// timings returns samples that are as independent as the run allows. The trials of one round share a
// process and the machine's mood, so a round gives one sample if there are enough of them for a test.
// Otherwise each trial gives one. Its repetitions, taken back to back, never count apart.
func timings(rounds [][]*results.Record) []float64 {
	var ofRounds, ofTrials []float64
	for _, round := range rounds {
		first := len(ofTrials)
		for _, r := range round {
			if passes := r.Trace[results.Passes].Last(); hasVerdict(r) && passes > 0 {
				ofTrials = append(ofTrials, r.Timing.Seconds/passes)
			}
		}
		if len(ofTrials) > first {
			ofRounds = append(ofRounds, analysis.Median(ofTrials[first:]))
		}
	}
	if len(ofRounds) >= analysis.TestSeeds {
		return ofRounds
	}
	return ofTrials
}

func contrast(a, b analysis.Clock) string {
	switch {
	case a.CPU != b.CPU:
		return fmt.Sprintf("CPU models differ: %s and %s", a.CPU, b.CPU)
	case a.Kernel != b.Kernel:
		return fmt.Sprintf("kernel levels differ: %s and %s", a.Kernel, b.Kernel)
	case a.Threads != b.Threads:
		return fmt.Sprintf("thread counts differ: %d and %d", a.Threads, b.Threads)
	}
	return fmt.Sprintf("job counts differ: %d and %d", a.Jobs, b.Jobs)
}
