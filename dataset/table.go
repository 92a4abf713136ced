package dataset

import (
	"bytes"

	"example.com/optbench/internal/memory"
	"example.com/optbench/random"
	"example.com/optbench/vec"
)

// An Entry is one nonzero feature of a row.
type Entry struct {
	Index int32
	Value float64
}

// A Table is a list of labelled rows. It never changes, so goroutines may share it.
type Table struct {
	features features
	labels   []float64 // of every stored row
	rows     []int32   // the stored rows that this table shows
	width    int
	nonzeros int
}

// features stores the rows of one file.
type features interface {
	row(i int, buf []Entry) []Entry
	nonzeros(i int) int
}

func newTable(f features, labels []float64, width int) *Table {
	rows := random.Indices(len(labels))
	return (&Table{features: f, labels: labels, rows: rows, width: width}).Subset(rows)
}

// NewTable makes a table from dense rows. fill writes row i into x and returns its label.
func NewTable(rows, width int, fill func(i int, x []float64) float64) (*Table, error) {
	if err := checkDense(rows, width); err != nil {
		return nil, err
	}
	if err := memory.Check(8 * rows * (width + 1)); err != nil {
		return nil, err
	}
	d, labels := &dense{vec.New[float64](rows * width), width, make([]int32, rows)}, make([]float64, rows)
	for i := range labels {
		labels[i] = fill(i, d.at(i))
		d.counts[i] = countNonzeros(d.at(i))
	}
	return newTable(d, labels, width), nil
}

// Rows returns the number of rows.
func (t *Table) Rows() int { return len(t.rows) }

// Width returns the number of features.
func (t *Table) Width() int { return t.width }

// Nonzeros returns the number of nonzero features in all rows.
func (t *Table) Nonzeros() int { return t.nonzeros }

// RowNonzeros returns the number of nonzero features in row i.
func (t *Table) RowNonzeros(i int) int { return t.features.nonzeros(int(t.rows[i])) }

// Density returns the fraction of features that are not zero.
func (t *Table) Density() float64 {
	return float64(t.nonzeros) / (float64(t.Rows()) * float64(t.width))
}

// Label returns the label of row i.
func (t *Table) Label(i int) float64 { return t.labels[t.rows[i]] }

// Row returns the nonzeros of row i in rising index order. It writes them into buf, which
// grows if needed: pass the last result back in, and a scan of the table allocates next to nothing.
func (t *Table) Row(i int, buf []Entry) []Entry { return t.features.row(int(t.rows[i]), buf) }

// WriteRow writes row i into x, zeros included, and returns buf for the next call.
func (t *Table) WriteRow(i int, x []float64, buf []Entry) []Entry {
	clear(x)
	buf = t.Row(i, buf)
	for _, e := range buf {
		x[e.Index] = e.Value
	}
	return buf
}

// DenseRow returns row i as it is stored, which nobody may change, or nil if the table is stored otherwise.
func (t *Table) DenseRow(i int) []float64 {
	if d, ok := t.features.(*dense); ok {
		return d.at(int(t.rows[i]))
	}
	return nil
}

// Subset returns a table of the given rows that shares this table's data.
func (t *Table) Subset(rows []int32) *Table {
	sub := &Table{features: t.features, labels: t.labels, rows: make([]int32, len(rows)), width: t.width}
	for k, i := range rows {
		sub.rows[k] = t.rows[i]
		sub.nonzeros += t.RowNonzeros(int(i))
	}
	return sub
}

// dense holds every number, row after row.
type dense struct {
	values []float64
	width  int
	counts []int32 // each row's nonzeros
}

func (d *dense) at(i int) []float64 { return d.values[i*d.width:][:d.width:d.width] }

func (d *dense) nonzeros(i int) int { return int(d.counts[i]) }

func (d *dense) row(i int, buf []Entry) []Entry {
	if buf = buf[:0]; cap(buf) < d.width {
		buf = memory.Make[Entry](d.width)[:0]
	}
	for j, v := range d.at(i) {
		if v != 0 {
			buf = append(buf, Entry{int32(j), v})
		}
	}
	return buf
}

// sparse holds compressed rows. Row i ends at ends[i].
type sparse struct {
	ends    []int
	indices []int32
	values  []float64
}

func (s *sparse) add(index int, value float64) {
	if value != 0 {
		s.indices = append(s.indices, int32(index))
		s.values = append(s.values, value)
	}
}

func (s *sparse) endRow() { s.ends = append(s.ends, len(s.values)) }

// reserve makes room for so many more nonzeros.
func (s *sparse) reserve(n int) (err error) {
	if s.values, err = memory.Grow(s.values, n); err == nil {
		s.indices, err = memory.Grow(s.indices, n)
	}
	return err
}

func (s *sparse) start(i int) int {
	if i == 0 {
		return 0
	}
	return s.ends[i-1]
}

func (s *sparse) nonzeros(i int) int { return s.ends[i] - s.start(i) }

func (s *sparse) row(i int, buf []Entry) []Entry {
	buf = buf[:0]
	for k := s.start(i); k < s.ends[i]; k++ {
		buf = append(buf, Entry{s.indices[k], s.values[k]})
	}
	return buf
}

// pixels holds images at one byte a pixel.
type pixels struct {
	data  []byte
	width int
}

var brightness = func() (table [256]float64) {
	for b := range table {
		table[b] = float64(b) / 255
	}
	return table
}()

func (p *pixels) image(i int) []byte { return p.data[i*p.width:][:p.width] }

func (p *pixels) nonzeros(i int) int { return p.width - bytes.Count(p.image(i), []byte{0}) }

func (p *pixels) row(i int, buf []Entry) []Entry {
	if cap(buf) < p.width {
		buf = make([]Entry, p.width)
	}
	buf = buf[:p.width]
	n := 0
	for j, b := range p.image(i) {
		// Always writing, and moving on only past a nonzero, avoids a branch that cannot be predicted.
		buf[n] = Entry{int32(j), brightness[b]}
		n += (int(b) + 255) >> 8
	}
	return buf[:n]
}
