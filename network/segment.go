package network

import "example.com/optbench/vec"

// leastSegment rows cost about a hundred times as much as adding up their gradient.
const leastSegment = 2048

// segmentRows is the length of the equal segments of a batch.
func (d *Data[T]) segmentRows(batch int) int {
	// The rarer the features, the more rows it takes to pay for a pass over their weights.
	most := max(leastSegment, int(64/max(d.density, 1e-7)))
	return ceilDiv(batch, ceilDiv(batch, most))
}

// A sweep is a sum over the rows of a batch: its score or its gradient at w, or a matrix's product with w.
type sweep[T vec.Float] struct {
	w    []T
	data *Data[T]
	rows []int32
	keep bool
	// A gradient fills the expansion, if there is one, and a product reads it.
	expansion    *expansion[T]
	matrix       Curvature // 0 for a gradient
	whileScoring func()
}

// totals are the sums of some rows' losses and, in a score, of their errors.
type totals struct{ loss, wrong float64 }

// sum sets g to the sum of a sweep's segments. Without g, it only scores them.
func (n *Network[T]) sum(s sweep[T], g []T) (total totals) {
	r, rows, length := &n.round, len(s.rows), s.data.segmentRows(len(s.rows))
	r.sweep = s
	for done := 0; done < rows; {
		count := n.team.Active()
		if s.keep || rows-done <= (count-1)*length {
			count = 1 // which the workers share
		}
		parts := r.reserve(n, count)
		for _, p := range parts {
			p.from, p.to, p.g = done, min(done+length, rows), g
			if done > 0 && g != nil {
				p.g = p.ownVector(len(g))
			}
			done = p.to
		}
		if count == 1 {
			parts[0].run(n, &r.sweep)
		} else {
			n.team.Run(r)
		}
		for _, p := range parts {
			total.loss, total.wrong = total.loss+p.loss, total.wrong+p.wrong
			if g != nil && &p.g[0] != &g[0] {
				vec.Axpy(g, 1, p.g)
			}
		}
	}
	return total
}

// A round gives each worker a whole segment. That is faster than sharing blocks, whose deltas must
// travel from one core's cache to another's.
type round[T vec.Float] struct {
	sweep sweep[T]
	parts []*part[T]
}

type part[T vec.Float] struct {
	alone    *Network[T]
	from, to int
	g, own   []T
	totals
}

func (p *part[T]) run(n *Network[T], s *sweep[T]) {
	switch {
	case p.g == nil:
		p.totals = n.segmentScore(s, p.from, p.to)
	case s.matrix == 0:
		p.totals = totals{loss: n.segmentGradient(s, p.from, p.to, p.g)}
	default:
		n.segmentProduct(s, p.from, p.to, p.g)
	}
}

func (r *round[T]) reserve(n *Network[T], count int) []*part[T] {
	for len(r.parts) < count {
		alone, _ := New[T](n.model, nil) // n was built from the same model
		r.parts = append(r.parts, &part[T]{alone: alone})
	}
	return r.parts[:count]
}

func (p *part[T]) ownVector(dim int) []T {
	if p.own == nil {
		p.own = vec.New[T](dim)
	}
	return p.own
}

func (r *round[T]) Work(worker, _ int) {
	p := r.parts[worker]
	p.run(p.alone, &r.sweep)
}
