// Package network computes the loss and the gradient of a network that is composed of layers. For one of
// [Dense] layers alone, it also gives curvature, and statistics of the per-sample gradients.
//
// A batch is taken a block of samples at a time. First the workers split the block's samples, and pass
// them forward and backward. Then they split the weights, and add the block to their gradient.
// Every sum runs in index order, or over fixed groups of samples, so neither blocks nor workers change a bit of any result.
// A long batch is first cut into segments, by its length alone, whose gradients are added in order.
package network

import (
	"errors"
	"fmt"
	"slices"

	"example.com/optbench/vec"
	"example.com/optbench/vec/kernel"
	"example.com/optbench/vec/team"
)

// A Network holds the scratch space for one model. It belongs to the goroutine that owns its team.
type Network[T vec.Float] struct {
	// WhileScoring, if set, is called before each block of a Score, which it may end by a panic.
	// Any of the team's goroutines may call it.
	WhileScoring func()

	*plan[T]
	model  Model
	layers []*dense[T] // the steps, if the network has curvature
	team   *team.Team
	crew   []*worker[T]
	one    []T

	scratch block[T]
	kept    []*block[T]
	round   round[T]

	expansion       *expansion[T] // nil before the first Expand
	view, revisited block[T]      // of the expansion
	tangent         tangent[T]
	fisher          fisher[T]

	// The arguments of the team's current job.
	w, g     []T
	backward bool
	gathered gathered[T]
	block    *block[T]
	add      bool // g already holds the earlier blocks
}

// New returns a network that splits its work over a team, which may be nil.
func New[T vec.Float](model Model, workers *team.Team) (*Network[T], error) {
	p, err := newPlan[T](model, workers.Size())
	if err != nil {
		return nil, err
	}
	n := &Network[T]{plan: p, model: model, team: workers, one: []T{1}}
	for id := range workers.Size() {
		w := &worker[T]{Network: n, id: id, space: kernel.NewWorkspace[T](), head: new(softmaxHead[T])}
		if model.Reconstructs {
			w.head = newPixelHead[T](model.Input.width)
		}
		n.crew = append(n.crew, w)
	}
	for _, s := range p.steps {
		d, ok := s.(*dense[T])
		if !ok || d.activation.savesSlope {
			n.layers = nil
			break
		}
		n.layers = append(n.layers, d)
	}
	return n, nil
}

// Dim is the number of parameters.
func (n *Network[T]) Dim() int { return n.dim }

// Parameters lists the parts of the network's vector, in order.
func (n *Network[T]) Parameters() []Parameter { return n.parameters }

// Check refuses data that the model cannot read, or whose targets it cannot give.
func (n *Network[T]) Check(data *Data[T]) error {
	in, outputs := n.model.Input, n.current.width
	switch {
	case data.Rows() == 0:
		return errors.New("there are no samples")
	case in.width != data.width() || in.positions != max(1, data.context):
		return fmt.Errorf("the network reads %d × %d numbers, and a sample has %d × %d", in.positions, max(1, in.width), max(1, data.context), max(1, data.width()))
	case data.context > 0:
		if symbols := int(slices.Max(data.text)) + 1; symbols > min(n.symbols.count, outputs) {
			return fmt.Errorf("the text has %d symbols, more than the network knows", symbols)
		}
	case n.model.Reconstructs:
		if !(data.least >= 0 && data.most <= 1) {
			return fmt.Errorf("the features run from %.4g to %.4g, but a reconstruction's loss needs them between 0 and 1, like pixels", data.least, data.most)
		}
	case len(data.classes) != data.Rows() || slices.Min(data.classes) < 0 || int(slices.Max(data.classes)) >= outputs:
		return fmt.Errorf("each sample needs one of the network's %d classes", outputs)
	}
	return nil
}

// HasCurvature reports whether all layers are [Dense], with no GELU, and the last has no activation. Only
// then can the network keep rows, and be expanded.
func (n *Network[T]) HasCurvature() bool {
	return n.layers != nil && n.model.Layers[len(n.layers)-1].(Dense).Activation == ""
}

// A worker's part of a block has at most so many rows, which keeps a layer's work within its second-level
// cache, and so many numbers.
const (
	rowsPerWorker    = 256
	numbersPerWorker = 1 << 23
)

func (n *Network[T]) blockRows() int {
	positions, numbers := n.model.Input.positions, 0
	for l, outputs := range n.shapes {
		numbers += positions * (2*outputs.width + n.saves[l])
	}
	return max(1, min(rowsPerWorker/positions, numbersPerWorker/numbers)/n.group) * n.group * n.team.Active()
}

// Gradient sets g to the gradient of the mean loss over some rows, and returns that loss.
// If keep is set, the rows join the kept ones, which must all be from the same data.
func (n *Network[T]) Gradient(w []T, data *Data[T], rows []int32, g []T, keep bool) float64 {
	return n.sum(sweep[T]{w: w, data: data, rows: rows, keep: keep}, g).loss / float64(len(rows))
}

// segmentGradient sets g to the part of a batch's gradient that comes from some of its rows, and
// returns their summed loss.
func (n *Network[T]) segmentGradient(s *sweep[T], from, to int, g []T) (loss float64) {
	n.g, n.add = g, false
	n.prepare(s.w, true)
	for part := range slices.Chunk(s.rows[from:to], n.blockRows()) {
		b := &n.scratch
		if s.keep {
			b = n.nextKept()
		} else if s.expansion != nil {
			b = n.window(s.expansion, from, from+len(part))
		}
		n.pass(b, s.data, part, len(s.rows))
		loss = b.addValues(loss)
		n.add, from = true, from+len(part)
	}
	for _, s := range n.steps {
		s.finish(g)
	}
	return loss
}

// Score returns the mean loss over some rows, to the same bits as Gradient, and the sum of their errors.
// A classifier's error is 1 for a wrong class, and a reconstruction's is its squared distance.
func (n *Network[T]) Score(w []T, data *Data[T], rows []int32) (loss, wrong float64) {
	total := n.sum(sweep[T]{w: w, data: data, rows: rows, whileScoring: n.WhileScoring}, nil)
	return total.loss / float64(len(rows)), total.wrong
}

// segmentScore scores some rows of a batch.
func (n *Network[T]) segmentScore(s *sweep[T], from, to int) (total totals) {
	n.prepare(s.w, false)
	for part := range slices.Chunk(s.rows[from:to], n.blockRows()) {
		if s.whileScoring != nil {
			s.whileScoring()
		}
		n.pass(&n.scratch, s.data, part, len(s.rows))
		total.loss = n.scratch.addValues(total.loss)
		for _, e := range n.scratch.errors[:len(part)] {
			total.wrong += e
		}
	}
	return total
}

// Fails scores rows until enough reports that the sums of the losses and errors so far settle the
// matter. It moves the rows with an error to the front, where the next call meets them first.
func (n *Network[T]) Fails(w []T, data *Data[T], rows []int32, enough func(loss, wrong float64) bool) bool {
	n.prepare(w, false)
	loss, wrong, front := 0.0, 0.0, 0
	for part := range slices.Chunk(rows, n.blockRows()) {
		n.pass(&n.scratch, data, part, len(rows))
		loss = n.scratch.addValues(loss)
		for i, e := range n.scratch.errors[:len(part)] {
			if wrong += e; e > 0 {
				rows[front], part[i] = part[i], rows[front]
				front++
			}
		}
		if enough(loss, wrong) {
			return true
		}
	}
	return false
}
