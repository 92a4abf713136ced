package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/optbench/internal/order"
	"example.com/optbench/internal/plural"
	"example.com/optbench/internal/table"
	"example.com/optbench/results"
)

// A mishap is the trials of one cell that were skipped, failed or diverged for one reason.
type mishap struct {
	Cell    *results.Cell
	Status  results.Status
	Reason  string
	Records []*results.Record
}

func wholeReason(r *results.Record) string { return r.Reason }

// briefReason leaves out the stack trace that may follow, which can differ from seed to seed.
func briefReason(r *results.Record) string {
	line, _, _ := strings.Cut(r.Reason, "\n")
	return strings.TrimSuffix(cmp.Or(line, "no reason was recorded"), ".")
}

func mishaps(cells []*results.Cell, reason func(*results.Record) string) []mishap {
	var found []mishap
	for _, cell := range cells {
		unlucky := slices.DeleteFunc(slices.Clone(cell.Records), func(r *results.Record) bool {
			return !r.Broke() && r.Status != results.Skipped
		})
		for _, group := range order.GroupBy(unlucky, func(r *results.Record) string { return string(r.Status) + reason(r) }) {
			found = append(found, mishap{cell, group[0].Status, reason(group[0]), group})
		}
	}
	return found
}

// absences explains the trials that gave no numbers: skipped, failed or not yet run.
func absences(cells []*results.Cell) []string {
	var notes []string
	explain := func(m mishap) string {
		if m.Status == results.Skipped {
			return "skipped: " + m.Reason
		}
		return fmt.Sprintf("failed on %d of %s: %s", len(m.Records), plural.Count(len(m.Cell.Records), "seed"), m.Reason)
	}
	absent := slices.DeleteFunc(mishaps(cells, briefReason), func(m mishap) bool { return m.Status == results.Diverged })
	for _, group := range order.GroupBy(absent, explain) {
		var concerned []*results.Cell
		for _, m := range group {
			concerned = append(concerned, m.Cell)
		}
		notes = append(notes, names(concerned)+" "+explain(group[0])+".")
	}
	unfinished := slices.DeleteFunc(slices.Clone(cells), func(c *results.Cell) bool { return len(c.Records) >= len(c.Trials) && len(c.Trials) > 0 })
	if len(unfinished) > 0 {
		notes = append(notes, "Trials are missing for "+names(unfinished)+".")
	}
	return notes
}

func mishapTable(study *results.Study) table.Table {
	t := table.Table{Title: "trials that diverged, failed or were skipped", Columns: table.Headers("problem", "optimizer", "status", "seeds", "reason")}
	for _, m := range mishaps(study.Cells, wholeReason) {
		var seeds []string
		for _, r := range m.Records {
			seeds = append(seeds, strconv.Itoa(r.Seed))
		}
		t.Rows = append(t.Rows, table.Words(m.Cell.Problem.Text, m.Cell.Optimizer.Text, string(m.Status), list(seeds, ", "), m.Reason))
	}
	return t
}
