package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/shlex"

	"example.com/optbench/suites"
)

func readManual(t *testing.T) map[string]string {
	pages, _ := filepath.Glob("../docs/*.md")
	top, _ := filepath.Glob("../*.md")
	texts := map[string]string{}
	for _, page := range slices.Concat(pages, top) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		texts[page] = string(text)
	}
	return texts
}

var shownSuite = regexp.MustCompile("(?ms)^```toml[^\n]*\n(.*?)^```$")

// A block that shows only part of a suite is given what it lacks.
func TestShownSuitesAreValid(t *testing.T) {
	shown := 0
	for page, text := range readManual(t) {
		for _, match := range shownSuite.FindAllStringSubmatch(text, -1) {
			suite := match[1]
			if !strings.Contains(suite, "budget") {
				suite = "budget.iterations = 1\n" + suite
			}
			if !strings.Contains(suite, "[[problem]]") {
				suite += "[[problem]]\nkind = 'mlp'\n"
			}
			if !strings.Contains(suite, "[[optimizer]]") {
				suite += "[[optimizer]]\nkind = 'adam'\n[[optimizer]]\nkind = 'pb-lbfgs'\n"
			}
			if _, err := suites.Parse("block", []byte(suite)); err != nil {
				t.Errorf("%s: %v", page, err)
			}
			shown++
		}
	}
	if shown == 0 {
		t.Error("the test is blind: it found no suite")
	}
}

// shownCommand finds an optbench command in a block or between backticks, up to a shell's operator.
var shownCommand = regexp.MustCompile("(?m)(?:^(?:  +|\\$ )?|`)(?:bin/)?optbench ([a-z]+(?: [^`|<>#;&\n]*)?)(?:[`|<>#;&]|$)")

// The tutorials are run in full by package integration. Here, each command that any page or help text
// shows must at least exist, with its flags.
func TestShownCommandsExist(t *testing.T) {
	texts := readManual(t)
	for page, text := range texts {
		texts[page] = withoutProse(text)
	}
	for _, cmd := range rootCommand().Commands() {
		texts["help of "+cmd.Name()] = cmd.Example
	}
	shown := 0
	for source, text := range texts {
		for _, match := range shownCommand.FindAllStringSubmatch(text, -1) {
			if shown++; !exists(match[1]) {
				t.Errorf("%s shows: optbench %s", source, match[1])
			}
		}
	}
	if shown < 20 || exists("run quick --no-such-flag") || exists("walk quick") {
		t.Errorf("the test is blind: it found %d commands", shown)
	}
}

// withoutProse keeps a sentence that starts with the program's name from looking like a command.
func withoutProse(page string) string {
	parts := strings.Split(page, "```")
	for i := 0; i < len(parts); i += 2 {
		parts[i] = strings.ReplaceAll(parts[i], "\noptbench ", "\n")
	}
	return strings.Join(parts, "\n")
}

func exists(line string) bool {
	words, err := shlex.Split(strings.TrimSuffix(line, `\`))
	root := rootCommand()
	cmd, rest, errFind := root.Find(words)
	if err != nil || errFind != nil || cmd == root {
		return false
	}
	cmd.InitDefaultHelpFlag()
	if end := slices.Index(rest, "--"); end >= 0 {
		rest = rest[:end]
	}
	return !slices.ContainsFunc(rest, func(word string) bool {
		name, isFlag := strings.CutPrefix(word, "--")
		name, _, _ = strings.Cut(name, "=")
		return isFlag && cmd.Flag(name) == nil
	})
}
