package chart

import (
	"bytes"
	"crypto/sha256"
	"encoding/xml"
	"fmt"
	"image/color"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/image/font/sfnt"
)

// SVG draws the figure as one <svg> element, which can stand alone or inside an HTML page.
//
// Letters are outlines, so no font is needed; the same text lies over them unseen, to be searched and
// copied. All that belongs to a label is in groups <g class="series" data-series="LABEL">, and its
// entry in the legend also has the class "legend".
func (f Figure) SVG() ([]byte, error) {
	p, err := layOut(f)
	if err != nil {
		return nil, err
	}
	s := &svg{used: map[rune]bool{}}
	p.paint(s)
	// Ids come from the content, so that different figures on one page have none in common.
	id := fmt.Sprintf("g%.5x-", sha256.Sum256(s.Bytes()))

	var out bytes.Buffer
	fmt.Fprintf(&out, `<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="%[1]spt" height="%[2]spt" viewBox="0 0 %[1]s %[2]s" role="img" aria-label="%s" fill="none" stroke-linejoin="round" font-family="sans-serif">`+"\n<defs>\n",
		short(p.Width), short(p.Height), escape(strings.TrimSpace(f.Title+" "+f.Note)))
	for _, r := range slices.Sorted(maps.Keys(s.used)) {
		fmt.Fprintf(&out, `<path id="%s%x" d="%s"/>`+"\n", id, r, outlineData(glyphOf(r).outline))
	}
	fmt.Fprintf(&out, "</defs>\n"+`<rect width="%s" height="%s" fill="#fff"/>`+"\n", short(p.Width), short(p.Height))
	out.Write(bytes.ReplaceAll(s.Bytes(), []byte(glyphUse), []byte(glyphUse+id)))
	out.WriteString("</svg>\n")
	return out.Bytes(), nil
}

const glyphUse = `<use xlink:href="#`

type svg struct {
	bytes.Buffer
	used map[rune]bool
}

func (s *svg) stroke(p pen, lines ...[]point) {
	attributes := fmt.Sprintf(`%s stroke-width="%s"`, paintAs("stroke", p.color), short(p.width))
	if p.dashes != nil {
		var lengths []string
		for _, length := range p.dashes {
			lengths = append(lengths, short(length))
		}
		attributes += ` stroke-dasharray="` + strings.Join(lengths, " ") + `"`
	}
	s.path(attributes, lines)
}

func (s *svg) fill(c color.NRGBA, outlines ...[]point) { s.path(paintAs("fill", c), outlines) }

func (s *svg) path(attributes string, lines [][]point) {
	if lines = drawable(lines); len(lines) == 0 {
		return
	}
	s.WriteString(`<path ` + attributes + ` d="`)
	for _, line := range lines {
		separator := "M"
		for _, p := range line {
			s.WriteString(separator + short(float64(p.X)) + "," + short(float64(p.Y)))
			separator = " "
		}
	}
	s.WriteString(`"/>` + "\n")
}

func (s *svg) text(r run) {
	turn := ""
	if r.upwards {
		turn = " rotate(-90)"
	}
	fmt.Fprintf(s, `<g transform="translate(%s %s)%s"><g transform="scale(%.6f)" %s>`,
		short(float64(r.at.X)), short(float64(r.at.Y)), turn, r.size/unitsPerEm, paintAs("fill", ink))
	x := 0
	for _, char := range r.text {
		if len(glyphOf(char).outline) > 0 {
			s.used[char] = true
			fmt.Fprintf(s, `%s%x" x="%d"/>`, glyphUse, char, x)
		}
		x += glyphOf(char).advance
	}
	fmt.Fprintf(s, `</g><text font-size="%s" textLength="%s" fill="#000" fill-opacity="0">%s</text></g>`+"\n",
		short(r.size), short(textWidth(r.text, r.size)), escape(r.text))
}

func (s *svg) group(class, label string, paint func()) {
	fmt.Fprintf(s, `<g class="%s" data-series="%s">`+"\n", class, escape(label))
	paint()
	s.WriteString("</g>\n")
}

func paintAs(property string, c color.NRGBA) string {
	attributes := fmt.Sprintf(`%s="#%02x%02x%02x"`, property, c.R, c.G, c.B)
	if c.A != 0xff {
		attributes += fmt.Sprintf(` %s-opacity="%s"`, property, short(float64(c.A)/0xff))
	}
	return attributes
}

// short writes a length to a hundredth of a point.
func short(x float64) string { return strconv.FormatFloat(math.Round(100*x)/100, 'f', -1, 64) }

func escape(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // a Builder cannot fail
	return escaped.String()
}

// outlineData writes a TrueType outline, whose curves are all quadratic.
func outlineData(outline sfnt.Segments) string {
	var data strings.Builder
	for _, segment := range outline {
		a, b := segment.Args[0], segment.Args[1]
		switch segment.Op {
		case sfnt.SegmentOpMoveTo:
			fmt.Fprintf(&data, "M%d %d", a.X, a.Y)
		case sfnt.SegmentOpLineTo:
			fmt.Fprintf(&data, "L%d %d", a.X, a.Y)
		default:
			fmt.Fprintf(&data, "Q%d %d %d %d", a.X, a.Y, b.X, b.Y)
		}
	}
	return data.String()
}
