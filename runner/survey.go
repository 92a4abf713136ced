package runner

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"example.com/optbench/problems"
	"example.com/optbench/results"
)

// maxSurveys keeps a sweep over thousands of small problems from storing a contour grid for each.
const maxSurveys = 100

// keepSurveys gives the study the earlier one's survey of each problem whose trials are the same and
// all done, so that a finished run loads no data.
func keepSurveys(study, earlier *results.Study) {
	byTrials := map[string]results.Survey{}
	if earlier != nil {
		for _, cells := range earlier.ByProblem() {
			if survey, ok := earlier.Surveys[cells[0].Problem.Text]; ok {
				byTrials[trialsOf(cells)] = survey
			}
		}
	}
	study.Surveys = map[string]results.Survey{}
	for _, cells := range study.ByProblem() {
		part := results.Study{Cells: cells}
		if survey, ok := byTrials[trialsOf(cells)]; ok && part.Missing() == 0 {
			study.Surveys[cells[0].Problem.Text] = survey
		}
	}
}

func trialsOf(cells []*results.Cell) string {
	return strings.Join((&results.Study{Cells: cells}).IDs(), " ")
}

// survey gives the study what its figures need to know of each problem, where it lacks that.
func survey(ctx context.Context, study *results.Study, cache *problems.Cache, progress Progress) error {
	if study.Surveys == nil {
		study.Surveys = map[string]results.Survey{}
	}
	return unlessStopped(ctx, func() error {
		worker := NewWorker(cache, 1, 1)
		defer worker.Close()
		for _, cells := range study.ByProblem() {
			label, part := cells[0].Problem.Text, results.Study{Cells: cells}
			if _, done := study.Surveys[label]; done || len(study.Surveys) >= maxSurveys || ctx.Err() != nil {
				continue
			}
			records := slices.DeleteFunc(part.Records(), func(r *results.Record) bool { return r.Trace.Len() == 0 })
			if len(records) == 0 || records[0].Facts.Dim > 2 && !records[0].Recording.Noise {
				continue
			}
			if found, err := worker.survey(records); err != nil {
				progress.Note("cannot survey " + label + " for its figures: " + err.Error())
			} else {
				study.Surveys[label] = found
			}
		}
		return context.Cause(ctx)
	})
}

func (w *Worker) survey(records []*results.Record) (found results.Survey, err error) {
	trial := records[0].Trial
	sums, err := problems.Checksums(trial.Problem, w.env.Cache)
	if err != nil {
		return found, err
	}
	if !maps.Equal(sums, trial.Data) {
		return found, errors.New("its data have changed")
	}
	err = w.guard(func() error {
		in, err := w.load(trial)
		if err == nil {
			found, err = in.survey(records)
		}
		return err
	})
	return found, err
}

func (in *instance[T]) survey(records []*results.Record) (results.Survey, error) {
	start, err := problems.Start(in.problem, records[0].Problem, records[0].Seed)
	if err != nil {
		return results.Survey{}, err
	}
	return problems.Survey(in.problem, start, records), nil
}
