package compare

import (
	"os"
	"path/filepath"
	"strings"

	"example.com/optbench/results"
)

// Load reads a results folder as one round, or a folder of results folders named round-* as several.
func Load(dir string) ([]*results.Study, error) {
	entries, _ := os.ReadDir(dir) // results.Load says what is wrong with it
	var folders []string
	for _, entry := range entries {
		if entry.IsDir() && strings.HasPrefix(entry.Name(), "round-") {
			folders = append(folders, filepath.Join(dir, entry.Name()))
		}
	}
	if len(folders) == 0 {
		folders = []string{dir}
	}
	rounds := make([]*results.Study, len(folders))
	for i, folder := range folders {
		var err error
		if rounds[i], err = results.Load(folder); err != nil {
			return nil, err
		}
	}
	return rounds, nil
}
