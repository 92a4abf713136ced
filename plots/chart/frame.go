package chart

import (
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A frame is a panel with its place on the page.
type frame struct {
	Panel
	em    float64
	marks []mark
	x, y  scale

	title, xLabel, yLabel paragraph
	categories            []paragraph // empty where the panel to the left shows them
	yTicks                []tick
}

// The sizes of text and gaps, in ems.
const (
	smallText  = 0.875
	tickLength = 0.35
	tickGap    = 0.6 // from the frame to a tick's label
)

const floorLabel = "rounding floor"

func newFrame(p Panel, em float64) *frame {
	for _, axis := range []*Axis{&p.X, &p.Y} {
		axis.Log = axis.Log && axis.Categories == nil && (axis.Range == nil || axis.Range.Min > 0)
		axis.NearOne = axis.NearOne && !axis.Log && axis.Range == nil
	}
	f := &frame{Panel: p, em: em, x: newScale(p.X), y: newScale(p.Y)}
	for _, s := range p.Series {
		f.marks = append(f.marks, newMark(s, p))
	}
	if f.any(func(m mark) bool { return m.floored }) {
		f.Rules = append(slices.Clip(f.Rules), Rule{Label: floorLabel, At: p.Y.Floor})
	}
	f.includeData()
	return f
}

func (f *frame) any(test func(mark) bool) bool { return slices.ContainsFunc(f.marks, test) }

// field returns the field that the axes span, or nil.
func (f *frame) field() *Field {
	switch {
	case f.Contours != nil:
		return f.Contours
	case len(f.Regions) > 0:
		return &f.Regions[0].Field
	}
	return nil
}

func (f *frame) includeData() {
	if field := f.field(); field != nil {
		f.x.include(field.X...)
		f.y.include(field.Y...)
		return
	}
	values := &f.y
	if f.sideways() {
		values = &f.x
	}
	for _, m := range f.marks {
		for _, d := range m.data {
			f.x.include(d.x)
			f.y.include(d.y)
			values.include(d.low, d.high)
		}
	}
	for _, rule := range f.Rules {
		if rule.Vertical {
			f.x.include(rule.At)
		} else {
			f.y.include(rule.At)
		}
	}
}

func (f *frame) settleScales() {
	left, right, below, above := 0.03, 0.03, 0.05, 0.05
	if f.any(func(m mark) bool { return !m.isCurve() }) {
		left, right = 0.06, 0.06
	}
	// An arrowhead must stand clear of the finite values.
	if f.any(mark.infinite) && f.sideways() {
		right = 0.2
	} else if f.any(mark.infinite) {
		below, above = 0.12, 0.15
	}
	if f.any(func(m mark) bool { return m.Shape == Bars }) {
		left = 0
	}
	if f.field() != nil {
		left, right, below, above = 0, 0, 0, 0
	}
	f.x.settle(left, right)
	f.y.settle(below, above)
}

// naturalHeight suits a panel to the width that it has with its margins.
func (f *frame) naturalHeight(width float64) float64 {
	switch {
	case f.sideways():
		tallest := f.em
		for _, category := range f.categories {
			tallest = max(tallest, category.height())
		}
		return (float64(len(f.Y.Categories)) + 0.2) * (tallest + 0.4*f.em)
	case f.field() != nil:
		return min(0.75*width, 30*f.em)
	}
	return clamp(0.54*width, 9*f.em, 22*f.em)
}

// setHeight chooses what depends on the height alone, and returns the width of the left margin.
func (f *frame) setHeight(height float64) (margin float64) {
	f.y.from, f.y.to = height, 0
	f.yLabel = wrapLabel(f.Y.Label, f.em, height+2*f.em)
	for _, category := range f.categories {
		margin = max(margin, category.width())
	}
	if !f.sideways() {
		f.yTicks = f.y.ticks(func(string) float64 { return 2 * f.em })
	}
	for _, t := range f.yTicks {
		margin = max(margin, textWidth(t.label, smallText*f.em))
	}
	return f.yLabel.height() + margin + (0.35+tickGap)*f.em
}

// setWidth wraps the texts above and below the frame, and returns the heights that they need.
func (f *frame) setWidth(width float64) (above, below float64) {
	f.title, f.xLabel = wrapLabel(f.Title, f.em, width+f.em), wrapLabel(f.X.Label, f.em, width+f.em)
	return f.title.height() + 0.45*f.em, f.xTickHeight() + f.xLabel.height()
}

func (f *frame) xTickHeight() float64 { return (tickGap + smallText*lineHeight) * f.em }

func (f *frame) moveTo(left, top, width, height float64) {
	f.x.from, f.x.to, f.y.from, f.y.to = left, left+width, top+height, top
}

func (f *frame) clip() *draw.Canvas {
	return &draw.Canvas{Rectangle: vg.Rectangle{Min: pt(f.x.from, f.y.to), Max: pt(f.x.to, f.y.from)}}
}

func (f *frame) paint(s surface, pageWidth float64, ruleStyles map[string]Style) {
	xTicks := f.x.ticks(func(label string) float64 { return max(textWidth(label, smallText*f.em)+1.1*f.em, 2.8*f.em) })
	f.paintGrid(s, xTicks)
	for _, region := range f.Regions {
		s.group(seriesGroup, region.Label, func() { f.paintRegion(s, region) })
	}
	if f.Contours != nil {
		f.paintContours(s, *f.Contours)
	}
	f.paintXAxis(s, xTicks, pageWidth)
	f.paintYAxis(s)
	s.stroke(hairline(ink, f.em), rectangle(f.x.from, f.y.to, f.x.to, f.y.from))
	f.title.paint(s, (f.x.from+f.x.to)/2, f.y.to-f.title.height()-0.25*f.em, centred)

	for _, m := range f.marks {
		if m.hasBand() {
			s.group(seriesGroup, m.Label, func() { f.paintBand(s, m) })
		}
	}
	for _, rule := range f.Rules {
		if !math.IsNaN(rule.At) {
			line := f.clip().ClipLinesXY(f.across(rule.At, rule.Vertical))
			s.group(seriesGroup, rule.Label, func() { s.stroke(ruleStyles[rule.Label].pen(f.em), line...) })
		}
	}
	for i, m := range f.marks {
		s.group(seriesGroup, m.Label, func() {
			switch m.Shape {
			case Curve, Steps, Path:
				f.paintCurve(s, m, float64(i+1)/float64(len(f.marks)+1))
			case Dots, Linked:
				f.paintDots(s, m)
			case Bars:
				f.paintBars(s, m)
			}
		})
	}
}

// across returns the line through the whole frame at a value.
func (f *frame) across(value float64, vertical bool) []point {
	if vertical {
		return []point{pt(f.x.place(value), f.y.from), pt(f.x.place(value), f.y.to)}
	}
	return []point{pt(f.x.from, f.y.place(value)), pt(f.x.to, f.y.place(value))}
}

func (f *frame) paintGrid(s surface, xTicks []tick) {
	if f.field() != nil {
		return
	}
	var lines [][]point
	for _, t := range xTicks {
		lines = append(lines, f.across(t.value, true))
	}
	for _, t := range f.yTicks {
		lines = append(lines, f.across(t.value, false))
	}
	for i := range f.Y.Categories {
		lines = append(lines, f.across(float64(i), false))
	}
	s.stroke(hairline(gridLine, f.em), lines...)
}

// paintTicks draws the marks of one axis, outwards from the frame.
func (f *frame) paintTicks(s surface, axis scale, ticks []tick, vertical bool, outwards point) {
	var lines [][]point
	for i, t := range slices.Concat(ticks, axis.minorTicks(f.em)) {
		length := tickLength * f.em
		if i >= len(ticks) {
			length *= 0.55
		}
		foot := f.across(t.value, vertical)[0]
		lines = append(lines, []point{foot, foot.Add(outwards.Scale(vg.Length(length)))})
	}
	s.stroke(hairline(ink, f.em), lines...)
}

func (f *frame) paintXAxis(s surface, ticks []tick, pageWidth float64) {
	f.paintTicks(s, f.x, ticks, true, pt(0, 1))
	for _, t := range ticks {
		label := paragraph{[]string{t.label}, smallText * f.em}
		label.paint(s, min(f.x.place(t.value), pageWidth-label.width()/2), f.y.from+0.75*tickGap*f.em, centred)
	}
	f.xLabel.paint(s, (f.x.from+f.x.to)/2, f.y.from+f.xTickHeight(), centred)
}

func (f *frame) paintYAxis(s surface) {
	f.paintTicks(s, f.y, f.yTicks, false, pt(-1, 0))
	right, widest := f.x.from-tickGap*f.em, 0.0
	beside := func(value float64, label paragraph) {
		label.paint(s, right, f.y.place(value)-label.height()/2, flushRight)
		widest = max(widest, label.width())
	}
	for _, t := range f.yTicks {
		beside(t.value, paragraph{[]string{t.label}, smallText * f.em})
	}
	for i, category := range f.categories {
		beside(float64(i), category)
	}
	f.yLabel.paintUpwards(s, right-widest-0.35*f.em-f.yLabel.height(), (f.y.from+f.y.to)/2)
}
