package params_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"example.com/optbench/internal/params"
)

type Shared struct {
	Memory int `json:"memory" default:"10" range:"[1, 1000]"`
}

type settings struct {
	Shared
	Rate     float64 `json:"rate" default:"0.5" range:"[0, 1)"`
	Sampling string  `json:"sampling" default:"shuffled" choices:"shuffled,independent"`
	Widths   []int   `json:"widths" range:"(0, inf)"`
	Rounds   uint    `json:"rounds"`
}

func (s settings) Validate() error {
	if len(s.Widths) > s.Memory {
		return errors.New("too many widths")
	}
	return nil
}

func (s settings) Unused() []string {
	if s.Rate == 0 {
		return []string{"sampling"}
	}
	return nil
}

var schema = params.Of[settings]()

func TestCheckGivesOneFormOrTheCause(t *testing.T) {
	for _, c := range []struct{ key, value, want string }{
		{"rate", "2.50e-1", "0.25"},
		{"rate", "0", "0"},
		{"rate", "1", "rate = 1 is out of range: it must lie in [0, 1)"},
		{"rate", `"fast"`, `rate must be a number, not "fast"`},
		{"rate", "null", "rate must be a number, not null"},
		{"memory", "1000", "1000"},
		{"memory", "1e12", "memory = 1e+12 is out of range: it must lie in [1, 1000]"},
		{"memory", "2.5", "memory must be a whole number, not 2.5"},
		{"rounds", "2.5", "rounds must be a whole number, not 2.5"},
		{"widths", "[3, 4]", "[3,4]"},
		{"widths", "[3, 0]", "widths = 0 is out of range: it must lie in (0, inf)"},
		{"sampling", `"Independent"`, `"independent"`},
		{"sampling", `"shufled"`, `unknown sampling "shufled"; the nearest is "shuffled" (valid: shuffled, independent)`},
	} {
		param, _ := schema.Find(c.key)
		canonical, err := param.Check(json.RawMessage(c.value))
		got := string(canonical)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s = %s gives %s, want %s", c.key, c.value, got, c.want)
		}
	}
}

func TestATypedZeroIsNotTheDefault(t *testing.T) {
	values := schema.Complete(params.Values{"rate": []byte("0")})
	got, err := params.Decode[settings](values)
	if err != nil || got.Rate != 0 || got.Memory != 10 || got.Sampling != "shuffled" {
		t.Errorf("got %+v, %v", got, err)
	}
	if schema.Settle(values); values["sampling"] != nil || values["memory"] == nil {
		t.Errorf("only the unused key should go: %s", values)
	}
}

func TestValidateChecksKeysAgainstEachOther(t *testing.T) {
	for want, values := range map[string]params.Values{
		"too many widths":         {"memory": []byte("1"), "widths": []byte("[2,2]")},
		`the nearest is "memory"`: {"memroy": []byte("1")},
		"out of range":            {"memory": []byte("0")},
	} {
		if err := schema.Validate(values); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", values, err, want)
		}
	}
	if err := schema.Validate(params.Values{"widths": []byte("[2,2]")}); err != nil {
		t.Error(err)
	}
}

func TestAFaultyDeclarationPanics(t *testing.T) {
	type (
		noKey    struct{ Rate float64 }
		badRange struct {
			Rate float64 `json:"rate" range:"0 to 1"`
		}
		badDefault struct {
			Rate float64 `json:"rate" default:"2" range:"[0, 1]"`
		}
	)
	for i, declare := range []func() params.Schema{params.Of[noKey], params.Of[badRange], params.Of[badDefault]} {
		func() {
			defer func() {
				if cause, _ := recover().(string); !strings.Contains(cause, "parameter Rate") {
					t.Errorf("declaration %d: got %q", i, cause)
				}
			}()
			declare()
		}()
	}
}
