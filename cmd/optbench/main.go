// Optbench benchmarks optimizers, in iterations and in seconds.
package main

import "example.com/optbench/cli"

func main() { cli.Main() }
