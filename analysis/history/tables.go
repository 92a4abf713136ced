package history

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"example.com/optbench/analysis"
	"example.com/optbench/analysis/compare"
	"example.com/optbench/internal/plural"
	"example.com/optbench/internal/table"
)

// Tables lists the builds, each group and the changes, and ends with the verdict. In "csv" a group has a
// column for each build. In "text" and "markdown" it has a sparkline in their place.
func (h *History) Tables(format string) []table.Table {
	tables := []table.Table{h.buildsTable()}
	for _, g := range h.Groups {
		tables = append(tables, h.groupTable(g, format))
	}
	if changes := h.changesTable(); len(changes.Rows) > 0 {
		tables = append(tables, changes)
	}
	return append(tables, h.verdict())
}

func (h *History) buildsTable() table.Table {
	t := table.Table{Title: "Builds, in the order of their commits", Columns: table.Headers("build", "commit", "time (UTC)", "machine", "folder")}
	undated, foreign, disturbed := 0, 0, 0
	for i, b := range h.Builds {
		var machines []string
		for _, m := range b.measurements {
			if m.machine != "" {
				machines = append(machines, fmt.Sprint(h.number(m.machine)))
			}
		}
		when := b.when().Format(time.DateTime)
		if b.Committed == 0 {
			undated, when = undated+1, when+" (run)"
		}
		t.Rows = append(t.Rows, table.Words(fmt.Sprint(i+1), lo.Ternary(b.Commit == "", table.None, b.Name()), when, strings.Join(lo.Uniq(machines), ", "), b.Dir))
		if foreign, disturbed = foreign+b.Foreign, disturbed+b.Disturbed; b.Missing > 0 {
			t.Notes = append(t.Notes, fmt.Sprintf("Build %d lacks %s.", i+1, plural.Count(b.Missing, "trial")))
		}
	}
	for i, machine := range h.Machines {
		t.Notes = append(t.Notes, fmt.Sprintf("Machine %d: %s.", i+1, machine))
	}
	if slices.ContainsFunc(h.Builds, func(b *Build) bool { return b.Dirty }) {
		t.Notes = append(t.Notes, "+: with uncommitted changes.")
	}
	if undated > 0 {
		t.Notes = append(t.Notes, "(run): the build does not know its commit's time, so it stands at the time of its run. make build stamps it.")
	}
	if foreign > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("Left out: %s that a folder took over from another build.", plural.Count(foreign, "trial")))
	}
	if disturbed > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("Left out: the times of %s that other work on the machine disturbed.", plural.Count(disturbed, "trial")))
	}
	return t
}

func numeric(headers ...string) []table.Column {
	return lo.Map(headers, func(header string, _ int) table.Column { return table.Column{Header: header, Numeric: true} })
}

