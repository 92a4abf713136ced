package cli

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"example.com/optbench/internal/report"
	"example.com/optbench/internal/theory"
	"example.com/optbench/plots"
	"example.com/optbench/results"
	"example.com/optbench/runner"
)

// maxSummarized is the most problems whose tables a run prints unasked.
const maxSummarized = 100

// conclude prints a run's table and verdicts, and draws its figures. A shard has only a part of each
// cell's seeds, so it leaves the table and the figures to the merged folder.
func conclude(stdout, stderr io.Writer, study *results.Study, options runner.Options) error {
	dir, whole := options.Out, options.Shard.Count <= 1
	checked := make(chan theory.Report, 1)
	go func() { checked <- theory.Check(study) }() // on a large study it takes as long as the table
	if !whole {
		fmt.Fprintf(stdout, "Shard %d of %d is done; optbench merge joins the shards.\n", options.Shard.Index, options.Shard.Count)
	} else if err := summarize(stdout, study); err != nil {
		return err
	}
	verdicts := <-checked
	fmt.Fprintln(stdout)
	verdicts.WriteSummary(stdout)
	failed := slices.DeleteFunc(study.Records(), func(r *results.Record) bool { return r.Status != results.Failed })
	if len(failed) > 0 {
		fmt.Fprintf(stdout, "Failed trials: %d, such as %s.\n", len(failed), results.Path(dir, results.TrialsFolder, failed[0].ID))
	}
	fmt.Fprintf(stdout, "\nresults  %s\nrecords  %s\n", dir, filepath.Join(dir, results.TrialsFolder))
	if whole {
		figures := filepath.Join(dir, figuresFolder)
		if err := draw(stderr, study, figures); err != nil {
			return err
		}
		fmt.Fprintf(stdout, "figures  %s\n", figures)
	}
	if len(failed) > 0 || verdicts.Failed() {
		return errVerdict
	}
	return nil
}

func summarize(w io.Writer, study *results.Study) error {
	problems := len(study.ByProblem())
	if problems <= maxSummarized {
		return report.WriteSummary(w, study)
	}
	fmt.Fprintf(w, "There are %d problems; optbench table prints their tables.\n", problems)
	for _, warning := range report.Warnings(study) {
		fmt.Fprintln(w, warning)
	}
	return nil
}

// draw draws the figures, unless they are current.
func draw(stderr io.Writer, study *results.Study, dir string) error {
	drawn, inputs := readLedger(dir), stamp(study)
	if drawn.Inputs == inputs {
		return nil
	}
	figures, undrawn := plots.Figures(study)
	if undrawn != nil {
		inputs = ""
	}
	_, err := drawn.replace(stderr, figures, plots.DefaultFormats, "", inputs)
	if notice := plots.Notice(study); notice != "" {
		fmt.Fprintln(stderr, notice)
	}
	if undrawn != nil && study.Missing() > 0 {
		fmt.Fprintf(stderr, "Not drawn, while trials are missing: %v\n", undrawn)
		return err
	}
	return errors.Join(undrawn, err)
}

// stamp hashes all that a study's figures show.
func stamp(study *results.Study) string {
	sum := sha256.New()
	_ = json.NewEncoder(sum).Encode(study) // it was just stored; its build covers the drawing code
	for _, record := range study.Records() {
		fmt.Fprintln(sum, record.Digest, record.Timing.Started.UnixMilli(), record.Timing.Seconds)
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}
