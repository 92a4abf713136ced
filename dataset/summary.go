package dataset

import (
	"fmt"
	"slices"
	"strings"

	"example.com/optbench/internal/plural"
)

// Summary says in one line what was read, and what was not. Labels are classes unless they are to be quantities.
func (s *Set) Summary(quantities bool) string {
	parts := []string{plural.Count(s.Train.Rows(), "row"), plural.Count(s.Train.Width(), "feature")}
	if s.Test != nil {
		parts[0] = fmt.Sprintf("%d training and %s", s.Train.Rows(), plural.Count(s.Test.Rows(), "test row"))
	}
	if !quantities {
		parts = append(parts, fmt.Sprintf("%d classes", len(s.Classes())))
	}
	if s.LabelColumn != (Column{}) {
		parts = append(parts, "labels in column "+s.LabelColumn.String())
	}
	return strings.Join(append([]string{strings.Join(parts, ", ")}, s.Remarks()...), "; ")
}

// Remarks say where the set is not simply the file's cells.
func (s *Set) Remarks() (remarks []string) {
	if s.LeftOut != nil {
		remarks = append(remarks, "left out "+strings.Join(s.LeftOut, ", "))
	}
	if s.FilledRows > 0 {
		remarks = append(remarks, "filled in means in "+plural.Count(s.FilledRows, "row"))
	}
	if text, ok := s.TextLabel(); ok && s.Names[0] != text { // numbers sort first
		remarks = append(remarks, fmt.Sprintf("took %.40q as a class beside numbers", text))
	}
	lists := [][]string{s.Names}
	for _, f := range s.fields {
		lists = append(lists, f.values)
	}
	for _, values := range lists {
		for i := 1; i < len(values); i++ {
			if strings.EqualFold(values[i-1], values[i]) {
				return append(remarks, fmt.Sprintf("kept %q and %q apart", values[i-1], values[i]))
			}
		}
	}
	return remarks
}

// TextLabel returns a label that is no number, if there is one.
func (s *Set) TextLabel() (label string, ok bool) {
	i := slices.IndexFunc(s.Names, func(name string) bool {
		_, isNumber := parseNumber(name)
		return !isNumber
	})
	if i < 0 {
		return "", false
	}
	return s.Names[i], true
}
