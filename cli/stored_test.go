package cli

import (
	"strings"
	"testing"
)

func TestEveryReaderOpensFormat1(t *testing.T) {
	for _, args := range [][]string{
		{"table"}, {"check"}, {"export"},
		{"plot", "--format", "svg", "--out", t.TempDir()},
		{"report", "--out", t.TempDir() + "/report.html"},
	} {
		var output strings.Builder
		root := rootCommand()
		root.SetOut(&output)
		root.SetArgs(append(args, "../results/testdata/format1"))
		if err := root.Execute(); err != nil || output.Len() == 0 {
			t.Errorf("%s: %v\n%s", args[0], err, &output)
		}
	}
}
