// Package suites reads a suite, checks it, and expands it into cells: one for each setting of an
// optimizer on each setting of a problem. Every fault is found here, before anything runs, and is
// reported with its file and line. The .toml files beside this one are the bundled suites.
package suites

import (
	"cmp"
	"embed"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/optbench/internal/params"
	"example.com/optbench/results"
)

// Limits, well above real use.
const (
	MaxTrials    = 1_000_000 // of one suite, tuning included
	maxFileBytes = 16 << 20
)

// A Suite is a checked matrix of trials.
type Suite struct {
	Header
	Argument string // how it was named to Load
	Source   string
	Seeds    []int
	Tuning   Tuning
	Figures  []results.Figure
	Cells    []*Cell // by problem, then optimizer
	// FiguresAt is where to report a figure that cannot be drawn.
	FiguresAt []Place
	Methods   []Method
	Expect    []Expectation // those at the top
	Claims    []results.Claim
	ClaimsAt  []Place

	claimTables []claimTable
	spanMethods *node
}

// Header holds a suite's plain top-level keys.
type Header struct {
	Name     string `json:"name" help:"the suite's name; by default its file's"`
	Threads  int    `json:"threads" default:"1" range:"[1, 1024]" help:"threads of one trial"`
	Baseline string `json:"baseline" help:"the optimizer to which tables give ratios, paired by seed"`
	// It stands here because a program receives every key of its own table.
	SpanMethods []string `json:"span_methods" help:"the optimizers whose iterates stay in the span of their gradients, to which the lower bounds then apply"`
}

// A Cell is one optimizer on one problem.
type Cell struct {
	Problem, Optimizer results.Label
	// Trial lacks its seed, its data's checksums and the values that tuning will choose.
	Trial  results.Trial
	Expect []Expectation
	// Search holds the settings to try, if the cell is tuned.
	Search *Search
	// TunedFrom is the cell from whose winner this one takes the keys in Inherits.
	TunedFrom *Cell
	Inherits  []string
	// ProblemAt is where to report what only loading the problem can show.
	ProblemAt Place

	aim func(Declaration) error // nil unless it awaits one
}

//go:embed *.toml
var bundled embed.FS

// Bundled lists the names of the bundled suites.
func Bundled() []string {
	names, _ := fs.Glob(bundled, "*.toml") // the pattern is well formed
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, ".toml")
	}
	return names
}

// Load reads a suite file or, if there is no such file, the bundled suite of that name.
func Load(argument string) (*Suite, error) { return load(argument, toRun) }

// LoadClaims is [Load] for those who run no trial. The suite may then lack problems, or both problems and
// optimizers, and has no cells if it does.
func LoadClaims(argument string) (*Suite, error) { return load(argument, forClaims) }

type purpose int

const (
	toRun purpose = iota
	forClaims
)

func load(argument string, use purpose) (*Suite, error) {
	if info, err := os.Stat(argument); err != nil || info.IsDir() {
		name := strings.ToLower(argument) + ".toml"
		if text, err := bundled.ReadFile(name); err == nil {
			return parse(argument, name, text, use)
		}
		if err == nil {
			return nil, fmt.Errorf("%s is a folder; name a suite file, such as study.toml", argument)
		}
		if _, err := os.Stat(argument + ".toml"); err == nil {
			return nil, fmt.Errorf("there is no file %s; did you mean %[1]s.toml?", argument)
		}
		if filepath.Ext(argument) == "" && filepath.Base(argument) == argument {
			return nil, fmt.Errorf("there is no file %s, and: %w", argument, params.Unknown("bundled suite", argument, Bundled()))
		}
	}
	file, err := os.Open(argument)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	text, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	return parse(argument, argument, text, use)
}

// Parse reads a suite's text. Paths in it are relative to the folder of file.
func Parse(file string, text []byte) (*Suite, error) { return parse(file, file, text, toRun) }

// ParseClaims is to [Parse] what [LoadClaims] is to [Load].
func ParseClaims(file string, text []byte) (*Suite, error) { return parse(file, file, text, forClaims) }

func parse(argument, file string, text []byte, use purpose) (*Suite, error) {
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("%s: a suite is limited to %d MiB", file, maxFileBytes>>20)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	root, err := parseDocument(file, text)
	if err != nil {
		return nil, err
	}
	s := &Suite{Argument: argument, Source: string(text), spanMethods: root.get("span_methods")}
	s.spanMethods.makeList()
	s.Header, err = decode[Header](root, "seeds", "budget", "target", "record", "expect", "tuning", "problem", "optimizer", "figure", "claim")
	if err != nil {
		return nil, err
	}
	s.Name = cmp.Or(s.Name, strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)))
	if s.Seeds, err = readSeeds(root.get("seeds")); err != nil {
		return nil, err
	}
	if s.Tuning, err = decode[Tuning](root.get("tuning")); err != nil {
		return nil, err
	}
	common, err := readRules(root)
	if err = cmp.Or(err, s.readClaims(root)); err != nil {
		return nil, err
	}
	s.Expect = common.expect
	if use == forClaims && root.get("problem") == nil {
		return s, cmp.Or(s.expandMethods(root, common), s.readFigures(root))
	}
	if err := s.expand(root, common); err != nil {
		return nil, err
	}
	return s, s.readReferences(root)
}

// Summary returns the comment on the first line of a bundled suite.
func Summary(name string) string {
	text, _ := bundled.ReadFile(name + ".toml")
	line, _, _ := strings.Cut(string(text), "\n")
	return strings.TrimPrefix(line, "# ")
}
