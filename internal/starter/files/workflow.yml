# go.mod points at a checkout of optbench that a runner does not have, so run `go mod vendor` once, and
# commit vendor/.
name: study

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  study:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: make test bench
      - name: Compare with the base
        if: github.event_name == 'pull_request'
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        shell: bash
        run: make --silent compare FORMAT=markdown | tee -a "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: results
          path: out/
