package table

import (
	"fmt"
	"io"
	"regexp"
	"strings"
)

func writeMarkdown(w io.Writer, tables []Table) {
	for _, t := range tables {
		fmt.Fprintf(w, "### %s\n\n", escapeMarkdown(t.Heading()))
		if len(t.Rows) > 0 {
			var header, rule strings.Builder
			for _, column := range t.Columns {
				header.WriteString("| " + escapeMarkdown(column.Header) + " ")
				if column.Numeric {
					rule.WriteString("|--:")
				} else {
					rule.WriteString("|:--")
				}
			}
			fmt.Fprintf(w, "%s|\n%s|\n", &header, &rule)
			for _, row := range t.Rows {
				for _, cell := range row {
					fmt.Fprintf(w, "| %s ", markdownCell(cell))
				}
				fmt.Fprintln(w, "|")
			}
			fmt.Fprintln(w)
		}
		writeBullets(w, t.Notes)
	}
	if shared := SharedNotes(tables); len(shared) > 0 {
		fmt.Fprint(w, "### Notes\n\n")
		writeBullets(w, shared)
	}
}

func markdownCell(cell Cell) string {
	text := escapeMarkdown(cell.Text)
	if cell.Best {
		text = "**" + text + "**"
	}
	return strings.TrimSpace(text + " " + cell.Spread)
}

// A bullet that starts like another list would be nested.
var listMarker = regexp.MustCompile(`^ *(\d*)([-+.)])`)

func writeBullets(w io.Writer, notes []string) {
	for _, note := range notes {
		fmt.Fprintln(w, "-", listMarker.ReplaceAllString(escapeMarkdown(note), `$1\$2`))
	}
	if len(notes) > 0 {
		fmt.Fprintln(w)
	}
}

func escapeMarkdown(text string) string {
	var escaped strings.Builder
	for _, r := range oneLine(text) {
		if strings.ContainsRune("\\`*_[]<>|&$~#", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}
