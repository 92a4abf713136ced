package results

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/optbench/internal/params"
)

// A Figure is one [[figure]] table of a suite. Its tags declare the table's keys. A key that is left
// out is chosen to suit the figure.
type Figure struct {
	Kind       string   `json:"kind,omitempty" default:"curves" help:"what to draw; optbench plot --help lists the kinds"`
	File       string   `json:"file,omitempty" help:"the file name, without folder or ending; by default the kind"`
	Problems   []string `json:"problems,omitempty" help:"the problems to draw; by default all"`
	Optimizers []string `json:"optimizers,omitempty" help:"the optimizers to draw; by default all"`
	X          Words    `json:"x,omitempty" help:"what goes across, a panel for each: iteration, epochs, passes or seconds; in a sweep, a parameter"`
	Y          Words    `json:"y,omitempty" help:"the metrics to draw, such as loss, gap or test_accuracy"`
	Band       string   `json:"band,omitempty" default:"auto" choices:"auto,range,quartiles,interval,none" help:"the spread over seeds; auto is the range below 8 seeds, then the quartiles"`

	XScale string    `json:"x_scale,omitempty" default:"auto" choices:"auto,linear,log" help:"the scale of the x axes"`
	YScale string    `json:"y_scale,omitempty" default:"auto" choices:"auto,linear,log" help:"the scale of the y axes"`
	XRange []float64 `json:"x_range,omitempty" range:"[-1e300, 1e300]" help:"the ends of the x axis, [low, high]; with several x, one pair after another"`
	YRange []float64 `json:"y_range,omitempty" range:"[-1e300, 1e300]" help:"the ends of the y axis, [low, high]; with several y, one pair after another"`

	Title  string            `json:"title,omitempty" help:"a heading"`
	XLabel Words             `json:"x_label,omitempty" help:"the label of the x axis, or one for each x"`
	YLabel Words             `json:"y_label,omitempty" help:"the label of the y axis, or one for each y"`
	Labels map[string]string `json:"labels,omitempty" help:"other names for optimizers and problems, in this figure alone"`
	Bare   bool              `json:"bare,omitempty" help:"leave out the note below the figure and any heading but title, for a paper whose caption says the same"`

	Combine  bool    `json:"combine,omitempty" help:"put all problems in one figure, not each in its own"`
	Columns  int     `json:"columns,omitempty" range:"[1, 8]" help:"panels in a row"`
	Size     string  `json:"size,omitempty" default:"auto" choices:"auto,column,page,slide" help:"one journal column (3.25 in), two (6.75 in) or a slide (12.5 in); auto is a column for a single panel"`
	Width    float64 `json:"width,omitempty" range:"[1.5, 30]" help:"the width in inches, in place of the size's"`
	Height   float64 `json:"height,omitempty" range:"[1, 30]" help:"the height in inches; by default what the panels need"`
	FontSize float64 `json:"font_size,omitempty" range:"[4, 48]" help:"the size of labels in points; by default 8, and 18 on a slide"`
}

// Validate checks the keys against each other.
func (f Figure) Validate() error {
	if strings.ContainsAny(f.File, `/\`) || strings.HasPrefix(f.File, ".") {
		return fmt.Errorf("file = %q must be a plain name, with no folder and no leading dot; --out chooses the folder", f.File)
	}
	return errors.Join(checkRange("x", f.XRange, f.XScale), checkRange("y", f.YRange, f.YScale))
}

func checkRange(axis string, ends []float64, scale string) error {
	for pair := range slices.Chunk(ends, 2) {
		if len(pair) < 2 || pair[0] >= pair[1] {
			return fmt.Errorf("%s_range = %v must be [low, high], with low below high", axis, ends)
		}
		if scale == "log" && pair[0] <= 0 {
			return fmt.Errorf("%s_range = %v must be positive on a log scale", axis, ends)
		}
	}
	return nil
}

// Words is a list of texts that may be written as a single one.
type Words []string

// Describe names the type in messages and in the reference.
func (Words) Describe() string { return "text or a list of texts" }

// UnmarshalJSON implements [json.Unmarshaler].
func (w *Words) UnmarshalJSON(text []byte) error {
	return json.Unmarshal(params.AsList(text), (*[]string)(w))
}
