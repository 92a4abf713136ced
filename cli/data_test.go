package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDataDescribesASet(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("OPTBENCH_CACHE", "store")
	for name, content := range map[string]string{"pets": "age;legs;kind\n0;4;dog\n2,5;4;Cat\n1;0;cat\n", "heights": "1.5 1:1\n2 1:2\n0.5 3:1\n"} {
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for args, want := range map[string]string{
		"":                       "mnist     " + filepath.Join("store", "mnist"),
		"pets --label kind":      "rows      3 training, no test set\nfeatures  2\ncolumns   \"age\", \"legs\"\ndensity   66.7% (4 nonzeros in the training rows)\nclasses   2: cat (2), dog (1)\nsha256 ",
		"heights --test heights": "3 training, 3 test\nfeatures  3\ndensity   33.3% (3 nonzeros in the training rows)\nlabels    3 values from 0.5 to 2\n",
		"pets":                   "pets:1: the label",
		"--label kind":           "need a data set",
	} {
		var out strings.Builder
		cmd := dataCommand()
		cmd.SetArgs(strings.Fields(args))
		cmd.SetOut(&out)
		cmd.SetErr(&out)
		if err := cmd.Execute(); !strings.Contains(out.String(), want) {
			t.Errorf("data %s: got %q and the error %v, want %q", args, out.String(), err, want)
		}
	}
}
