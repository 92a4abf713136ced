package chart

import (
	"fmt"
	"image/color"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// A recorder keeps what is painted, by the class and label of its group.
type recorder struct {
	current string
	lines   map[string][][]point
	runs    []run
}

func (r *recorder) stroke(_ pen, lines ...[]point) {
	r.lines[r.current] = append(r.lines[r.current], drawable(lines)...)
}
func (r *recorder) fill(_ color.NRGBA, outlines ...[]point) { r.stroke(pen{}, outlines...) }
func (r *recorder) text(t run)                              { r.runs = append(r.runs, t) }
func (r *recorder) group(class, label string, paint func()) {
	r.current = class + ":" + label
	paint()
	r.current = ""
}

func record(t *testing.T, f Figure) (*page, *recorder) {
	t.Helper()
	p, err := layOut(f)
	if err != nil {
		t.Fatal(err)
	}
	r := &recorder{lines: map[string][][]point{}}
	p.paint(r)
	return p, r
}

func counting(n int) []float64 {
	xs := make([]float64, n)
	for i := range xs {
		xs[i] = float64(i)
	}
	return xs
}

func oneCurve(y Axis, values ...float64) Figure {
	return Figure{Panels: []Panel{{Y: y, Series: []Series{{Label: "a", X: counting(len(values)), Y: values}}}}}
}

func yLabels(p *page) string {
	var labels []string
	for _, t := range p.rows[0][0].yTicks {
		labels = append(labels, t.label)
	}
	return strings.Join(labels, " ")
}

func TestZeroOnALogAxisIsNoPlunge(t *testing.T) {
	p, r := record(t, oneCurve(Axis{Log: true}, 1, 0.1, 0.01, 0, 0))
	if line, f := r.lines["series:a"][0], p.rows[0][0]; len(line) != 3 || f.y.lo < -2.2 {
		t.Errorf("without a floor: %d points, and the axis falls to 10^%v", len(line), f.y.lo)
	}
	p, r = record(t, oneCurve(Axis{Log: true, Floor: 1e-16}, 1, 1e-8, 1e-300, 0, -1e-17))
	line, f := r.lines["series:a"][0], p.rows[0][0]
	if len(line) != 3 || line[2] != f.at(2, 1e-16) || r.lines["series:"+floorLabel] == nil {
		t.Errorf("the curve %v should end on a marked floor at %v", line, f.at(2, 1e-16))
	}
}

func TestCurveThatLeavesTheFloorGoesOn(t *testing.T) {
	if _, r := record(t, oneCurve(Axis{Log: true, Floor: 1e-16}, 1, 0, 0.5, 0.1)); len(r.lines["series:a"][0]) != 4 {
		t.Errorf("got %v", r.lines["series:a"])
	}
}

func TestNaNEndsTheCurveWithACross(t *testing.T) {
	p, r := record(t, oneCurve(Axis{}, 3, 2, math.NaN(), 1))
	lines, end := r.lines["series:a"], p.rows[0][0].at(1, 2)
	if len(lines) != 3 || len(lines[0]) != 2 || r.lines["series legend:diverged"] == nil {
		t.Fatalf("want a line of two points, two strokes of a cross, and its entry; got %v", r.lines)
	}
	if centre := lines[1][0].Add(lines[1][1]).Scale(0.5); math.Hypot(xy(centre.Sub(end))) > 1e-9 {
		t.Errorf("the cross is at %v, and the curve ends at %v", centre, end)
	}
}

func TestTickLabels(t *testing.T) {
	for _, c := range []struct {
		axis   Axis
		values []float64
		want   string
	}{
		{Axis{Log: true}, []float64{1e-12, 1}, "10⁻¹² 10⁻¹⁰ 10⁻⁸ 10⁻⁶ 10⁻⁴ 10⁻² 10⁰"},
		{Axis{Log: true}, []float64{1e-300, 1e300}, "10⁻³⁰⁰ 10⁻²⁰⁰ 10⁻¹⁰⁰ 10⁰ 10¹⁰⁰ 10²⁰⁰ 10³⁰⁰"},
		{Axis{Log: true}, []float64{2, 9}, "2 3 4 6"},
		{Axis{Log: true}, []float64{1, 1}, "0.1 0.2 0.5 1 2 5 10"},
		{Axis{Log: true}, []float64{1, 7}, "1 2 3 4 6"},
		{Axis{NearOne: true}, []float64{0.1, 0.98}, "0 0.5 0.8 0.9 0.95 0.98"},
		{Axis{}, []float64{-0.1, 0.3}, "−0.1 0.0 0.1 0.2 0.3"},
		{Axis{Whole: true}, []float64{0, 2}, "0 1 2"},
		{Axis{}, []float64{0, 3e6}, "0 5×10⁵ 10⁶ 1.5×10⁶ 2×10⁶ 2.5×10⁶ 3×10⁶"},
		{Axis{Unit: "s"}, []float64{0, 0.002}, "0 0.5 ms 1 ms 1.5 ms 2 ms"},
		{Axis{Unit: "B", Log: true}, []float64{100, 1e6}, "100 B 1 kB 10 kB 100 kB 1 MB"},
	} {
		if p, _ := record(t, oneCurve(c.axis, c.values...)); yLabels(p) != c.want {
			t.Errorf("%+v over %v: got %s, want %s", c.axis, c.values, yLabels(p), c.want)
		}
	}
}

func TestAnyNumbersStayOnThePage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	awkward := []float64{0, 1, 1 + 1e-15, 1 + 1e-8, -1, 5e-324, 1e-305, 1e300, math.MaxFloat64, -math.MaxFloat64, math.Inf(1), math.Inf(-1), math.NaN()}
	numbers := func(n int) []float64 {
		xs := make([]float64, n)
		for i := range xs {
			if xs[i] = awkward[random.IntN(len(awkward))]; random.IntN(3) == 0 {
				xs[i] = math.Exp(20 * random.NormFloat64())
			}
		}
		return xs
	}
	axis := func() Axis {
		return Axis{Log: random.IntN(2) == 0, Whole: random.IntN(4) == 0, FromZero: random.IntN(4) == 0, Unit: []string{"", "s"}[random.IntN(2)]}
	}
	for range 3000 {
		n := random.IntN(5)
		panel := Panel{X: axis(), Y: axis(), Rules: []Rule{{At: numbers(1)[0]}}, Series: []Series{
			{Shape: Shape(random.IntN(int(Bars))), Style: Nth(n), X: numbers(n), Y: numbers(n), Low: numbers(n), High: numbers(n)},
		}}
		p, r := record(t, Figure{Panels: []Panel{panel}})
		if len(p.rows[0][0].yTicks) < 2 {
			t.Fatalf("%+v has the ticks %q", panel, yLabels(p))
		}
		for _, lines := range r.lines {
			for _, at := range slices.Concat(lines...) {
				if x, y := xy(at); !(x >= 0 && x <= p.Width && y >= 0 && y <= p.Height) {
					t.Fatalf("%+v paints at %v", panel, at)
				}
			}
		}
	}
}

