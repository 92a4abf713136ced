package dataset

import (
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text returns r as UTF-8 whose lines end in \n.
func Text(r io.Reader) io.Reader {
	return &lineReader{Reader: transform.NewReader(r, unicode.BOMOverride(transform.Nop))}
}

// lineReader turns \r\n and \r into \n, and enforces MaxLineBytes.
type lineReader struct {
	io.Reader
	previous byte
	length   int
}

func (r *lineReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	out := p[:0]
	for _, b := range p[:n] {
		switch {
		case b != '\r' && b != '\n':
			out = append(out, b)
			r.length++
		case b == '\r' || r.previous != '\r':
			out = append(out, '\n')
			r.length = 0
		}
		r.previous = b
	}
	if r.length > MaxLineBytes {
		return 0, errLongLine
	}
	return len(out), err
}
