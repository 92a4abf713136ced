package optimizers

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"

	"example.com/optbench/internal/formula"
	"example.com/optbench/internal/params"
	"example.com/optbench/vec"
)

// A Rate is a step size: a number, a rule in the problem's constants such as "2/(L+c)", or "polyak".
type Rate struct{ rule }

// A Momentum is a number, a rule, "polyak", or one of Nesterov's choices, "strong" and "convex".
type Momentum struct{ rule }

const rho = "((sqrt(L)-sqrt(c))/(sqrt(L)+sqrt(c)))"

var (
	namedRates   = map[string]string{"polyak": "4/((sqrt(L)+sqrt(c))*(sqrt(L)+sqrt(c)))"}
	namedMomenta = map[string]string{"polyak": rho + "*" + rho, "strong": rho, growingMomentum: "0"}
)

// Grows reports whether the momentum is Nesterov's sequence, and so no number.
func (m Momentum) Grows() bool { return m.text == growingMomentum }

// growingMomentum names the one choice that is a sequence, not a number.
const growingMomentum = "convex"

// Describe names the type in messages and in the reference.
func (Rate) Describe() string { return `a number, a rule such as "1/L", or "polyak"` }

// Describe names the type in messages and in the reference.
func (Momentum) Describe() string { return `a number, a rule, "polyak", "strong" or "convex"` }

// UnmarshalJSON implements [json.Unmarshaler].
func (r *Rate) UnmarshalJSON(text []byte) error { return r.parse(text, namedRates, r.Describe()) }

// UnmarshalJSON implements [json.Unmarshaler].
func (m *Momentum) UnmarshalJSON(text []byte) error { return m.parse(text, namedMomenta, m.Describe()) }

type rule struct {
	key     string // of the parameter that holds it; see nameRules
	number  float64
	text    string
	formula *formula.Formula // nil for a plain number
}

func (r rule) MarshalJSON() ([]byte, error) {
	if r.formula == nil {
		return json.Marshal(r.number)
	}
	return json.Marshal(r.text)
}

func (r *rule) parse(value []byte, named map[string]string, legal string) (err error) {
	if json.Unmarshal(value, &r.number) == nil {
		return nil
	}
	if json.Unmarshal(value, &r.text) != nil {
		return errors.New("it must be " + legal)
	}
	source := r.text
	if meaning, ok := named[strings.ToLower(r.text)]; ok {
		r.text, source = strings.ToLower(r.text), meaning
	}
	if r.formula, err = parseRule(source); err != nil {
		return fmt.Errorf("it must be %s: %w", legal, err)
	}
	if len(r.formula.Names()) > 0 || r.text == growingMomentum {
		return nil
	}
	if r.number = r.at(0, 0); vec.Finite(r.number) {
		r.formula = nil
	}
	return nil
}

func parseRule(text string) (*formula.Formula, error) {
	f, err := formula.Parse(text)
	if err != nil {
		return nil, err
	}
	for _, name := range f.Names() {
		if !strings.EqualFold(name.Text, "L") && !strings.EqualFold(name.Text, "c") {
			return nil, params.Unknown("name", name.Text, []string{"L", "c"})
		}
	}
	if last, all := f.Reach(); last > 0 || all {
		return nil, errors.New("a rule has no earlier iterations to look back on")
	}
	return f, nil
}

// at gives NaN if the rule needs a constant that is NaN.
func (r rule) at(L, c float64) float64 {
	return r.formula.Value(formula.Math{Pow: vec.Pow, Exp: vec.Exp, Log: vec.Log}, func(name string) float64 {
		if strings.EqualFold(name, "L") {
			return L
		}
		return c
	})
}

// GrowMomentum takes a step of Nesterov's sequence, which starts at θ = 1:
//
//	θ′ = (1 + √(1 + 4θ²))/2, and β = (θ − 1)/θ′
func GrowMomentum(theta float64) (beta, next float64) {
	next = (1 + math.Sqrt(1+float64(4*theta*theta))) / 2
	return (theta - 1) / next, next
}
