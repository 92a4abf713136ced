package vec_test

import (
	"fmt"
	"slices"
	"testing"

	"example.com/optbench/vec"
)

func TestViewsShareTheirElements(t *testing.T) {
	data := []float64{1, 2, 3, 4, 5, 6}
	m := vec.View(data, 2, 3)
	if m.At(1, 0) != 4 || m.T().At(2, 1) != 6 || m.T().Rows() != 3 || m.T().Cols() != 2 {
		t.Errorf("a view of %v reads wrongly", data)
	}
	m.T().Block(1, 0, 2, 2).Set(1, 0, 30)
	m.Block(1, 1, 1, 2).Flat()[0] = 50
	if want := []float64{1, 2, 30, 4, 50, 6}; !slices.Equal(data, want) {
		t.Errorf("writing to blocks gives %v, want %v", data, want)
	}
	if empty := m.Block(2, 3, 0, 0); len(empty.Flat()) != 0 {
		t.Errorf("an empty block holds %v", empty.Flat())
	}
}

// panicOf returns the message with which f panics, if it does.
func panicOf(f func()) (message string) {
	defer func() {
		if cause := recover(); cause != nil {
			message = fmt.Sprint(cause)
		}
	}()
	f()
	return ""
}

func TestWrongViewsPanicWithTheirShape(t *testing.T) {
	m := vec.NewMatrix[float32](2, 3)
	for want, f := range map[string]func(){
		"vec: 5 elements are no 2 × 3 matrix":                        func() { vec.View(make([]float32, 5), 2, 3) },
		"vec: a 2 × 3 matrix has no element (2, 0)":                  func() { m.At(2, 0) },
		"vec: a 3 × 2 matrix has no element (0, 2)":                  func() { m.T().Set(0, 2, 1) },
		"vec: a 2 × 3 matrix has no 1 × 3 block at (0, 1)":           func() { m.Block(0, 1, 1, 3) },
		"vec: this 2 × 2 matrix is a block with gaps, and no vector": func() { m.Block(0, 0, 2, 2).Flat() },
	} {
		if got := panicOf(f); got != want {
			t.Errorf("got the panic %q, want %q", got, want)
		}
	}
}

func TestSmallOperationsIgnoreTheStorageOrder(t *testing.T) {
	forSeeds(t, 30, func(m *maker[float32]) {
		rows, cols := 1+m.size(40), 1+m.size(40)
		a, same, factors := m.normal(rows, cols), m.blank(rows, cols), uniform[float32](1, cols).Flat()
		double := byColumns(vec.NewMatrix[float64](rows, cols))
		vec.Copy(double, a)
		vec.Copy(same, double)
		agree(t, "a copy of a copy", dense(same), dense(a), 0)
		same.ScaleColumns(factors)
		i, j := m.IntN(rows), m.IntN(cols)
		if got, want := same.Row(i).Col(j).At(0, 0), a.At(i, j)*factors[j]; got != want {
			t.Errorf("a scaled element is %v, want %v", got, want)
		}
	})
	if trace := vec.View([]float64{1, 2, 3, 4, 5, 6}, 2, 3).T().Trace(); trace != 6 {
		t.Errorf("the trace is %v, want 6", trace)
	}
}
