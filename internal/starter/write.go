package starter

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Write puts the files under dir, and returns their paths. If one is there already with other contents,
// it writes none.
func (f Files) Write(dir string) (paths []string, err error) {
	names := slices.Sorted(maps.Keys(f))
	for _, name := range names {
		path := filepath.Join(dir, name)
		switch present, err := os.ReadFile(path); {
		case err == nil && string(present) != f[name]:
			return nil, fmt.Errorf("%s exists, so nothing was written; move it away, or name another folder", path)
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return nil, err
		}
		paths = append(paths, path)
	}
	for i, name := range names {
		mode := fs.FileMode(0o666)
		if strings.HasPrefix(f[name], "#!") {
			mode = 0o777
		}
		if err := os.MkdirAll(filepath.Dir(paths[i]), 0o777); err != nil {
			return nil, err
		}
		if err := os.WriteFile(paths[i], []byte(f[name]), mode); err != nil {
			return nil, err
		}
	}
	return paths, nil
}
