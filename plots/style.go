package plots

import (
	"image/color"
	"slices"

	"example.com/optbench/plots/chart"
	"example.com/optbench/results"
)

// usualOrder gives the common methods the same style from one suite to the next, wherever that does not
// clash with another optimizer on the same problem.
var usualOrder = []string{
	"lbfgs", "adam", "sgd", "pb-lbfgs", "mb-lbfgs", "heavy-ball", "gd", "nesterov",
	"augmented-lagrangian", "adamw", "bfgs", "svrg", "rmsprop", "adagrad", "newton",
}

const looks = len(chart.Colors) // of each of colour, dash and marker

// A tally counts how often each colour, dash and marker is used.
type tally [3][looks]int

// A claim is an optimizer that needs a style.
type claim struct {
	label  string
	wish   int  // a place in the sequence of chart.Nth
	usual  bool // the wish is that of its kind
	panels []*tally
}

// claims lists the optimizers, the first of each usual kind before the rest.
func claims(study *results.Study) []*claim {
	var all []*claim
	byLabel := map[string]*claim{}
	for _, cells := range study.ByProblem() {
		panels := facets(cells)
		for row, panel := range panels {
			used := &tally{}
			for place, cell := range panel {
				c := byLabel[cell.Optimizer.Text]
				if c == nil {
					c = &claim{label: cell.Optimizer.Text, wish: len(all)}
					if len(panels) > 1 { // so that a value of a grid's inner key has one colour in every row
						c.wish = row*looks + place
					}
					all, byLabel[c.label] = append(all, c), c
				}
				c.panels = append(c.panels, used)
			}
		}
	}
	var usual []*claim
	for place, kind := range usualOrder {
		if i := slices.IndexFunc(study.Cells, func(c *results.Cell) bool {
			return len(c.Optimizer.Grid) == 0 && len(c.Records) > 0 && c.Records[0].Optimizer.Kind == kind
		}); i >= 0 {
			c := byLabel[study.Cells[i].Optimizer.Text]
			c.wish, c.usual, usual = place, true, append(usual, c)
		}
	}
	return append(usual, slices.DeleteFunc(all, func(c *claim) bool { return c.usual })...)
}

// assignStyles gives each optimizer the colour, the dash and the marker that are least used in the
// panels where it appears.
func assignStyles(study *results.Study) map[string]chart.Style {
	styles := map[string]chart.Style{}
	taken := map[chart.Style]bool{}
	for _, c := range claims(study) {
		wish := chart.Nth(c.wish)
		style := chart.Style{
			Color:  chart.Colors[leastUsed(c.panels, 0, slices.Index(chart.Colors[:], wish.Color))],
			Dash:   chart.Dash(leastUsed(c.panels, 1, int(wish.Dash))),
			Marker: chart.Circle + chart.Marker(leastUsed(c.panels, 2, int(wish.Marker-chart.Circle))),
		}
		// Optimizers that share no problem may still meet in a figure.
		for tries := 0; taken[style] && tries < looks; tries++ {
			style.Marker = chart.Circle + style.Marker%chart.Marker(looks)
		}
		styles[c.label], taken[style] = style, true
	}
	return styles
}

// leastUsed takes the look of one trait that the tallies hold least, the nearest after the wish.
func leastUsed(tallies []*tally, trait, wish int) int {
	var uses [looks]int
	for _, t := range tallies {
		for step := range looks {
			uses[step] += t[trait][(wish+step)%looks]
		}
	}
	look := (wish + slices.Index(uses[:], slices.Min(uses[:]))) % looks
	for _, t := range tallies {
		t[trait][look]++
	}
	return look
}

// freshColor recolours a style whose colour one of the series has, while there are colours left.
func freshColor(style chart.Style, series []chart.Series) chart.Style {
	for _, candidate := range append([]color.NRGBA{style.Color}, chart.Colors[:]...) {
		if !slices.ContainsFunc(series, func(s chart.Series) bool { return s.Style.Color == candidate }) {
			style.Color = candidate
			break
		}
	}
	return style
}
