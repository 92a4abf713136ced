package report

import (
	"fmt"
	"html/template"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"example.com/optbench/analysis/theory"
	"example.com/optbench/plots"
	"example.com/optbench/plots/chart"
	"example.com/optbench/results"
)

// maxDrawn keeps the page of a large study small enough for a browser.
const maxDrawn = 30

// A picture is a figure on the page.
type picture struct {
	plots.Figure
	Index  int // of its attachment
	Markup template.HTML
	file   string // the SVG to save
	narrow string // the markup for a phone, if it needs its own
	err    error
}

// Axis names the work axis of curves that the reader can switch between.
func (p *picture) Axis() string { return axisName(p.X) }

// Wide reports whether the figure is too wide for a phone.
func (p *picture) Wide() bool { return p.Ems() > chart.Column.Width/chart.Column.Font }

func (p *picture) render() {
	svg, err := p.SVG()
	p.file, p.err = string(svg), err
	if p.Markup = template.HTML(withoutOutlines(p.file)); err == nil && p.Wide() { // chart escapes its text
		stacked := p.Figure.Figure
		stacked.Columns, stacked.Size = 1, chart.Size{Width: chart.Column.Width, Room: 100 * chart.Inch}
		svg, _ = stacked.SVG() // a figure that cannot be stacked scrolls sideways
		p.narrow = withoutOutlines(string(svg))
	}
}

// withoutOutlines shows an SVG's text in the reader's font, stretched to the same width. A page with an
// element for each letter is twice as large, and slow to lay out.
func withoutOutlines(svg string) string {
	head, rest, _ := strings.Cut(svg, "<defs>")
	_, rest, _ = strings.Cut(rest, "</defs>")
	kept := []string{head}
	for found := true; found; {
		head, rest, found = strings.Cut(rest, "<use ")
		kept, rest = append(kept, head), rest[max(0, strings.Index(rest, "<text ")):]
	}
	return strings.ReplaceAll(strings.Join(kept, ""), `fill-opacity="0">`, `lengthAdjust="spacingAndGlyphs">`)
}

// A gallery holds the page's figures.
type gallery struct {
	curves, others map[string][]*picture // by problem
	theorems       map[string][]*picture // by the theorem's name
	attachment     template.HTML
	warnings       []string
}

// draw never fails: a figure that cannot be drawn becomes a warning, and the rest of the page stands.
func draw(study *results.Study, check func() theory.Report) gallery {
	g := gallery{curves: map[string][]*picture{}, others: map[string][]*picture{}, theorems: map[string][]*picture{}}
	var all []*picture
	var rendering errgroup.Group
	rendering.SetLimit(runtime.GOMAXPROCS(0))
	add := func(to map[string][]*picture, key string, f plots.Figure) {
		p := &picture{Figure: f, Index: len(all)}
		to[key], all = append(to[key], p), append(all, p)
		rendering.Go(func() error { p.render(); return nil })
	}
	problems, drawer := study.ByProblem(), plots.NewDrawer(study)
	if len(problems) > maxDrawn {
		g.warnings = append(g.warnings, fmt.Sprintf("Only the first %d of %d problems have figures here.", maxDrawn, len(problems)))
		problems = problems[:maxDrawn]
	}
	drawn := map[string]bool{"": true}
	for _, cells := range problems {
		drawn[cells[0].Problem.Text] = true
		for _, f := range drawer.Curves(cells[0].Problem.Text) {
			add(g.curves, f.Problem, f)
		}
	}
	drawer.Reuse(check())
	figures, err := drawer.Figures()
	if err != nil {
		g.warnings = append(g.warnings, fmt.Sprintf("Figures are missing: %v.", err))
	}
	for _, f := range figures {
		if drawn[f.Problem] {
			add(g.others, f.Problem, f)
		}
	}
	for _, rows := range byTheorem(check().Rows) {
		if f, ok := drawer.Theorem(rows); ok {
			add(g.theorems, rows[0].Theorem.Name, f)
		}
	}
	_ = rendering.Wait() // each picture holds its own error
	for _, p := range all {
		if p.err != nil {
			g.warnings = append(g.warnings, fmt.Sprintf("The figure %s is missing: %v.", p.Name, p.err))
		}
	}
	for _, group := range []map[string][]*picture{g.curves, g.others, g.theorems} {
		for key, pictures := range group {
			group[key] = slices.DeleteFunc(pictures, func(p *picture) bool { return p.err != nil })
		}
	}
	g.attachment = attachFigures(all)
	return g
}
