version: "2"
linters:
  default: standard
  enable: [errorlint, gocritic, misspell, nolintlint, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    errcheck:
      # A failed write to the terminal has nowhere to be reported.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    gocritic:
      # Formulas keep the capitals of their sources, such as L and R.
      disabled-checks: [captLocal]
    unconvert:
      # float64(a*b) is not redundant: it stops the compiler from fusing a multiply and an add.
      fast-math: false
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
