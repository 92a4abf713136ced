package params

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Check tests one value against its declaration, and returns its canonical form, in which equal
// values have equal bytes. A free parameter keeps its text, as 1 and 1.0 may differ to its program.
func (p Param) Check(value json.RawMessage) (json.RawMessage, error) {
	if p.IsFree() {
		return value, nil
	}
	if p.Choices != nil {
		i := slices.IndexFunc(p.Choices, func(choice string) bool { return strings.EqualFold(choice, Show(value)) })
		if i < 0 {
			return nil, Unknown(p.Key, Show(value), p.Choices)
		}
		return Text(p.Choices[i]), nil
	}
	if err := p.checkRange(value); err != nil {
		return nil, err
	}
	if string(value) == "null" {
		return nil, fmt.Errorf("%s must be %s, not null", p.Key, p.Type())
	}
	decoded := reflect.New(p.goType).Interface()
	if err := json.Unmarshal(value, decoded); err != nil {
		if _, wrongType := errors.AsType[*json.UnmarshalTypeError](err); wrongType {
			return nil, fmt.Errorf("%s must be %s, not %s", p.Key, p.Type(), value)
		}
		return nil, fmt.Errorf("%s = %s: %w", p.Key, value, err)
	}
	canonical, err := json.Marshal(decoded)
	if err != nil {
		return nil, err
	}
	return canonical, p.checkRange(canonical) // text such as "1/4" may have become a number
}

func (p Param) checkRange(value json.RawMessage) error {
	var numbers []float64
	if json.Unmarshal(value, &numbers) != nil && json.Unmarshal([]byte("["+string(value)+"]"), &numbers) != nil {
		return nil
	}
	bounds, _ := parseInterval(p.Range) // checked at the declaration
	for _, x := range numbers {
		if !bounds.contains(x) {
			return fmt.Errorf("%s = %s is out of range: it must lie in %s", p.Key, strconv.FormatFloat(x, 'g', -1, 64), p.Range)
		}
	}
	return nil
}

// WholeUpTo reports whether a range of the parameter that ends at high holds whole numbers. A type that
// takes fractions only below some number gives that in a method WholeFrom.
func (p Param) WholeUpTo(high float64) bool {
	if mixed, ok := reflect.New(p.goType).Interface().(interface{ WholeFrom() float64 }); ok {
		return high >= mixed.WholeFrom()
	}
	return isWhole(p.goType)
}

func isWhole(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return reflect.Zero(t).CanInt() || reflect.Zero(t).CanUint()
}

type interval struct {
	low, high         float64
	openLow, openHigh bool
}

func parseInterval(text string) (interval, error) {
	if text == "" {
		return interval{low: math.Inf(-1), high: math.Inf(1)}, nil
	}
	last := len(text) - 1
	lowText, highText, _ := strings.Cut(strings.Trim(text, "[]()"), ",")
	low, errLow := strconv.ParseFloat(strings.TrimSpace(lowText), 64)
	high, errHigh := strconv.ParseFloat(strings.TrimSpace(highText), 64)
	if errLow != nil || errHigh != nil {
		return interval{}, fmt.Errorf("range %q is not an interval such as (0, 1] or [1, inf)", text)
	}
	return interval{low, high, text[0] == '(', text[last] == ')'}, nil
}

func (r interval) contains(x float64) bool {
	return (x > r.low || x == r.low && !r.openLow) && (x < r.high || x == r.high && !r.openHigh)
}

// Number declares a parameter that is any finite number.
func Number(key string) Param { return Param{Key: key, goType: reflect.TypeFor[float64]()} }
