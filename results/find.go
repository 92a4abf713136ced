package results

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// DefaultRoot is the folder below which runs go that name none, as DefaultRoot/SUITE/BUILD.
const DefaultRoot = "out"

// Below lists the results folders that a pattern such as "*/*" matches within dir.
func Below(dir, pattern string) []string {
	found, _ := fs.Glob(os.DirFS(dir), pattern+"/"+StudyFile) // what cannot be read holds none
	for i, study := range found {
		found[i] = filepath.Join(dir, filepath.Dir(study))
	}
	return found
}

// Newest returns the results folder among dirs that was run last, or "".
func Newest(dirs []string) string {
	newest, when := "", time.Time{}
	for _, dir := range dirs {
		if info, err := os.Stat(filepath.Join(dir, StudyFile)); err == nil && info.ModTime().After(when) {
			newest, when = dir, info.ModTime()
		}
	}
	return newest
}

// hint names the results folder that a path may have meant: users stop at out/SUITE, give a suite's
// name, or go on into the folder.
func hint(path string) string {
	path = filepath.Clean(path)
	meant := Newest(slices.Concat(Below(path, "*"), Below(path, "*/*"), Below(filepath.Join(DefaultRoot, path), "*"), []string{filepath.Dir(path)}))
	if meant == "" {
		return ""
	}
	return "; the latest results near it are in " + meant
}
