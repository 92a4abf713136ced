package verify

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"example.com/optbench/internal/dataset"
	"example.com/optbench/internal/params"
	"example.com/optbench/problems"
	"example.com/optbench/results"
	"example.com/optbench/suites"
)

// A dataFinder finds the data that records name.
type dataFinder struct {
	dir   string
	cache problems.Cache
}

// locate returns the record with its paths as they are here, or says how its data have changed.
func (d *dataFinder) locate(record *results.Record) (located *results.Record, change string, err error) {
	if !problems.ReadsData(record.Problem.Params) || record.Problem.Text("data") == "" {
		return record, "", nil
	}
	located = new(*record)
	for _, key := range []string{"data", "test"} {
		if path := record.Problem.Text(key); d.dir != "" && path != "" && !dataset.IsKnown(path) {
			located.Problem = suites.With(located.Problem, params.Values{key: params.Text(filepath.Join(d.dir, filepath.Base(path)))})
		}
	}
	now, err := problems.Checksums(located.Problem, &d.cache)
	if err != nil {
		return nil, "", fmt.Errorf("%w; name the folder that holds the data with --data", err)
	}
	for _, role := range slices.Sorted(maps.Keys(now)) {
		if now[role] != record.Data[role] {
			return nil, fmt.Sprintf("the data have changed: the SHA-256 of %s (%s) is %.12s…, and was %.12s…", located.Problem.Text("data"), role, now[role], record.Data[role]), nil
		}
	}
	return located, "", nil
}
