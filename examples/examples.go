// Package examples holds an optimizer and a problem in Go, and two optimizers in Python. They are
// tested here, and `optbench init` writes them out as a place to start.
package examples

import "embed"

// Files holds the folders methods and python.
//
//go:embed methods/*.go python/*.py python/*.toml
var Files embed.FS
