package plots

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/google/renameio/v2"
	"golang.org/x/sync/errgroup"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"example.com/optbench/internal/params"
	"example.com/optbench/plots/chart"
)

// Formats are those in which a figure can be drawn, and DefaultFormats the ones that are quick.
var (
	Formats        = []string{"pdf", "svg", "png"}
	DefaultFormats = []string{"pdf", "svg"}
)

var encoders = map[string]func(chart.Figure) ([]byte, error){
	"pdf": chart.Figure.PDF, "svg": chart.Figure.SVG, "png": chart.Figure.PNG, "csv": chart.Figure.CSV,
}

// CheckFormats names the first format that is not known.
func CheckFormats(formats []string) error {
	for _, format := range formats {
		if encoders[format] == nil {
			return params.Unknown("format", format, Formats)
		}
	}
	return nil
}

// Write saves each figure in each format, and its points as CSV, and returns the paths in that order. A
// figure that cannot be saved does not stop the others.
func Write(figures []Figure, dir string, formats []string) (paths []string, err error) {
	if err := CheckFormats(formats); err != nil || len(figures) == 0 {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	formats = append(slices.Clip(formats), "csv")
	figures = slices.Clone(figures)
	nameFiles(figures)

	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	paths = make([]string, len(figures)*len(formats))
	errs := make([]error, len(paths))
	for i := range paths {
		f, format := figures[i/len(formats)], formats[i%len(formats)]
		if slices.Index(formats, format) < i%len(formats) {
			continue
		}
		group.Go(func() error {
			paths[i], errs[i] = save(f, dir, format)
			return nil
		})
	}
	_ = group.Wait() // the errors are in errs
	errs = slices.CompactFunc(errs, func(a, b error) bool { return fmt.Sprint(a) == fmt.Sprint(b) })
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" }), errors.Join(errs...)
}

func save(f Figure, dir, format string) (path string, err error) {
	content, err := encoders[format](f.Figure)
	if err != nil {
		return "", fmt.Errorf("figure %s: %w", f.Name, err)
	}
	path = filepath.Join(dir, f.Name+"."+format)
	if err := renameio.WriteFile(path, content, 0o644, renameio.WithTempDir(dir)); err != nil {
		return "", fmt.Errorf("cannot write %s: %w", path, err)
	}
	return path, nil
}

// nameFiles makes the names plain, and distinct even where a file system ignores case.
func nameFiles(figures []Figure) {
	fold := cases.Fold()
	uses := map[string]int{}
	for i, f := range figures {
		stem := plainName(f.Name)
		name := stem
		for uses[fold.String(name)] > 0 {
			uses[fold.String(stem)]++
			name = stem + "-" + strconv.Itoa(uses[fold.String(stem)])
		}
		figures[i].Name, uses[fold.String(name)] = name, 1
	}
}

// plainName keeps letters, digits, underscores and the dots between them, with one dash for all else.
func plainName(name string) string {
	const longest = 150 // bytes, well within what file systems allow
	if extension := filepath.Ext(name); encoders[strings.TrimPrefix(extension, ".")] != nil {
		name = strings.TrimSuffix(name, extension)
	}
	var words []string
	for word := range strings.FieldsFuncSeq(norm.NFC.String(name), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '.'
	}) {
		if word = strings.Trim(word, "."); word != "" {
			words = append(words, word)
		}
	}
	name = strings.Join(words, "-")
	return cmp.Or(strings.ToValidUTF8(name[:min(len(name), longest)], ""), "figure")
}
