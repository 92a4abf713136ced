// Package params turns the tags of a struct into validation, defaults and documentation, so that a
// parameter is declared once:
//
//	Memory   int    `json:"memory" default:"10" range:"[1, 1000]" help:"pairs kept"`
//	Sampling string `json:"sampling" default:"shuffled" choices:"shuffled,independent" help:"…"`
//
// A range bounds a number, or each number of a list. A field without a default starts at its zero
// value. Embedded structs are flattened. A struct may check its fields against each other in a
// method Validate() error, and name the keys that its other values make pointless in Unused() []string.
// The tag file:"true" says that the text in a field names files, and file:"false" that it never does.
// The tag tune declares a [Space]. The tag neutral:"true" on an embedded struct holds for all its fields.
package params

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Values holds parameters by key, each as canonical JSON.
type Values = map[string]json.RawMessage

// A Param is one declared parameter.
type Param struct {
	Key     string
	Help    string
	Default json.RawMessage
	Range   string   // an interval such as "(0, 1]", or empty
	Choices []string // the legal words, or empty
	// File says that the value names files. MaybeFile says that it may hold any text, and has no such tag.
	File, MaybeFile bool
	// Neutral says that the default does what was done before the parameter existed. Records leave it
	// out, so that adding the parameter changes no ID.
	Neutral bool
	Space   Space
	goType  reflect.Type
}

// A Schema lists the parameters of one struct.
type Schema struct {
	Params []Param
	// Open says that undeclared keys are legal too. A struct asks for it with a method TakesAnyKey.
	Open   bool
	goType reflect.Type
}

// Of reads the declarations of P. It panics on a faulty tag, which is a programming error.
func Of[P any]() Schema {
	schema := Schema{goType: reflect.TypeFor[P]()}
	_, schema.Open = any(new(P)).(interface{ TakesAnyKey() })
	fields := slices.DeleteFunc(reflect.VisibleFields(schema.goType), func(field reflect.StructField) bool {
		return field.Anonymous || !field.IsExported() || keyOf(field) == "-" || field.Tag.Get("param") == "-"
	})
	for _, field := range fields {
		// As in JSON, the outer of two fields with one key wins, so a key added to a shared struct breaks no kind.
		hides := func(other reflect.StructField) bool {
			return keyOf(other) == keyOf(field) && len(other.Index) < len(field.Index)
		}
		if slices.ContainsFunc(fields, hides) {
			continue
		}
		param, err := declare(keyOf(field), field)
		if err != nil {
			panic(fmt.Sprintf("parameter %s of %s: %v", field.Name, schema.goType, err))
		}
		for depth := range field.Index {
			param.Neutral = param.Neutral || schema.goType.FieldByIndex(field.Index[:depth+1]).Tag.Get("neutral") == "true"
		}
		schema.Params = append(schema.Params, param)
	}
	return schema
}

func keyOf(field reflect.StructField) string {
	key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return key
}

func declare(key string, field reflect.StructField) (param Param, err error) {
	if key == "" || key != strings.ToLower(key) {
		return param, errors.New(`it needs a tag json:"key", in lower case`)
	}
	param = Param{Key: key, Help: field.Tag.Get("help"), Range: field.Tag.Get("range"), goType: field.Type}
	if choices := field.Tag.Get("choices"); choices != "" {
		param.Choices = strings.Split(choices, ",")
	}
	switch tag := field.Tag.Get("file"); tag {
	case "":
		_, parsesItself := reflect.New(field.Type).Interface().(json.Unmarshaler)
		param.MaybeFile = param.Choices == nil && !parsesItself
	case "true", "false":
		param.File = tag == "true"
	default:
		return param, errors.New(`the tag file must be "true" or "false"`)
	}
	if _, err := parseInterval(param.Range); err != nil {
		return param, err
	}
	if param.Space, err = param.parseSpace(field.Tag.Get("tune")); err != nil {
		return param, err
	}
	if text, ok := field.Tag.Lookup("default"); ok {
		param.Default, err = param.checkTag(text)
	} else {
		param.Default, err = json.Marshal(reflect.Zero(field.Type).Interface())
	}
	return param, err
}

