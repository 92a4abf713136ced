package chart

import (
	"bytes"
	"image/color"
	"time"

	"codeberg.org/go-pdf/fpdf"
)

// PDF draws the figure on one page of its own size, with the letters that it uses embedded.
func (f Figure) PDF() ([]byte, error) {
	p, err := layOut(f)
	if err != nil {
		return nil, err
	}
	doc := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: p.Width, Ht: p.Height}})
	// Fixed dates and a sorted catalogue make the bytes repeat.
	doc.SetCreationDate(time.Unix(0, 0).UTC())
	doc.SetModificationDate(time.Unix(0, 0).UTC())
	doc.SetCatalogSort(true)
	doc.AddUTF8FontFromBytes(pdfFont, "", fontFile)
	doc.SetFont(pdfFont, "", p.Font)
	doc.SetTextColor(int(ink.R), int(ink.G), int(ink.B))
	doc.SetLineJoinStyle("round")
	doc.AddPage()
	p.paint(pdf{doc})
	var out bytes.Buffer
	err = doc.Output(&out)
	return out.Bytes(), err
}

const pdfFont = "DejaVuSansCondensed"

type pdf struct{ doc *fpdf.Fpdf }

func (s pdf) stroke(p pen, lines ...[]point) {
	s.doc.SetDrawColor(int(p.color.R), int(p.color.G), int(p.color.B))
	s.doc.SetLineWidth(p.width)
	s.doc.SetDashPattern(p.dashes, 0)
	s.path("D", lines)
}

func (s pdf) fill(c color.NRGBA, outlines ...[]point) {
	s.doc.SetFillColor(int(c.R), int(c.G), int(c.B))
	if c.A != 0xff {
		s.doc.SetAlpha(float64(c.A)/0xff, "Normal")
		defer s.doc.SetAlpha(1, "Normal")
	}
	s.path("F", outlines)
}

func (s pdf) path(operation string, lines [][]point) {
	if lines = drawable(lines); len(lines) == 0 {
		return
	}
	for _, line := range lines {
		s.doc.MoveTo(xy(line[0]))
		for _, p := range line[1:] {
			s.doc.LineTo(xy(p))
		}
	}
	s.doc.DrawPath(operation)
}

func (s pdf) text(r run) {
	x, y := xy(r.at)
	s.doc.SetFontSize(r.size)
	if r.upwards {
		s.doc.TransformBegin()
		defer s.doc.TransformEnd()
		s.doc.TransformRotate(90, x, y)
	}
	s.doc.Text(x, y, r.text)
}

func (pdf) group(_, _ string, paint func()) { paint() }
