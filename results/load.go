package results

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

// Load reads a results folder: its study, and the records of the study's trials. Records that have
// left the suite stay unread. Without a study.json, all records count, under their own labels.
func Load(dir string) (*Study, error) {
	if _, err := os.Stat(dir); err != nil {
		return nil, fmt.Errorf("no results: %w", err)
	}
	study, err := ReadStudy(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return loadLoose(dir)
	}
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, cell := range study.Cells {
		ids = append(ids, cell.Trials...)
	}
	records, err := ReadAll(dir, TrialsFolder, ids, func(err error) bool { return errors.Is(err, fs.ErrNotExist) })
	if errors.Is(err, ErrDamaged) {
		err = fmt.Errorf("%w; run the suite again to replace it", err)
	}
	if err != nil {
		return nil, err
	}
	study.Attach(records)
	return study, nil
}

// ReadAll reads records on all cores, by ID. It passes over those whose error is tolerated.
func ReadAll(dir, folder string, ids []string, tolerate func(error) bool) (map[string]*Record, error) {
	records := make([]*Record, len(ids))
	var readers errgroup.Group
	workers := runtime.GOMAXPROCS(0)
	for worker := range workers {
		readers.Go(func() (err error) {
			for i := worker; i < len(ids); i += workers {
				if records[i], err = Read(Path(dir, folder, ids[i])); err != nil && !tolerate(err) {
					return err
				}
			}
			return nil
		})
	}
	err := readers.Wait()
	byID := make(map[string]*Record, len(ids))
	for i, record := range records {
		if record != nil {
			byID[ids[i]] = record
		}
	}
	return byID, err
}

// Attach gives each cell those of its trials that are among the records, under the cell's labels.
func (s *Study) Attach(records map[string]*Record) {
	for _, cell := range s.Cells {
		cell.Records = nil
		for _, id := range cell.Trials {
			record := records[id]
			if record == nil {
				continue
			}
			if record.Problem.Name != cell.Problem.Text || record.Optimizer.Name != cell.Optimizer.Text {
				record = new(*record)
				record.Problem.Name, record.Optimizer.Name = cell.Problem.Text, cell.Optimizer.Text
			}
			cell.Records = append(cell.Records, record)
		}
	}
}

func loadLoose(dir string) (*Study, error) {
	ids, err := IDs(dir, TrialsFolder)
	if err != nil {
		return nil, err
	}
	if len(ids) == 0 {
		return nil, fmt.Errorf("%s holds no results: it has no %s and no records under %s/%s", dir, StudyFile, TrialsFolder, hintBelow(dir))
	}
	records, err := ReadAll(dir, TrialsFolder, ids, func(error) bool { return false })
	if err != nil {
		return nil, err
	}
	order := func(a, b *Record) int {
		return cmp.Or(cmp.Compare(a.Problem.Name, b.Problem.Name), cmp.Compare(a.Optimizer.Name, b.Optimizer.Name))
	}
	slices.SortFunc(ids, func(a, b string) int {
		return cmp.Or(order(records[a], records[b]), records[a].Seed-records[b].Seed)
	})
	study := &Study{Format: Format, Name: filepath.Base(dir)}
	var cell *Cell
	for i, id := range ids {
		record := records[id]
		if i == 0 || order(record, records[ids[i-1]]) != 0 {
			problem, optimizer := record.Problem.Name, record.Optimizer.Name
			cell = &Cell{Problem: Label{Text: problem, Name: problem}, Optimizer: Label{Text: optimizer, Name: optimizer}}
			study.Cells = append(study.Cells, cell)
		} else if !sameButForSeed(record.Trial, records[ids[i-1]].Trial) {
			return nil, fmt.Errorf("%s has no %s, and its records %s and %s hold different trials under the same labels", dir, StudyFile, ids[i-1], id)
		}
		cell.Trials = append(cell.Trials, id)
	}
	study.Attach(records)
	return study, nil
}

func sameButForSeed(a, b Trial) bool {
	seeds := a.Seed != b.Seed
	a.Seed = b.Seed
	return seeds && a.Hash() == b.Hash()
}

// hintBelow names a results folder further down, as users stop at out/SUITE.
func hintBelow(dir string) string {
	for _, pattern := range []string{"*/", "*/*/"} {
		if found, _ := fs.Glob(os.DirFS(dir), pattern+StudyFile); len(found) > 0 {
			return fmt.Sprintf("; %s does", filepath.Join(dir, filepath.Dir(found[0])))
		}
	}
	return ""
}
