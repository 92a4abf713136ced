package optbench

import (
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func TestImportsPointToLowerLayers(t *testing.T) {
	const module = "example.com/optbench/"
	page, err := os.ReadFile("docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	layers := map[string]int{}
	for _, row := range regexp.MustCompile(`(?m)^\| (\d+) \| (.*?) \|`).FindAllStringSubmatch(string(page), -1) {
		for folder := range strings.SplitSeq(strings.ReplaceAll(row[2], "`", ""), ", ") {
			layers[module+folder], _ = strconv.Atoi(row[1])
		}
	}
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		names := strings.Fields(line)
		layer, listed := layers[names[0]]
		if !listed && strings.HasPrefix(names[0], module) {
			t.Errorf("docs/architecture.md does not list %s", names[0])
		}
		for _, imported := range names[1:] {
			if below, ours := layers[imported]; ours && below >= layer {
				t.Errorf("%s (layer %d) imports %s (layer %d)", names[0], layer, imported, below)
			}
		}
	}
}
