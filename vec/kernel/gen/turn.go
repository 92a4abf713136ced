package main

import "slices"

// A turn is what one pass through a loop computes, in order.
type turn struct {
	steps  []*value
	stores []store
}

// turn applies a formula without a sum to several vectors, step by step. A core looks too little ahead to
// overlap long formulas by itself.
func (f formula) turn(vectors int) turn {
	copies := map[*value][]*value{}
	var t turn
	for _, v := range f.steps() {
		if v.op == "constant" || v.op == "scalar" || vectors == 1 {
			t.steps, copies[v] = append(t.steps, v), slices.Repeat([]*value{v}, vectors)
			continue
		}
		for i := range vectors {
			own := &value{op: v.op, name: v.name, ahead: i}
			for _, arg := range v.args {
				own.args = append(own.args, copies[arg][i])
			}
			t.steps, copies[v] = append(t.steps, own), append(copies[v], own)
		}
	}
	for _, s := range f.stores {
		for _, v := range copies[s.value] {
			t.stores = append(t.stores, store{s.name, v})
		}
	}
	return t
}

// allocate numbers the registers of the values that are not resident, from 0, and counts them.
func (t turn) allocate(resident func(*value) bool) (registers map[*value]int, count int) {
	registers = map[*value]int{}
	var free []int
	live := map[*value]bool{}
	release := func(values, later []*value) {
		for _, v := range values {
			needed := slices.ContainsFunc(t.stores, func(s store) bool { return s.value == v }) ||
				slices.ContainsFunc(later, func(step *value) bool { return slices.Contains(step.args, v) })
			if live[v] && !needed {
				free, live[v] = append(free, registers[v]), false
			}
		}
	}
	for n, v := range t.steps {
		if resident(v) {
			continue
		}
		if v.op == "choose" { // its condition is read first, and may be overwritten
			release(v.args[:2], append([]*value{{args: v.args[2:]}}, t.steps[n+1:]...))
		}
		if len(free) == 0 {
			free, count = append(free, count), count+1
		}
		registers[v], free, live[v] = free[len(free)-1], free[:len(free)-1], true
		release(v.args, t.steps[n+1:])
		release([]*value{v}, t.steps[n+1:]) // a term is added to its sum at once
	}
	return registers, count
}
