package results

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	fastjson "github.com/segmentio/encoding/json"

	"example.com/optbench/internal/files"
	"example.com/optbench/vec"
)

// The parts of a results folder.
const (
	TrialsFolder = "trials"
	TuningFolder = "tuning"
	StudyFile    = "study.json"
)

// ErrDamaged marks a file that cannot be what optbench wrote.
var ErrDamaged = errors.New("damaged")

// ErrForeign marks, among those, a file that is sound JSON of another kind.
var ErrForeign = errors.New("not a file of optbench")

// Folder is the part of a results folder in which the trial's record belongs.
func (t Trial) Folder() string {
	if t.Seed >= FirstTuningSeed {
		return TuningFolder
	}
	return TrialsFolder
}

// FirstTuningSeed lies above every seed that a suite may name, so reported trials are always fresh.
const FirstTuningSeed = 1_000_000_000

// Path is where a record lies.
func Path(dir, folder, id string) string { return filepath.Join(dir, folder, id+".json") }

// IDs lists the records in one part of a results folder.
func IDs(dir, folder string) ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(dir, folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var ids []string
	for _, entry := range entries {
		// A name that starts with a dot is a write that never finished.
		if id, ok := strings.CutSuffix(entry.Name(), ".json"); ok && !strings.HasPrefix(id, ".") {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// worthSyncing is the time, in seconds, from which a trial costs more to run again than to wait for a
// disk. A power cut may damage the record of a shorter one, which the next run then replaces.
const worthSyncing = 0.01

// Save seals the record and writes it into a results folder, whole or not at all.
func (r *Record) Save(dir string) error {
	r.Reason = strings.ToValidUTF8(r.Reason, "\uFFFD") // JSON would change it after it is sealed
	r.Seal = r.ComputeSeal()
	return writeJSON(Path(dir, r.Folder(), r.ID), r, r.Timing.Seconds >= worthSyncing)
}

// Save seals the study and writes it into a results folder, whole or not at all.
func (s *Study) Save(dir string) error {
	s.Format, s.Seal = Format, s.computeSeal()
	return writeJSON(filepath.Join(dir, StudyFile), s, true)
}

func writeJSON[V Record | Study](path string, value *V, sync bool) error {
	return files.Write(path, files.Options{Unsynced: !sync}, func(w io.Writer) error { return json.NewEncoder(w).Encode(value) })
}

// Read reads one record.
func Read(path string) (*Record, error) {
	record, err := readJSON[Record](path)
	if err != nil {
		return nil, err
	}
	if record.Format < Format {
		record.migrate()
	}
	record.Edited = record.Alteration() != ""
	return record, nil
}

// ReadStudy reads the study of a results folder, without its records.
func ReadStudy(dir string) (*Study, error) {
	study, err := readJSON[Study](filepath.Join(dir, StudyFile))
	if err != nil {
		return nil, err
	}
	if study.Format < Format && study.Seal == "" {
		study.migrate(dir)
	} else {
		study.Edited = study.Seal != study.computeSeal()
	}
	return study, nil
}

// buffers hold the text of one file after another, so what is decoded from it must be a copy.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func readFile(buffer *bytes.Buffer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	buffer.Reset()
	_, err = buffer.ReadFrom(file)
	return errors.Join(err, file.Close())
}

func readJSON[V Record | Study, P interface {
	*V
	check() error
}](path string) (*V, error) {
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	err := readFile(buffer, path)
	if err != nil {
		return nil, err
	}
	text, value := buffer.Bytes(), new(V)
	if err = fastjson.Unmarshal(text, value); err == nil { // reading is most of what a table or a figure costs
		err = P(value).check()
	}
	if err == nil {
		return value, nil
	}
	var header struct{ Format *int }
	switch valid := json.Unmarshal(text, &header) == nil; {
	case valid && header.Format != nil && *header.Format > Format:
		return nil, fmt.Errorf("%s has format %d, and this optbench reads up to format %d: use a newer one", path, *header.Format, Format)
	case json.Valid(text) && (!valid || header.Format == nil):
		return nil, fmt.Errorf("%s is %w, or %w", path, ErrDamaged, ErrForeign)
	}
	return nil, fmt.Errorf("%s is %w: %w", path, ErrDamaged, err)
}

func (r *Record) check() error {
	switch {
	case r.Format < 1 || r.Format > Format:
		return fmt.Errorf("its format is %d", r.Format)
	case !slices.Contains([]Status{OutOfBudget, OnTarget, Outpaced, Converged, Stalled, Diverged, Failed, Skipped}, r.Status):
		return fmt.Errorf("its status is %q", r.Status)
	case r.Problem.Kind == "" || r.Optimizer.Kind == "":
		return errors.New("it names no problem or no optimizer")
	case len(r.Trace) == 0 && !r.HasVerdict():
		return nil
	}
	for _, name := range []string{Iteration, Seconds, Epochs, Passes, Loss} {
		if len(r.Trace[name]) == 0 {
			return fmt.Errorf("its trace has no %s", name)
		}
	}
	for name, column := range r.Trace {
		if len(column) != r.Trace.Len() {
			return fmt.Errorf("its trace has %d values of %s for %d iterations", len(column), name, r.Trace.Len())
		}
	}
	if iterations := r.Trace[Iteration]; !vec.Finite(iterations[0]) || !slices.IsSorted(iterations) {
		return errors.New("its iterations are not numbers in order")
	}
	return nil
}

func (s *Study) check() error {
	if s.Format < 1 || s.Format > Format {
		return fmt.Errorf("its format is %d", s.Format)
	}
	for _, cell := range s.Cells {
		if cell == nil {
			return errors.New("a cell is null")
		}
		if t := cell.Tuning; t != nil && (t.Winner < 0 || t.Winner >= len(t.Candidates)) {
			return errors.New("a tuning winner is not among the candidates")
		}
	}
	ids := slices.Concat(s.IDs(), s.TuningIDs())
	if i := slices.IndexFunc(ids, func(id string) bool { return strings.ContainsAny(id, `/\`) }); i >= 0 {
		return fmt.Errorf("%q is not a trial's ID", ids[i])
	}
	return nil
}
