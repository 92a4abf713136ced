package dataset

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"example.com/optbench/internal/plural"
)

// A tableReader reads a training file and a test file of delimited text into the same features.
type tableReader struct {
	Layout
	label   Column
	fields  []*field
	classes vocabulary // of the labels that are not numbers
	sheets  []*sheet
	set     Set
}

func readCSV(files []file, label Column, layout Layout) (*Set, error) {
	t := &tableReader{Layout: layout, label: cmp.Or(label, Column{Name: "label"})}
	for _, f := range files {
		s, err := parseFile(f.path, t.parse)
		if err != nil {
			return nil, err
		}
		s.path, t.sheets = f.path, append(t.sheets, s)
	}
	if err := cmp.Or(t.resolveCategories(), t.resolveLabels()); err != nil {
		return nil, fmt.Errorf("%s: %w", files[0].path, err)
	}
	var tables []*Table
	for _, s := range t.sheets {
		rows, err := t.usableRows(s)
		if err != nil {
			return nil, err
		}
		tables = append(tables, &Table{features: &encoded{cells: s.cells}, labels: s.labels, rows: rows})
	}
	split, train := newSet(tables), t.sheets[0]
	t.set.Train, t.set.Test, t.set.fields, t.set.LabelColumn = split.Train, split.Test, t.fields, train.column(train.label)
	if err := t.set.encode(); err != nil {
		return nil, fmt.Errorf("%s: %w", files[0].path, err)
	}
	return &t.set, nil
}

func (t *tableReader) leaveOut(format string, values ...any) {
	t.set.LeftOut = append(t.set.LeftOut, fmt.Sprintf(format, values...))
}

// resolveCategories replaces each spelling's code by the index of its category.
func (t *tableReader) resolveCategories() error {
	for j, f := range t.fields {
		if f.words == nil {
			continue
		}
		values, places, err := f.words.resolve(t.LetterCase)
		if err != nil {
			return fmt.Errorf("column %s: %w", t.sheets[0].column(f.cell), err)
		}
		f.values = values
		for _, s := range t.sheets {
			for i := range s.cells.count {
				if x := s.cells.at(i); !math.IsNaN(x[j]) {
					x[j] = places[int(x[j])]
				}
			}
		}
	}
	return nil
}

// resolveLabels numbers the classes if any label is text. Numeric labels are then treated as text too.
func (t *tableReader) resolveLabels() error {
	train, last := t.sheets[0], t.sheets[len(t.sheets)-1]
	trainWords, trainNumbers := train.labelKinds()
	if words, numbers := last.labelKinds(); words != numbers && trainWords == numbers && trainNumbers == words {
		return fmt.Errorf("of this file and %s, one has numbers as labels and the other text", last.path)
	}
	areText := false
	for _, s := range t.sheets {
		for i, isWord := range s.isWord {
			areText = areText || isWord && !isMissing(t.classes.spellings[int(s.labels[i])])
		}
	}
	used := new(vocabulary) // without the remarks below a table
	for _, s := range t.sheets {
		for i, label := range s.labels {
			if s.isWord[i] {
				s.labels[i] = float64(used.code([]byte(t.classes.spellings[int(label)])))
			} else if areText && !math.IsNaN(label) {
				s.labels[i], s.isWord[i] = float64(used.code(strconv.AppendFloat(nil, label, 'f', -1, 64))), true
			}
		}
	}
	names, places, err := used.resolve(t.LetterCase)
	if err != nil {
		return fmt.Errorf("the labels %w", err)
	}
	for _, s := range t.sheets {
		for i, isWord := range s.isWord {
			if isWord {
				s.labels[i] = places[int(s.labels[i])]
			}
		}
	}
	t.set.Names = names
	return nil
}

func (s *sheet) labelKinds() (words, numbers bool) {
	for i, label := range s.labels {
		words, numbers = words || s.isWord[i], numbers || !s.isWord[i] && !math.IsNaN(label)
	}
	return words, numbers
}

// usableRows applies the key missing. Both "drop" and "mean" leave out a row that has no label.
func (t *tableReader) usableRows(s *sheet) (rows []int32, err error) {
	rows = make([]int32, 0, s.cells.count)
	first, incomplete := -1, 0
	for i, label := range s.labels {
		isWhole := !math.IsNaN(label) && !hasNaN(s.cells.at(i))
		if isWhole || t.Missing == "mean" && !math.IsNaN(label) {
			rows = append(rows, int32(i))
		}
		if !isWhole {
			if incomplete++; first < 0 {
				first = i
			}
		}
	}
	ofFile := ""
	if s != t.sheets[0] {
		ofFile = "test "
	}
	if s.titles > 0 {
		t.leaveOut("%s above the %stable", plural.Count(s.titles, "row"), ofFile)
	}
	if incomplete > 0 && (t.Missing == "" || len(rows) == 0) {
		return nil, t.refuseMissing(s, first, incomplete)
	}
	if dropped := s.cells.count - len(rows); dropped > 0 {
		t.leaveOut("%s with a missing value", plural.Count(dropped, ofFile+"row"))
	}
	t.set.FilledRows += incomplete - (s.cells.count - len(rows))
	return rows, nil
}

func (t *tableReader) refuseMissing(s *sheet, first, incomplete int) error {
	where := "which has no label, or is a sum or a remark"
	train, advice := t.sheets[0], `add missing = "drop" to leave such rows out, or missing = "mean" to fill in features`
	if j := slices.IndexFunc(s.cells.at(first), math.IsNaN); j >= 0 && !math.IsNaN(s.labels[first]) {
		column := train.column(t.fields[j].cell)
		if where = "in column " + column.String(); incomplete == s.cells.count {
			advice = fmt.Sprintf(`add drop = %s, or missing = "mean"`, t.Drop.with(column))
		}
	}
	return fmt.Errorf("%s:%d: a value is missing in %d of %s, first in this one, %s; %s",
		s.path, s.lines[first], incomplete, plural.Count(s.cells.count, "row"), where, advice)
}

func hasNaN(x []float64) bool {
	for _, v := range x {
		if math.IsNaN(v) {
			return true
		}
	}
	return false
}
