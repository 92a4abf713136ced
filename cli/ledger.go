package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/optbench/internal/checksum"
	"example.com/optbench/plots"
)

const (
	figuresFolder = "figures"
	ledgerFile    = ".drawn"
)

// A ledger lists the files that optbench drew into a folder, so that a later drawing can clear away
// those that it supersedes, and no others.
type ledger struct {
	dir string
	// Inputs, if set, hashes all that the files show.
	Inputs string               `json:"inputs,omitempty"`
	Files  map[string]drawnFile `json:"files"`
}

type drawnFile struct {
	// Source tells apart the suites that share a folder. It is empty in a results folder's own figures.
	Source string `json:"source,omitempty"`
	Hash   string `json:"sha256"`
}

// readLedger forgets the files that someone has since changed or removed.
func readLedger(dir string) *ledger {
	l := &ledger{dir: dir}
	text, _ := os.ReadFile(filepath.Join(dir, ledgerFile)) // without one, no file is ours
	if json.Unmarshal(text, l) != nil || l.Files == nil {
		return &ledger{dir: dir, Files: map[string]drawnFile{}}
	}
	for name, file := range l.Files {
		if name != filepath.Base(name) || plots.CheckFormats([]string{formatOf(name)}) != nil || file.Hash != l.hash(name) {
			delete(l.Files, name)
			l.Inputs = ""
		}
	}
	return l
}

func formatOf(name string) string { return strings.TrimPrefix(filepath.Ext(name), ".") }

func (l *ledger) hash(name string) string {
	sum, _ := checksum.File(filepath.Join(l.dir, name)) // a lost file has another hash
	return sum
}

// replace writes the figures in place of a source's earlier ones, also in the formats that those had.
// inputs is empty if the figures are not all that they should be.
func (l *ledger) replace(stderr io.Writer, figures []plots.Figure, formats []string, source, inputs string) ([]string, error) {
	earlier := slices.DeleteFunc(slices.Sorted(maps.Keys(l.Files)), func(name string) bool { return l.Files[name].Source != source })
	formats = slices.Clone(formats)
	for _, format := range plots.Formats {
		if slices.ContainsFunc(earlier, func(name string) bool { return formatOf(name) == format }) {
			formats = append(formats, format)
		}
	}
	paths, err := plots.Write(figures, l.dir, formats)
	if len(paths) == 0 && (err != nil || len(earlier) == 0) {
		return nil, err
	}
	if l.Inputs = inputs; err != nil {
		l.Inputs = ""
	}
	fresh := map[string]drawnFile{}
	for _, path := range paths {
		name := filepath.Base(path)
		fresh[name] = drawnFile{source, l.hash(name)}
	}
	for _, name := range earlier {
		if path := filepath.Join(l.dir, name); !slices.ContainsFunc(paths, sameFile(path)) {
			fmt.Fprintf(stderr, "Removing %s, which is left from an earlier drawing.\n", path)
			err = errors.Join(err, os.Remove(path))
		}
		delete(l.Files, name)
	}
	maps.Copy(l.Files, fresh)
	text, _ := json.Marshal(l) // it holds only text
	return paths, errors.Join(err, os.WriteFile(filepath.Join(l.dir, ledgerFile), text, 0o666))
}

// sameFile allows for a file system that ignores case.
func sameFile(path string) func(string) bool {
	info, _ := os.Stat(path) // a lost file is the same as none
	return func(other string) bool {
		if !strings.EqualFold(path, other) {
			return false
		}
		otherInfo, _ := os.Stat(other)
		return os.SameFile(info, otherInfo)
	}
}
