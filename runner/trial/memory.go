package trial

import (
	"errors"
	"fmt"
	"unsafe"

	"example.com/optbench/internal/memory"
	"example.com/optbench/optimizers"
	"example.com/optbench/problems"
	"example.com/optbench/results"
)

// checkMemory tells, before a trial on a large problem runs, whether its vectors will fit.
func (in *instance[T]) checkMemory(trial results.Trial) error {
	const (
		large       = 1 << 20 // bytes in a vector
		largeSquare = 1 << 11 // variables, where a method may keep a dense matrix
		// The runner keeps the start and the iterate, and the problem makes the start in float64.
		ownVectors = 2
	)
	vector := in.facts.Dim * int(unsafe.Sizeof(T(0)))
	if dim := in.facts.Dim; vector < large && (dim < largeSquare || dim > problems.MaxHessianDim) {
		return nil
	}
	if err := memory.Check(in.stateBytes(trial) + ownVectors*vector + 8*in.facts.Dim); err != nil {
		return fmt.Errorf("with %s %w", trial.Optimizer.Name, err)
	}
	return nil
}

// warmMemory keeps page faults off the clock of a method with a large state. Whether it met any would depend
// on the trials before it. Beside other jobs, this would disturb their clocks.
func (t *trial[T]) warmMemory() {
	const manyVariables, large = 1 << 15, 4 << 20
	if t.facts.Dim < manyVariables || t.record.Timing.Jobs > 1 {
		return
	}
	bytes := t.record.StateBytes
	if bytes == 0 { // it has not run yet
		bytes = t.stateBytes(t.record.Trial)
	}
	if bytes >= large {
		memory.Warm(bytes)
	}
}

// stateBytes is zero for a method that cannot be set up, whose trial will say why.
func (in *instance[T]) stateBytes(trial results.Trial) int {
	defer func() {
		if short, ok := recover().(*memory.Shortage); ok {
			panic(short)
		}
	}()
	method, err := optimizers.New[T](trial.Optimizer)
	if err != nil || traitsOf(trial).Elsewhere {
		return 0
	}
	bytes, err := in.newRun(in.scratch, trial).MeasureState(method)
	if err != nil {
		return 0
	}
	return bytes
}

func lacksMemory(err error) bool {
	_, short := errors.AsType[*memory.Shortage](err)
	return short
}
