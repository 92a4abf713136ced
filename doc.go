// Package optbench benchmarks optimizers, in iterations and in seconds. It holds no code itself:
// start at [example.com/optbench/cli] for a program of your own, [example.com/optbench/optimizers] and
// [example.com/optbench/problems] to add a kind, and [example.com/optbench/runner] to run a suite from Go.
package optbench
