package chart

import "image/color"

// An entry pairs a label with a sample of what it names.
type entry struct {
	label  string
	sample func(s surface, left, right, y float64)
	text   paragraph
	x, y   float64 // of its top left corner, within the legend
}

// A legend is set in rows, centred on the page.
type legend struct {
	entries         []entry
	em, top, height float64
}

// The measures of an entry, in ems.
const (
	sampleLength = 3.1
	sampleGap    = 0.45
	entryGap     = 1.3
)

// ruleStyles gives each label of a rule its own dash.
func ruleStyles(frames []*frame) map[string]Style {
	styles := map[string]Style{floorLabel: {Color: Grey, Dash: Dotted, Thin: true}}
	order := []Dash{Dashed, DashDotted, Solid, 4, 6, 7}
	for _, f := range frames {
		for _, rule := range f.Rules {
			if _, ok := styles[rule.Label]; !ok {
				styles[rule.Label] = Style{Color: Grey, Dash: order[(len(styles)-1)%len(order)], Thin: true}
			}
		}
	}
	return styles
}

// newLegend lists the frames' series, and then their regions, rules and signs.
func newLegend(frames []*frame, rules map[string]Style, size Size) *legend {
	em := size.Font
	l := &legend{em: em}
	listed := map[string]bool{"": true}
	add := func(label string, sample func(s surface, left, right, y float64)) {
		if !listed[label] {
			listed[label] = true
			l.entries = append(l.entries, entry{label: label, sample: sample})
		}
	}
	for _, plain := range []bool{false, true} { // marks without a colour of their own, such as a start, come last
		for _, f := range frames {
			for _, m := range f.marks {
				if !m.Unlisted && (m.Style.Color == color.NRGBA{}) == plain {
					add(m.Label, seriesSample(m.Shape, m.Style, em))
				}
			}
		}
	}
	for _, f := range frames {
		for _, region := range f.Regions {
			add(region.Label, regionSample(region, em))
		}
		for _, rule := range f.Rules {
			add(rule.Label, seriesSample(Curve, rules[rule.Label], em))
		}
	}
	for _, f := range frames {
		if f.any(func(m mark) bool { return m.diverged }) {
			add("diverged", func(s surface, _, right, y float64) { paintCross(s, Style{Color: Grey}, em, pt(right-0.6*em, y)) })
		}
		if f.any(f.offScale) {
			add("off the scale", func(s surface, _, right, y float64) {
				paintArrowhead(s, Style{Color: Grey}, em, pt(right, y), pt(1, 0))
			})
		}
	}
	l.arrange(size.Width - 2*pageMargin*em)
	for i := range l.entries {
		l.entries[i].x += pageMargin * em
	}
	return l
}

func seriesSample(shape Shape, style Style, em float64) func(s surface, left, right, y float64) {
	return func(s surface, left, right, y float64) {
		switch shape {
		case Bars:
			paintBar(s, style, em, swatch(right, y, em))
		case Dots:
			paintMarkers(s, style, 1.1*em, pt(right-0.6*em, y))
		default:
			s.stroke(style.pen(em), []point{pt(left, y), pt(right, y)})
			paintMarkers(s, style, em, pt((left+right)/2, y))
		}
	}
}

func regionSample(region Region, em float64) func(s surface, left, right, y float64) {
	if region.Outline {
		return seriesSample(Curve, borderStyle, em)
	}
	return func(s surface, _, right, y float64) {
		s.fill(shade, swatch(right, y, em))
		s.stroke(borderStyle.pen(em), swatch(right, y, em))
	}
}

func swatch(right, y, em float64) []point {
	return rectangle(right-1.5*em, y-0.35*em, right, y+0.35*em)
}

// arrange uses the fewest rows whose aligned columns fit the width.
func (l *legend) arrange(width float64) {
	const indent = sampleLength + sampleGap
	n := len(l.entries)
	for i, e := range l.entries {
		l.entries[i].text = wrapLabel(e.label, smallText*l.em, width-indent*l.em)
	}
	for rows := 1; rows <= n; rows++ {
		edges := make([]float64, (n+rows-1)/rows+1) // the left of each column, and the right of the last
		columns := len(edges) - 1
		for i, e := range l.entries {
			edges[i%columns+1] = max(edges[i%columns+1], e.text.width()+(indent+entryGap)*l.em)
		}
		for i := range columns {
			edges[i+1] += edges[i]
		}
		spare := width - (edges[columns] - entryGap*l.em)
		if spare < 0 && columns > 1 {
			continue
		}
		top := 0.0
		for i, e := range l.entries {
			if i%columns == 0 {
				top = l.height
			}
			l.entries[i].x, l.entries[i].y = spare/2+edges[i%columns], top
			l.height = max(l.height, top+e.text.height()+0.15*l.em)
		}
		l.height += 0.25 * l.em
		return
	}
}

func (l *legend) paint(s surface) {
	for _, e := range l.entries {
		s.group(legendGroup, e.label, func() {
			right := e.x + sampleLength*l.em
			e.sample(s, e.x, right, l.top+e.y+lineHeight*e.text.size/2)
			e.text.paint(s, right+sampleGap*l.em, l.top+e.y, flushLeft)
		})
	}
}
