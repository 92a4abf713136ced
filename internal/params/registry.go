package params

import (
	"maps"
	"slices"
)

// A Registry holds the kinds of one thing, such as problems, by name.
type Registry[K any] struct {
	what  string
	kinds map[string]*K
}

// NewRegistry returns an empty registry. what names a kind in messages.
func NewRegistry[K any](what string) Registry[K] { return Registry[K]{what, map[string]*K{}} }

// Add panics if the name is taken, which is a programming error.
func (r Registry[K]) Add(name string, kind *K) {
	if r.kinds[name] != nil {
		panic(r.what + " registered twice: " + name)
	}
	r.kinds[name] = kind
}

// All lists the kinds by name.
func (r Registry[K]) All() []*K {
	var all []*K
	for _, name := range r.names() {
		all = append(all, r.kinds[name])
	}
	return all
}

// Lookup finds a kind, or names the nearest.
func (r Registry[K]) Lookup(name string) (*K, error) {
	if kind := r.kinds[name]; kind != nil {
		return kind, nil
	}
	return nil, Unknown(r.what, name, r.names())
}

func (r Registry[K]) names() []string { return slices.Sorted(maps.Keys(r.kinds)) }
