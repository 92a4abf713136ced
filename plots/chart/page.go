package chart

import (
	"cmp"
	"errors"
	"fmt"
	"image/color"
	"math"
	"slices"
)

// A surface is what a format must be able to draw.
type surface interface {
	stroke(p pen, lines ...[]point)
	// fill covers what the outlines wind around, so that one that runs backwards cuts a hole.
	fill(c color.NRGBA, outlines ...[]point)
	text(r run)
	// group marks all that paint draws as belonging to a label.
	group(class, label string, paint func())
}

// The classes of groups.
const (
	seriesGroup = "series"
	legendGroup = "series legend"
)

// drawable passes over the lines that clipping has left too short to see.
func drawable(lines [][]point) [][]point {
	return slices.DeleteFunc(slices.Clone(lines), func(line []point) bool { return len(line) < 2 })
}

// A page is a figure that has been laid out.
type page struct {
	Size
	title, note paragraph
	rows        [][]*frame
	legends     []*legend // each lies above the row with its index
	rules       map[string]Style
}

// The gaps of a page, in ems.
const (
	pageMargin = 0.3
	columnGap  = 1.3 // after each panel, where its last tick label may hang over
	rowGap     = 0.7
)

// The limits of a figure.
const (
	MaxPanels = 48
	maxHeight = 100 * Inch
)

func layOut(f Figure) (*page, error) {
	if n := len(f.Panels); n == 0 || n > MaxPanels {
		return nil, fmt.Errorf("it has %d panels, and a figure holds 1 to %d", n, MaxPanels)
	}
	p := &page{Size: f.size()}
	em, textRoom := p.Font, p.Width-2*pageMargin*p.Font
	p.title = wrapLabel(f.Title, 1.125*em, textRoom)
	p.note = wrap(legible(f.Note, longestNote), smallText*em, textRoom)

	frames := newFrames(slices.Concat(f.Panels, f.whole), em)[:len(f.Panels)]
	p.rows = slices.Collect(slices.Chunk(frames, f.columns(p.Size)))
	p.rules = ruleStyles(frames)
	listed := [][]*frame{frames}
	if f.RowLegends {
		listed = p.rows
	}
	for _, group := range listed {
		p.legends = append(p.legends, newLegend(group, p.rules, p.Size))
	}
	return p, p.fit()
}

func (f Figure) size() Size {
	size, usual := f.Size, Page
	if len(f.Panels) == 1 {
		usual = Column
	}
	size.Width, size.Room, size.Font = cmp.Or(size.Width, usual.Width), cmp.Or(size.Room, usual.Room), cmp.Or(size.Font, usual.Font)
	return size
}

// columns fills the rows as evenly as their number allows.
func (f Figure) columns(size Size) int {
	n, ems := len(f.Panels), size.Width/size.Font
	if f.Columns > 0 && ems/float64(min(f.Columns, n)) >= 12 {
		return min(f.Columns, n)
	}
	most := max(1, int(ems/16))
	rows := (n + most - 1) / most
	return (n + rows - 1) / rows
}

func newFrames(panels []Panel, em float64) []*frame {
	var frames []*frame
	var xs, ys []*scale
	for _, panel := range panels {
		f := newFrame(panel, em)
		frames, xs, ys = append(frames, f), append(xs, &f.x), append(ys, &f.y)
	}
	share(xs)
	share(ys)
	for _, f := range frames {
		f.settleScales()
	}
	return frames
}

// fit gives the frames their natural heights, or stretches them to fill a given height.
func (p *page) fit() error {
	cell := p.Width / float64(len(p.rows[0]))
	heights, natural := make([]float64, len(p.rows)), 0.0
	for i, row := range p.rows {
		for j, f := range row {
			if j == 0 || !slices.Equal(f.Y.Categories, row[j-1].Y.Categories) {
				room := min(0.35*p.Width, 0.6*cell)
				if j+1 < len(row) && slices.Equal(f.Y.Categories, row[j+1].Y.Categories) {
					room = 0.35 * p.Width // the names serve several panels
				}
				for _, category := range f.Y.Categories {
					f.categories = append(f.categories, wrapLabel(category, smallText*p.Font, room))
				}
			}
			if j > 0 && f.Y.Share != "" && f.Y.Share == row[j-1].Y.Share {
				f.Y.Label = "" // the panel to the left has it
			}
			heights[i] = max(heights[i], f.naturalHeight(cell))
		}
		natural += heights[i]
	}
	stretch := 1.0
	height := p.place(heights, stretch)
	if p.Height == 0 && height > p.Room && !slices.ContainsFunc(slices.Concat(p.rows...), (*frame).sideways) {
		const least = 7 // ems of a frame
		stretch = clamp(1+(p.Room-height)/natural, least*p.Font/slices.Min(heights), 1)
		height = p.place(heights, stretch)
	}
	// A label may wrap differently at another height, so the stretch is corrected a few times.
	for i := 0; i < 4 && p.Height > 0 && math.Abs(height-p.Height) > 0.01; i++ {
		stretch = max(stretch+(p.Height-height)/natural, 0.01)
		height = p.place(heights, stretch)
	}
	if p.Height == 0 {
		p.Height = math.Ceil(height)
	}
	if p.Height > maxHeight {
		return fmt.Errorf("it would be %.0f inches tall, and the limit is %d; draw less in one figure", p.Height/Inch, maxHeight/Inch)
	}
	for _, f := range slices.Concat(p.rows...) {
		least := 2.5 * p.Font
		if f.sideways() {
			least = smallText * p.Font * float64(len(f.Y.Categories))
		}
		if f.x.to-f.x.from < 2.5*p.Font || f.y.from-f.y.to < least {
			return errors.New("its text leaves no room for the panels; raise width or height, or lower font_size")
		}
	}
	return nil
}

// place sets everything from the top down, in frames of one width, and returns the page's height.
func (p *page) place(heights []float64, stretch float64) float64 {
	em := p.Font
	margins := make([]float64, len(p.rows[0]))
	for i, row := range p.rows {
		for j, f := range row {
			margins[j] = max(margins[j], f.setHeight(stretch*heights[i]))
		}
	}
	width := p.Width - pageMargin*em
	for _, margin := range margins {
		width -= margin + columnGap*em
	}
	width = max((width+0.5*em)/float64(len(margins)), 1)

	y := pageMargin*em + 1.2*p.title.height()
	for i, row := range p.rows {
		if i < len(p.legends) {
			p.legends[i].top = y
			y += p.legends[i].height
		}
		var above, below float64
		for _, f := range row {
			a, b := f.setWidth(width)
			above, below = max(above, a), max(below, b)
		}
		x := pageMargin * em
		for j, f := range row {
			f.moveTo(x+margins[j], y+above, width, stretch*heights[i])
			x += margins[j] + width + columnGap*em
		}
		y += above + stretch*heights[i] + below + rowGap*em
	}
	if len(p.note.lines) == 0 {
		y -= rowGap * em
	}
	return y + p.note.height() + pageMargin*em
}

func (p *page) paint(s surface) {
	margin := pageMargin * p.Font
	p.title.paint(s, p.Width/2, margin, centred)
	for _, l := range p.legends {
		l.paint(s)
	}
	for _, f := range slices.Concat(p.rows...) {
		f.paint(s, p.Width, p.rules)
	}
	p.note.paint(s, margin, p.Height-margin-p.note.height(), flushLeft)
}
