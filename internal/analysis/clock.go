package analysis

import (
	"fmt"
	"slices"

	"example.com/optbench/results"
)

// A Clock holds the conditions under which a time was taken. Times compare only on equal clocks.
type Clock struct {
	CPU, Kernel   string
	Threads, Jobs int
}

// ClockOf returns the clock that timed a record.
func ClockOf(r *results.Record) Clock {
	return Clock{CPU: r.Machine.CPU, Kernel: r.Machine.Kernel, Threads: r.Threads, Jobs: r.Timing.Jobs}
}

func (c Clock) String() string {
	return fmt.Sprintf("%s, %s kernels, %s, %s", c.CPU, c.Kernel, Count(c.Threads, "thread"), Count(c.Jobs, "job"))
}

// Clocks lists the distinct clocks that timed the cells. Whoever shows their times together must say so
// if there is more than one.
func Clocks(cells ...*results.Cell) []Clock {
	var clocks []Clock
	for _, cell := range cells {
		for _, record := range Ran(cell) {
			if clock := ClockOf(record); !slices.Contains(clocks, clock) {
				clocks = append(clocks, clock)
			}
		}
	}
	return clocks
}
