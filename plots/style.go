package plots

import (
	"slices"

	"example.com/optbench/plots/chart"
	"example.com/optbench/results"
)

// usualOrder gives the common methods the same style from one suite to the next, wherever that does not
// clash with another optimizer on the same problem.
var usualOrder = []string{
	"lbfgs", "adam", "sgd", "gd", "mb-lbfgs", "heavy-ball", "pb-lbfgs", "nesterov",
	"augmented-lagrangian", "adamw", "bfgs", "svrg", "rmsprop", "adagrad", "newton",
}

const looks = len(chart.Colors) // of each of colour, dash and marker

// A tally counts how often each colour, dash and marker is used.
type tally [3][looks]int

// assignStyles gives each optimizer the colour, the dash and the marker that are least used on its
// problems. So up to eight on a problem differ in all three.
func assignStyles(study *results.Study) map[string]chart.Style {
	type optimizer struct {
		label    string
		usual    int // the place of its kind in usualOrder, or −1
		problems []*tally
	}
	var all []*optimizer
	byLabel := map[string]*optimizer{}
	for _, cells := range study.ByProblem() {
		used := &tally{}
		for _, cell := range cells {
			o := byLabel[cell.Optimizer.Text]
			if o == nil {
				o = &optimizer{label: cell.Optimizer.Text, usual: -1}
				all, byLabel[o.label] = append(all, o), o
			}
			if o.problems = append(o.problems, used); len(cell.Records) > 0 && len(cell.Optimizer.Grid) == 0 {
				o.usual = slices.Index(usualOrder, cell.Records[0].Optimizer.Kind)
			}
		}
	}

	// The first optimizer of each usual kind chooses before the rest.
	var first, rest []*optimizer
	for _, o := range all {
		if o.usual >= 0 && !slices.ContainsFunc(first, func(other *optimizer) bool { return other.usual == o.usual }) {
			first = append(first, o)
		} else {
			rest = append(rest, o)
		}
	}
	slices.SortFunc(first, func(a, b *optimizer) int { return a.usual - b.usual })

	styles := make(map[string]chart.Style, len(all))
	taken := map[chart.Style]bool{}
	for i, o := range slices.Concat(first, rest) {
		if i < len(first) {
			i = o.usual
		}
		wish := chart.Nth(i)
		style := chart.Style{
			Color:  chart.Colors[leastUsed(o.problems, 0, slices.Index(chart.Colors[:], wish.Color))],
			Dash:   chart.Dash(leastUsed(o.problems, 1, int(wish.Dash))),
			Marker: chart.Circle + chart.Marker(leastUsed(o.problems, 2, int(wish.Marker-chart.Circle))),
		}
		// Optimizers that share no problem may still meet in a figure.
		for tries := 0; taken[style] && tries < looks; tries++ {
			style.Marker = chart.Circle + style.Marker%chart.Marker(looks)
		}
		styles[o.label], taken[style] = style, true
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