func crowded() Figure {
	f := Figure{Title: strings.Repeat("title ", 30), Note: strings.Repeat("note ", 60), Panels: make([]Panel, 2)}
	for i := range 30 {
		s := Series{Label: fmt.Sprintf("setting %d of a grid", i), Style: Nth(i), X: counting(3), Y: []float64{1, float64(i), 2}}
		f.Panels[i%2].Series = append(f.Panels[i%2].Series, s)
	}
	f.Panels[0].Series[0].Label = strings.Repeat("long", 100)
	f.Panels[0].X.Label, f.Panels[1].Y.Label = strings.Repeat("across ", 12), strings.Repeat("up ", 30)
	return f
}

func TestNoTextCoversDataOrOtherText(t *testing.T) {
	type box struct{ left, top, right, bottom float64 }
	for _, size := range []Size{Column, Page, Slide, {Width: 400, Height: 700, Font: 10}} {
		f := crowded()
		f.Size = size
		p, r := record(t, f)
		var boxes []box
		for _, frame := range slices.Concat(p.rows...) {
			boxes = append(boxes, box{frame.x.from, frame.y.to, frame.x.to, frame.y.from})
		}
		for _, text := range r.runs {
			x, y := xy(text.at)
			length, height := textWidth(text.text, text.size), 0.75*text.size
			b := box{x, y - height, x + length, y}
			if text.upwards {
				b = box{x - height, y - length, x, y}
			}
			overlaps := func(o box) bool { return b.left < o.right && o.left < b.right && b.top < o.bottom && o.top < b.bottom }
			if b.left < 0 || b.top < 0 || b.right > p.Width+1e-9 || b.bottom > p.Height || slices.ContainsFunc(boxes, overlaps) {
				t.Errorf("at %v, %q at %v is off the page or covers something", size, text.text, b)
			}
			boxes = append(boxes, b)
		}
		if p.Width != size.Width || size.Height > 0 && p.Height != size.Height {
			t.Errorf("asked for %v, got %v", size, p.Size)
		}
	}
}

