package dataset

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// What a column of a sheet holds, if not a feature.
const (
	labelColumn   = -1
	unnamedColumn = -2
)

// A sheet is one CSV file.
type sheet struct {
	header
	sparse
	columns   []string // the names of the features
	roles     []int    // for each cell of a row: its feature, labelColumn or unnamedColumn
	numbers   numberReader
	labels    []float64         // where they are numbers
	words     []string          // where they are text
	spellings map[string]string // each word, by the ways that it is written
}

func readCSV(files []file, label string) (*Set, error) {
	var sheets []*sheet
	var columns []string
	names := map[string]bool{}
	for _, f := range files {
		s, err := parseFile(f.path, func(r io.Reader) (*sheet, error) { return parseCSV(r, cmp.Or(label, "label"), columns) })
		if err != nil {
			return nil, err
		}
		sheets, columns = append(sheets, s), s.columns
		if (s.words == nil) != (sheets[0].words == nil) {
			return nil, fmt.Errorf("of %s and %s, one has numbers as labels and the other text", files[0].path, f.path)
		}
		for _, word := range s.words {
			names[word] = true
		}
	}
	sorted := slices.Sorted(maps.Keys(names))
	tables := make([]*Table, len(sheets))
	for i, s := range sheets {
		for _, word := range s.words {
			class, _ := slices.BinarySearch(sorted, word)
			s.labels = append(s.labels, float64(class))
		}
		tables[i] = newTable(new(s.sparse), s.labels, len(columns))
	}
	set := newSet(tables)
	set.Names, set.Columns = sorted, columns
	return set, nil
}

// parseCSV reads a sheet. If columns is not nil, it must have those features, in any order.
func parseCSV(r io.Reader, label string, columns []string) (*sheet, error) {
	content := bufio.NewReaderSize(Text(r), headBytes)
	head, err := content.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	s := &sheet{spellings: map[string]string{}}
	if s.header, err = findHeader(head, label); err != nil {
		return nil, err
	}
	if err := s.assignColumns(label, columns); err != nil {
		return nil, lineError{err, s.line}
	}
	x := make([]float64, len(s.columns))
	err = eachRow(content, s.separator, func(cells []string, line int) error {
		if line <= s.line {
			return nil
		}
		return s.addCells(cells, line, x)
	})
	if err == nil && len(s.ends) == 0 {
		err = errNoRows
	}
	return s, cmp.Or(err, s.numbers.ambiguity(s.separator))
}

// eachRow visits the rows that are not empty, with spaces and trailing empty cells trimmed.
func eachRow(r io.Reader, separator rune, visit func(cells []string, line int) error) error {
	rows := csv.NewReader(r)
	rows.Comma, rows.FieldsPerRecord, rows.ReuseRecord = separator, -1, true
	rows.LazyQuotes, rows.TrimLeadingSpace = true, separator != '\t'
	for {
		cells, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		used := 0
		for i := range cells {
			if cells[i] = strings.TrimSpace(cells[i]); cells[i] != "" {
				used = i + 1
			}
		}
		if used == 0 {
			continue
		}
		line, _ := rows.FieldPos(0)
		if err := visit(cells[:used], line); err != nil {
			return lineError{err, line}
		}
	}
}

// addCells adds a row, with x as scratch space.
func (s *sheet) addCells(cells []string, line int, x []float64) error {
	switch {
	case len(s.ends) == MaxRows:
		return errTooManyRows
	case len(cells) > len(s.cells):
		return fmt.Errorf("the row has %d cells, but the header on line %d has %d", len(cells), s.line, len(s.cells))
	}
	for i, role := range s.roles {
		cell := ""
		if i < len(cells) {
			cell = cells[i]
		}
		var err error
		switch {
		case role == unnamedColumn && cell == "":
		case role == unnamedColumn:
			return fmt.Errorf("column %d holds %.40q but has no name; name it, or delete it if it only numbers the rows", i+1, cell)
		case cell == "":
			err = errors.New("the cell is empty; fill it in or delete the row")
		case role == labelColumn:
			err = s.addLabel(cell, line)
		default:
			if x[role], err = s.numbers.parse(cell, line); errors.Is(err, errNotNumber) {
				err = fmt.Errorf("%w; every column but the label must hold plain numbers, with no units or thousands separators", err)
			}
		}
		if err != nil {
			return fmt.Errorf("column %q: %w", s.cells[i], err)
		}
	}
	s.addRow(x)
	return nil
}

// notClasses are words that mark a missing label or a summary row.
var notClasses = []string{"", "na", "n/a", "#n/a", "nan", "null", "?", "-", "total", "grand total"}

func (s *sheet) addLabel(cell string, line int) error {
	number, err := s.numbers.parse(cell, line)
	if err == nil {
		s.labels = append(s.labels, number)
	} else if errors.Is(err, errNotNumber) {
		err = s.addWord(cell)
	}
	if s.labels != nil && s.words != nil {
		return fmt.Errorf("labels must be all numbers or all text, but there are both %g and %.40q", s.labels[0], s.words[0])
	}
	return err
}

func (s *sheet) addWord(cell string) error {
	word, known := s.spellings[cell]
	if !known {
		word = fold(cell)
		_, upper := s.spellings[strings.ToUpper(cell)]
		_, lower := s.spellings[strings.ToLower(cell)]
		switch {
		case slices.Contains(notClasses, word):
			return fmt.Errorf("%q marks a missing label or a sum; delete the row, or rename the class", cell)
		case strings.Contains(cell, "\n"):
			return fmt.Errorf("the label %.40q runs over several lines; is a quote left open?", cell)
		case utf8.RuneCountInString(cell) == 1 && (upper || lower):
			return fmt.Errorf("%q occurs in both cases, which may be one class or two; use one case, or number the classes", cell)
		}
		s.spellings[cell] = word
	}
	s.words = append(s.words, word)
	return nil
}
