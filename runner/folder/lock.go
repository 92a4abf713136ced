package folder

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

// Lock waits until no other run uses the folder.
func Lock(ctx context.Context, dir string, note func(string)) (unlock func(), err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	file := flock.New(filepath.Join(dir, ".lock"), flock.SetPermissions(0o666))
	locked, err := file.TryLock()
	switch {
	case errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.ENOLCK):
		// Some clusters have no locks. Records are written whole, so two runs would only repeat work.
		note("the file system of " + dir + " has no locks, so start only one run on it at a time")
	case err != nil:
		return nil, err
	case !locked:
		note("waiting for another run to finish with " + dir)
		if _, err = file.TryLockContext(ctx, 100*time.Millisecond); err != nil {
			return nil, cmp.Or(context.Cause(ctx), err)
		}
	}
	return func() { _ = file.Unlock() }, nil // the lock ends with the process at the latest
}
