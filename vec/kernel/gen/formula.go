package main

import (
	_ "embed"
	"go/ast"
	"go/parser"
	"go/token"
	"log"
	"slices"
	"strconv"
)

//go:embed formulas.txt
var formulaSource string

// A value is one operation of a formula.
type value struct {
	op       string // "vector", "scalar", "constant", an operator or a built-in
	args     []*value
	name     string  // of a vector or scalar
	constant float64 // of a constant
	ahead    int     // which of a turn's vectors it belongs to, from 0
}

type parameter struct {
	name   string
	vector bool
}

type store struct {
	name  string
	value *value
}

// A formula is a kernel's body at one precision, with every call inlined.
type formula struct {
	name, doc  string
	parameters []parameter
	stores     []store
	summands   []*value // one for each sum that the kernel returns
}

// results lists the values that the formula stores or sums.
func (f formula) results() []*value {
	var results []*value
	for _, s := range f.stores {
		results = append(results, s.value)
	}
	return append(results, f.summands...)
}

// steps lists every value once, after its arguments.
func (f formula) steps() []*value {
	var steps []*value
	var visit func(*value)
	visit = func(v *value) {
		if slices.Contains(steps, v) {
			return
		}
		// Constants come last, so that a polynomial holds one coefficient at a time.
		for _, constants := range []bool{false, true} {
			for _, arg := range v.args {
				if (arg.op == "constant") == constants {
					visit(arg)
				}
			}
		}
		steps = append(steps, v)
	}
	for _, v := range f.results() {
		visit(v)
	}
	return steps
}

// depth is the length of the longest chain of steps.
func (f formula) depth() (most int) {
	depths := map[*value]int{}
	for _, v := range f.steps() {
		for _, arg := range v.args {
			depths[v] = max(depths[v], depths[arg]+1)
		}
		most = max(most, depths[v])
	}
	return most
}

// readFormulas returns the kernels for elements of the given size in bytes.
func readFormulas(size int) []formula {
	file, err := parser.ParseFile(token.NewFileSet(), "formulas.txt", formulaSource, parser.ParseComments)
	if err != nil {
		log.Fatal(err)
	}
	in := inliner{size: size, helpers: map[string]*ast.FuncDecl{}}
	var formulas []formula
	for _, decl := range file.Decls {
		if fn := decl.(*ast.FuncDecl); fn.Name.IsExported() {
			formulas = append(formulas, in.kernel(fn))
		} else {
			in.helpers[fn.Name.Name] = fn
		}
	}
	return formulas
}

type inliner struct {
	size    int
	helpers map[string]*ast.FuncDecl
}

type scope map[string]*value

func (in inliner) kernel(fn *ast.FuncDecl) formula {
	f := formula{name: fn.Name.Name, doc: formulaSource[fn.Doc.Pos()-1 : fn.Doc.End()-1]}
	names := scope{}
	for _, field := range fn.Type.Params.List {
		kind := field.Type.(*ast.Ident).Name
		for _, id := range field.Names {
			f.parameters = append(f.parameters, parameter{id.Name, kind == "vector"})
			names[id.Name] = &value{op: kind, name: id.Name}
		}
	}
	f.summands = in.body(fn, names)
	for _, p := range f.parameters {
		if v := names[p.name]; v.name != p.name {
			f.stores = append(f.stores, store{p.name, v})
		}
	}
	return f
}

// body runs the assignments of fn in names, and gives the values that it returns.
func (in inliner) body(fn *ast.FuncDecl, names scope) []*value {
	for _, statement := range fn.Body.List {
		if ret, ok := statement.(*ast.ReturnStmt); ok {
			return in.expressions(ret.Results, names)
		}
		assign := statement.(*ast.AssignStmt)
		names[assign.Lhs[0].(*ast.Ident).Name] = in.expression(assign.Rhs[0], names)
	}
	return nil
}

func (in inliner) expressions(list []ast.Expr, names scope) (values []*value) {
	for _, e := range list {
		values = append(values, in.expression(e, names))
	}
	return values
}

func (in inliner) expression(e ast.Expr, names scope) *value {
	switch e := e.(type) {
	case *ast.Ident:
		if v, ok := names[e.Name]; ok {
			return v
		}
	case *ast.BasicLit:
		if c, err := strconv.ParseFloat(e.Value, 64); err == nil {
			return constant(c)
		}
	case *ast.ParenExpr:
		return in.expression(e.X, names)
	case *ast.UnaryExpr:
		return binary(e.Op.String(), constant(0), in.expression(e.X, names))
	case *ast.BinaryExpr:
		return binary(e.Op.String(), in.expression(e.X, names), in.expression(e.Y, names))
	case *ast.CallExpr:
		return in.call(e.Fun.(*ast.Ident).Name, in.expressions(e.Args, names))
	}
	log.Fatalf("formulas.txt: cannot read %v at byte %d", e, e.Pos())
	return nil
}

func (in inliner) call(name string, args []*value) *value {
	if fn, ok := in.helpers[name]; ok {
		names := scope{}
		for i, field := range fn.Type.Params.List {
			names[field.Type.(*ast.Ident).Name] = args[i]
		}
		return in.body(fn, names)[0]
	}
	switch name {
	case "byPrecision":
		return args[in.size/8]
	case "horner":
		x, sum := args[0], args[len(args)-1]
		for _, c := range slices.Backward(args[1 : len(args)-1]) {
			sum = binary("+", binary("*", sum, x), c)
		}
		return sum
	case "exponent": // put into the low bits of a number whose last place is 1
		unit := constant([]float64{0x1p23, 0x1p52}[in.size/8])
		return binary("-", &value{op: "fromExponent", args: []*value{args[0], unit}}, unit)
	case "choose":
		if args[0].op != "<" {
			log.Fatal("formulas.txt: choose needs a condition a < b")
		}
		args = slices.Concat(args[0].args, args[1:])
	}
	return &value{op: name, args: args}
}

func constant(c float64) *value { return &value{op: "constant", constant: c} }

func binary(op string, a, b *value) *value {
	if a.op == "constant" && b.op == "constant" {
		switch op {
		case "+":
			return constant(a.constant + b.constant)
		case "-":
			return constant(a.constant - b.constant)
		case "/":
			return constant(a.constant / b.constant)
		}
	}
	return &value{op: op, args: []*value{a, b}}
}
