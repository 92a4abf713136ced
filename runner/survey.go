package runner

import (
	"slices"

	"example.com/optbench/results"
)

// maxSurveys keeps a sweep over thousands of small problems from storing a contour grid for each.
const maxSurveys = 100

// survey gives the study what its figures need to know of each problem. It keeps the earlier study's
// survey where the trials are the same, so that a finished run loads no data.
func (r *session) survey(study, earlier *results.Study) {
	earlierTrials := map[string][]string{}
	if earlier != nil {
		for _, cells := range earlier.ByProblem() {
			earlierTrials[cells[0].Problem.Text] = trialsOf(cells)
		}
	}
	worker := NewWorker(&r.cache, 1, 1)
	defer worker.Close()
	study.Surveys = map[string]results.Survey{}
	for _, cells := range study.ByProblem() {
		label, part := cells[0].Problem.Text, results.Study{Cells: cells}
		records := slices.DeleteFunc(part.Records(), func(r *results.Record) bool { return r.Trace.Len() == 0 })
		if len(study.Surveys) == maxSurveys || len(records) == 0 || records[0].Facts.Dim > 2 && !records[0].Recording.Noise {
			continue
		}
		if slices.Equal(earlierTrials[label], trialsOf(cells)) {
			if survey, ok := earlier.Surveys[label]; ok {
				study.Surveys[label] = survey
				continue
			}
		}
		err := worker.guard(func() error {
			in, err := worker.load(records[0].Trial)
			if err == nil {
				study.Surveys[label], err = in.survey(records)
			}
			return err
		})
		if err != nil {
			r.Progress.Note("no landscape for " + label + ": " + err.Error())
		}
	}
}

func trialsOf(cells []*results.Cell) []string {
	var ids []string
	for _, cell := range cells {
		ids = append(ids, cell.Trials...)
	}
	return ids
}
