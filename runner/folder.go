package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/gofrs/flock"

	"example.com/optbench/results"
)

// DefaultOut is out/SUITE/BUILD, so that no build ever meets another's results.
func DefaultOut(suiteName string) (string, error) {
	build, err := ThisBuild()
	if err != nil {
		return "", err
	}
	safe := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' {
			return r
		}
		return '_'
	}, fmt.Sprintf("%.60s", suiteName))
	return filepath.Join("out", safe, build.ID[:12]), nil
}

// lock waits until no other run uses the folder.
func lock(ctx context.Context, dir string, progress Progress) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	file := flock.New(filepath.Join(dir, ".lock"))
	locked, err := file.TryLock()
	if err == nil && !locked {
		progress.Note("waiting for another run to finish with " + dir)
		_, err = file.TryLockContext(ctx, 100*time.Millisecond)
	}
	return file, err
}

// recall adds to the plan the stored records of these tasks, all from one part of the folder. A
// damaged record is left to be run again.
func (r *session) recall(tasks []Task) error {
	var ids []string
	for _, task := range r.plan.Pending(tasks) {
		ids = append(ids, task.ID)
	}
	if ids == nil {
		return nil
	}
	folder := tasks[0].Folder()
	stored, err := results.ReadAll(r.Out, folder, ids, func(err error) bool {
		if errors.Is(err, results.ErrDamaged) {
			r.Progress.Note(err.Error() + "; it will be run again")
		}
		return errors.Is(err, results.ErrDamaged) || errors.Is(err, fs.ErrNotExist)
	})
	if err != nil {
		return err
	}
	for id, record := range stored {
		switch {
		case record.Build.ID != r.build.ID:
			return fmt.Errorf("%s holds results of another build; use another folder", r.Out)
		case record.ID != id || record.Digest != record.ComputeDigest():
			r.Progress.Note(results.Path(r.Out, folder, id) + " does not match its digest; it will be run again")
		default:
			r.plan.Records[id] = record
		}
	}
	return nil
}
