package slurm

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/optbench/results"
	"example.com/optbench/runner"
	"example.com/optbench/suites"
)

type unheard struct{}

func (unheard) Stage(string, int)    {}
func (unheard) Done(*results.Record) {}
func (unheard) Note(string)          {}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// mock puts a shell script in the place of one of Slurm's commands.
func mock(t *testing.T, name, body string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte("#!/bin/sh\n"+body), 0o777))
	t.Setenv("PATH", filepath.Dir(path)+string(os.PathListSeparator)+os.Getenv("PATH"))
	return path
}

func TestSubmissionIsPackedUnderTheArrayLimit(t *testing.T) {
	mock(t, "scontrol", "echo 'MaxArraySize            = 3'")
	calls := mock(t, "sbatch", `printf '%s\n' "$@" >>"$0.calls"; echo 'a plugin speaks'; echo '41;far'`) + ".calls"
	suite, err := suites.Load("quick")
	must(t, err)
	q := &Queue{Out: filepath.Join(t.TempDir(), "5% $(x)"), Suite: suite, Sbatch: []string{"--comment", "a; b"}, CPUs: 2, MaxTasks: 100, Detach: true, Progress: unheard{}}
	units := []int{0, 1, 2, 5, 8, 9, 11}
	must(t, q.Submit(t.Context(), []runner.Stage{{Folder: "tuning", Units: units[:2]}, {Folder: "trials", Units: units}}))

	text, err := os.ReadFile(calls)
	must(t, err)
	for _, want := range []string{"--cpus-per-task=2\n", "5%% $(x)", "--comment\na; b\n--parsable\n--array=0-1\n/", "--array=0-2\n--dependency=afterany:41\n"} {
		if !strings.Contains(string(text), want) {
			t.Errorf("sbatch was not given %q:\n%s", want, text)
		}
	}
	args := strings.Split(strings.TrimSpace(string(text)), "\n")
	var dealt []int
	for task := range 3 {
		t.Setenv("SLURM_ARRAY_TASK_ID", strconv.Itoa(task))
		frozen, part, err := ReadTask(strings.TrimPrefix(args[len(args)-1], "--"+TaskFlag+"="))
		if must(t, err); frozen.Source != suite.Source {
			t.Error("a task has another suite")
		}
		dealt = append(dealt, part.Units...)
	}
	if slices.Sort(dealt); !slices.Equal(dealt, units) {
		t.Errorf("the tasks have the units %v", dealt)
	}

	mock(t, "squeue", "echo 'CLUSTER: far'; echo PENDING")
	if err := q.Wait(t.Context()); !errors.Is(err, ErrDetached) {
		t.Errorf("with a job queued, got %v", err)
	}
	mock(t, "squeue", "echo 'Unable to contact slurm controller' >&2; exit 1")
	if _, err := Active(t.Context(), q.Out); err == nil {
		t.Error("a scheduler that does not answer was taken for an empty queue")
	}
	mock(t, "squeue", "echo 'slurm_load_jobs error: Invalid job id specified' >&2; exit 1")
	must(t, q.Wait(t.Context()))
	if left, _ := readLedger(q.Out); left.Arrays != nil {
		t.Error("ended jobs are still listed")
	}
}

func TestArrayLimitIsTheLeastOfBoth(t *testing.T) {
	if limit := arrayLimit("MaxArraySize = 100001\nSchedulerParameters = defer,max_array_tasks=50\n"); limit != 50 {
		t.Errorf("got %d", limit)
	}
}

func TestCheckOptions(t *testing.T) {
	for options, fine := range map[string]bool{"-A lab --account=lab -p gpu": true, "--array=1-3": false, "-p gpu -a1": false, "--wrap ls": false, "other.toml": false} {
		if err := CheckOptions(strings.Fields(options)); (err == nil) != fine {
			t.Errorf("%s: got %v", options, err)
		}
	}
}
