package chart

import (
	"math"
	"slices"

	"example.com/optbench/vec"
)

// A datum is one point of a series with its interval, which is the point itself if there is none.
type datum struct{ x, y, low, high float64 }

// A mark is a series cut down to what its panel can show.
type mark struct {
	Series
	data              []datum
	diverged, floored bool
}

func (s Series) isCurve() bool { return s.Shape == Curve || s.Shape == Steps || s.Shape == Path }

func (s Series) datum(i int, p Panel) datum {
	d := datum{s.X[i], s.Y[i], s.Y[i], s.Y[i]}
	if p.sideways() {
		d.low, d.high = d.x, d.x
	}
	if s.Low != nil && !math.IsNaN(s.Low[i]) && !math.IsNaN(s.High[i]) {
		d.low, d.high = s.Low[i], s.High[i]
	}
	return d
}

// sideways reports whether values run along x.
func (p Panel) sideways() bool { return p.Y.Categories != nil }

func newMark(s Series, p Panel) mark {
	m := mark{Series: s}
	floor := math.Inf(-1)
	if p.Y.Log && p.Y.Floor > 0 {
		floor = p.Y.Floor
	}
	first, end := 0, len(s.X)
	if s.isCurve() {
		first, end = p.X.visible(s.X)
	}
	for i := first; i < end; i++ {
		d := s.datum(i, p)
		if s.isCurve() && (!vec.Finite(d.x) || !vec.Finite(d.y)) {
			if m.diverged = len(m.data) > 0; m.diverged {
				break
			}
			continue
		}
		d.y, d.low, d.high = max(d.y, floor), max(d.low, floor), max(d.high, floor)
		if !s.isCurve() || p.X.holds(d.x) && p.Y.holds(d.y) {
			m.data, m.floored = append(m.data, d), m.floored || d.y == floor
		}
	}
	for n := len(m.data); s.isCurve() && n > 1 && m.data[n-1].y == floor && m.data[n-2].y == floor; n-- {
		m.data = m.data[:n-1]
	}
	return m
}

// infinite reports whether the mark has a value that no axis could hold.
func (m mark) infinite() bool {
	return slices.ContainsFunc(m.data, func(d datum) bool { return math.IsInf(d.x, 0) || math.IsInf(d.y, 0) })
}

// offScale reports whether an arrowhead stands for a finite value.
func (f *frame) offScale(m mark) bool {
	return (m.Shape == Dots || m.Shape == Linked) && slices.ContainsFunc(m.data, func(d datum) bool {
		return vec.Finite(d.x) && vec.Finite(d.y) && (f.sideways() && !f.x.spans(d.x) || f.x.spans(d.x) && !f.y.spans(d.y))
	})
}

const (
	markerSize   = 0.26 // a marker's radius, in ems
	smallMarkers = 0.65 // the share of it that is left where markers are many
)

func (f *frame) at(x, y float64) point { return pt(f.x.place(x), f.y.place(y)) }

// line returns the positions of one of a curve's three values.
func (f *frame) line(m mark, value func(datum) float64) []point {
	points := make([]point, 0, len(m.data))
	for i, d := range m.data {
		if m.Shape == Steps && i > 0 {
			points = append(points, f.at(d.x, value(m.data[i-1])))
		}
		points = append(points, f.at(d.x, value(d)))
	}
	return thin(points)
}

// thin keeps, of each run of points in a column too narrow to see, the ends and the extremes.
func thin(points []point) []point {
	const narrow = 0.2
	kept := points[:0]
	for start, end := 0, 0; start < len(points); start = end {
		top, bottom := start, start
		for ; end < len(points) && math.Abs(float64(points[end].X-points[start].X)) < narrow; end++ {
			if points[end].Y < points[top].Y {
				top = end
			}
			if points[end].Y > points[bottom].Y {
				bottom = end
			}
		}
		for _, i := range slices.Compact([]int{start, min(top, bottom), max(top, bottom), end - 1}) {
			kept = append(kept, points[i])
		}
	}
	return slices.Compact(kept)
}

func (m mark) hasBand() bool {
	return m.isCurve() && slices.ContainsFunc(m.data, func(d datum) bool { return d.low != d.high })
}

func (f *frame) paintBand(s surface, m mark) {
	upper := f.line(m, func(d datum) float64 { return d.high })
	slices.Reverse(upper)
	band := append(f.line(m, func(d datum) float64 { return d.low }), upper...)
	s.fill(withAlpha(m.Style.Color, 0x2e), f.clip().ClipPolygonXY(band))
}

