package refute

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"example.com/optbench/internal/files"
	"example.com/optbench/internal/plural"
	"example.com/optbench/internal/table"
	"example.com/optbench/plots"
)

// ShowRatio writes Ratio with enough digits to tell it from 1.
func (f Finding) ShowRatio() string {
	if math.IsInf(f.Ratio, 1) {
		return "∞"
	}
	if f.Verdict == Refuted && math.Abs(f.Ratio-1) < 1e-4 {
		return fmt.Sprintf("%.8g", f.Ratio)
	}
	return fmt.Sprintf("%.6g", f.Ratio)
}

// Function describes the worst case in a few words.
func (f Finding) Function() string {
	facts := f.worst.record.Facts
	text := fmt.Sprintf("a %s function in %s", f.space.name, plural.Count(facts.Dim, "dimension"))
	if f.space.stronglyConvex {
		text += fmt.Sprintf(", with L/c = %.4g", 1/facts.StrongConvexity)
	}
	return text
}

// Files returns what to save of each finding: the figure of its worst case, and the suite of a
// counterexample or a failure. The first file is the one to point to.
func Files(findings []Finding) ([][]files.File, error) {
	figures := make([]plots.Figure, len(findings))
	for i, f := range findings {
		figures[i].Name = f.Theorem.Name + " " + f.Method.Label.Text
	}
	plots.Name(figures)
	all := make([][]files.File, len(findings))
	for i, f := range findings {
		figure := figures[i]
		if stem := map[Verdict]string{Refuted: "counterexample-", Failed: "failure-"}[f.Verdict]; stem != "" {
			all[i] = append(all[i], files.File{Name: stem + figure.Name + ".toml", Content: f.Suite})
		}
		if !f.Searched() {
			continue
		}
		var err error
		if figure.Figure, err = f.Figure(); err != nil {
			return nil, err
		}
		figure.Name = "worst-" + figure.Name
		encoded, err := plots.Encode([]plots.Figure{figure}, plots.DefaultFormats)
		if err != nil {
			return nil, err
		}
		all[i] = append(all[i], encoded...)
	}
	return all, nil
}

// WriteText gives a finding in a few lines.
func (f Finding) WriteText(w io.Writer) {
	fmt.Fprintf(w, "%s on %s: %s\n", f.Theorem.Name, f.Method.Label.Text, f.Verdict)
	if f.Searched() {
		fmt.Fprintf(w, "  worst observed/bound %s at iteration %d, on %s\n", f.ShowRatio(), f.Iteration, f.Function())
		fmt.Fprintf(w, "  searched %s\n", f.scope())
	}
	if f.Verdict == Refuted {
		fmt.Fprintf(w, "  confirmed by a run of its own: violated %s\n", f.Detail)
	} else if f.Detail != "" {
		fmt.Fprintf(w, "  %s\n", strings.ReplaceAll(f.Detail, "\n", "\n  "))
	}
}

// scope says what was searched, and so what was not.
func (f Finding) scope() string {
	dims := "1 dimension"
	if f.mostDims > 1 {
		dims = fmt.Sprintf("1 to %d dimensions", f.mostDims)
	}
	text := fmt.Sprintf("%d runs of %s on %s functions in %s",
		f.Runs, plural.Count(f.space.iterations, "iteration"), f.space.name, dims)
	if c := f.space.condition; f.space.stronglyConvex && c.Low < c.High {
		text += fmt.Sprintf(", with L/c from %g to %g", c.Low, c.High)
	}
	if f.Method.Spec.Params["batch"] != nil {
		text += ", with full gradients and no batches"
	}
	return text
}

// WriteCSV gives a row for each finding. One that has no ratio has empty cells.
func WriteCSV(w io.Writer, findings []Finding) error {
	rows := [][]string{{"claim", "optimizer", "ratio", "iteration"}}
	for _, f := range findings {
		row := []string{table.Inert(f.Theorem.Name), table.Inert(f.Method.Label.Text), "", ""}
		if f.Searched() {
			row[2], row[3] = table.Exact(f.Ratio), strconv.Itoa(f.Iteration)
		}
		rows = append(rows, row)
	}
	return csv.NewWriter(w).WriteAll(rows)
}
