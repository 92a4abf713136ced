package external

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/google/shlex"
)

// A program is a command that the user has given a name.
type program struct {
	words    []string
	checksum string // when it was defined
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
	programs[name] = program{words, checksum}
	return nil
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
// names, with the Python modules that these import from beside them. It is an error if these have
// changed since [Define], as one run would then mix two versions.
func Checksum(name string) (string, error) {
	p, err := lookup(name)
	if err != nil {
		return "", err
	}
	now, err := checksumOf(p.words)
	if err == nil && now != p.checksum {
		err = fmt.Errorf("a file of the program %q has changed during the run; run again", name)
	}
	return now, err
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
