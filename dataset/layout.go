package dataset

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"example.com/optbench/internal/params"
)

// A Layout says how to read a table, where the file cannot say so itself.
type Layout struct {
	Drop        Columns `json:"drop" neutral:"true" help:"columns of a table to leave out"`
	Keep        Columns `json:"keep" neutral:"true" help:"columns that are features, though they look like row numbers or IDs"`
	Categorical Columns `json:"categorical" neutral:"true" help:"columns that give one feature for each value in the training rows"`
	Missing     string  `json:"missing" neutral:"true" choices:"drop,mean" help:"for empty cells, ? and NA: leave the row out, or fill in the mean of the training rows"`
	Header      *bool   `json:"header" neutral:"true" help:"whether a table's first row names its columns, where that is ambiguous: true or false"`
	Decimal     string  `json:"decimal" neutral:"true" choices:"point,comma" help:"the decimal mark, in a table that also separates thousands"`
	LetterCase  string  `json:"letter_case" neutral:"true" choices:"ignore,keep" help:"whether Yes and yes are one label or category, or two"`
}

// HasTableKeys reports whether any key of the layout is set.
func (l Layout) HasTableKeys() bool { return !reflect.ValueOf(l).IsZero() }

// A Column is given by its name, or by its number from 1, where -1 is the last.
type Column struct {
	Name   string
	Number int
}

// ParseColumn reads a number or else a name, as typed on a command line.
func ParseColumn(text string) Column {
	if number, err := strconv.Atoi(text); err == nil && number != 0 {
		return Column{Number: number}
	}
	return Column{Name: text}
}

// Describe names the type in messages and in the reference.
func (Column) Describe() string { return "a column's name, or its number from 1" }

// String writes the column as a suite does.
func (c Column) String() string {
	if c.Number != 0 {
		return strconv.Itoa(c.Number)
	}
	return strconv.Quote(c.Name)
}

// MarshalJSON implements [json.Marshaler].
func (c Column) MarshalJSON() ([]byte, error) {
	if c.Number != 0 {
		return json.Marshal(c.Number)
	}
	return json.Marshal(c.Name)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (c *Column) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		return json.Unmarshal(text, &c.Name)
	}
	if string(text) == "0" {
		return errors.New("columns count from 1, and -1 is the last")
	}
	return json.Unmarshal(text, &c.Number)
}

// isName reports whether the column can only be a name. "4" may be a number in quotes.
func (c Column) isName() bool { return c.Number == 0 && ParseColumn(c.Name).Number == 0 }

// index finds the column among names, which are empty where a table has no header. Digits in quotes are
// a name first and then a number; without quotes it is the other way round.
func (c Column) index(names []string) (int, error) {
	name, number := c.Name, ParseColumn(c.Name).Number
	if c.Number != 0 {
		name, number = strconv.Itoa(c.Number), c.Number
	}
	at := number - 1
	if number < 0 {
		at = len(names) + number
	}
	inRange := 0 <= at && at < len(names)
	named := indices(names, func(other string) bool { return other == name })
	if named == nil {
		named = indices(foldAll(names), func(other string) bool { return other == fold(name) })
	}
	switch {
	case inRange && (c.Number != 0 || named == nil):
		return at, nil
	case len(named) == 1 || name == "" && named != nil:
		return named[0], nil
	case named != nil:
		return 0, fmt.Errorf("columns %d and %d are both named %q; give a number in place of the name", named[0]+1, named[1]+1, name)
	case number != 0:
		return 0, fmt.Errorf("there is no column %d among %d; if that is a name in the first row, add header = true", number, len(names))
	case strings.Join(names, "") == "":
		return 0, fmt.Errorf("no column is named %q, since the first row is read as data; give a number, or add header = true", name)
	}
	return 0, fmt.Errorf("no column is named %q; the header has %.200s", name, strings.Join(names, ", "))
}

func indices[T any](items []T, wanted func(T) bool) (found []int) {
	for i, item := range items {
		if wanted(item) {
			found = append(found, i)
		}
	}
	return found
}

// Columns is a list of columns that may be written as a single one.
type Columns []Column

// Describe names the type in messages and in the reference.
func (Columns) Describe() string { return "a list of columns' names, or their numbers from 1" }

// String writes the list as a suite does.
func (c Columns) String() string {
	texts := make([]string, len(c))
	for i, column := range c {
		texts[i] = column.String()
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

// UnmarshalJSON implements [json.Unmarshaler].
func (c *Columns) UnmarshalJSON(text []byte) error {
	return json.Unmarshal(params.AsList(text), (*[]Column)(c))
}

// with returns the list with more columns. A refusal prints the whole list, since a key can be given only
// once.
func (c Columns) with(more ...Column) Columns { return slices.Concat(c, more) }
