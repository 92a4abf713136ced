package dataset

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// The header is looked for in this much of a file's start.
const (
	headBytes = 1 << 22
	headRows  = 50
)

// A header is the row that names the columns.
type header struct {
	cells     []string
	line      int
	separator rune
}

// findHeader picks the separator and the row that name the label among the most columns.
// This passes over any title above the header.
func findHeader(head []byte, label string) (header, error) {
	var best, widest header
	for _, separator := range ",;\t|" {
		seen := 0
		_ = eachRow(bytes.NewReader(head), separator, func(cells []string, line int) error {
			row := header{slices.Clone(cells), line, separator}
			if len(cells) > len(widest.cells) {
				widest = row
			}
			if len(cells) > len(best.cells) && slices.Contains(foldAll(cells), fold(label)) {
				best = row
			}
			if seen++; seen == headRows {
				return io.EOF // seen enough
			}
			return nil
		})
	}
	switch {
	case widest.cells == nil:
		return best, errNoRows
	case len(widest.cells) == 1:
		return best, errors.New("found one column only; separate columns by commas, semicolons, tabs or |")
	case len(best.cells) < 2:
		return best, fmt.Errorf("no column is named %q; set label to a name in the header, which seems to be line %d: %.200s",
			label, widest.line, strings.Join(widest.cells, ", "))
	}
	return best, nil
}

// rowNumbers are names of a column that, as a feature, would give away the labels of sorted rows.
var rowNumbers = []string{"id", "index", "row", "unnamed: 0"}

// assignColumns finds each cell's role, taking the features in the order of columns if given.
func (s *sheet) assignColumns(label string, columns []string) error {
	position := map[string]int{}
	s.roles = slices.Repeat([]int{unnamedColumn}, len(s.cells))
	for i, name := range foldAll(s.cells) {
		if _, taken := position[name]; taken {
			return fmt.Errorf("two columns are named %q", s.cells[i])
		}
		switch name {
		case "":
			continue
		case fold(label):
			s.roles[i] = labelColumn
		default:
			if slices.Contains(rowNumbers, name) {
				return fmt.Errorf("the column %q seems to number the rows; delete it, or rename it if it is a feature", s.cells[i])
			}
			s.columns = append(s.columns, s.cells[i])
		}
		position[name] = i
	}
	if columns != nil {
		if len(columns) != len(s.columns) {
			return fmt.Errorf("there are %d feature columns, but the training file has %d", len(s.columns), len(columns))
		}
		s.columns = columns
	}
	for feature, name := range s.columns {
		i, ok := position[fold(name)]
		if !ok {
			return fmt.Errorf("the training file's column %q is missing", name)
		}
		s.roles[i] = feature
	}
	return nil
}

// fold makes names equal that differ only in case, spacing, a final period or Unicode form.
func fold(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	return strings.TrimSuffix(cases.Fold().String(norm.NFKC.String(strings.Join(words, " "))), ".")
}

func foldAll(names []string) []string {
	folded := make([]string, len(names))
	for i, name := range names {
		folded[i] = fold(name)
	}
	return folded
}
