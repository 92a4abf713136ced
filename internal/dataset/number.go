package dataset

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"example.com/optbench/vec"
)

var (
	errNotNumber = errors.New("is not a finite number")
	// mayBeGrouped matches numbers such as 1,234, whose mark may separate thousands.
	mayBeGrouped = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
)

// A numberReader reads the cells of one sheet, which may use a decimal point or a decimal comma.
type numberReader struct {
	mark    byte   // the decimal mark, once one is seen
	example string // the first cell with that mark
	line    int    // of the example
	certain bool   // some cell shows that the mark does not separate thousands
}

func (r *numberReader) parse(cell string, line int) (float64, error) {
	value, ok := parseNumber(strings.Replace(strings.Replace(cell, ",", ".", 1), "−", "-", 1))
	if !ok {
		return 0, fmt.Errorf("%.40q %w", cell, errNotNumber)
	}
	at := strings.IndexAny(cell, ".,")
	if at < 0 {
		return value, nil
	}
	if r.mark == 0 {
		r.mark, r.example, r.line = cell[at], cell, line
	}
	if r.mark != cell[at] {
		return 0, fmt.Errorf("%q and %q on line %d use different marks; save with one decimal mark and no thousands separator", cell, r.example, r.line)
	}
	r.certain = r.certain || !mayBeGrouped.MatchString(cell)
	return value, nil
}

// ambiguity reports a sheet in which every mark could separate thousands. A point is taken as
// decimal except between semicolons, the separator of the locales that group digits with it.
func (r *numberReader) ambiguity(separator rune) error {
	if r.certain || r.mark == 0 || r.mark == '.' && separator != ';' {
		return nil
	}
	return lineError{fmt.Errorf("%q may have a decimal mark or a thousands separator; save with commas between cells, decimal points and no thousands separator", r.example), r.line}
}

func parseNumber(s string) (float64, bool) {
	v, err := strconv.ParseFloat(s, 64)
	return v, err == nil && vec.Finite(v)
}
