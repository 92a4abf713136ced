package chart

import (
	"fmt"
	"strings"
	"sync"
	"unicode"

	"codeberg.org/go-fonts/dejavu/dejavusanscondensed"
	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"golang.org/x/text/unicode/norm"
)

// DejaVu has Greek, Cyrillic, superscripts and the mathematical signs that labels use.
var fontFile = dejavusanscondensed.TTF

var typeface = sync.OnceValue(func() *sfnt.Font {
	parsed, err := sfnt.Parse(fontFile)
	if err != nil {
		panic(err) // the font is compiled in
	}
	return parsed
})

// unitsPerEm is the size at which glyphs are measured.
const unitsPerEm = 2048

// The proportions of a line of text, in ems.
const (
	lineHeight = 1.25
	baseline   = 0.95 // below the top of the line
)

// A glyph is a character's shape. Its coordinates are whole units, and y points down.
type glyph struct {
	advance int
	outline sfnt.Segments
}

var glyphs sync.Map // by rune

// glyphOf returns nil for a character that the font, or the 16 bits of a PDF's text, cannot hold.
func glyphOf(r rune) *glyph {
	cached, ok := glyphs.Load(r)
	if !ok {
		cached, _ = glyphs.LoadOrStore(r, loadGlyph(r))
	}
	return cached.(*glyph)
}

func loadGlyph(r rune) *glyph {
	index, err := typeface().GlyphIndex(nil, r)
	if err != nil || index == 0 || r > 0xffff {
		return nil
	}
	const size = fixed.Int26_6(unitsPerEm)
	advance, errAdvance := typeface().GlyphAdvance(nil, index, size, font.HintingNone)
	outline, errOutline := typeface().LoadGlyph(nil, index, size, nil)
	if errAdvance != nil || errOutline != nil {
		return nil
	}
	return &glyph{int(advance), outline}
}

// The most characters that are drawn of one text, so that none can make a figure huge.
const (
	longestLabel = 200
	longestNote  = 1500
)

// legible returns text that has a glyph for every character. One that the font lacks is spelt out, so
// that different labels never look alike.
func legible(text string, limit int) string {
	var out strings.Builder
	for _, r := range norm.NFC.String(text) {
		if limit--; limit < 0 {
			return out.String() + "…"
		}
		switch {
		case unicode.IsSpace(r) && r != '\u00a0':
			out.WriteByte(' ')
		case glyphOf(r) == nil || !unicode.IsGraphic(r):
			fmt.Fprintf(&out, "[U+%04X]", r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// textWidth measures legible text.
func textWidth(text string, size float64) float64 {
	units := 0
	for _, r := range text {
		units += glyphOf(r).advance
	}
	return float64(units) * size / unitsPerEm
}

// A paragraph is text broken into lines.
type paragraph struct {
	lines []string
	size  float64
}

func wrapLabel(text string, size, width float64) paragraph {
	return wrap(legible(text, longestLabel), size, width)
}

// wrap breaks legible text at spaces, and inside a word only if that is wider than a line.
func wrap(text string, size, width float64) paragraph {
	p := paragraph{size: size}
	for text != "" {
		end, used := len(text), 0.0
		for i, r := range text {
			if used += textWidth(string(r), size); used > width+1e-6 && i > 0 {
				end = i
				if space := strings.LastIndexByte(text[:i+1], ' '); space > 0 {
					end = space
				}
				break
			}
		}
		p.lines = append(p.lines, text[:end])
		text = strings.TrimLeft(text[end:], " ")
	}
	return p
}

func (p paragraph) height() float64 { return float64(len(p.lines)) * lineHeight * p.size }

func (p paragraph) width() float64 {
	widest := 0.0
	for _, line := range p.lines {
		widest = max(widest, textWidth(line, p.size))
	}
	return widest
}

// An alignment is the share of a line that comes before its anchor.
type alignment float64

const (
	flushLeft  alignment = 0
	centred    alignment = 0.5
	flushRight alignment = 1
)

// paint writes the lines downwards from top.
func (p paragraph) paint(s surface, x, top float64, align alignment) {
	for i, line := range p.lines {
		y := top + (baseline+float64(i)*lineHeight)*p.size
		s.text(run{text: line, size: p.size, at: pt(x-float64(align)*textWidth(line, p.size), y)})
	}
}

// paintUpwards writes the lines turned to the left, centred on y.
func (p paragraph) paintUpwards(s surface, left, y float64) {
	for i, line := range p.lines {
		x := left + (baseline+float64(i)*lineHeight)*p.size
		s.text(run{text: line, size: p.size, at: pt(x, y+textWidth(line, p.size)/2), upwards: true})
	}
}

// A run is one line of legible text, which starts on its baseline.
type run struct {
	text    string
	size    float64
	at      point
	upwards bool
}
