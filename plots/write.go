package plots

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/samber/lo"
	"golang.org/x/sync/errgroup"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"example.com/optbench/internal/files"
	"example.com/optbench/internal/params"
	"example.com/optbench/plots/chart"
)

// Formats lists the formats of a figure. DefaultFormats leaves out PNG, which is slow.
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

// Write saves each figure in each format, and its points as CSV, and returns the paths in that order. It
// replaces only files that optbench wrote and nobody has changed, and names the others in the error. A
// figure that cannot be saved does not stop the others.
func Write(figures []Figure, dir string, formats []string) (paths []string, err error) {
	encoded, unencoded := Encode(figures, formats)
	if len(encoded) == 0 {
		return nil, unencoded
	}
	folder, err := files.Open(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	outcome, err := folder.Write(files.Owner{Source: "plots.Write"}, encoded...)
	return outcome.Written, errors.Join(unencoded, err, outcome.Err())
}

// Encode returns the files that [Write] would save.
func Encode(figures []Figure, formats []string) ([]files.File, error) {
	if err := CheckFormats(formats); err != nil {
		return nil, err
	}
	distinct := lo.Uniq(append(slices.Clip(formats), "csv"))
	figures = slices.Clone(figures)
	Name(figures)

	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	encoded := make([]files.File, len(figures)*len(distinct))
	errs := make([]error, len(encoded))
	for i := range encoded {
		f, format := figures[i/len(distinct)], distinct[i%len(distinct)]
		group.Go(func() error {
			if content, err := encoders[format](f.Figure); err != nil {
				errs[i] = fmt.Errorf("figure %s: %w", f.Name, err)
			} else {
				encoded[i] = files.File{Name: f.Name + "." + format, Content: content}
			}
			return nil
		})
	}
	_ = group.Wait() // the errors are in errs
	errs = slices.CompactFunc(errs, func(a, b error) bool { return fmt.Sprint(a) == fmt.Sprint(b) })
	return slices.DeleteFunc(encoded, func(file files.File) bool { return file.Name == "" }), errors.Join(errs...)
}

// Name makes the figures' names plain, and distinct from each other and from those that are taken, even
// where a file system ignores case.
func Name(figures []Figure, taken ...string) {
	fold := cases.Fold()
	uses := map[string]int{}
	for _, name := range taken {
		uses[fold.String(name)] = 1
	}
	for i, f := range figures {
		stem := FileName(f.Name)
		name := stem
		for uses[fold.String(name)] > 0 {
			uses[fold.String(stem)]++
			name = stem + "-" + strconv.Itoa(uses[fold.String(stem)])
		}
		figures[i].Name, uses[fold.String(name)] = name, 1
	}
}

// FileName makes a name safe for a file. It keeps letters, digits, underscores and the dots between them,
// with one dash for all else.
func FileName(name string) string {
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
