package chart

import (
	"cmp"
	"errors"
	"fmt"
	"image/color"
	"math"
	"slices"

	"github.com/samber/lo"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A page is a figure that has been laid out.
type page struct {
	Figure
	width, height, em     vg.Length
	frame                 vg.Point // the size of every plot's data area, which its ticks and labels fit
	titleStyle, noteStyle text.Style
	panels                []*panel
	plots                 [][]*plot.Plot // by row; the last may end in nil
	cells                 [][]draw.Canvas
	legends               []legend // each lies above the row with its index
	rules                 []string // their labels
}

// The gaps of a page, in ems. A plot's outer tick labels hang over into them.
const pageMargin, columnGap, rowGap, overhang = 0.3, 1.3, 1, 0.5

// The limits of a figure, and of its texts in characters.
const (
	MaxPanels                 = 48
	maxHeight                 = 100 * Inch
	longestLabel, longestNote = 200, 1500
)

func layOut(f Figure) (*page, error) {
	if n := len(f.Panels); n == 0 || n > MaxPanels {
		return nil, fmt.Errorf("it has %d panels, and a figure holds 1 to %d", n, MaxPanels)
	}
	f = f.withDefaults()
	pg := &page{Figure: f, width: vg.Length(f.Size.Width), em: vg.Length(f.Size.Font)}
	pg.titleStyle.XAlign, pg.titleStyle.YAlign = text.XCenter, text.YTop
	pg.typeset(&pg.titleStyle, 1.125, typesetter{})
	pg.typeset(&pg.noteStyle, smallText, typesetter{limit: longestNote})
	all := lo.Map(slices.Concat(f.Panels, f.whole), func(p Panel, _ int) *panel { return pg.newPanel(p) })
	pg.panels = all[:len(f.Panels)]
	for _, p := range pg.panels {
		for _, other := range all {
			p.x.share(other.x)
			p.y.share(other.y)
		}
	}
	return pg, pg.fit()
}

// size is the figure's Size, with the usual one where that is zero.
func (f Figure) size() Size {
	usual := lo.Ternary(len(f.Panels) == 1, Column, Page)
	return Size{cmp.Or(f.Size.Width, usual.Width), f.Size.Height, cmp.Or(f.Size.Room, usual.Room), cmp.Or(f.Size.Font, usual.Font)}
}

// Ems is the figure's width in units of its font size.
func (f Figure) Ems() float64 { return f.size().Width / f.size().Font }

// withDefaults settles the size and the columns, which fill the rows as evenly as their number allows.
func (f Figure) withDefaults() Figure {
	f.Size = f.size()
	n, ems := len(f.Panels), f.Ems()
	if f.Columns = min(f.Columns, n); f.Columns <= 0 || ems/float64(f.Columns) < 12 {
		rows := (n-1)/max(1, int(ems/16)) + 1
		f.Columns = (n-1)/rows + 1
	}
	return f
}

func (pg *page) textWidth() vg.Length { return pg.width - 2*pageMargin*pg.em }

// nameRoom is the width within which the names of categories wrap.
func (pg *page) nameRoom() vg.Length {
	return pg.width * lo.Ternary(pg.sharesCategories(), 0.35, min(0.35, 0.6/vg.Length(pg.Columns)))
}

// typeset gives a style the page's font, at a size in ems.
func (pg *page) typeset(style *text.Style, size vg.Length, t typesetter) {
	t.Fonts, t.wrapped, t.edge = fonts, map[string][]string{}, pg.width
	t.room, t.limit = cmp.Or(t.room, pg.textWidth()), cmp.Or(t.limit, longestLabel)
	style.Color, style.Font, style.Handler = ink, font.From(dejaVu, size*pg.em), t
}

// naturalHeight returns the height of frame that suits a panel.
func (pg *page) naturalHeight(p *panel, _ int) vg.Length {
	cell := pg.width / vg.Length(pg.Columns)
	if p.sideways() {
		var names text.Style
		pg.typeset(&names, smallText, typesetter{room: pg.nameRoom()})
		tallest := lo.Max(lo.Map(p.Y.Categories, func(name string, _ int) vg.Length { return names.Height(name) }))
		return (vg.Length(len(p.Y.Categories)) + 0.2) * (tallest + 0.4*pg.em)
	}
	return lo.Ternary(p.field() != nil, min(0.75*cell, 30*pg.em), lo.Clamp(0.54*cell, 9*pg.em, 22*pg.em))
}

// fit gives the frames their natural height, but shrinks them to keep within Room or stretches them to
// fill Height. Ticks and labels depend on the frame, and the frame on them, so it takes a few rounds.
func (pg *page) fit() error {
	em, natural := pg.em, slices.Max(lo.Map(pg.panels, pg.naturalHeight))
	rows := vg.Length((len(pg.panels) + pg.Columns - 1) / pg.Columns)
	categories := lo.Max(lo.Map(pg.Panels, func(p Panel, _ int) int { return len(p.Y.Categories) }))
	pg.frame, pg.height = vg.Point{X: pg.width / vg.Length(pg.Columns), Y: natural}, maxHeight
	for round, assumed := 0, (vg.Point{}); round < 3 && pg.frame.Sub(assumed).Dot(pg.frame.Sub(assumed)) > 1; round++ {
		pg.build()
		assumed, pg.frame = pg.frame, pg.align()
		rest := pg.height - rows*pg.frame.Y
		pg.frame.Y = lo.Ternary(categories > 0, natural, min(max((vg.Length(pg.Size.Room)-rest)/rows, 7*em), natural))
		pg.height = vg.Length(cmp.Or(pg.Size.Height, math.Ceil((rest+rows*pg.frame.Y).Points()-1e-6)))
		pg.frame.Y = (pg.height - rest) / rows
	}
	if pg.height > maxHeight {
		return fmt.Errorf("it would be %.0f inches tall, and the limit is %d; draw less in one figure", pg.height/Inch, maxHeight/Inch)
	}
	if frame := pg.align(); !(frame.X >= 2.5*em && frame.Y >= cmp.Or(smallText*vg.Length(categories), 2.5)*em) {
		return errors.New("its text leaves no room for the panels; raise width or height, or lower font_size")
	}
	return nil
}

// build makes the plots and their legends.
func (pg *page) build() {
	rows := lo.Chunk(pg.panels, pg.Columns)
	pg.plots = lo.Map(rows, func(row []*panel, _ int) []*plot.Plot {
		plots, left := make([]*plot.Plot, pg.Columns), Axis{}
		for j, p := range row {
			p.plot = pg.newPlot(p, left)
			plots[j], left = p.plot, p.Y
		}
		return plots
	})
	if pg.Edit != nil {
		pg.Edit(slices.Concat(pg.plots...)[:len(pg.panels)])
	}
	pg.legends = lo.Map(lo.Ternary(pg.RowLegends, rows, [][]*panel{pg.panels}), func(row []*panel, _ int) legend { return pg.newLegend(row) })
}

// align places the cells between the title and the note, with room above them for all the legends. It
// returns the size of their frames.
func (pg *page) align() vg.Point {
	em, legends := pg.em, lo.SumBy(pg.legends, func(l legend) vg.Length { return l.height })
	note := pg.noteStyle.Height(pg.Note)
	tiles := draw.Tiles{Rows: len(pg.plots), Cols: pg.Columns, PadX: columnGap * em, PadY: rowGap * em,
		PadLeft: pageMargin * em, PadRight: (pageMargin + overhang) * em,
		PadTop:    (pageMargin+overhang)*em + 1.2*pg.titleStyle.Height(pg.Title) + legends,
		PadBottom: pageMargin*em + 1.05*note + min(note, overhang*em)}
	pg.cells = plot.Align(pg.plots, tiles, draw.NewCanvas(nil, pg.width, pg.height))
	return pg.plots[0][0].DataCanvas(pg.cells[0][0]).Size()
}

func (pg *page) draw(canvas vg.Canvas) {
	c, margin := draw.NewCanvas(canvas, pg.width, pg.height), pageMargin*pg.em
	c.SetColor(color.White)
	c.Fill(c.Path())
	c.FillText(pg.titleStyle, vg.Point{X: pg.width / 2, Y: pg.height - margin}, pg.Title)
	lift := lo.SumBy(pg.legends, func(l legend) vg.Length { return l.height }) // of a row, for the legends below it
	for i, row := range pg.plots {
		if i < len(pg.legends) {
			top := lo.Max(lo.Map(pg.cells[i], func(cell draw.Canvas, _ int) vg.Length { return cell.Max.Y }))
			pg.legends[i].draw(c, top+lift+overhang*pg.em)
			lift -= pg.legends[i].height
		}
		for j, p := range lo.Compact(row) {
			// The title is centred over the frame, where gonum would centre it over the y axis as well.
			cell := draw.Canvas{Canvas: canvas, Rectangle: pg.cells[i][j].Add(vg.Point{Y: lift})}
			frame := p.DataCanvas(cell)
			c.FillText(p.Title.TextStyle, vg.Point{X: frame.Center().X, Y: cell.Max.Y}, p.Title.Text)
			p.Title.Text, cell.Max.Y = "", frame.Max.Y
			p.Draw(cell)
		}
	}
	c.FillText(pg.noteStyle, vg.Point{X: margin, Y: margin}, pg.Note)
}
