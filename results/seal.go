package results

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
)

// ComputeSeal returns what Record.Seal must be. It hashes what no rerun can confirm: the times, and
// where they were taken.
func (r *Record) ComputeSeal() string {
	h := sha256.New()
	// Fields are named one by one, so that a later release may add others and still accept this seal.
	t := r.Timing
	fmt.Fprintln(h, r.Build.ID, r.Build.Commit, r.Build.Dirty, r.Machine.CPU, r.Machine.Kernel, r.Machine.Arch, t.Jobs)
	writeNumbers(h, append([]float64{t.Seconds, t.Phases.Gradient, t.Phases.LineSearch, t.Phases.Variance, t.Phases.Update}, t.Samples...))
	for _, name := range slices.Sorted(maps.Keys(r.Trace)) {
		if Timed(name) {
			writeNumbers(h, r.Trace[name])
		}
	}
	return hex.EncodeToString(h.Sum(nil)[:8])
}

// Alteration says what a record's own hashes show to be edited, or returns "".
func (r *Record) Alteration() string {
	switch {
	case r.Hash() != r.ID:
		return "its parameters, budget, target or seed do not match its ID"
	case r.ComputeDigest() != r.Digest:
		return "its trace does not match its digest"
	case r.ComputeSeal() != r.Seal:
		return "its times or their provenance do not match its seal"
	}
	return ""
}
