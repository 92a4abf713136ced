// Package results defines what a run leaves behind, and stores it.
//
// A results folder holds one [Record] per trial under trials/, the tuning trials under tuning/, and
// a [Study] in study.json that says which of them make up the suite, and under which labels. [Load]
// reads all that tables, figures, checks and comparisons need.
package results

import (
	"encoding/json"
	"maps"
	"time"
)

// Format is the version of the files that this build writes, and the newest that it reads.
const Format = 1

// A Trial is everything that decides the numbers of one run.
type Trial struct {
	Problem   Spec      `json:"problem"`
	Optimizer Spec      `json:"optimizer"`
	Seed      int       `json:"seed"`
	Budget    Budget    `json:"budget"`
	Target    Target    `json:"target"`
	Recording Recording `json:"record"`
	Threads   int       `json:"threads"`
	// Data holds the SHA-256 of each data file, by its role.
	Data map[string]string `json:"data,omitempty"`
	// Program is the checksum of an external optimizer's command, and of the files that it names.
	Program string `json:"program_checksum,omitempty"`
	// Validation, in a tuning trial, is the share of the training data that stands in for the test set.
	Validation float64 `json:"validation,omitempty"`
}

// A Record is a finished trial.
type Record struct {
	Format int    `json:"format"`
	ID     string `json:"id"`
	Trial
	Status Status `json:"status"`
	Reason string `json:"reason,omitempty"`
	// Digest hashes Iterate, itself the hash of the final iterate, with the untimed columns of Trace.
	Digest  string `json:"digest"`
	Iterate string `json:"iterate"`
	// Seal hashes the times and where they were taken, so that an edit shows.
	Seal string `json:"seal"`
	// Resolved holds the numbers that the optimizer's rules came to, such as lr for "1/L".
	Resolved   map[string]float64 `json:"resolved,omitempty"`
	Facts      Facts              `json:"facts"`
	End        End                `json:"end,omitzero"`
	Counters   Counters           `json:"counters"`
	StateBytes int                `json:"state_bytes"` // the optimizer's own vectors and matrices
	Timing     Timing             `json:"timing"`
	Build      Build              `json:"build"`
	Machine    Machine            `json:"machine"`
	Trace      Trace              `json:"trace"`

	// Edited says that the file did not match its own hashes when it was read. See [Record.Alteration].
	Edited bool `json:"-"`
}

// Status says why a trial ended.
type Status string

// A trial that is Skipped or Failed has no verdict on the optimizer, and may have no trace.
const (
	OutOfBudget Status = "budget"
	OnTarget    Status = "target"
	Converged   Status = "converged"
	Stalled     Status = "stalled"
	Diverged    Status = "diverged"
	Failed      Status = "failed"
	Skipped     Status = "skipped"
)

// Broke reports whether a trial diverged or failed.
func (r *Record) Broke() bool { return r.Status == Diverged || r.Status == Failed }

// HasVerdict reports whether a trial was neither skipped nor failed.
func (r *Record) HasVerdict() bool { return r.Status != Skipped && r.Status != Failed }

// A Spec names a problem or an optimizer, with every parameter. In JSON it is one flat object.
type Spec struct {
	Kind   string
	Name   string // the label
	Params Params
}

// Params holds parameters by key, each as JSON.
type Params = map[string]json.RawMessage

// Number returns a numeric parameter.
func (s Spec) Number(key string) (x float64, ok bool) { return param[float64](s, key) }

// Text returns a text parameter, or "".
func (s Spec) Text(key string) string {
	text, _ := param[string](s, key)
	return text
}

// Flag reports whether a parameter is true.
func (s Spec) Flag(key string) bool {
	flag, _ := param[bool](s, key)
	return flag
}

func param[V float64 | string | bool](s Spec, key string) (value V, ok bool) {
	var found *V
	if json.Unmarshal(s.Params[key], &found) != nil || found == nil {
		return value, false
	}
	return *found, true
}

