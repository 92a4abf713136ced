package problems

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"example.com/optbench/dataset"
	"example.com/optbench/results"
)

// TextParams are embedded in the parameters of every problem that reads a text. Tuning gives such a
// problem a validation split.
type TextParams struct {
	Data         string  `json:"data" file:"true" default:"opticks" help:"a known name (opticks) or a text file, relative to the suite"`
	TestFraction float64 `json:"test_fraction" default:"0.1" range:"(0, 1)" help:"the share of the text, at its end, that is held out for testing"`
}

// A Text is what a problem trains and is scored on. All instances in a run share it, so it must not be changed.
type Text struct {
	Symbols     []byte  // the distinct bytes of the whole file, in rising order
	Train, Test []uint8 // indices into Symbols
}

// Load returns the text, with its end as the test set. In tuning, the end of the training part takes that
// place, and the true test set is out of reach.
func (p TextParams) Load(env Env) (*Text, error) {
	type file string
	corpus, err := Shared(env, file(p.Data), func() (*dataset.Corpus, error) {
		corpus, err := dataset.LoadCorpus(p.Data)
		if err == nil && env.Note != nil {
			env.Note("read " + filepath.Base(p.Data) + ": " + corpus.Summary())
		}
		return corpus, err
	})
	if err != nil {
		return nil, err
	}
	type key struct {
		TextParams
		validation float64
	}
	return Shared(env, key{p, env.Validation}, func() (*Text, error) {
		text := &Text{Symbols: corpus.Symbols, Train: corpus.Text}
		err := text.holdOut(p.TestFraction, "test")
		if err == nil && env.Validation > 0 {
			err = text.holdOut(env.Validation, "validation")
		}
		return text, err
	})
}

// holdOut makes the end of the training part the test set.
func (t *Text) holdOut(fraction float64, purpose string) error {
	n := len(t.Train)
	kept := n - int(math.Round(fraction*float64(n)))
	if kept < 1 || kept >= n {
		return fmt.Errorf("a %s fraction of %g splits %d bytes into %d and %d; both parts need a byte", purpose, fraction, n, kept, n-kept)
	}
	t.Train, t.Test = slices.Clip(t.Train[:kept]), slices.Clip(t.Train[kept:])
	return nil
}

// A textReader is a struct of parameters that embeds [TextParams].
type textReader interface{ readsText() }

func (TextParams) readsText() {}

func readsText(spec results.Spec) bool {
	kind, err := Lookup(spec.Kind)
	return err == nil && kind.readsText
}
