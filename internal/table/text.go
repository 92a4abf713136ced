package table

import (
	"fmt"
	"io"
	"strings"

	"github.com/mattn/go-runewidth"
)

const (
	terminalWidth = 120
	gutter        = 2
)

// cells measures text the same way in every locale.
var cells = runewidth.Condition{StrictEmojiNeutral: true}

func writeText(w io.Writer, tables []Table) {
	for i, t := range tables {
		if i > 0 {
			fmt.Fprintln(w)
		}
		fmt.Fprintln(w, oneLine(t.Heading()))
		if len(t.Rows) > 0 {
			columns := textColumns(t, false)
			if fitting(columns) < len(columns) {
				columns = textColumns(t, true)
			}
			writeFolded(w, columns)
		}
		writeNotes(w, t.Notes)
	}
	if shared := SharedNotes(tables); len(shared) > 0 {
		fmt.Fprintln(w, "\nNotes")
		writeNotes(w, shared)
	}
}

// A textColumn holds the header and then the lines of a column, padded to one width.
type textColumn []string

func (c textColumn) width() int { return cells.StringWidth(c[0]) }

// textColumns lays out the cells, with each spread beside its value or stacked below it.
func textColumns(t Table, stacked bool) []textColumn {
	columns := make([]textColumn, len(t.Columns))
	for j, column := range t.Columns {
		var values, spreads []string
		for _, row := range t.Rows {
			value := oneLine(row[j].Text)
			if row[j].Best {
				value = "*" + value
			}
			values, spreads = append(values, value), append(spreads, row[j].Spread)
		}
		lines := []string{oneLine(column.Header)}
		if !stacked && widest(spreads) > 0 {
			padAll(spreads, false)
		}
		for i, value := range values {
			switch {
			case stacked && hasSpread(t.Rows[i]):
				lines = append(lines, value, spreads[i])
			case spreads[i] != "":
				lines = append(lines, value+" "+spreads[i])
			default:
				lines = append(lines, value)
			}
		}
		padAll(lines, column.Numeric)
		columns[j] = lines
	}
	return columns
}

func widest(texts []string) int {
	width := 0
	for _, text := range texts {
		width = max(width, cells.StringWidth(text))
	}
	return width
}

func padAll(texts []string, right bool) {
	width, pad := widest(texts), cells.FillRight
	if right {
		pad = cells.FillLeft
	}
	for i, text := range texts {
		texts[i] = pad(text, width)
	}
}

// fitting counts the leading columns that fit the terminal, and at least the label and one more.
func fitting(columns []textColumn) int {
	width := 0
	for n, column := range columns {
		if width += gutter + column.width(); width > terminalWidth && n >= 2 {
			return n
		}
	}
	return len(columns)
}

// writeFolded continues below, under the labels again, with the columns that do not fit.
func writeFolded(w io.Writer, columns []textColumn) {
	n := fitting(columns)
	writeLine := func(text func(textColumn) string) {
		var line strings.Builder
		for _, column := range columns[:n] {
			line.WriteString(strings.Repeat(" ", gutter) + text(column))
		}
		if trimmed := strings.TrimRight(line.String(), " "); trimmed != "" {
			fmt.Fprintln(w, trimmed)
		}
	}
	for i := range columns[0] {
		writeLine(func(c textColumn) string { return c[i] })
		if i == 0 {
			writeLine(func(c textColumn) string { return strings.Repeat("─", c.width()) })
		}
	}
	if n < len(columns) {
		fmt.Fprintln(w)
		writeFolded(w, append(columns[:1:1], columns[n:]...))
	}
}

func writeNotes(w io.Writer, notes []string) {
	for _, note := range notes {
		line := "  -"
		for word := range strings.SplitSeq(oneLine(note), " ") {
			if cells.StringWidth(line)+1+cells.StringWidth(word) > terminalWidth {
				fmt.Fprintln(w, line)
				line = "   "
			}
			line += " " + word
		}
		fmt.Fprintln(w, line)
	}
}
