package chart

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image/color"
	"image/png"
	"math"
	"slices"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
)

// PNG draws the figure at 300 dots an inch, or with fewer where that would pass 16 million pixels.
func (f Figure) PNG() ([]byte, error) {
	p, err := layOut(f)
	if err != nil {
		return nil, err
	}
	dpi := min(300, int(Inch*math.Sqrt(16e6/(p.Width*p.Height))))
	canvas := vgimg.NewWith(vgimg.UseWH(vg.Length(p.Width), vg.Length(p.Height)), vgimg.UseDPI(dpi))
	p.paint(raster{canvas, vg.Length(p.Height)})
	var out bytes.Buffer
	if err := png.Encode(&out, canvas.Image()); err != nil {
		return nil, err
	}
	return withResolution(out.Bytes(), dpi), nil
}

// withResolution adds the pHYs chunk, from which LaTeX and word processors take the true size.
func withResolution(file []byte, dpi int) []byte {
	const afterHeader = 33 // the signature and the IHDR chunk
	dotsPerMetre := binary.BigEndian.AppendUint32(nil, uint32(math.Round(float64(dpi)/0.0254)))
	body := slices.Concat([]byte("pHYs"), dotsPerMetre, dotsPerMetre, []byte{1})
	chunk := append(binary.BigEndian.AppendUint32(nil, uint32(len(body)-4)), body...)
	return slices.Insert(file, afterHeader, binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(body))...)
}

type raster struct {
	canvas *vgimg.Canvas
	height vg.Length
}

// flip turns a point to the canvas's coordinates, in which y points up.
func (s raster) flip(p point) point { return point{X: p.X, Y: s.height - p.Y} }

func (s raster) path(lines [][]point) vg.Path {
	var path vg.Path
	for _, line := range drawable(lines) {
		path.Move(s.flip(line[0]))
		for _, p := range line[1:] {
			path.Line(s.flip(p))
		}
	}
	return path
}

func (s raster) stroke(p pen, lines ...[]point) {
	var dashes []vg.Length
	for _, length := range p.dashes {
		dashes = append(dashes, vg.Length(length))
	}
	s.canvas.SetColor(p.color)
	s.canvas.SetLineWidth(vg.Length(p.width))
	s.canvas.SetLineDash(dashes, 0)
	s.canvas.Stroke(s.path(lines))
}

func (s raster) fill(c color.NRGBA, outlines ...[]point) {
	s.canvas.SetColor(c)
	s.canvas.Fill(s.path(outlines))
}

// text fills the outlines, which the canvas's own method would blur when it turns them.
func (s raster) text(r run) {
	var path vg.Path
	advance := 0
	at := func(p fixed.Point26_6) point {
		along, down := float64(advance+int(p.X))*r.size/unitsPerEm, float64(p.Y)*r.size/unitsPerEm
		if r.upwards {
			return s.flip(r.at.Add(pt(down, -along)))
		}
		return s.flip(r.at.Add(pt(along, down)))
	}
	for _, char := range r.text {
		for _, segment := range glyphOf(char).outline {
			switch a, b := at(segment.Args[0]), at(segment.Args[1]); segment.Op {
			case sfnt.SegmentOpMoveTo:
				path.Move(a)
			case sfnt.SegmentOpLineTo:
				path.Line(a)
			default:
				path.QuadTo(a, b)
			}
		}
		advance += glyphOf(char).advance
	}
	s.canvas.SetColor(ink)
	s.canvas.Fill(path)
}

func (raster) group(_, _ string, paint func()) { paint() }
