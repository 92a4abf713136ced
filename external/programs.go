package external

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/google/shlex"
)

// A program is a command that the user has given a name.
type program struct {
	definition string
	words      []string
	checksum   string // when it was defined
}

var (
	programs     = map[string]program{}
	programsLock sync.Mutex

	isName = regexp.MustCompile(`^[\pL\pN_-]+$`).MatchString
)

// Define reads NAME=COMMAND, and replaces any earlier command of that name. The command is split into
// words as by a shell, but nothing in it is expanded.
func Define(definition string) error {
	name, command, _ := strings.Cut(definition, "=")
	words, err := shlex.Split(command)
	if err != nil {
		return fmt.Errorf("a quote is not closed: %w", err)
	}
	if !isName(name) || len(words) == 0 {
		return fmt.Errorf("it must be NAME=COMMAND, such as lion='python3 lion.py', not %q", definition)
	}
	checksum, err := checksumOf(words)
	if err != nil {
		return err
	}
	programsLock.Lock()
	defer programsLock.Unlock()
	programs[name] = program{definition, words, checksum}
	return nil
}

// Definitions lists what was given to [Define], for another process of this run.
func Definitions() []string {
	programsLock.Lock()
	defer programsLock.Unlock()
	var all []string
	for _, name := range slices.Sorted(maps.Keys(programs)) {
		all = append(all, programs[name].definition)
	}
	return all
}

func lookup(name string) (program, error) {
	programsLock.Lock()
	defer programsLock.Unlock()
	p, ok := programs[name]
	if !ok {
		return p, fmt.Errorf("the program %q is not given: add --program %s=COMMAND, since a suite or a record never starts one by itself", name, name)
	}
	return p, nil
}

// Checksum identifies a program by its arguments and by the contents of the files that its command
// names. It is an error if these have changed since [Define], as one run would then mix two versions.
func Checksum(name string) (string, error) {
	p, err := lookup(name)
	if err != nil {
		return "", err
	}
	now, err := checksumOf(p.words)
	if err == nil && now != p.checksum {
		err = fmt.Errorf("a file that the command of the program %q names has changed during the run; run again", name)
	}
	return now, err
}

func checksumOf(words []string) (string, error) {
	executable, err := exec.LookPath(words[0])
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	if err := hashFile(sum, executable); err != nil {
		return "", err
	}
	for _, word := range words[1:] {
		if !isFile(word) { // where a file lies makes no difference
			fmt.Fprintf(sum, "%q", word)
		}
		for _, path := range filesIn(word) {
			if err := hashFile(sum, path); err != nil {
				return "", err
			}
		}
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
}

// filesIn finds the files that an argument names: as a whole, as in --config=FILE or sh -c 'run FILE',
// or as a module for python -m.
func filesIn(word string) []string {
	if isFile(word) {
		return []string{word}
	}
	paths := strings.FieldsFunc(word, func(r rune) bool { return strings.ContainsRune("= ;'\"", r) })
	module := strings.ReplaceAll(word, ".", "/")
	return slices.DeleteFunc(append(paths, module+".py", module+"/__main__.py"), func(path string) bool { return !isFile(path) })
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func hashFile(sum io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // only read
	size, err := io.Copy(sum, file)
	fmt.Fprintf(sum, "\x00%d", size)
	return err
}

// Flag is the value of a repeatable flag that calls [Define], for package flag or pflag.
type Flag struct{}

// FlagHelp describes that flag.
const FlagHelp = "the command of an external optimizer that a suite names; may be repeated"

// Set implements [flag.Value].
func (Flag) Set(definition string) error { return Define(definition) }

func (Flag) String() string { return "" }

// Type names the value in help texts.
func (Flag) Type() string { return "NAME=COMMAND" }
