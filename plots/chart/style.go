package chart

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
)

// A Style says how a series looks. The zero Style is a plain black line.
type Style struct {
	Color  color.NRGBA // its alpha is ignored
	Dash   Dash
	Marker Marker
	Thin   bool
}

// Colors stay apart for colour-blind readers. They are Okabe and Ito's, with Paul Tol's wine in place
// of the yellow, which is too faint for a line, and a lighter pink, which protanopes can tell from blue.
var Colors = [...]color.NRGBA{
	rgb(0x0072b2), rgb(0xd55e00), rgb(0x009e73), rgb(0x000000),
	rgb(0xdd85a8), rgb(0x56b4e9), rgb(0x882255), rgb(0xe69f00),
}

// Grey is for what is not an optimizer, such as a bound.
var Grey = rgb(0x666666)

var (
	ink       = rgb(0x1a1a1a)
	gridLine  = rgb(0xe8e8e8)
	levelLine = rgb(0xb8b8b8)
	shade     = color.NRGBA{R: 0x70, G: 0x90, B: 0xa8, A: 0x38}
	white     = rgb(0xffffff)
)

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 0xff}
}

func withAlpha(c color.NRGBA, alpha uint8) color.NRGBA {
	c.A = alpha
	return c
}

// Nth returns the i-th of a sequence of styles. The first eight differ in colour, dash and marker, as do
// any six in a row; any eight in a row differ in colour and in one of the others.
func Nth(i int) Style {
	const n = len(Colors)
	return Style{Color: Colors[i%n], Dash: Dash((i + i/n) % n), Marker: Circle + Marker((i+2*(i/n))%n)}
}

// A Dash is a line pattern. There are as many as Colors.
type Dash int

// The dashes that have names.
const (
	Solid Dash = iota
	Dashed
	Dotted
	DashDotted
)

// dashes holds the lengths of ink and gap, in line widths.
var dashes = [len(Colors)][]float64{
	nil, {4, 1.8}, {1, 1.3}, {5, 1.4, 1, 1.4}, {8, 2}, {2.2, 1.3}, {4, 1.2, 1, 1.2, 1, 1.2}, {7, 1.4, 2.5, 1.4},
}

// A Marker is a symbol. From Circle on, there are as many as Colors.
type Marker int

// The markers.
const (
	NoMarker Marker = iota
	Circle
	Square
	Triangle
	Diamond
	Wedge
	Ring
	Box
	Star
)

// markers describes each as a regular polygon, whose radius evens out their apparent sizes.
var markers = [...]struct {
	corners      int
	radius, turn float64
	hollow       bool
}{
	Circle:   {16, 1, 0, false},
	Square:   {4, 1.25, 0.125, false},
	Triangle: {3, 1.35, 0, false},
	Diamond:  {4, 1.3, 0, false},
	Wedge:    {3, 1.35, 0.5, false},
	Ring:     {16, 1, 0, true},
	Box:      {4, 1.25, 0.125, true},
	Star:     {10, 1.6, 0, false},
}

// outline returns a marker's corners, and the first once more.
func (m Marker) outline(centre point, size float64) []point {
	shape := markers[m]
	corners := make([]point, shape.corners+1)
	for i := range corners {
		radius := size * shape.radius
		if m == Star && i%2 == 1 {
			radius *= 0.45
		}
		sin, cos := math.Sincos(2 * math.Pi * (shape.turn + float64(i)/float64(shape.corners)))
		corners[i] = centre.Add(pt(radius*sin, -radius*cos))
	}
	return corners
}

// A pen draws lines.
type pen struct {
	color  color.NRGBA
	width  float64
	dashes []float64
}

// pen returns the style's line, beside text of the size em.
func (s Style) pen(em float64) pen {
	p := pen{color: withAlpha(s.Color, 0xff), width: 0.14 * em}
	for _, length := range dashes[s.Dash] {
		p.dashes = append(p.dashes, length*p.width)
	}
	if s.Thin {
		p.width *= 0.6
	}
	return p
}

func hairline(c color.NRGBA, em float64) pen { return pen{color: c, width: 0.065 * em} }

// A point is measured in points, rightwards and downwards from the figure's top left corner.
type point = vg.Point

func pt(x, y float64) point { return point{X: vg.Length(x), Y: vg.Length(y)} }

func xy(p point) (x, y float64) { return float64(p.X), float64(p.Y) }

// rectangle returns the corners, and the first once more.
func rectangle(left, top, right, bottom float64) []point {
	return []point{pt(left, top), pt(right, top), pt(right, bottom), pt(left, bottom), pt(left, top)}
}
