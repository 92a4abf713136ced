package problems

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"example.com/optbench/dataset"
	"example.com/optbench/internal/params"
)

// DataParams are embedded in the parameters of every problem that reads a data set. Tuning gives
// such a problem a validation split.
type DataParams struct {
	Data         string  `json:"data" file:"true" help:"a known name (mnist, fashion-mnist), a file, or a folder of IDX files, relative to the suite; by default, generated data"`
	Test         string  `json:"test" file:"true" help:"a separate test file"`
	Label        Column  `json:"label" help:"the label column of a table, where -1 is the last; by default, the one named label"`
	TestFraction float64 `json:"test_fraction" range:"[0, 1)" help:"the share of rows held out for testing, where there is no test file"`
	Standardize  bool    `json:"standardize" help:"give each feature mean 0 and variance 1 on the training rows"`
}

// A Column of a table is given by its Name, or by its Number from 1.
type Column = dataset.Column

// ReadsData reports whether a problem's complete parameters include [DataParams] or [TextParams].
func ReadsData(values map[string]json.RawMessage) bool {
	return values["data"] != nil && values["test_fraction"] != nil
}

// Source says where the data of p come from.
func (p DataParams) Source(layout dataset.Layout) dataset.Source {
	return dataset.Source{Data: p.Data, Test: p.Test, Label: p.Label, TestFraction: p.TestFraction, Standardize: p.Standardize, Layout: layout}
}

// SampleParams describe the rows of a problem: read from a file, or else generated.
type SampleParams struct {
	DataParams
	dataset.Layout
	GeneratedParams
}

// GeneratedParams describe standard normal features, labelled by a random linear model.
type GeneratedParams struct {
	Samples  int     `json:"samples" default:"1000" range:"[1, 5e7]" help:"training rows of generated data; a quarter as many more are the test set"`
	Features int     `json:"features" default:"20" range:"[1, 1e7]" help:"features of generated data"`
	Noise    float64 `json:"noise" default:"0.5" range:"[0, 1e6]" help:"standard deviation of the noise on the scores that label generated data, which have a deviation near 1"`
}

// ClassParams describe the rows of a classifier with any number of classes.
type ClassParams struct {
	SampleParams
	Classes int `json:"classes" default:"3" range:"[2, 1000]" help:"classes of generated data"`
}

// Validate refuses parameters that would have no effect.
func (p SampleParams) Validate() error {
	switch {
	case p.Data != "" && p.GeneratedParams != defaults[GeneratedParams]():
		return errors.New("samples, features and noise describe generated data; leave them out where data is given")
	case p.Data == "" && (p.Test != "" || p.Label != Column{} || p.TestFraction > 0):
		return errors.New("test, label and test_fraction need data; generated data have a test set of their own")
	case p.Data == "" && p.HasTableKeys():
		return fmt.Errorf("%s describe a table, and need data", strings.Join(params.Of[dataset.Layout]().Keys(), ", "))
	}
	return nil
}

// Validate refuses parameters that would have no effect.
func (p ClassParams) Validate() error {
	if p.Data != "" && p.Classes != defaults[ClassParams]().Classes {
		return errors.New("classes describes generated data; where data is given, its labels are the classes")
	}
	return p.SampleParams.Validate()
}

// Unused names the parameters of generated data, if the data are read.
func (p SampleParams) Unused() []string {
	if p.Data == "" {
		return nil
	}
	return append(params.Of[GeneratedParams]().Keys(), "classes")
}

func defaults[P any]() P {
	p, _ := params.Decode[P](params.Of[P]().Complete(nil)) // the defaults were checked at their declaration
	return p
}

// Data are the rows that a problem trains and is scored on. All instances in a run share one, so it
// must not be changed, and its address can be part of the cache key for anything derived from it.
type Data struct {
	*dataset.Set
	// ClassCount counts the classes, and TrainClasses and TestClasses give each row's, from 0 in the
	// order of Labels. None of these is set for regression.
	ClassCount                int
	TrainClasses, TestClasses []int32
	Labels                    []float64
}

// These stand for the number of classes where labels are quantities, and where they are of no use.
const (
	Regression = 0
	Unlabelled = -1
)

// Load is [SampleParams.Load] for a classifier.
func (p ClassParams) Load(env Env) (*Data, error) { return p.SampleParams.Load(env, p.Classes) }

// Load returns the rows for a problem whose generated data have this many classes. In tuning, the
// test rows are validation rows, and the true test set is out of reach.
func (p SampleParams) Load(env Env, classes int) (*Data, error) {
	type key struct {
		settings   settingsKey
		classes    int
		validation float64
	}
	return Shared(env, key{cacheKey(p), classes, env.Validation}, func() (*Data, error) {
		whole, err := p.unscaled(env, classes)
		if err != nil {
			return nil, err
		}
		data := &Data{Set: whole}
		if env.Validation > 0 {
			data.Set, err = whole.HoldOut(env.Validation, "validation")
		}
		if p.Standardize && err == nil {
			data.Set, err = data.Standardized() // after the cut, so that validation rows have no say
		}
		switch text, hasText := whole.TextLabel(); {
		case err != nil:
			return nil, err
		case classes == Unlabelled:
		case classes != Regression:
			return data, data.classify(whole.Classes())
		case hasText:
			return nil, fmt.Errorf("%s has text labels, such as %q, but regression needs numbers", p.Data, text)
		}
		return data, nil
	})
}

// unscaled returns the data before any validation split or standardizing.
func (p SampleParams) unscaled(env Env, classes int) (*dataset.Set, error) {
	if p.Data == "" {
		return p.generate(classes)
	}
	source := p.Source(p.Layout)
	source.Standardize = false
	return Shared(env, cacheKey(source), func() (*dataset.Set, error) {
		set, err := dataset.Load(source)
		if err == nil && env.Note != nil {
			env.Note("read " + filepath.Base(p.Data) + ": " + set.Summary(classes == Regression))
		}
		return set, err
	})
}

// A settingsKey stands in the cache for settings that hold lists, and so cannot be compared.
type settingsKey string

func cacheKey[S SampleParams | dataset.Source](settings S) settingsKey {
	text, _ := json.Marshal(settings) // its numbers are finite
	return settingsKey(text)
}

// classify numbers the rows' classes by their place among the labels.
func (d *Data) classify(labels []float64) error {
	if len(labels) < 2 {
		return fmt.Errorf("every row has the label %s, but a classifier needs two classes", d.ClassName(labels[0]))
	}
	if dataset.AreQuantities(labels) {
		return fmt.Errorf("the %d labels are not all whole numbers, so they are quantities and not classes; use least-squares, or number the classes", len(labels))
	}
	classesOf := func(t *dataset.Table) (classes []int32) {
		for i := 0; t != nil && i < t.Rows(); i++ {
			class, _ := slices.BinarySearch(labels, t.Label(i))
			classes = append(classes, int32(class))
		}
		return classes
	}
	d.ClassCount, d.Labels = len(labels), labels
	d.TrainClasses, d.TestClasses = classesOf(d.Train), classesOf(d.Test)
	return nil
}
