package folder

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"example.com/optbench/results"
)

// Default is the folder of one suite and build, below out/.
func Default(suiteName string, build results.Build) string {
	return filepath.Join(results.DefaultRoot, folderName(fmt.Sprintf("%.60s", suiteName)), buildFolder(build.ID))
}

func buildFolder(id string) string { return folderName(fmt.Sprintf("%.12s", id)) }

func folderName(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' {
			return r
		}
		return '_'
	}, text)
}

// NewestSibling returns the results folder beside dir that was run last, or "".
func NewestSibling(dir string) string {
	return results.Newest(slices.DeleteFunc(results.Below(filepath.Dir(dir), "*"), func(sibling string) bool { return sibling == filepath.Clean(dir) }))
}
