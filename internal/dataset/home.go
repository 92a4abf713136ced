package dataset

import (
	"os"
	"path/filepath"
	"strings"
)

// Resolve returns a path, given relative to dir, in a form that holds in any working folder. It writes
// the home folder as ~, since records are published, and that folder names its owner.
func Resolve(dir, path string) (string, error) {
	if path = expandHome(path); !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	path, err := filepath.Abs(path)
	if below, ok := strings.CutPrefix(path, expandHome("~/")+"/"); ok {
		return "~/" + below, err
	}
	return path, err
}

func expandHome(path string) string {
	home, err := os.UserHomeDir()
	if below, ok := strings.CutPrefix(path, "~/"); ok && err == nil {
		return filepath.Join(home, below)
	}
	return path
}
