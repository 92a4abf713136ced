package optimizers

import (
	"math"

	"example.com/optbench/random"
	"example.com/optbench/vec"
)

// BatchParams say which samples a gradient is taken on.
type BatchParams struct {
	Batch    int    `json:"batch" default:"128" range:"[1, 2e9]" help:"samples per gradient; the full gradient if the problem has no more than this"`
	Sampling string `json:"sampling" default:"shuffled" choices:"shuffled,independent" help:"a new order each epoch, whose last batch may be short; or draws with replacement"`
}

// FullBatch asks for the whole objective.
var FullBatch = BatchParams{Batch: math.MaxInt}

// A Sampler gives the rows of each batch in turn. The nil Sampler gives the whole objective.
type Sampler struct {
	stream         *random.Stream
	samples, batch int
	independent    bool
	rows           []int32 // the epoch's order, or the last independent draw
	next           int
}

// NewSampler returns nil if a batch would cover all samples.
func NewSampler[T vec.Float](run *Run[T], p BatchParams) *Sampler {
	if p.Batch >= run.Samples() {
		return nil
	}
	s := &Sampler{stream: run.Random("batches"), samples: run.Samples(), batch: p.Batch, independent: p.Sampling == "independent"}
	if s.independent {
		s.rows = make([]int32, s.batch)
	} else {
		s.rows = random.Indices(s.samples)
	}
	return s
}

// Next returns rows that are valid until the next call.
func (s *Sampler) Next() []int32 {
	switch {
	case s == nil:
		return nil
	case s.independent:
		for i := range s.rows {
			s.rows[i] = int32(s.stream.Below(s.samples))
		}
		return s.rows
	}
	rest := s.rows[s.next:]
	size := min(s.batch, len(rest))
	s.stream.Choose(rest, size)
	s.next = (s.next + size) % s.samples
	return rest[:size]
}

// PerEpoch is the number of batches in an epoch.
func (s *Sampler) PerEpoch() float64 {
	switch {
	case s == nil:
		return 1
	case s.independent:
		return float64(s.samples) / float64(s.batch)
	}
	return float64((s.samples + s.batch - 1) / s.batch)
}

// An OverlapSampler gives batches of distinct rows, each of which can start with the last rows of the
// one before.
type OverlapSampler struct {
	stream *random.Stream
	pool   []int32 // all rows, the batch first
	size   int

	// Ordered sampling reads one permutation after another, and puts off a row that the batch holds.
	permutation, unread, deferred []int32
	held                          []bool
}

// NewOverlapSampler draws new rows afresh or, if ordered, so that all are used equally often.
func NewOverlapSampler[T vec.Float](run *Run[T], ordered bool) *OverlapSampler {
	n := run.Samples()
	s := &OverlapSampler{stream: run.Random("batches"), pool: random.Indices(n)}
	if ordered {
		s.permutation, s.deferred, s.held = random.Indices(n), make([]int32, 0, n), make([]bool, n)
	}
	return s
}

// Next starts a batch with the last shared rows of the one before, and fills it up to size. These are
// at most half of that batch, or all of it.
func (s *OverlapSampler) Next(shared, size int) []int32 {
	if s.held != nil {
		for _, row := range s.pool[:s.size-shared] {
			s.held[row] = false
		}
	}
	for i := range shared {
		j := s.size - shared + i
		s.pool[i], s.pool[j] = s.pool[j], s.pool[i]
	}
	s.size = shared
	return s.Grow(size)
}

// Grow adds rows from outside the batch, and returns the whole batch.
func (s *OverlapSampler) Grow(size int) []int32 {
	if s.held == nil {
		s.stream.Choose(s.pool[s.size:], size-s.size)
		s.size = size
		return s.pool[:size]
	}
	waiting := s.deferred
	s.deferred = s.deferred[:0]
	for _, row := range waiting {
		s.offer(row, size)
	}
	for s.size < size {
		if len(s.unread) == 0 {
			s.unread = s.permutation
		}
		s.stream.Choose(s.unread, 1)
		s.offer(s.unread[0], size)
		s.unread = s.unread[1:]
	}
	return s.pool[:size]
}

func (s *OverlapSampler) offer(row int32, size int) {
	if s.held[row] || s.size == size {
		s.deferred = append(s.deferred, row)
		return
	}
	s.pool[s.size], s.held[row] = row, true
	s.size++
}
