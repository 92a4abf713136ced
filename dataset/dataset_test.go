package dataset

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"example.com/optbench/vec"
)

func must[T any](t testing.TB, value T, err error) T {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	return value
}

// inFolder moves the test to a new folder with these files, given as name and content in turn.
func inFolder(t *testing.T, files ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for pair := range slices.Chunk(files, 2) {
		if err := errors.Join(os.MkdirAll(filepath.Dir(pair[0]), 0o755), os.WriteFile(pair[0], []byte(pair[1]), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

func gzipped(content string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, content) // a buffer cannot fail
	_ = w.Close()
	return out.String()
}

func load(t *testing.T, src Source) *Set {
	t.Helper()
	set, err := Load(src)
	return must(t, set, err)
}

// matrix gives each row as its label followed by its features.
func matrix(table *Table) (rows [][]float64) {
	for i := range table.Rows() {
		row := make([]float64, 1+table.Width())
		row[0] = table.Label(i)
		table.WriteRow(i, row[1:], nil)
		rows = append(rows, row)
	}
	return rows
}

func wantRows(t *testing.T, table *Table, want [][]float64) {
	t.Helper()
	if diff := cmp.Diff(want, matrix(table), cmpopts.EquateApprox(1e-15, 0)); diff != "" {
		t.Errorf("rows (-want +got):\n%s", diff)
	}
	checkTable(t, table)
}

func wantRefusal(t *testing.T, src Source, cause string) {
	t.Helper()
	if _, err := Load(src); err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("got the error %v, want one with %q", err, cause)
	}
}

// checkTable tests what every table promises.
func checkTable(t *testing.T, table *Table) {
	t.Helper()
	count := 0
	for i := range table.Rows() {
		previous := int32(-1)
		for _, e := range table.Row(i, nil) {
			if e.Index <= previous || int(e.Index) >= table.Width() || e.Value == 0 || !vec.Finite(e.Value) {
				t.Fatalf("row %d of width %d has %v after index %d", i, table.Width(), e, previous)
			}
			previous = e.Index
			count++
		}
	}
	if count != table.Nonzeros() {
		t.Errorf("the rows have %d nonzeros, but the table claims %d", count, table.Nonzeros())
	}
}

func TestCompressionIsKnownByContent(t *testing.T) {
	bzipped := "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\xe4\x54\x0e\xa9\x00\x00\x01\x58\x00\x00\x10\x40\x00\x38\x10\x20\x00\x21\x80\x0c\x02\xc7\x36\xe2\xee\x48\xa7\x0a\x12\x1c\x8a\x81\xd5\x20"
	for _, content := range []string{"1 2:3\n", gzipped("1 2:3\n"), bzipped} {
		for _, name := range []string{"a", "a.gz"} {
			inFolder(t, name, content)
			wantRows(t, load(t, Source{Data: name}).Train, [][]float64{{1, 0, 3}})
		}
	}
}

func TestBadSources(t *testing.T) {
	zipped := gzipped(strings.Repeat("1 1:1\n", 100))
	inFolder(t, "a", "1 1:1\n2 1:2\n", "cut", zipped[:len(zipped)-5], "book.xlsx", "PK\x03\x04", "empty/readme", "", "huge", "")
	if err := os.Truncate("huge", MaxBytes+1); err != nil {
		t.Fatal(err)
	}
	for cause, src := range map[string]Source{
		"minst is not a file, a folder or a known data set (fashion-mnist, mnist)": {Data: "minst"},
		"opticks is text, but this problem reads rows":                             {Data: "opticks"},
		"cut: the file is cut short":                                               {Data: "cut"},
		"save it as CSV":                                                           {Data: "book.xlsx"},
		"no IDX training images":                                                   {Data: "empty"},
		"limit of 4 GiB":                                                           {Data: "huge"},
		"empty is not a regular file":                                              {Data: "a", Test: "empty"},
		"not both":                                                                 {Data: "a", Test: "a", TestFraction: 0.5},
		"mnist has a test set of its own":                                          {Data: "mnist", TestFraction: 0.5},
		"mnist is IDX data":                                                        {Data: "mnist", Label: Column{Name: "y"}},
		"splits 2 rows into 2 and 0":                                               {Data: "a", TestFraction: 0.1},
	} {
		wantRefusal(t, src, cause)
	}
}

func TestACompressedFileIsMeasuredBeforeItIsHeld(t *testing.T) {
	inFolder(t, "ten", gzipped("0123456789"))
	f, err := os.Open("ten")
	f = must(t, f, err)
	defer f.Close() //nolint:errcheck // only read
	for _, c := range []struct {
		trusted, limit int64
		want           string
		err            error
	}{{20, 30, "0123456789", nil}, {10, 10, "0123456789", nil}, {3, 10, "0123456789", nil}, {3, 9, "012", tooLarge(9)}} {
		var got []byte
		err := readContent(f, func(content io.Reader) (err error) {
			got, err = io.ReadAll(measured(f, content, c.trusted, c.limit))
			return err
		})
		if string(got) != c.want || !errors.Is(err, c.err) {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func TestStreamsStopAtTheLimits(t *testing.T) {
	if _, err := io.ReadAll(&lineReader{Reader: strings.NewReader("12"), length: MaxLineBytes - 1}); !errors.Is(err, errLongLine) {
		t.Errorf("past the line limit: got %v", err)
	}
	if _, err := NewTable(1<<20, 1<<20, nil); err == nil {
		t.Error("a table of 2⁴⁰ values was accepted")
	}
}

func TestLineEndsAcrossReads(t *testing.T) {
	got, err := io.ReadAll(&lineReader{Reader: iotest.OneByteReader(strings.NewReader("a\r\nb\r\rc\n\n"))})
	if string(must(t, got, err)) != "a\nb\n\nc\n\n" {
		t.Errorf("got %q", got)
	}
}

func TestSplitIsAFixedPartition(t *testing.T) {
	table, err := NewTable(100, 1, func(i int, x []float64) float64 { x[0] = float64(i); return float64(i) })
	whole := &Set{Train: must(t, table, err)}
	split := func(purpose string) *Set {
		set, err := whole.HoldOut(0.2, purpose)
		return must(t, set, err)
	}
	set := split("test")
	rows := slices.Concat(matrix(set.Train), matrix(set.Test))
	slices.SortFunc(rows, slices.Compare)
	wantRows(t, table, rows)
	wantRows(t, split("test").Test, matrix(set.Test))
	checkTable(t, set.Train)
	if set.Test.Rows() != 20 || cmp.Equal(matrix(set.Test), matrix(split("validation").Test)) {
		t.Errorf("want 20 rows that depend on the purpose, got %v", matrix(set.Test))
	}
}

func TestStandardizingLearnsFromTrainingRowsOnly(t *testing.T) {
	inFolder(t, "a.csv", "x,constant,label\n0,0.1,0\n3,0.1,1\n6,0.1,1\n", "b.csv", "x,constant,label\n9,1.1,0\n", "c.csv", "x,label\n1e200,0\n0,1\n")
	set := load(t, Source{Data: "a.csv", Test: "b.csv", Standardize: true})
	unit := 3 / math.Sqrt(6)
	wantRows(t, set.Train, [][]float64{{0, -unit, 0}, {1, 0, 0}, {1, unit, 0}})
	wantRows(t, set.Test, [][]float64{{0, 2 * unit, 1}})
	wantRefusal(t, Source{Data: "c.csv", Standardize: true}, "variance overflows")
}

func TestRoundingNoiseIsNotStandardized(t *testing.T) {
	inFolder(t, "a.csv", "share,fine,label\n0.9999999999999999,1000000000,0\n1.0000000000000002,1000000002,1\n", "b.csv", "share,fine,label\n1.5,1000000004,0\n")
	wantRows(t, load(t, Source{Data: "a.csv", Test: "b.csv", Standardize: true}).Test, [][]float64{{0, 0.5, 3}})
}

func TestChecksumsFollowContentAndRole(t *testing.T) {
	inFolder(t, "a", "abc", "b", "")
	sums, err := Checksums(Source{Data: "a", Test: "b"})
	want := map[string]string{
		"train": "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
		"test":  "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
	}
	if diff := cmp.Diff(want, must(t, sums, err)); diff != "" {
		t.Error(diff)
	}
}
