package suites

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// A Place is a line of a suite.
type Place struct {
	File string
	Line int
}

// Wrap puts the place in front of an error, if there is one.
func (p Place) Wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s:%d: %w", p.File, p.Line, err)
}

func (p Place) errorf(format string, args ...any) error { return p.Wrap(fmt.Errorf(format, args...)) }

func parseDocument(file string, text []byte) (*node, error) {
	var values map[string]any
	if err := toml.Unmarshal(text, &values); err != nil {
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := syntax.Position()
			cause := strings.TrimPrefix(syntax.Error(), "toml: ")
			if strings.HasSuffix(cause, "at start of value") {
				cause += " (text needs quotes, and a number a digit before its point)"
			}
			if cause == "table problem already exists" || cause == "table optimizer already exists" {
				cause += " (each of several needs double brackets)"
			}
			return nil, Place{file, line}.errorf("%s, in: %.80s", cause, lineOf(text, line))
		}
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	d := document{offsets: keyOffsets(text)}
	for offset, c := range text {
		if c == '\n' {
			d.lineEnds = append(d.lineEnds, offset)
		}
	}
	root := &node{Place: Place{file, 1}, value: values}
	d.grow(root, "")
	return root, nil
}

func lineOf(text []byte, line int) []byte {
	lines := bytes.SplitN(text, []byte("\n"), line+1)
	return bytes.TrimSpace(lines[min(line, len(lines))-1])
}

type document struct {
	offsets  map[string]int
	lineEnds []int
}

// grow gives a node its fields or items.
func (d document) grow(n *node, path string) {
	child := func(key, step string, value any) *node {
		c := &node{Place: n.Place, key: key, value: value, offset: cmp.Or(d.offsets[path+step], n.offset), quote: d.offsets[path+step+quoteStep]}
		before, _ := slices.BinarySearch(d.lineEnds, c.offset)
		c.Line = before + 1
		d.grow(c, path+step)
		return c
	}
	switch value := n.value.(type) {
	case []any:
		for i, item := range value {
			n.items = append(n.items, child(n.key, indexStep(i), item))
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			n.fields = append(n.fields, child(strings.ToLower(key), keyStep(key), value[key]))
		}
		slices.SortStableFunc(n.fields, func(a, b *node) int { return a.offset - b.offset })
	}
}

// quoteStep leads from a key to the opening quote of its text.
const quoteStep = "="

func keyStep(key string) string { return strconv.Quote(key) }
func indexStep(i int) string    { return "[" + strconv.Itoa(i) + "]" }

// keyOffsets finds where each key is first written, which decoding forgets.
func keyOffsets(text []byte) map[string]int {
	offsets, tables := map[string]int{}, map[string]int{} // tables counts the [[headers]] of each path
	note := func(path string, n *unstable.Node) {
		if _, seen := offsets[path]; !seen {
			offsets[path] = int(n.Raw.Offset)
		}
	}
	follow := func(path string, n *unstable.Node) string {
		for keys := n.Key(); keys.Next(); {
			path += keyStep(string(keys.Node().Data))
			note(path, keys.Node())
			if n.Kind == unstable.ArrayTable && keys.IsLast() {
				tables[path]++
			}
			if count := tables[path]; count > 0 {
				path += indexStep(count - 1)
				note(path, keys.Node())
			}
		}
		return path
	}
	var visit func(path string, n *unstable.Node)
	visit = func(path string, n *unstable.Node) {
		switch children := n.Children(); n.Kind {
		case unstable.KeyValue:
			visit(follow(path, n), n.Value())
		case unstable.String:
			note(path+quoteStep, n)
		case unstable.InlineTable:
			note(path, n)
			for children.Next() {
				visit(path, children.Node())
			}
		case unstable.Array:
			for i := 0; children.Next(); i++ {
				visit(path+indexStep(i), children.Node())
			}
		}
	}
	var parser unstable.Parser
	parser.Reset(text)
	for table := ""; parser.NextExpression(); {
		if n := parser.Expression(); n.Kind == unstable.KeyValue {
			visit(table, n)
		} else {
			table = follow("", n)
		}
	}
	return offsets
}
