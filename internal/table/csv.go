package table

import (
	"cmp"
	"encoding/csv"
	"io"
	"strconv"
	"strings"
)

// writeCSV writes all tables as one, with a line for each cell and each note, and numbers unrounded.
func writeCSV(w io.Writer, tables []Table) {
	lines := [][]string{{"problem", "table", "optimizer", "quantity", "text", "value", "low", "high", "bounds", "seeds", "winner"}}
	add := func(t Table, row, quantity string, cell Cell) {
		line := make([]string, len(lines[0]))
		for i, text := range []string{t.Subject, t.Title, row, quantity} {
			line[i] = Inert(text)
		}
		copy(line[4:], csvFields(cell))
		lines = append(lines, line)
	}
	for _, t := range tables {
		for _, row := range t.Rows {
			for j := 1; j < len(row); j++ {
				add(t, row[0].Text, cmp.Or(t.Columns[j].Key, t.Columns[j].Header), row[j])
			}
		}
		for _, note := range t.Notes {
			add(t, "", "note", Cell{Text: note})
		}
	}
	for _, note := range SharedNotes(tables) {
		add(Table{}, "", "note", Cell{Text: note})
	}
	_ = csv.NewWriter(w).WriteAll(lines) // Write's buffer holds on to the error
}

func csvFields(cell Cell) []string {
	n := cell.Number
	if n == nil {
		return []string{Inert(cell.Text)}
	}
	lo, hi := "", ""
	if n.Bounds != "" {
		lo, hi = Exact(n.Lo), Exact(n.Hi)
	}
	return []string{"", Exact(n.Value), lo, hi, n.Bounds, strconv.Itoa(n.Seeds), strconv.FormatBool(cell.Best)}
}

// Exact writes a number for CSV, with all its digits. Infinity has no plus sign, which would start a
// formula.
func Exact(x float64) string { return strings.TrimPrefix(strconv.FormatFloat(x, 'g', -1, 64), "+") }

// Inert puts an apostrophe before text that a spreadsheet would run as a formula.
func Inert(text string) string {
	if strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 {
		return "'" + text
	}
	return text
}
