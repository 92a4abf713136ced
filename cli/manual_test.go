package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/shlex"
)

// shownCommand finds an optbench command in a block or between backticks, up to a shell's operator.
var shownCommand = regexp.MustCompile("(?m)(?:^(?:  +|\\$ )?|`)(?:bin/)?optbench ([a-z]+(?: [^`|<>#;&\n]*)?)(?:[`|<>#;&]|$)")

// The tutorials are run in full by package integration. Here, each command that any page or help text
// shows must at least exist, with its flags.
func TestShownCommandsExist(t *testing.T) {
	pages, _ := filepath.Glob("../docs/*.md")
	top, _ := filepath.Glob("../*.md")
	texts := map[string]string{}
	for _, page := range slices.Concat(pages, top) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		texts[page] = withoutProse(string(text))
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
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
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
