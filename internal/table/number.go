package table

import (
	"math"
	"strconv"
	"strings"
)

// None fills a cell that has no number.
const None = "–"

// Round writes x to so many significant digits, but keeps all the digits of a whole part below a million.
func Round(x float64, digits int) string {
	switch {
	case math.IsNaN(x):
		return None
	case math.IsInf(x, 1):
		return "∞"
	case math.IsInf(x, -1):
		return "-∞"
	case x == 0:
		return "0"
	}
	// The power is that of the rounded number: 9.996 has the digits of 10.0.
	mantissa, powerText, _ := strings.Cut(strconv.FormatFloat(x, 'e', digits-1, 64), "e")
	power, _ := strconv.Atoi(powerText)
	if power < -3 || power > 5 {
		return mantissa + "e" + strconv.Itoa(power)
	}
	return strconv.FormatFloat(x, 'f', max(0, digits-1-power), 64)
}

// Whole writes a count in full. A median of counts may end in a half.
func Whole(x float64) string {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return Round(x, 1)
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

// A TimeUnit is a unit for a column of times.
type TimeUnit struct {
	Name, Symbol string
	PerSecond    float64
}

// UnitFor returns the largest unit in which a time is at least 0.1.
func UnitFor(seconds float64) TimeUnit {
	switch {
	case seconds > 0 && seconds < 1e-4:
		return TimeUnit{"microseconds", "µs", 1e6}
	case seconds > 0 && seconds < 0.1:
		return TimeUnit{"milliseconds", "ms", 1e3}
	}
	return TimeUnit{"seconds", "s", 1}
}

// Round writes a time in the unit, without its name.
func (u TimeUnit) Round(seconds float64) string { return Round(seconds*u.PerSecond, 3) }

// Write writes a time in the unit, with its symbol.
func (u TimeUnit) Write(seconds float64) string { return u.Round(seconds) + " " + u.Symbol }

// Time writes a time with its own unit.
func Time(seconds float64) string { return UnitFor(seconds).Write(seconds) }

// Bytes writes a size in decimal units.
func Bytes(n float64) string {
	if n < 1000 {
		return Whole(n) + " B"
	}
	units := []string{"kB", "MB", "GB"}
	for n /= 1000; n >= 999.5 && len(units) > 1; n /= 1000 {
		units = units[1:]
	}
	return Round(n, 3) + " " + units[0]
}
