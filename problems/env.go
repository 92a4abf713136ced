package problems

import (
	"context"
	"sync"

	"example.com/optbench/vec/team"
)

// Env is what the runner lends to a problem. The zero Env works alone and shares nothing.
type Env struct {
	// Context, if set, ends when the run is interrupted. A call that waits should then [Fail].
	Context context.Context
	// Team has the trial's threads active on the clock, and the idle cores too off it.
	Team *team.Team
	// Validation, if positive, is the share of the training rows that must be cut off and take the
	// place of the test set. It is set in tuning.
	Validation float64
	Cache      *Cache
	// Note, if set, tells the user something, such as what was read from a file.
	Note func(text string)
}

// A Cache lets all instances of a run share what is costly and never changes, such as data.
type Cache struct{ entries sync.Map }

// Shared returns the value for a key, which is built only once per cache. A key of a type of one's
// own cannot collide with another's.
func Shared[K comparable, V any](env Env, key K, build func() (V, error)) (V, error) {
	if env.Cache == nil {
		return build()
	}
	once, _ := env.Cache.entries.LoadOrStore(typedKey[K, V]{key}, sync.OnceValues(build))
	return once.(func() (V, error))()
}

// typedKey is a distinct type for each K and V.
type typedKey[K comparable, V any] struct{ key K }

// isShared reports whether [Shared] has been asked for a key.
func isShared[K comparable, V any](env Env, key K) (asked bool) {
	if env.Cache != nil {
		_, asked = env.Cache.entries.Load(typedKey[K, V]{key})
	}
	return asked
}

// A Failure is what [Fail] panics with.
type Failure struct{ error }

// Fail ends the trial from within a call to its problem, with the status failed and this reason. The
// runner closes the instance, and builds another for the next trial.
func Fail(err error) { panic(Failure{err}) }

func (env Env) failIfInterrupted() {
	if env.Context != nil && env.Context.Err() != nil {
		Fail(context.Cause(env.Context))
	}
}
