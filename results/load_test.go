package results_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"example.com/optbench/results"
)

func TestLoadFollowsTheStudyOrElseTakesAllRecords(t *testing.T) {
	dir := t.TempDir()
	for seed := range 3 {
		must(t, diverged(seed).Save(dir))
	}
	write(t, filepath.Join(dir, results.TrialsFolder, ".unfinished.json"), []byte("{"))
	study, err := results.Load(dir)
	if must(t, err); len(study.Cells) != 1 || len(study.Records()) != 3 {
		t.Errorf("without a study, got %d records in %d cells", len(study.Records()), len(study.Cells))
	}
	must(t, studyOf(diverged(1).ID, diverged(7).ID, "").Save(dir))
	study, err = results.Load(dir)
	must(t, err)
	if records := study.Records(); len(records) != 1 || records[0].Problem.Name != "renamed" || study.Missing() != 2 {
		t.Errorf("got %v, with %d missing", records, study.Missing())
	}
}

func TestAnEditedRecordLoadsButIsNotIntact(t *testing.T) {
	for what, edit := range map[string][2]string{
		"nothing": {"", ""}, "a loss": {"2.5", "1.5"}, "the threads": {`"threads":`, `"threads":1`}, "the time": {`"timing":{"seconds":`, `"timing":{"seconds":1e-`},
	} {
		dir, record, wantEdited := t.TempDir(), diverged(0), edit[0] != ""
		must(t, errors.Join(record.Save(dir), studyOf(record.ID).Save(dir)))
		write(t, results.Path(dir, results.TrialsFolder, record.ID), edited(t, record, edit[0], edit[1]))
		study, err := results.Load(dir)
		must(t, err)
		intact, damaged, err := results.ReadIntact(dir, results.TrialsFolder, study.IDs())
		if must(t, err); study.Records()[0].Edited != wantEdited || (len(intact) == 0) != wantEdited || (damaged[record.ID] != nil) != wantEdited {
			t.Errorf("with %s changed: edited is %t, with %v intact and %v damaged", what, study.Records()[0].Edited, intact, damaged)
		}
	}
}

func TestLoadPointsToResultsFurtherDown(t *testing.T) {
	dir := t.TempDir()
	below := filepath.Join(dir, "suite", "build")
	must(t, studyOf().Save(below))
	if _, err := results.Load(dir); err == nil || !strings.Contains(err.Error(), below) {
		t.Errorf("got %v", err)
	}
}
