package runner

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"example.com/optbench/results"
)

// ReplacedFolder is the part of a results folder to which a run moves what it would otherwise overwrite.
const ReplacedFolder = "replaced"

// changes are those that the folder needs before trials run. Paths are relative to it.
type changes struct {
	outdated map[string]bool // the paths of records that Replace or Redo puts out of use
	damaged  []string
	redone   map[string]bool // the IDs that Baselines must not supply
	borrowed []*results.Record
}

func (r *execution) applyChanges() error {
	if err := r.setAside(r.vacant("damaged", r.damaged), r.damaged); err != nil {
		return err
	}
	if err := r.setAsideOutdated(); err != nil {
		return err
	}
	for _, record := range r.borrowed {
		if err := record.Save(r.Out); err != nil {
			return err
		}
	}
	r.changes = changes{}
	return r.beginRedo()
}

func (r *execution) setAsideOutdated() error {
	paths := slices.Collect(maps.Keys(r.outdated))
	if len(paths) == 0 {
		return nil
	}
	dir := r.vacant("earlier", paths)
	if r.earlier != nil {
		// With its study, what is set aside can still be read and compared.
		dir = r.vacant(buildFolder(r.earlier.Build), paths)
		if err := r.earlier.Save(dir); err != nil {
			return err
		}
	}
	r.Progress.Note("the replaced results are in " + dir)
	return r.setAside(dir, paths)
}

// vacant returns the first of the folders NAME, NAME-2, … in which the paths would overwrite nothing.
func (r *execution) vacant(name string, paths []string) string {
	first := filepath.Join(r.Out, ReplacedFolder, name)
	for dir, n := first, 2; ; dir, n = fmt.Sprint(first, "-", n), n+1 {
		if !slices.ContainsFunc(paths, func(path string) bool {
			_, err := os.Stat(filepath.Join(dir, path))
			return err == nil
		}) {
			return dir
		}
	}
}

func (r *execution) setAside(dir string, paths []string) error {
	for _, path := range paths {
		to := filepath.Join(dir, path)
		if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
			return err
		}
		if err := os.Rename(filepath.Join(r.Out, path), to); err != nil {
			return err
		}
	}
	return nil
}

// saveStudy stores the study, with those of the earlier surveys that the coming trials leave valid.
func (r *execution) saveStudy() error {
	r.study.Build = r.build.ID
	r.study.Attach(r.plan.Records)
	keepSurveys(r.study, r.earlier)
	r.earlier = r.study
	return r.study.Save(r.Out)
}
