package verify

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"example.com/optbench/internal/dataset"
	"example.com/optbench/internal/params"
	"example.com/optbench/problems"
	"example.com/optbench/results"
	"example.com/optbench/suites"
)

// A dataFinder finds the data that records name, and hashes each file once.
type dataFinder struct {
	dir       string
	mutex     sync.Mutex
	checksums map[dataset.Source]map[string]string
}

func newDataFinder(dir string) *dataFinder {
	return &dataFinder{dir: dir, checksums: map[dataset.Source]map[string]string{}}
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
	data, err := params.Decode[problems.DataParams](located.Problem.Params)
	if err != nil {
		return nil, "", err
	}
	now, err := d.hash(data.Source())
	if err != nil {
		return nil, "", fmt.Errorf("%w; name the folder that holds the data with --data", err)
	}
	for _, role := range slices.Sorted(maps.Keys(now)) {
		if now[role] != record.Data[role] {
			return nil, fmt.Sprintf("the data have changed: the SHA-256 of %s (%s) is %.12s…, and was %.12s…", data.Data, role, now[role], record.Data[role]), nil
		}
	}
	return located, "", nil
}

func (d *dataFinder) hash(source dataset.Source) (map[string]string, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if known := d.checksums[source]; known != nil {
		return known, nil
	}
	sums, err := dataset.Checksums(source)
	if err == nil {
		d.checksums[source] = sums
	}
	return sums, err
}