func TestFigureThatCannotFitIsRefused(t *testing.T) {
	f := crowded()
	f.Size = Size{Width: 2 * Inch, Height: Inch}
	if _, err := f.SVG(); err == nil || !strings.Contains(err.Error(), "font_size") {
		t.Errorf("got %v", err)
	}
}

func TestThinningKeepsSpikes(t *testing.T) {
	values := make([]float64, 200_000)
	values[77_777], values[77_778] = 1, -1
	p, r := record(t, oneCurve(Axis{}, values...))
	line, f := r.lines["series:a"][0], p.rows[0][0]
	if len(line) > 3000 || !slices.Contains(line, f.at(77_777, 1)) || !slices.Contains(line, f.at(77_778, -1)) {
		t.Errorf("%d points are left, or a spike is not", len(line))
	}
}

func sampled(f func(x, y float64) float64) Field {
	var field Field
	for i := range 81 {
		field.X = append(field.X, float64(i)/20-2)
	}
	field.Y = field.X
	for _, y := range field.Y {
		for _, x := range field.X {
			field.Z = append(field.Z, f(x, y))
		}
	}
	return field
}

func TestRegionsHaveTheirArea(t *testing.T) {
	for name, c := range map[string]struct {
		f    func(x, y float64) float64
		want float64
	}{
		"disc":           {func(x, y float64) float64 { return x*x + y*y - 1 }, math.Pi},
		"all but a disc": {func(x, y float64) float64 { return 1 - x*x - y*y }, 16 - math.Pi},
		"half plane":     {func(x, y float64) float64 { return x + y }, 8},
		"two quadrants":  {func(x, y float64) float64 { return (x - 0.01) * (y - 0.01) }, 8},
		"nothing":        {func(_, _ float64) float64 { return math.NaN() }, 0},
	} {
		area := 0.0
		for _, loop := range sampled(c.f).levelLines(0, true, pt) {
			for i, p := range loop[1:] {
				area += float64(loop[i].X*p.Y-loop[i].Y*p.X) / 2
			}
		}
		if math.Abs(math.Abs(area)-c.want) > 0.01 {
			t.Errorf("%s: the area is %v, not %v", name, area, c.want)
		}
	}
}

func TestLevelLinesAreWholeAndOnTheirLevel(t *testing.T) {
	hyperbola := func(x, y float64) float64 { return x*x - y*y }
	lines := sampled(hyperbola).levelLines(0.7, false, pt)
	if len(lines) != 2 {
		t.Fatalf("got %d branches", len(lines))
	}
	for _, p := range slices.Concat(lines...) {
		if z := hyperbola(xy(p)); math.Abs(z-0.7) > 1e-3 {
			t.Fatalf("the height at %v is %v", p, z)
		}
	}
}

// The matrices are Viénot, Brettel and Mollon's (1999), on linear RGB.
func TestColorsStayApartForColorBlindReaders(t *testing.T) {
	for name, m := range map[string][3][3]float64{
		"protanopia":   {{0.11238, 0.88762, 0}, {0.11238, 0.88762, 0}, {0.00401, -0.00401, 1}},
		"deuteranopia": {{0.29275, 0.70725, 0}, {0.29275, 0.70725, 0}, {-0.02234, 0.02234, 1}},
	} {
		seen := func(c color.NRGBA, channel int) float64 {
			sum := 0.0
			for i, value := range []uint8{c.R, c.G, c.B} {
				sum += m[channel][i] * math.Pow(float64(value)/255, 2.2)
			}
			return 255 * math.Pow(max(sum, 0), 1/2.2)
		}
		for i, a := range Colors {
			for _, b := range Colors[:i] {
				if d := math.Hypot(math.Hypot(seen(a, 0)-seen(b, 0), seen(a, 1)-seen(b, 1)), seen(a, 2)-seen(b, 2)); d < 40 {
					t.Errorf("with %s, %v and %v are only %.0f of 255 apart", name, a, b, d)
				}
			}
		}
	}
}
