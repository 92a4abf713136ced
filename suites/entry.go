package suites

import (
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"example.com/optbench/internal/dataset"
	"example.com/optbench/internal/params"
	"example.com/optbench/optimizers"
	"example.com/optbench/problems"
	"example.com/optbench/results"
)

// An entry is one [[problem]] or [[optimizer]] table.
type entry struct {
	*node
	kind, name string
	schema     params.Schema
	given      params.Values
	grid       []axis
	rules      rules
	// distinct lists given keys that join the label, to tell unnamed tables of one kind apart.
	distinct []string
}

// An axis is a key with the values that it takes.
type axis struct {
	key    string
	values []json.RawMessage
}

func readProblem(n *node) (*entry, error) {
	return readEntry(n, []string{"budget", "target", "record", "expect"}, func(name string) (params.Schema, error) {
		kind, err := problems.Lookup(name)
		if err != nil {
			return params.Schema{}, err
		}
		return kind.Schema, nil
	})
}

func readOptimizer(n *node) (*entry, error) {
	return readEntry(n, []string{"on", "tune", "tuned_from", "budget", "record", "expect"}, func(name string) (params.Schema, error) {
		kind, err := optimizers.Lookup(name)
		if err != nil {
			return params.Schema{}, err
		}
		return kind.Schema, nil
	})
}

func readEntry(n *node, otherKeys []string, schemaOf func(kind string) (params.Schema, error)) (e *entry, err error) {
	kind := n.get("kind")
	if kind == nil {
		return nil, missingKind(n)
	}
	e = &entry{node: n}
	if e.kind, err = kind.text(); err != nil {
		return nil, err
	}
	e.kind = strings.ToLower(e.kind)
	if e.schema, err = schemaOf(e.kind); err != nil {
		return nil, kind.Wrap(err)
	}
	otherKeys = slices.Concat([]string{"kind", "name", "grid"}, otherKeys)
	if e.schema.Open {
		e.declareFree(otherKeys)
	}
	if err := n.checkKeys(e.kind+" key", slices.Concat(e.schema.Keys(), otherKeys)); err != nil {
		return nil, err
	}
	if e.name = e.kind; n.get("name") != nil {
		if e.name, err = n.get("name").text(); err != nil {
			return nil, err
		}
	}
	if e.given, err = n.values(e.schema); err != nil {
		return nil, err
	}
	if e.rules, err = readRules(n); err != nil {
		return nil, err
	}
	return e, e.readGrid()
}

// declareFree makes a parameter of each key that the table sets, sweeps or tunes.
func (e *entry) declareFree(reserved []string) {
	for _, table := range []*node{e.node, e.get("grid"), e.get("tune")} {
		for i := 0; table != nil && i < len(table.fields); i++ {
			if key := table.fields[i].key; !slices.Contains(reserved, key) {
				e.schema = e.schema.With(params.Free(key))
			}
		}
	}
}

func missingKind(n *node) error {
	for _, field := range n.fields {
		if params.Near(field.key, "kind") {
			return field.Wrap(params.Unknown("key", field.key, []string{"kind"}))
		}
	}
	return n.errorf("each [[%s]] table needs a kind; `optbench list` names them", n.key)
}

// varied returns the fields of the table grid or tune, none of which may be set in another way.
func (e *entry) varied(table string) ([]*node, error) {
	n := e.get(table)
	if n == nil {
		return nil, nil
	}
	if err := n.checkKeys(e.kind+" parameter", e.schema.Keys()); err != nil {
		return nil, err
	}
	for _, field := range n.fields {
		if e.sets(field.key) {
			return nil, field.errorf("%s is under %s and is also set elsewhere in this table; keep one", field.key, table)
		}
	}
	return n.fields, nil
}

// sets reports whether the table gives a parameter a value, or a grid of them.
func (e *entry) sets(key string) bool {
	return e.given[key] != nil || slices.ContainsFunc(e.grid, func(a axis) bool { return a.key == key })
}

