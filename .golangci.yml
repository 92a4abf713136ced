version: "2"
linters:
  default: standard
  # Not unconvert: float64(a*b) looks redundant, and stops the compiler from fusing a multiply and an add.
  enable: [errorlint, gocritic, misspell, nolintlint, unparam, usestdlibvars, wastedassign]
  settings:
    errcheck:
      # A failed write to the terminal has nowhere to be reported.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    gocritic:
      # Formulas keep the capitals of their sources, such as L and R.
      disabled-checks: [captLocal]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
