package external

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/optbench/internal/checksum"
)

// checksumOf hashes a command's arguments, and the contents of the files that it runs. Where a file
// lies makes no difference.
func checksumOf(words []string) (string, error) {
	executable, err := exec.LookPath(words[0])
	if err != nil {
		return "", fmt.Errorf("%w; a script needs its interpreter, as in 'python3 lion.py'", err)
	}
	sum := sha256.New()
	paths := withImports(executable)
	for i, word := range words[1:] {
		if !isFile(word) {
			fmt.Fprintf(sum, "%q", word)
		}
		for _, path := range filesIn(word) {
			paths = append(paths, withImports(path)...)
		}
		if words[i] == "-m" {
			paths = append(paths, addModule(nil, ".", word)...)
		}
	}
	for _, path := range paths {
		content, err := checksum.File(path)
		if err != nil {
			return "", err
		}
		fmt.Fprint(sum, content)
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
}

// filesIn finds the files that an argument names: as a whole, as in --config=FILE or as in sh -c 'run FILE'.
func filesIn(word string) []string {
	if isFile(word) {
		return []string{word}
	}
	paths := strings.FieldsFunc(word, func(r rune) bool { return strings.ContainsRune("= ;'\"", r) })
	return slices.DeleteFunc(paths, func(path string) bool { return !isFile(path) })
}

// withImports lists a file and, if it is a Python script, the modules beside it that it leads to.
func withImports(path string) []string { return addFile(nil, filepath.Dir(path), path) }

var importLine = regexp.MustCompile(`(?m)^[ \t]*(?:from[ \t]+(\S+)[ \t]+import\b|import[ \t]+([^#;\n]+))`)

func addFile(paths []string, root, path string) []string {
	if slices.Contains(paths, path) {
		return paths
	}
	if paths = append(paths, path); filepath.Ext(path) != ".py" {
		return paths
	}
	source, _ := os.ReadFile(path) // hashing reports a file that cannot be read
	for _, match := range importLine.FindAllStringSubmatch(string(source), -1) {
		for item := range strings.SplitSeq(match[1]+match[2], ",") {
			module, _, _ := strings.Cut(strings.TrimSpace(item), " ") // as in "numpy as np"
			paths = addModule(paths, root, module)
		}
	}
	return paths
}

// addModule adds a module that lies in root. A package counts whole, which covers its relative imports.
func addModule(paths []string, root, module string) []string {
	name, _, _ := strings.Cut(module, ".")
	if name == "" {
		return paths
	}
	top := filepath.Join(root, name)
	if isFile(top + ".py") {
		return addFile(paths, root, top+".py")
	}
	_ = fs.WalkDir(os.DirFS(top), ".", func(name string, _ fs.DirEntry, _ error) error { // most modules are not here
		if path := filepath.Join(top, name); filepath.Ext(name) == ".py" && isFile(path) {
			paths = addFile(paths, root, path)
		}
		return nil
	})
	return paths
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
