package params

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Near reports whether a name looks like a misspelling of another.
func Near(name, other string) bool { return levenshtein.ComputeDistance(name, other) <= 2 }

// Unknown is the error for a name that is not among the valid ones. It names the nearest.
func Unknown(what, name string, valid []string) error {
	if len(valid) == 0 {
		return fmt.Errorf("unknown %s %q; there is none to choose from", what, name)
	}
	lower := strings.ToLower(name)
	distance := func(candidate string) int {
		candidate = strings.ToLower(candidate)
		if abbreviates(lower, candidate) || abbreviates(candidate, lower) {
			return min(2*levenshtein.ComputeDistance(lower, candidate), 3) // between one slip and two
		}
		return 2 * levenshtein.ComputeDistance(lower, candidate)
	}
	nearest := slices.MinFunc(valid, func(a, b string) int { return distance(a) - distance(b) })
	const listed = 40
	all := strings.Join(valid[:min(listed, len(valid))], ", ")
	if len(valid) > listed {
		all += ", …"
	}
	return fmt.Errorf("unknown %s %q; the nearest is %q (valid: %s)", what, name, nearest, all)
}

// abbreviates reports whether short is the first letter of long and some of the others, as lr is of learning_rate.
func abbreviates(short, long string) bool {
	if short == "" || long == "" || short[0] != long[0] {
		return false
	}
	for _, letter := range short {
		var found bool
		if _, long, found = strings.Cut(long, string(letter)); !found {
			return false
		}
	}
	return true
}