// MarshalJSON implements [json.Marshaler].
func (s Spec) MarshalJSON() ([]byte, error) {
	flat := make(map[string]json.RawMessage, len(s.Params)+2)
	maps.Copy(flat, s.Params)
	flat["kind"], _ = json.Marshal(s.Kind) // strings always encode
	flat["name"], _ = json.Marshal(s.Name)
	return json.Marshal(flat)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (s *Spec) UnmarshalJSON(text []byte) error {
	if err := json.Unmarshal(text, &s.Params); err != nil {
		return err
	}
	s.Kind, s.Name = s.Text("kind"), s.Text("name")
	delete(s.Params, "kind")
	delete(s.Params, "name")
	return nil
}

// Counters hold the true work of a trial. A problem without samples counts as one sample.
type Counters struct {
	Iterations      int `json:"iterations"`
	Evaluations     int `json:"evaluations"` // calls for a value, a gradient or a Hessian
	SampleGradients int `json:"sample_gradients"`
	SampleValues    int `json:"sample_values"`    // samples in calls for a value alone
	SampleVariances int `json:"sample_variances"` // samples whose gradient was projected on a vector
	SampleHessians  int `json:"sample_hessians"`
}

// Timing says what the clock measured, and how.
type Timing struct {
	Seconds float64 `json:"seconds"` // the median of Samples
	// Samples holds the time of each repetition. Only short trials are repeated.
	Samples []float64 `json:"samples"`
	Phases  Phases    `json:"phases"`
	// Transport is the part of Phases.Update that an external optimizer's data spent between processes.
	Transport float64 `json:"transport,omitempty"`
	// Allocations counts heap objects, all of them in the optimizer's set-up unless a step allocates.
	// It is known only when one job runs.
	Allocations *int      `json:"allocations,omitempty"`
	Jobs        int       `json:"jobs"` // trials that ran at once
	Started     time.Time `json:"started"`
}

// Retime stretches all of a record's times, so that the whole takes so many seconds.
func (r *Record) Retime(seconds float64) {
	t, factor := &r.Timing, seconds/r.Timing.Seconds
	t.Seconds, t.Samples = seconds, []float64{seconds}
	t.Phases = t.Phases.Splitting(seconds)
	t.Transport *= factor
	for _, column := range []Column{r.Trace[Seconds], r.Trace[NetSeconds]} {
		for row := range column {
			column[row] *= factor
		}
	}
}

// Phases split Timing.Seconds.
type Phases struct {
	Gradient   float64 `json:"gradient"`    // gradients and Hessians, but for those below
	LineSearch float64 `json:"line_search"` // values alone, and the gradients of repeated trials
	Variance   float64 `json:"variance"`    // per-sample statistics
	Update     float64 `json:"update"`      // all the rest: set-up, sampling, direction and step
}

// PhaseNames follows the order of [Phases.List].
var PhaseNames = [...]string{"gradient", "line search", "variance", "update"}

// List returns the seconds of each phase.
func (p Phases) List() [len(PhaseNames)]float64 {
	return [...]float64{p.Gradient, p.LineSearch, p.Variance, p.Update}
}

// Plus adds two times, phase by phase.
func (p Phases) Plus(q Phases) Phases {
	return Phases{p.Gradient + q.Gradient, p.LineSearch + q.LineSearch, p.Variance + q.Variance, p.Update + q.Update}
}

// Splitting divides so many seconds in the same shares. No time has no shares, and stays as it is.
func (p Phases) Splitting(seconds float64) Phases {
	total := p.Gradient + p.LineSearch + p.Variance + p.Update
	if total == 0 {
		return p
	}
	scale := seconds / total
	return Phases{scale * p.Gradient, scale * p.LineSearch, scale * p.Variance, scale * p.Update}
}

// Build names the program that made a record.
type Build struct {
	ID     string `json:"id"` // the executable's SHA-256
	Commit string `json:"commit,omitempty"`
	Dirty  bool   `json:"dirty,omitempty"`
	Go     string `json:"go"`
}

// Machine names where a record was made.
type Machine struct {
	CPU    string `json:"cpu"`
	Kernel string `json:"kernel"` // avx512, avx2 or portable
	OS     string `json:"os"`
	Arch   string `json:"arch"`
}