// paintCurve sets the markers at a phase in (0, 1) of their spacing, so that curves that coincide can
// still be told apart.
func (f *frame) paintCurve(s surface, m mark, phase float64) {
	points := f.line(m, func(d datum) float64 { return d.y })
	pieces := f.clip().ClipLinesXY(points)
	s.stroke(m.Style.pen(f.em), pieces...)

	if m.Shape == Path { // thinning has dropped iterates that lie one above another
		points = nil
		for _, d := range m.data {
			points = append(points, f.at(d.x, d.y))
		}
	}
	inside := slices.DeleteFunc(points, func(p point) bool { return !f.clip().Contains(p) })
	switch {
	case m.Shape == Path:
		paintMarkers(s, m.Style, smallMarkers*f.em, spaced(inside, 0.3*f.em, 0, 300)...)
	case len(m.data) == 1 && m.Style.Marker == NoMarker:
		paintMarkers(s, Style{Color: m.Style.Color, Marker: Circle}, f.em, inside...)
	default:
		paintMarkers(s, m.Style, f.em, spaced(inside, (f.x.to-f.x.from)/3.5, phase, 8)...)
	}
	if n := len(pieces); m.diverged && n > 0 {
		paintCross(s, m.Style, f.em, pieces[n-1][len(pieces[n-1])-1])
	} else if m.diverged && len(inside) > 0 {
		paintCross(s, m.Style, f.em, inside[0])
	}
}

// spaced picks points that lie about a spacing apart, and at least one.
func spaced(points []point, spacing, phase float64, most int) []point {
	if len(points) == 0 {
		return nil
	}
	var picked []point
	from, due := points[0], phase*spacing
	for _, p := range points {
		if math.Hypot(xy(p.Sub(from))) >= due && len(picked) < most {
			picked, from, due = append(picked, p), p, spacing
		}
	}
	if picked == nil {
		return points[len(points)-1:]
	}
	return picked
}

func (f *frame) paintDots(s surface, m mark) {
	var links [][]point
	var link []point
	for _, d := range m.data {
		if f.X.holds(d.x) && f.Y.holds(d.y) {
			link = append(link, f.at(d.x, d.y))
		} else {
			links, link = append(links, link), nil
		}
	}
	if m.Shape == Linked {
		s.stroke(m.Style.pen(f.em), f.clip().ClipLinesXY(append(links, link)...)...)
	}
	size := 1.1 * f.em
	if len(m.data) > 20 {
		size = smallMarkers * f.em
	}
	for _, d := range m.data {
		if math.IsNaN(d.x) || math.IsNaN(d.y) || !f.sideways() && !f.x.spans(d.x) {
			continue
		}
		at, edge := f.at(d.x, d.y), pt(f.x.confine(d.x), f.y.confine(d.y))
		f.paintErrorBar(s, m.Style, d)
		if at == edge {
			paintMarkers(s, m.Style, size, at)
		} else {
			paintArrowhead(s, m.Style, f.em, edge, at.Sub(edge))
		}
	}
}

func (f *frame) paintErrorBar(s surface, style Style, d datum) {
	if d.low == d.high {
		return
	}
	low, high, serif := f.at(d.x, d.low), f.at(d.x, d.high), pt(0.22*f.em, 0)
	if f.sideways() {
		low, high, serif = f.at(d.low, d.y), f.at(d.high, d.y), pt(0, 0.22*f.em)
	}
	bar := f.clip().ClipLinesXY([]point{low, high}, []point{low.Sub(serif), low.Add(serif)}, []point{high.Sub(serif), high.Add(serif)})
	s.stroke(Style{Color: style.Color, Thin: true}.pen(f.em), bar...)
}

func (f *frame) paintBars(s surface, m mark) {
	const half = 0.33 // of a category's room
	for _, d := range m.data {
		if d.high > d.low {
			paintBar(s, m.Style, f.em, rectangle(f.x.confine(d.low), f.y.place(d.y-half), f.x.confine(d.high), f.y.place(d.y+half)))
		}
	}
}

func paintBar(s surface, style Style, em float64, corners []point) {
	s.fill(withAlpha(style.Color, 0xff), corners)
	s.stroke(hairline(ink, 0.6*em), corners)
}

func paintMarkers(s surface, style Style, em float64, centres ...point) {
	if style.Marker == NoMarker {
		return
	}
	var outlines [][]point
	for _, centre := range centres {
		outlines = append(outlines, style.Marker.outline(centre, markerSize*em))
	}
	solid := withAlpha(style.Color, 0xff)
	if !markers[style.Marker].hollow {
		s.fill(solid, outlines...)
		return
	}
	s.fill(white, outlines...)
	s.stroke(pen{color: solid, width: 0.1 * em}, outlines...)
}

func paintCross(s surface, style Style, em float64, at point) {
	down, up := pt(0.38*em, 0.38*em), pt(0.38*em, -0.38*em)
	s.stroke(pen{color: withAlpha(style.Color, 0xff), width: 0.17 * em}, []point{at.Sub(down), at.Add(down)}, []point{at.Sub(up), at.Add(up)})
}

// paintArrowhead draws an open arrowhead with its tip at a point.
func paintArrowhead(s surface, style Style, em float64, tip, direction point) {
	x, y := xy(direction)
	unit := 0.4 * em / math.Hypot(x, y)
	back, side := tip.Sub(pt(1.5*unit*x, 1.5*unit*y)), pt(-unit*y, unit*x)
	s.stroke(Style{Color: style.Color}.pen(em), []point{back.Add(side), tip, back.Sub(side)})
}