// checkTag reads a value in a tag, where text needs no quotes.
func (p Param) checkTag(text string) (json.RawMessage, error) {
	if json.Valid([]byte(text)) {
		return p.Check(json.RawMessage(text))
	}
	return p.Check(Text(text))
}

// With adds those parameters of another schema that this one does not declare.
func (s Schema) With(other Schema) Schema {
	for _, param := range other.Params {
		if _, declared := s.Find(param.Key); !declared {
			s.Params = append(slices.Clip(s.Params), param)
		}
	}
	return s
}

// Free declares a key of an open schema, which takes any value.
func Free(key string) Schema {
	return Schema{Params: []Param{{Key: key, goType: reflect.TypeFor[any]()}}}
}

// TakesText reports whether the value may be, or hold, some text.
func (p Param) TakesText() bool {
	kind := p.goType.Kind()
	return kind > reflect.Complex128 // the kinds before are truth values and numbers
}

// IsFree reports whether the parameter comes from [Free].
func (p Param) IsFree() bool { return p.goType == reflect.TypeFor[any]() }

// Keys lists the keys in the order of their declaration.
func (s Schema) Keys() []string {
	keys := make([]string, len(s.Params))
	for i, param := range s.Params {
		keys[i] = param.Key
	}
	return keys
}

// Find returns the parameter with this key.
func (s Schema) Find(key string) (Param, bool) {
	i := slices.IndexFunc(s.Params, func(p Param) bool { return p.Key == key })
	if i < 0 {
		return Param{}, false
	}
	return s.Params[i], true
}

// Complete adds the defaults to values that have passed [Param.Check].
func (s Schema) Complete(values Values) Values {
	all := make(Values, len(s.Params))
	for _, param := range s.Params {
		if !param.IsFree() {
			all[param.Key] = param.Default
		}
	}
	maps.Copy(all, values)
	return all
}

// Validate checks the values, each alone and then against each other.
func (s Schema) Validate(values Values) error {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		param, ok := s.Find(key)
		if !ok && s.Open {
			continue
		}
		if !ok {
			return Unknown("parameter", key, s.Keys())
		}
		if slices.Equal(values[key], param.Default) {
			continue
		}
		if _, err := param.Check(values[key]); err != nil {
			return err
		}
	}
	filled := reflect.New(s.goType).Interface()
	if err := fill(filled, s.Complete(values)); err != nil {
		return err
	}
	if validator, ok := filled.(interface{ Validate() error }); ok {
		return validator.Validate()
	}
	return nil
}

// Settle gives valid, complete values the form that a record shows: without neutral defaults and the
// keys that the struct names as Unused, and with the shorthand that it has Expanded.
func (s Schema) Settle(values Values) {
	filled := reflect.New(s.goType).Interface()
	if fill(filled, values) != nil {
		return
	}
	for _, param := range s.Params {
		if param.Neutral && slices.Equal(values[param.Key], param.Default) {
			delete(values, param.Key)
		}
	}
	if pruner, ok := filled.(interface{ Unused() []string }); ok {
		for _, key := range pruner.Unused() {
			delete(values, key)
		}
	}
	if expander, ok := filled.(interface{ Expanded() Values }); ok {
		maps.Copy(values, expander.Expanded())
	}
}

// Decode fills a P from complete values. Keys that P does not declare are passed over.
func Decode[P any](values Values) (P, error) {
	var p P
	err := fill(&p, values)
	return p, err
}

func fill(pointer any, values Values) error {
	text, err := json.Marshal(values)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, pointer)
}

// Text is the value of a string.
func Text(s string) json.RawMessage {
	text, _ := json.Marshal(s) // strings always encode
	return text
}

// Show writes a value for a label or a message: a string loses its quotes.
func Show(value json.RawMessage) string {
	var s string
	if json.Unmarshal(value, &s) == nil {
		return s
	}
	return string(value)
}
