package chart

import (
	"math"
	"strconv"
	"strings"
)

// A tick marks a value on an axis. A minor one has no label.
type tick struct {
	value float64
	label string
}

// ticks returns the densest round values whose labels keep apart. room gives the length that a label
// needs along the axis.
func (s scale) ticks(room func(label string) float64) []tick {
	var chosen []tick
	for _, candidate := range s.candidates() {
		if len(candidate) < 2 {
			continue
		}
		if s.Unit != "" {
			s.addUnit(candidate)
		}
		if chosen = candidate; s.fit(candidate, room) {
			return chosen
		}
	}
	if len(chosen) > 2 {
		return []tick{chosen[0], chosen[len(chosen)-1]}
	}
	return chosen
}

// addUnit relabels ticks. On a linear axis they share the prefix of the last.
func (s scale) addUnit(ticks []tick) {
	prefixes := []string{"n", "µ", "m", "", "k", "M", "G", "T"}
	const one = 3
	most := len(prefixes) - 1 - one
	if s.Unit == "s" {
		most = 0 // nobody counts in kiloseconds
	}
	for i, t := range ticks {
		size := t.value
		if !s.Log {
			size = ticks[len(ticks)-1].value
		}
		if t.value == 0 || size <= 0 {
			ticks[i].label = Number(t.value)
			continue
		}
		thousands := int(clamp(math.Floor(math.Log10(size)/3+1e-9), -one, float64(most)))
		ticks[i].label = Number(t.value/math.Pow10(3*thousands)) + " " + prefixes[one+thousands] + s.Unit
	}
}

func (s scale) fit(ticks []tick, room func(string) float64) bool {
	for i, t := range ticks[1:] {
		if math.Abs(s.place(t.value)-s.place(ticks[i].value)) < (room(t.label)+room(ticks[i].label))/2 {
			return false
		}
	}
	return true
}

// candidates lists sets of ticks from dense to sparse.
func (s scale) candidates() (sets [][]tick) {
	var wanted []tick
	for _, value := range s.Ticks {
		if s.spans(value) {
			wanted = append(wanted, tick{value, Number(value)})
		}
	}
	sets = append(sets, wanted)
	decades := s.hi - s.lo
	switch {
	case s.NearOne && decades >= 0.7:
		for _, mantissas := range [][]int{{5, 3, 2, 1}, {5, 2, 1}, {3, 1}, {1}} {
			sets = append(sets, s.nearOneTicks(mantissas))
		}
		return sets
	case s.Log && decades >= 0.7:
		if decades < 1.1 {
			sets = append(sets, s.logTicks(1, 1, 2, 3, 4, 6))
		}
		if decades < 2.2 || decades < 2.8 && s.plain() {
			sets = append(sets, s.logTicks(1, 1, 2, 5), s.logTicks(1, 1, 3))
		}
		for _, stride := range []int{1, 2, 3, 4, 5, 10, 20, 50, 100, 200} {
			sets = append(sets, s.logTicks(stride, 1))
		}
		return sets
	}
	lo, hi := s.value(s.lo), s.value(s.hi)
	first := int(math.Floor(math.Log10(hi-lo))) - 1
	if s.Whole && math.Ceil(lo) < math.Floor(hi) {
		first = max(first, 0)
	}
	for exponent := first; exponent <= first+2; exponent++ {
		for _, step := range []int{1, 2, 5} {
			sets = append(sets, evenTicks(lo, hi, step, exponent))
		}
	}
	return sets
}

// nearOneTicks returns the values that lie below 1 by the mantissas times a power of ten.
func (s scale) nearOneTicks(mantissas []int) []tick {
	var ticks []tick
	for places := 0; float64(places) < s.hi+1; places++ {
		for _, mantissa := range mantissas {
			value := 1 - decimal(mantissa, -places)
			if at := s.measure(value); at >= s.lo && at <= s.hi {
				ticks = append(ticks, tick{value, minus(strconv.FormatFloat(value, 'f', places, 64))})
			}
		}
	}
	return ticks
}

// evenTicks returns the multiples of step × 10^exponent, or none if they are too many to read.
func evenTicks(lo, hi float64, step, exponent int) []tick {
	const most = 9
	unit := float64(step) * math.Pow10(exponent)
	first, last := int(math.Ceil(lo/unit-1e-9)), int(math.Floor(hi/unit+1e-9))
	if last-first >= most {
		return nil
	}
	var ticks []tick
	for i := first; i <= last; i++ {
		value := decimal(i*step, exponent)
		label := scientific(value)
		if plain(max(-lo, hi)) {
			label = minus(strconv.FormatFloat(value, 'f', max(0, -exponent), 64))
		}
		ticks = append(ticks, tick{value, label})
	}
	return ticks
}

// logTicks returns the mantissas times every stride-th power of ten.
func (s scale) logTicks(stride int, mantissas ...int) []tick {
	var ticks []tick
	for exponent := int(math.Floor(s.lo)); float64(exponent) <= s.hi+1e-9; exponent++ {
		for _, mantissa := range mantissas {
			value := decimal(mantissa, exponent)
			if at := math.Log10(value); exponent%stride != 0 || at < s.lo-1e-9 || at > s.hi+1e-9 {
				continue
			}
			label := scientific(value)
			if len(mantissas) > 1 && s.plain() {
				label = strconv.FormatFloat(value, 'f', -1, 64)
			}
			ticks = append(ticks, tick{value, label})
		}
	}
	return ticks
}

// minorTicks returns the unlabelled marks of a log axis, as finely as there is room for.
func (s scale) minorTicks(em float64) []tick {
	decade := math.Abs(s.to-s.from) / (s.hi - s.lo)
	switch {
	case !s.Log || s.Ticks != nil || decade < 0.4*em:
		return nil
	case decade < 2.2*em:
		return s.logTicks(1, 1)
	}
	return s.logTicks(1, 1, 2, 3, 4, 5, 6, 7, 8, 9)
}

// decimal returns the number nearest to digits × 10^exponent, which a product need not be.
func decimal(digits, exponent int) float64 {
	x, _ := strconv.ParseFloat(strconv.Itoa(digits)+"e"+strconv.Itoa(exponent), 64) // +Inf on overflow
	return x
}

// plain reports whether numbers of this size read better without an exponent.
func plain(size float64) bool { return size >= 5e-4 && size < 2e5 }

func (s scale) plain() bool { return plain(s.value(s.lo)) && plain(s.value(s.hi)) }

func minus(number string) string { return strings.Replace(number, "-", "−", 1) }

var superscripts = strings.NewReplacer(
	"-", "⁻", "0", "⁰", "1", "¹", "2", "²", "3", "³", "4", "⁴", "5", "⁵", "6", "⁶", "7", "⁷", "8", "⁸", "9", "⁹")

// scientific writes a number such as 10⁻³ or 2.5×10⁶.
func scientific(x float64) string {
	if x == 0 {
		return "0"
	}
	mantissa, digits, _ := strings.Cut(strconv.FormatFloat(x, 'e', -1, 64), "e")
	exponent, _ := strconv.Atoi(digits)
	power := "10" + superscripts.Replace(strconv.Itoa(exponent))
	if mantissa == "1" {
		return power
	}
	return minus(mantissa) + "×" + power
}

// Number writes a finite number for a label, such as 0.97 or 10⁻⁹, to at most six digits.
func Number(x float64) string {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', 5, 64), 64)
	if plain(math.Abs(x)) {
		return minus(strconv.FormatFloat(x, 'f', -1, 64))
	}
	return scientific(x)
}