func (e *entry) readGrid() error {
	fields, err := e.varied("grid")
	for _, field := range fields {
		values, err := e.readList(field, "grid")
		if err != nil {
			return err
		}
		e.grid = append(e.grid, axis{field.key, values})
	}
	return err
}

func (e *entry) readList(n *node, table string) ([]json.RawMessage, error) {
	if !n.isList() {
		return nil, n.errorf("%s.%s must be a list of values", table, n.key)
	}
	if len(n.items) == 0 {
		return nil, n.errorf("the matrix is empty: %s.%s lists no value", table, n.key)
	}
	param, _ := e.schema.Find(n.key)
	values, seen := make([]json.RawMessage, len(n.items)), map[string]bool{}
	for i, item := range n.items {
		value, err := item.as(param)
		if err != nil {
			return nil, err
		}
		if seen[string(value)] {
			return nil, item.errorf("%s.%s lists %s twice", table, n.key, value)
		}
		values[i], seen[string(value)] = value, true
	}
	return values, nil
}

// combinations counts in float64, which cannot overflow to a small number.
func combinations(axes []axis) float64 {
	count := 1.0
	for _, a := range axes {
		count *= float64(len(a.values))
	}
	return count
}

// product lists every combination of values, the last axis changing fastest.
func product(axes []axis) []params.Values {
	all := make([]params.Values, int(combinations(axes)))
	for i := range all {
		all[i] = params.Values{}
		rest := i
		for _, a := range slices.Backward(axes) {
			all[i][a.key], rest = a.values[rest%len(a.values)], rest/len(a.values)
		}
	}
	return all
}

// A setting is one point of an entry's grid.
type setting struct {
	*entry
	label results.Label
	spec  results.Spec
}

func (e *entry) settings() ([]setting, error) {
	var settings []setting
	for _, point := range product(e.grid) {
		values := e.schema.Complete(e.given)
		maps.Copy(values, point)
		label := results.Label{Name: e.name, Text: e.name, Grid: point}
		for _, key := range e.distinct {
			label.Text += " " + key + "=" + params.Show(values[key])
		}
		for _, a := range e.grid {
			label.Text += " " + a.key + "=" + params.Show(values[a.key])
		}
		if err := cmp.Or(e.schema.Validate(values), e.resolvePaths(values)); err != nil {
			return nil, e.errorf("%s: %w", label.Text, err)
		}
		e.schema.Settle(values)
		settings = append(settings, setting{e, label, results.Spec{Kind: e.kind, Name: label.Text, Params: values}})
	}
	return settings, nil
}

// resolvePaths makes the paths of data absolute, so that a record finds them from any folder.
func (e *entry) resolvePaths(values params.Values) error {
	if !problems.ReadsData(values) {
		return nil
	}
	for _, key := range []string{"data", "test"} {
		path := params.Show(values[key])
		if path == "" || key == "data" && dataset.IsKnown(path) || filepath.IsAbs(path) {
			continue
		}
		path, err := filepath.Abs(filepath.Join(filepath.Dir(e.File), path))
		if err != nil {
			return err
		}
		values[key] = params.Text(path)
	}
	return nil
}

// distinguish lets unnamed tables of one kind that meet show the parameters in which they differ.
func distinguish(entries []*entry, meet func(a, b *entry) bool) {
	unnamed := map[string][]*entry{}
	for _, e := range entries {
		if e.get("name") == nil {
			unnamed[e.kind] = append(unnamed[e.kind], e)
		}
	}
	for _, group := range unnamed {
		for _, e := range group {
			for _, param := range e.schema.Params {
				differs := func(other *entry) bool {
					return !slices.Equal(e.given[param.Key], other.given[param.Key]) && meet(e, other)
				}
				if e.given[param.Key] != nil && slices.ContainsFunc(group, differs) {
					e.distinct = append(e.distinct, param.Key)
				}
			}
		}
	}
}
