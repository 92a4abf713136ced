package results

import (
	"encoding/json"
	"maps"
)

// A Spec names a problem or an optimizer, with every parameter. In JSON it is one flat object.
type Spec struct {
	Kind   string
	Name   string // the label
	Params Params
}

// Params holds parameters by key, each as JSON.
type Params = map[string]json.RawMessage

// Number returns a numeric parameter.
func (s Spec) Number(key string) (x float64, ok bool) { return param[float64](s, key) }

// Text returns a text parameter, or "".
func (s Spec) Text(key string) string {
	text, _ := param[string](s, key)
	return text
}

// Flag reports whether a parameter is true.
func (s Spec) Flag(key string) bool {
	flag, _ := param[bool](s, key)
	return flag
}

func param[V float64 | string | bool](s Spec, key string) (value V, ok bool) {
	var found *V
	if json.Unmarshal(s.Params[key], &found) != nil || found == nil {
		return value, false
	}
	return *found, true
}

// MarshalJSON implements [json.Marshaler].
func (s Spec) MarshalJSON() ([]byte, error) {
	flat := make(map[string]json.RawMessage, len(s.Params)+2)
	maps.Copy(flat, s.Params)
	flat["kind"], _ = json.Marshal(s.Kind) // strings always encode
	flat["name"], _ = json.Marshal(s.Name)
	return json.Marshal(flat)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (s *Spec) UnmarshalJSON(text []byte) error {
	if err := json.Unmarshal(text, &s.Params); err != nil {
		return err
	}
	s.Kind, s.Name = s.Text("kind"), s.Text("name")
	delete(s.Params, "kind")
	delete(s.Params, "name")
	return nil
}
