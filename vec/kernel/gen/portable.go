package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

func (f formula) resultType() string {
	types := strings.Join(slices.Repeat([]string{"float64"}, len(f.summands)), ", ")
	if len(f.summands) > 1 {
		return "(" + types + ")"
	}
	return types
}

func (f formula) vectors() []string {
	var names []string
	for _, p := range f.parameters {
		if p.vector {
			names = append(names, p.name)
		}
	}
	return names
}

// list joins the parameters' names, each put into the format for its kind.
func (f formula) list(vector, scalar string) string {
	var items []string
	for _, p := range f.parameters {
		if p.vector {
			items = append(items, fmt.Sprintf(vector, p.name))
		} else {
			items = append(items, fmt.Sprintf(scalar, p.name))
		}
	}
	return strings.Join(items, ", ")
}

// writeEntry writes the exported function, which checks lengths and chooses a variant.
func writeEntry(w io.Writer, f formula) {
	fmt.Fprintf(w, "\n%s\nfunc %s[T Float](%s) %s {\n", f.doc, f.name, f.list("%s []T", "%s float64"), f.resultType())
	vectors := f.vectors()
	for _, name := range vectors[1:] {
		fmt.Fprintf(w, "sameLength(len(%s), len(%s))\n", vectors[0], name)
	}
	ret := ""
	if f.summands != nil {
		ret = "return "
	}
	fmt.Fprintln(w, "switch variant := variantFor[T](); variant {")
	for _, bits := range []string{"32", "64"} {
		fmt.Fprintf(w, "case portable%s:\n%sportable%s%s(%s)\n", bits, ret, f.name, bits, f.list("as[float"+bits+"](%s)", "%s"))
	}
	fmt.Fprintf(w, "default:\n%ssimd%s(variant, len(%s), %s)\n}\n}\n", ret, f.name, vectors[0], f.list("start(%s)", "%s"))
}

// writePortable writes the formula as a Go loop over floats of the given number of bits.
func writePortable(w io.Writer, f formula, bits int) {
	float := fmt.Sprint("float", bits)
	fmt.Fprintf(w, "\nfunc portable%s%d(%s) %s {\n", f.name, bits, f.list("%s []"+float, "%s float64"), f.resultType())
	if f.summands != nil {
		fmt.Fprintf(w, "var sums [%d][%d]%s\n", len(f.summands), 8*f.bytesPerSum()/bits, float)
	}
	fmt.Fprintf(w, "for i := range %s {\n", f.vectors()[0])
	names := map[*value]string{}
	for i, v := range f.steps() {
		var args []string
		for _, arg := range v.args {
			args = append(args, names[arg])
		}
		names[v] = fmt.Sprint("t", i)
		// The conversion rounds, so the compiler cannot fuse two operations.
		fmt.Fprintf(w, "%s := %s(%s)\n", names[v], float, goExpression(v, args, bits))
	}
	for _, s := range f.stores {
		fmt.Fprintf(w, "%s[i] = %s\n", s.name, names[s.value])
	}
	var folds []string
	for k, term := range f.summands {
		fmt.Fprintf(w, "sums[%d][i%%%d] += %s\n", k, 8*f.bytesPerSum()/bits, names[term])
		folds = append(folds, fmt.Sprintf("fold(sums[%d][:])", k))
	}
	if fmt.Fprintln(w, "}"); folds != nil {
		fmt.Fprintln(w, "return", strings.Join(folds, ", "))
	}
	fmt.Fprintln(w, "}")
}

func goExpression(v *value, args []string, bits int) string {
	switch v.op {
	case "vector":
		return v.name + "[i]"
	case "scalar":
		return v.name
	case "constant":
		if bits == 32 {
			return fmt.Sprint(float32(v.constant))
		}
		return fmt.Sprint(v.constant)
	case "abs":
		return fmt.Sprintf("math.Abs(float64(%s))", args[0])
	case "sqrt":
		return fmt.Sprintf("math.Sqrt(float64(%s))", args[0])
	case "toExponent", "fromExponent":
		return fmt.Sprintf("%s%d(%s)", v.op, bits, strings.Join(args, ", "))
	case "min":
		return fmt.Sprintf("choose(%[1]s < %[2]s, %[1]s, %[2]s)", args[0], args[1])
	case "max":
		return fmt.Sprintf("choose(%[1]s > %[2]s, %[1]s, %[2]s)", args[0], args[1])
	case "choose":
		return fmt.Sprintf("choose(%s < %s, %s, %s)", args[0], args[1], args[2], args[3])
	}
	return args[0] + v.op + args[1]
}
