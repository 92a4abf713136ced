package main

import (
	"fmt"
	"path/filepath"
	"slices"
)

// A row is one piece of work, described for both sides.
type row struct {
	name, work string
	target     float64 // the least ratio of the peer's time to ours, or 0
	threads    int
	data       string // a path that must exist, or empty
	// suite holds the tables of a suite. Its fastest optimizer counts.
	suite  string
	python []string // the arguments of peers.py
	gonum  []string // the flags with which this program times gonum's L-BFGS
	script string   // takes the place of peers.py
	// steps, if set, make a timed run, and the row compares one step. It trains on the beginning of the data set excerpt.
	steps   int
	excerpt string
}

// folders say where the data are.
type folders struct{ mnist, fashion, libsvm string }

// Both sides read an optimizer from the same table of a suite.
const (
	adam     = `kind = "adam", batch = 128`
	momentum = `kind = "sgd", batch = 32, lr = 0.01, momentum = 0.9`
	gradient = `kind = "gd", lr = 0.1` // we also pay for a step
)

func allRows(in folders) []row {
	return slices.Concat([]row{
		network("adam", "MNIST 784-128-10, Adam epoch, batch 128", 3, 1, in.mnist, adam, 128),
		network("gradient", "The same, full-batch loss and gradient", 3, 1, in.mnist, gradient, 128),
		network("momentum", "The same, momentum SGD epoch, batch 32", 2.5, 1, in.mnist, momentum, 128),
		network("wide", "MNIST 784-512-256-10, Adam epoch", 2, 1, in.mnist, adam, 512, 256),
		network("fashion", "Fashion-MNIST 784-128-10, Adam epoch", 1.5, 1, in.fashion, adam, 128),
		network("adam2", "MNIST Adam epoch, two threads", 2.5, 2, in.mnist, adam, 128),
		network("gradient2", "MNIST full-batch gradient, two threads", 3, 2, in.mnist, gradient, 128),
		logistic(in.libsvm, "w8a", 2.5),
		logistic(in.libsvm, "a9a", 2),
		rosenbrock("lbfgs-large", 100_000),
		rosenbrock("lbfgs-small", 100),
		stepped(rosenbrock("lbfgs-large", 100_000)),
		stepped(rosenbrock("lbfgs-small", 100)),
	}, modernRows(in.mnist), deepRows())
}

// modernRows race today's baselines on the usual network, and on two that no code was tuned for.
func modernRows(mnist string) (rows []row) {
	for _, method := range []struct {
		kind, settings string
		target         float64
		peers          []string
	}{
		{"muon", "lr = 0.02, momentum = 0.95, adamw_lr = 3e-4, adamw_beta1 = 0.9, adamw_beta2 = 0.95, adamw_eps = 1e-10",
			2, []string{"PyTorch", "JAX"}},
		{"schedule-free-adamw", "lr = 0.0025, beta = 0.9, beta2 = 0.999", 2.5, []string{"JAX"}},
		{"prodigy", "lr = 1, beta1 = 0.9, beta2 = 0.999, d0 = 1e-6, bias_correction = true", 2.5, []string{"JAX"}},
		{"lion", "lr = 1e-4, beta1 = 0.9, beta2 = 0.99", 2.5, []string{"JAX"}},
		{"soap", "lr = 0.003, beta1 = 0.95, beta2 = 0.95, eps = 1e-8, weight_decay = 0.01, frequency = 10", 1.5, []string{"PyTorch"}},
		{"shampoo", "lr = 0.001, beta1 = 0.9, beta2 = 0.999, eps = 1e-12, weight_decay = 0, " +
			"graft_beta2 = 0.999, graft_eps = 1e-8, frequency = 100, merge = false", 1.5, []string{"PyTorch"}},
	} {
		optimizer := fmt.Sprintf("kind = %q, batch = 128, %s", method.kind, method.settings)
		for _, shape := range []struct {
			suffix, widths string
			hidden         []int
		}{{"", "128", []int{128}}, {"-narrow", "72", []int{72}}, {"-deep", "250-90", []int{250, 90}}} {
			r := network(method.kind+shape.suffix, "MNIST 784-"+shape.widths+"-10 epoch", method.target, 1, mnist, optimizer, shape.hidden...)
			r.python = append(append(r.python, "--peers"), method.peers...)
			rows = append(rows, r)
		}
	}
	return rows
}

func network(name, work string, target float64, threads int, data, optimizer string, hidden ...int) row {
	python, widths := []string{"mlp", "--data", data, "--optimizer", "{" + optimizer + "}", "--hidden"}, ""
	for _, width := range hidden {
		python, widths = append(python, fmt.Sprint(width)), widths+fmt.Sprint(width, ",")
	}
	suite := fmt.Sprintf(`budget.epochs = 1
problem = [{kind = "mlp", data = %q, hidden = [%s]}]
optimizer = [{%s}]`, data, widths, optimizer)
	return row{name: name, work: work, target: target, threads: threads, data: data, suite: suite, python: python}
}

func logistic(folder, name string, target float64) row {
	data := filepath.Join(folder, name)
	suite := fmt.Sprintf(`budget.iterations = 1000
target = {gap = 1e-8, stop = true}
problem = [{kind = "logistic", data = %q, l2 = 1e-4}]
optimizer = [{kind = "newton"}, {kind = "lbfgs"}]`, data)
	return row{name: name, work: "Logistic loss to a gap of 1e-8, " + name, target: target, threads: 1, data: data, suite: suite,
		python: []string{"logistic", "--data", data, "--l2", "1e-4"}}
}

const lbfgsIterations, lbfgsMemory = 100, 10

func rosenbrock(name string, dim int) row {
	suite := fmt.Sprintf(`budget.iterations = %d
problem = [{kind = "rosenbrock", dim = %d}]
optimizer = [{kind = "lbfgs", memory = %d}]`, lbfgsIterations, dim, lbfgsMemory)
	return row{name: name, work: fmt.Sprintf("L-BFGS, %d iterations, Rosenbrock in %d dimensions", lbfgsIterations, dim),
		target: 3, threads: 1, suite: suite, python: []string{"rosenbrock", "--dim", fmt.Sprint(dim)}, gonum: []string{"-gonum", fmt.Sprint(dim)}}
}

// stepped races gonum's recursion alone. It waits on memory as ours does, so the row has no target.
func stepped(r row) row {
	r.name, r.work, r.target = r.name+"-stepped", "The same, against gonum without Minimize", 0
	r.python, r.gonum = nil, append(r.gonum, "-stepped")
	return r
}
