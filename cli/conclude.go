package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"example.com/optbench/analysis/theory"
	"example.com/optbench/internal/files"
	"example.com/optbench/internal/table"
	"example.com/optbench/plots"
	"example.com/optbench/problems"
	"example.com/optbench/report"
	"example.com/optbench/results"
	"example.com/optbench/runner"
)

// A conclusion is what a run says at its end.
type conclusion struct {
	Text   string `json:"text"`
	Failed bool   `json:"failed"`
	Inputs string `json:"inputs"` // see stamp
	Width  int    `json:"width"`  // of the terminal that Text fits
}

// conclude prints a run's tables and verdicts, and draws its figures, unless the folder has them from
// the last run. A shard has only a part of each cell's seeds, so it gives verdicts alone.
func conclude(stdout, stderr io.Writer, study *results.Study, options runner.Options) (err error) {
	dir, shard := options.Out, options.Shard
	places := fmt.Sprintf("results  %s\nrecords  %s\n", dir, filepath.Join(dir, results.TrialsFolder))
	var c conclusion
	check := sync.OnceValue(func() theory.Report { return theory.Check(study) })
	if shard.Count > 1 {
		c = judge(check())
		c.Text = fmt.Sprintf("Shard %d of %d is done; optbench merge joins the shards.\n%s", shard.Index, shard.Count, c.Text)
	} else {
		places += fmt.Sprintf("figures  %s\n", filepath.Join(dir, figuresFolder))
		inputs := stamp(study, dir)
		if c = recallConclusion(dir); c.Inputs != inputs || c.Width != table.Width() {
			changed := c.Inputs != inputs
			c = judge(check())
			c.Text, c.Inputs, c.Width = summary(study)+"\n"+c.Text, inputs, table.Width()
			err = c.remember(dir)
			if _, absent := os.Stat(filepath.Join(dir, reportFile)); absent == nil && changed {
				fmt.Fprintf(stderr, "%s is from before this run; optbench report writes it anew.\n", filepath.Join(dir, reportFile))
			}
		}
		err = errors.Join(err, draw(stderr, study, check, filepath.Join(dir, figuresFolder), inputs))
	}
	fmt.Fprint(stdout, c.Text, "\n", places)
	if err == nil && c.Failed {
		return errVerdict
	}
	return err
}

func judge(verdicts theory.Report) conclusion {
	var text strings.Builder
	verdicts.WriteSummary(&text)
	failed := slices.DeleteFunc(verdicts.Study.Records(), func(r *results.Record) bool { return r.Status != results.Failed })
	if len(failed) > 0 {
		fmt.Fprintf(&text, "Failed trials: %d, such as %s.\n", len(failed), results.Path("", results.TrialsFolder, failed[0].ID))
	}
	skipped := allSkipped(verdicts.Study)
	return conclusion{Text: text.String() + skipped, Failed: len(failed) > 0 || skipped != "" || verdicts.Failed()}
}

// allSkipped says so if the run has measured nothing, which must not pass for success.
func allSkipped(study *results.Study) string {
	records := study.Records()
	if len(records) == 0 || slices.ContainsFunc(records, func(r *results.Record) bool { return r.Status != results.Skipped }) {
		return ""
	}
	r := records[0]
	return fmt.Sprintf("Every trial was skipped, so nothing was measured. The first is %s on %s: %s.\n", r.Optimizer.Name, r.Problem.Name, r.Reason)
}

func summary(study *results.Study) string {
	kinds := map[string]string{}
	for _, kind := range problems.Kinds() {
		kinds[kind.Name] = kind.Help
	}
	var text strings.Builder
	_ = report.WriteSummary(&text, study, kinds) // a strings.Builder cannot fail
	return text.String()
}

// draw draws the figures, unless they are current. One that the user has retouched is no fault of the run.
func draw(stderr io.Writer, study *results.Study, check func() theory.Report, dir, inputs string) error {
	folder, err := files.Open(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	if folder.Inputs() == inputs {
		return nil
	}
	drawer := plots.NewDrawer(study)
	drawer.Reuse(check())
	figures, undrawn := drawer.Figures()
	outcome, err := drawing{Folder: folder, stderr: stderr}.replace(figures, plots.DefaultFormats)
	if outcome.Left != nil {
		fmt.Fprintln(stderr, "Not redrawn:", outcome.Left)
	} else if err == nil && undrawn == nil {
		err = folder.SetInputs(inputs)
	}
	if notice := plots.Notice(study); notice != "" {
		fmt.Fprintln(stderr, notice)
	}
	if undrawn != nil && study.Missing() > 0 {
		fmt.Fprintf(stderr, "Not drawn, while trials are missing: %v\n", undrawn)
		return err
	}
	return errors.Join(undrawn, err)
}
