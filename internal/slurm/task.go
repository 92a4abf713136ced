package slurm

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"example.com/optbench/runner"
	"example.com/optbench/suites"
)

// TaskFlag is the flag that makes the user's command line a task. Its value is for [ReadTask].
const TaskFlag = "slurm-task"

// A submission is what its tasks must agree on. It names no program.
type submission struct {
	Argument string         `json:"suite"`
	Name     string         `json:"name"`
	Source   string         `json:"source"`
	Stages   []runner.Stage `json:"stages"`
	MaxTasks int            `json:"max_tasks"`
}

// ReadTask returns the suite as it was submitted, and this task's share of its stage.
func ReadTask(flag string) (*suites.Suite, runner.Stage, error) {
	var s submission
	path := filepath.Join(filepath.Dir(flag), planFile)
	if err := readJSON(path, &s); err != nil {
		return nil, runner.Stage{}, err
	}
	task, err := strconv.Atoi(os.Getenv("SLURM_ARRAY_TASK_ID"))
	i := slices.IndexFunc(s.Stages, func(stage runner.Stage) bool { return stage.Folder == filepath.Base(flag) })
	if err != nil || i < 0 || task < 0 || task >= s.MaxTasks {
		return nil, runner.Stage{}, fmt.Errorf("this process is not a task of %s", path)
	}
	suite, err := suites.Parse(s.Argument, []byte(s.Source))
	if err != nil {
		return nil, runner.Stage{}, err
	}
	suite.Name = s.Name
	part := s.Stages[i]
	part.Units = share(part.Units, task, s.MaxTasks)
	return suite, part, nil
}

// share deals the units out in turn, as neighbours cost about the same.
func share(units []int, task, tasks int) []int {
	var mine []int
	for i := task; i < len(units); i += tasks {
		mine = append(mine, units[i])
	}
	return mine
}