func (h *History) groupTable(g *Group, format string) table.Table {
	t := table.Table{Subject: g.Problem, Title: g.Title(), Columns: append(table.Headers("optimizer"), numeric("builds", "first", "last", "change")...)}
	sparks := format == "text" || format == "markdown"
	if g.Timed() {
		t.Columns = append(t.Columns, numeric("relative")...)
	}
	if sparks {
		t.Columns = append(t.Columns, table.Headers("course")...)
	}
	t.Columns = append(t.Columns, table.Headers("answer")...)
	if format == "csv" {
		t.Columns = append(t.Columns, numeric(lo.Times(len(h.Builds), func(i int) string { return fmt.Sprint("build ", i+1) })...)...)
	}
	for _, s := range g.Series {
		first, last := s.Points[0], s.Points[len(s.Points)-1]
		row := append(table.Words(s.Optimizer, fmt.Sprint(len(s.Points))), g.cell(first), g.cell(last), ratioCell(last.Median/first.Median))
		if g.Timed() {
			row = append(row, ratioCell(last.Relative))
		}
		if sparks {
			row = append(row, table.Cell{Text: s.sparkline()})
		}
		row = append(row, table.Cell{Text: s.answer()})
		if format == "csv" {
			cells := make([]table.Cell, len(h.Builds))
			for _, p := range s.Points {
				cells[p.Build] = g.cell(p)
			}
			row = append(row, cells...)
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func (g *Group) cell(p Point) table.Cell {
	return table.Cell{
		Text:   lo.Ternary(g.Timed(), table.Time(p.Median), table.Round(p.Median, 3)),
		Number: &table.Number{Value: p.Median, Lo: p.Lo, Hi: p.Hi, Bounds: p.Bounds(), Seeds: p.N},
	}
}

func ratioCell(ratio float64) table.Cell {
	if math.IsNaN(ratio) {
		return table.Cell{Text: table.None}
	}
	return table.Cell{Text: compare.Percent(ratio), Number: &table.Number{Value: ratio}}
}

func (s *Series) answer() string {
	answers := lo.Uniq(lo.Map(s.Changes, func(c Change, _ int) string { return string(c.Answer) }))
	return cmp.Or(strings.Join(answers, "; "), s.Unjudged, "steady")
}

// sparkline draws the series in a few characters: its relative values where it has them. Its height spans
// at least 40%, so that noise looks flat.
func (s *Series) sparkline() string {
	const width, leastSpan = 16, 1.4
	bars := []rune("▁▂▃▄▅▆▇█")
	values := lo.FilterMap(s.Points, func(p Point, _ int) (float64, bool) { return p.Relative, !math.IsNaN(p.Relative) })
	if len(values) == 0 {
		values = lo.Map(s.Points, func(p Point, _ int) float64 { return p.Median })
	}
	values = lo.Map(lo.Chunk(values, (len(values)+width-1)/width), func(chunk []float64, _ int) float64 { return math.Log(analysis.Median(chunk)) })
	finite := lo.Reject(values, func(y float64, _ int) bool { return math.IsInf(y, 0) })
	low := lo.Min(finite)
	span := max(lo.Max(finite)-low, math.Log(leastSpan))
	return string(lo.Map(values, func(y float64, _ int) rune {
		if math.IsInf(y, 1) {
			return '∞'
		}
		return bars[int(max(0, y-low)/span*float64(len(bars)-1)+0.5)]
	}))
}

func (h *History) changesTable() table.Table {
	t := table.Table{
		Title:   "Steps and drifts",
		Columns: slices.Concat(table.Headers("optimizer", "problem", "quantity", "where"), numeric("change", "p"), table.Headers("answer")),
	}
	add := func(g *Group, optimizer string, c Change) {
		row := table.Words(optimizer, g.Problem, g.Title(), h.Where(c), "", "", string(c.Answer))
		if row[4].Text = c.size(); c.P > 0 {
			row[5].Text = table.Round(c.P, 2)
		}
		if c.Reconfigured {
			t.Notes = append(t.Notes, fmt.Sprintf("The settings of %s on %s differ between builds %d and %d.", optimizer, g.Problem, c.From+1, c.To+1))
		}
		t.Rows = append(t.Rows, row)
	}
	for _, g := range h.Groups {
		for _, s := range g.Series {
			for _, c := range s.Changes {
				add(g, s.Optimizer, c)
			}
		}
		for _, c := range g.Shared {
			add(g, lo.Ternary(len(g.Series) == 1, g.Series[0].Optimizer, "all"), c)
		}
	}
	if t.Notes = lo.Uniq(t.Notes); slices.ContainsFunc(h.Groups, func(g *Group) bool { return len(g.Shared) > 0 }) {
		t.Notes = append(t.Notes, "Where all optimizers change together, the records cannot tell the machine from code that they share. make compare BASE=COMMIT can.")
	}
	return t
}

// Where names the commits of a change. A step that lies between builds of other machines names both its ends.
func (h *History) Where(c Change) string {
	from, to := h.name(c.From), h.name(c.To)
	switch {
	case c.Drift:
		return fmt.Sprintf("drift from %s to %s", from, to)
	case c.To > c.From+1:
		return fmt.Sprintf("step between %s and %s", from, to)
	}
	return "step at " + to
}

// name is a build's commit or, if that does not single it out, its number.
func (h *History) name(i int) string {
	name := h.Builds[i].Name()
	if h.Builds[i].Commit == "" || lo.CountBy(h.Builds, func(b *Build) bool { return b.Name() == name }) > 1 {
		return fmt.Sprint("build ", i+1)
	}
	return name
}

func (c Change) size() string {
	switch {
	case math.IsInf(c.After, 1):
		return "target lost"
	case math.IsInf(c.Before, 1):
		return "target met"
	}
	return compare.Percent(c.Ratio())
}

func (h *History) verdict() table.Table {
	t := table.Table{Subject: "Verdict", Title: "no regression"}
	series, unjudged := 0, 0
	for _, g := range h.Groups {
		series += len(g.Series)
		unjudged += lo.CountBy(g.Series, func(s *Series) bool {
			return s.Unjudged != "" || slices.ContainsFunc(s.Changes, func(c Change) bool { return c.Answer == TooFewSeeds })
		})
	}
	if unjudged > 0 || series == 0 {
		t.Title = "no regression in what could be judged"
	}
	for _, b := range h.Builds {
		for _, fault := range b.Faults {
			t.Title, t.Notes = "FAILED, as the records are not whole", append(t.Notes, fmt.Sprintf("Do not trust these numbers: in %s, %s.", b.Dir, fault))
		}
	}
	for _, a := range h.Alarms() {
		t.Title = "REGRESSION"
		t.Notes = append(t.Notes, fmt.Sprintf("Regression: %s on %s (%s: %s, a %s).", a.Optimizer, a.Problem, a.Title(), a.size(), h.Where(a.Change)))
	}
	if unjudged > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("%d of %d series could not be judged. A time needs %d builds on one machine, and another optimizer beside it.", unjudged, series, LeastBuilds))
	}
	t.Notes = append(t.Notes, fmt.Sprintf("Values are medians over seeds. Times are judged relative to the other optimizers in the same build. "+
		"Their change counts if it exceeds %.4g%% and is significant at %g after correction for the number of series.", 100*h.Threshold, analysis.Alpha))
	return t
}
