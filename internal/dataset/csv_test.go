package dataset

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const cleanCSV = "x,y,label\n1.5,0,yes\n-2,1234.25,no\n3,4,yes\n"

// sameCSV holds cleanCSV as people and spreadsheets save it.
func sameCSV() map[string]string {
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanCSV) }
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(replace(",", "\t"))
	return map[string]string{
		"clean":          cleanCSV,
		"semicolons":     replace(",", ";"),
		"decimal comma":  replace(",", ";", ".", ","),
		"quoted comma":   replace("1.5", `"1,5"`, "1234.25", `"1234,25"`),
		"bars":           replace(",", " | "),
		"UTF-16 tabs":    utf16,
		"BOM and CRLF":   "\ufeff" + replace("\n", "\r\n"),
		"CR":             replace("\n", "\r"),
		"letter case":    replace("label", "LABEL", "0,yes", "0, Yes."),
		"empty rows":     replace("\n", "\n,,\n\n"),
		"empty columns":  replace("\n", ",,\n", "x,", "x,,", "1.5,", "1.5,,", "-2,", "-2,,", "3,", "3,,"),
		"title":          "Plants, label\nmeasured in May,,\n\n" + cleanCSV,
		"separator hint": "sep=;\n" + replace(",", ";"),
		"minus sign":     replace("-", "−"),
		"label first":    "label,x,y\nyes,1.5,0\nno,-2,1234.25\nyes,3,4",
	}
}

var badCSV = map[string]string{
	"":                              "no rows",
	"x,label\n":                     "no rows",
	"x label\n1 2\n":                "one column only",
	"x,class\n1,2\n":                `no column is named "label"; set label to a name in the header, which seems to be line 1: x, class`,
	"x,X,label\n1,2,3\n":            `a.csv:1: two columns are named "X"`,
	"ID,x,label\n1,2,3\n":           `a.csv:1: the column "ID" seems to number the rows`,
	",x,label\n0,2,3\n":             `a.csv:2: column 1 holds "0" but has no name`,
	"x,label\n1,2\n\n,2\n":          `a.csv:4: column "x": the cell is empty`,
	"x,label\n1\n":                  `a.csv:2: column "label": the cell is empty`,
	"x,label\n1,5,2\n":              "a.csv:2: the row has 3 cells",
	"x,label\n5%,2\n":               `a.csv:2: column "x": "5%" is not a finite number`,
	"x,label\nNaN,2\n":              `"NaN" is not a finite number`,
	"x,label\n\"1,200\",1\n":        `a.csv:2: "1,200" may have a decimal mark or a thousands separator`,
	"x;label\n1.200;1\n":            `"1.200" may have a decimal mark or a thousands separator`,
	"x;label\n1,5;1\n1.200;1\n":     `a.csv:3: column "x": "1.200" and "1,5" on line 2 use different marks`,
	"x,label\n1,1\n2,one\n":         "all numbers or all text",
	"x,label\n1,cat\n1,Total\n":     "missing label or a sum",
	"x,label\n1,a\n2,A\n":           "one class or two",
	"x,label\n1,\"cat\n2,dog\n3,ox": "is a quote left open?",
}

func TestCSVAsSpreadsheetsSaveIt(t *testing.T) {
	for name, text := range sameCSV() {
		t.Run(name, func(t *testing.T) {
			inFolder(t, "a.CSV", text)
			set := load(t, Source{Data: "a.CSV"})
			wantRows(t, set.Train, [][]float64{{1, 1.5, 0}, {0, -2, 1234.25}, {1, 3, 4}})
			if !slices.Equal(set.Names, []string{"no", "yes"}) || !slices.Equal(set.Columns, []string{"x", "y"}) {
				t.Errorf("got the labels %q and the columns %q", set.Names, set.Columns)
			}
		})
	}
}

func TestCSVRefusals(t *testing.T) {
	for text, cause := range badCSV {
		inFolder(t, "a.csv", text)
		wantRefusal(t, Source{Data: "a.csv"}, cause)
	}
}

func TestCSVLongerThanItsHead(t *testing.T) {
	const row = "0.000000000000000000000000000000000000000000000000000000000000000000000000000001,1\n"
	rows := headBytes/len(row) + 10
	inFolder(t, "a.csv", "x,label\n"+strings.Repeat(row, rows))
	if got := load(t, Source{Data: "a.csv"}).Train.Nonzeros(); got != rows {
		t.Errorf("got %d values, want %d", got, rows)
	}
}

func TestCSVTestFileIsMatchedByName(t *testing.T) {
	inFolder(t, "a", "x,y,kind\n1,2,ox\n3,4,cat\n", "b", "Kind;Y;X\nox;6;5\ndog;8;7\n",
		"other", "x,z,kind\n1,2,ox\n", "wider", "x,y,z,kind\n1,2,3,ox\n", "numbered", "x,y,kind\n1,2,3\n")
	set := load(t, Source{Data: "a", Test: "b", Label: "kind"})
	wantRows(t, set.Train, [][]float64{{2, 1, 2}, {0, 3, 4}})
	wantRows(t, set.Test, [][]float64{{2, 5, 6}, {1, 7, 8}})
	for test, cause := range map[string]string{"other": `column "y" is missing`, "wider": "3 feature columns", "numbered": "the other text"} {
		wantRefusal(t, Source{Data: "a", Test: test, Label: "kind"}, cause)
	}
}

func FuzzCSV(f *testing.F) {
	for _, text := range sameCSV() {
		f.Add(text)
	}
	for text := range badCSV {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := parseCSV(strings.NewReader(text), "label", nil)
		if err != nil {
			return
		}
		if len(s.labels)+len(s.words) != len(s.ends) {
			t.Fatalf("%d rows have %d numbers and %d words as labels", len(s.ends), len(s.labels), len(s.words))
		}
		checkTable(t, newTable(&s.sparse, make([]float64, len(s.ends)), len(s.columns)))
	})
}
