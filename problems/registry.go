package problems

import (
	"fmt"
	"slices"

	"example.com/optbench/internal/params"
	"example.com/optbench/results"
	"example.com/optbench/vec"
)

// A Kind is a registered family of problems.
type Kind struct {
	Name, Help string
	Schema     params.Schema
	// Traits holds the kind's own metrics, and whether it is portable.
	Traits    results.Traits
	scored    []TestMetric // nil unless it is OnSubsets
	boxed     bool         // its keys lower and upper are those of BoxParams
	readsText bool         // its key data is that of TextParams
	new32     func(params.Values, Env) (Problem[float32], error)
	new64     func(params.Values, Env) (Problem[float64], error)
}

var kinds = params.NewRegistry[Kind]("problem kind")

// A Constructor builds a problem from its parameters P, a struct whose tags declare them:
//
//	Dim int `json:"dim" default:"2" range:"[1, 1e7]" help:"number of variables"`
//
// The instance must not depend on the seed, on labels or on file paths.
type Constructor[P any, T vec.Float] = func(P, Env) (Problem[T], error)

// Register adds a kind; call it from init. new32 may be nil. Every kind gains the parameter start,
// and one with both precisions gains precision, which is float64 unless P declares it otherwise. It gains
// [BoxParams] unless P has a key of either name. A kind of yours takes the place of a bundled one of the same name.
func Register[P any](name, help string, new32 Constructor[P, float32], new64 Constructor[P, float64], traits ...Trait) {
	schema := params.Of[P]().With(params.Of[startParam]())
	if new32 != nil {
		schema = schema.With(params.Of[precisionParam]())
	}
	box := params.Of[BoxParams]()
	boxed := !schema.Open && !slices.ContainsFunc(box.Keys(), func(key string) bool { return slices.Contains(schema.Keys(), key) })
	if boxed {
		schema = schema.With(box)
	}
	kind := &Kind{Name: name, Help: help, Schema: schema, boxed: boxed, new32: decoding(new32), new64: decoding(new64)}
	_, kind.readsText = any(new(P)).(textReader)
	for _, declare := range traits {
		declare(kind)
	}
	kinds.Add(name, kind)
}

type precisionParam struct {
	Precision string `json:"precision" default:"float64" choices:"float32,float64" help:"the floating-point type of iterates and gradients"`
}

func decoding[P any, T vec.Float](construct Constructor[P, T]) func(params.Values, Env) (Problem[T], error) {
	return func(values params.Values, env Env) (Problem[T], error) {
		p, err := params.Decode[P](values)
		if err != nil {
			return nil, err
		}
		return construct(p, env)
	}
}

// Kinds lists the registered kinds by name.
func Kinds() []*Kind { return kinds.All() }

// Lookup finds a kind, or names the nearest.
func Lookup(name string) (*Kind, error) { return kinds.Lookup(name) }

// Single reports whether the problem is in float32.
func Single(spec results.Spec) bool {
	if kind, err := Lookup(spec.Kind); err == nil {
		spec.Params = kind.Schema.Complete(spec.Params)
	}
	return spec.Text("precision") == "float32"
}

// New builds a problem in the precision T. Parameters that spec leaves out take their defaults.
func New[T vec.Float](spec results.Spec, env Env) (Problem[T], error) {
	kind, err := Lookup(spec.Kind)
	if err != nil {
		return nil, err
	}
	if err := kind.Schema.Validate(spec.Params); err != nil {
		return nil, err
	}
	construct, ok := any(kind.new64).(func(params.Values, Env) (Problem[T], error))
	if !ok {
		if _, both := kind.Schema.Find("precision"); !both {
			return nil, fmt.Errorf("%s exists in float64 only", kind.Name)
		}
		construct = any(kind.new32).(func(params.Values, Env) (Problem[T], error))
	}
	return construct(kind.Schema.ReplaceAnyPaths(kind.Schema.Complete(spec.Params), params.ExpandHome), env)
}
