package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/samber/lo"

	"example.com/optbench/analysis"
	"example.com/optbench/internal/plural"
	"example.com/optbench/internal/table"
	"example.com/optbench/results"
)

// maxBriefed is the most problems whose tables a run prints unasked.
const maxBriefed = 100

// WriteSummary writes as text what a run ends with: the summary, what each problem is, and its work to
// target. kinds says what each kind of problem is. No note stands twice.
func WriteSummary(w io.Writer, study *results.Study, kinds map[string]string) error {
	problems := study.ByProblem()
	tb := tabulator{baseline: study.Baseline, brief: len(problems) <= maxBriefed}
	summaries := tb.summaries(problems, "")
	var others []table.Table
	if tb.brief {
		others = []table.Table{aboutTable(problems, kinds)}
		for _, cells := range problems {
			others = append(others, tb.withWarnings(cells, telling(cells))...)
		}
	} else {
		summaries = lo.Map(summaries, scoresAlone)
		others = []table.Table{{Title: fmt.Sprintf("There are %d problems; optbench table prints their tables.", len(problems))}}
	}
	// How to read the first tables is said right below them.
	if n := len(summaries); n > 0 {
		summaries[n-1].Notes = append(summaries[n-1].Notes, table.SharedNotes(summaries)...)
	}
	return table.Write(w, sayOnce(ofStudy(study, append(summaries, others...))), "text")
}

// telling chooses a problem's tables: its final values only where the work to target says nothing.
func telling(cells []*results.Cell) []string {
	goals := analysis.Goals(cells)
	if len(goals) > 0 && slices.ContainsFunc(cells, func(c *results.Cell) bool { return analysis.Reached(c, goals[0]) > 0 }) {
		return []string{"target"}
	}
	return []string{"target", "final"}
}

func scoresAlone(t table.Table, _ int) table.Table {
	if len(t.Rows) > 0 {
		t.Columns, t.Turned = []table.Column{{Header: "optimizer"}, t.Columns[1]}, false
		t.Rows, t.Shared = lo.Map(t.Rows, func(row []table.Cell, _ int) []table.Cell { return row[:2] }), t.Shared[:1]
	}
	return t
}

// dataTitles spell the names of the known data sets.
var dataTitles = map[string]string{"mnist": "MNIST", "fashion-mnist": "Fashion-MNIST", "opticks": "Newton's Opticks"}

// ofData says where a problem's samples are from, unless its own code brings them.
func ofData(r *results.Record) string {
	if data := r.Problem.Text("data"); data != "" {
		return " of " + cmp.Or(dataTitles[data], data)
	}
	if r.Problem.Params["samples"] != nil && !r.Traits.ProblemElsewhere {
		return " of generated data"
	}
	return ""
}

func aboutTable(problems [][]*results.Cell, kinds map[string]string) table.Table {
	t := table.Table{Title: "Problems", Columns: table.Headers("problem", "what it is", "budget")}
	for _, cells := range problems {
		ran := running(cells)
		if len(ran) == 0 {
			continue
		}
		r := ran[0].Records[0]
		sizes := plural.Count(r.Facts.Dim, "variable")
		if r.Facts.Samples > 1 {
			sizes += fmt.Sprintf(", %d samples%s", r.Facts.Samples, ofData(r))
		}
		if r.Facts.Smoothness > 0 && r.Facts.StrongConvexity > 0 {
			sizes += ", condition number " + threeDigits(r.Facts.Smoothness/r.Facts.StrongConvexity)
		}
		t.Rows = append(t.Rows, table.Words(cells[0].Problem.Text, cmp.Or(kinds[r.Problem.Kind], r.Problem.Kind)+"; "+sizes, list(budgets(ran), "; ")))
	}
	return t
}

// sayOnce moves a note that several problems have to the end, where it names them unless it is everyone's.
// Any other note stays where it first stands.
func sayOnce(tables []table.Table) []table.Table {
	subjects, all := map[string][]string{}, map[string]bool{}
	for _, t := range tables {
		if t.Subject == "" {
			continue
		}
		all[t.Subject] = true
		for _, note := range t.Notes {
			subjects[note] = lo.Uniq(append(subjects[note], t.Subject))
		}
	}
	var moved []string
	said := map[string]bool{}
	isNew := func(note string, _ int) bool {
		defer func() { said[note] = true }()
		return !said[note]
	}
	for i, t := range tables {
		tables[i].Notes = nil
		for _, note := range lo.Filter(t.Notes, isNew) {
			switch concerned := subjects[note]; {
			case len(concerned) < 2:
				tables[i].Notes = append(tables[i].Notes, note)
			case len(concerned) == len(all):
				moved = append(moved, note)
			default:
				moved = append(moved, "On "+strings.Join(concerned, ", ")+": "+note)
			}
		}
	}
	for i, t := range tables {
		tables[i].Shared = lo.Filter(t.Shared, isNew)
	}
	tables[0].Shared = append(moved, tables[0].Shared...)
	return tables
}
