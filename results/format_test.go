package results_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"

	"example.com/optbench/results"
)

// format1 was written when format 1 was new, and every later release must open it whole. Never edit it
// or run it again: if a test here fails, so do the folders that users have stored.
const format1 = "testdata/format1"

func TestFormat1StillMatchesItsIDsDigestsAndSeals(t *testing.T) {
	for _, folder := range []string{results.TrialsFolder, results.TuningFolder} {
		ids, err := results.IDs(format1, folder)
		must(t, err)
		intact, damaged, err := results.ReadIntact(format1, folder, ids)
		if must(t, err); len(ids) == 0 || len(intact) < len(ids) {
			t.Errorf("%s: %d of %d records are intact: %v", folder, len(intact), len(ids), damaged)
		}
	}
}

func TestFormat1LosesNoField(t *testing.T) {
	study, err := results.ReadStudy(format1)
	must(t, err)
	requireWhole(t, filepath.Join(format1, results.StudyFile), study)
	paths, err := filepath.Glob(filepath.Join(format1, "*", "*.json"))
	must(t, err)
	for _, path := range paths {
		record, err := results.Read(path)
		must(t, err)
		requireWhole(t, path, record)
	}
}

// requireWhole fails unless a value encodes all that its file holds. It may add fields.
func requireWhole[V results.Record | results.Study](t *testing.T, path string, value *V) {
	t.Helper()
	stored, err := os.ReadFile(path)
	must(t, err)
	encoded, err := json.Marshal(value)
	must(t, err)
	kept := leaves(t, encoded)
	for place, want := range leaves(t, stored) {
		if got, ok := kept[place]; !ok || got != want {
			t.Errorf("%s: %s was %v, and comes back as %v", path, place, want, got)
		}
	}
}

// leaves lists the numbers, texts, flags and nulls of a JSON text by their places.
func leaves(t *testing.T, text []byte) map[string]any {
	found := map[string]any{}
	var visit func(place string, value any)
	visit = func(place string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for key, item := range value {
				visit(place+"."+key, item)
			}
		case []any:
			for i, item := range value {
				visit(fmt.Sprintf("%s[%d]", place, i), item)
			}
		default:
			found[place] = value
		}
	}
	var root any
	must(t, json.Unmarshal(text, &root))
	visit("", root)
	return found
}

func TestFormat1MeansWhatItMeant(t *testing.T) {
	study, err := results.Load(format1)
	if must(t, err); study.Missing() > 0 {
		t.Fatalf("%d trials are missing", study.Missing())
	}
	cells := map[string]*results.Cell{}
	for _, cell := range study.Cells {
		cells[cell.Optimizer.Name] = cell
	}
	tuned, wild := cells["tuned"], cells["wild"].Records[0]
	winner := tuned.Tuning.Candidates[tuned.Tuning.Winner].Values["lr"]
	for claim, holds := range map[string]bool{
		"the winner of tuning was run":  len(winner) > 0 && string(winner) == string(tuned.Records[0].Optimizer.Params["lr"]),
		"a null is a divergence":        wild.Status == results.Diverged && math.IsNaN(wild.Trace[results.Loss].Last()),
		"a skip has its reason":         cells["skipped"].Records[0].Status == results.Skipped && cells["skipped"].Records[0].Reason != "",
		"a constrained end is optimal":  cells["constrained"].Records[0].End.KKT.Certificate == results.Optimal,
		"a program has its net seconds": cells["program"].Records[0].Trace[results.NetSeconds].Last() > 0,
		"a landscape was surveyed":      study.Surveys["line"].Landscape != nil,
		"noise was surveyed":            study.Surveys["rows"].Noise != nil,
	} {
		if !holds {
			t.Errorf("it no longer reads that %s", claim)
		}
	}
}
