package params

import "slices"

// AsList puts a lone JSON value in brackets, for a list that may be written as its only item.
func AsList(text []byte) []byte {
	if text[0] == '[' || string(text) == "null" {
		return text
	}
	return slices.Concat([]byte("["), text, []byte("]"))
}
