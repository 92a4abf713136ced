package problems

import (
	"math"
	"slices"

	"example.com/optbench/dataset"
	"example.com/optbench/network"
	"example.com/optbench/random"
	"example.com/optbench/results"
	"example.com/optbench/vec"
)

// NetworkParams are embedded in the parameters of a network.
type NetworkParams struct {
	L2        float64 `json:"l2" default:"0" range:"[0, inf)" help:"adds (l2/2)‖w‖² over all parameters"`
	Precision string  `json:"precision" default:"float32" choices:"float32,float64" help:"the floating-point type of iterates and gradients"`
}

// A Network is a model's mean loss plus (l2/2)‖w‖².
type Network[T vec.Float] struct {
	net         *network.Network[T]
	classifies  bool
	l2          float64
	train, test split[T] // test is zero where there is no test set
}

type split[T vec.Float] struct {
	data *network.Data[T]
	all  []int32
	// hardestFirst is all in the order that settles a probe soonest.
	hardestFirst []int32
}

// NewNetwork builds a model on its samples. test may be nil.
func NewNetwork[T vec.Float](env Env, model network.Model, train, test *network.Data[T], l2 float64) (*Network[T], error) {
	net, err := network.New[T](model, env.Team)
	if err != nil {
		return nil, err
	}
	net.WhileScoring = env.failIfInterrupted // the final values on a long text take minutes
	n := &Network[T]{net: net, classifies: !model.Reconstructs, l2: l2}
	if n.train, err = n.newSplit(train); err == nil && test != nil {
		n.test, err = n.newSplit(test)
	}
	return n, err
}

func (n *Network[T]) newSplit(data *network.Data[T]) (split[T], error) {
	return split[T]{data, random.Indices(data.Rows()), random.Indices(data.Rows())}, n.net.Check(data)
}

// NewNetworkOn is [NewNetwork] on the rows of a table. Unless the model reconstructs them, they must have been loaded for classes.
func NewNetworkOn[T vec.Float](env Env, model network.Model, data *Data, l2 float64) (*Network[T], error) {
	convert := func(table *dataset.Table, classes []int32) *network.Data[T] {
		type key struct{ *dataset.Table }
		if table == nil {
			return nil
		}
		converted, _ := Shared(env, key{table}, func() (*network.Data[T], error) { return network.NewData[T](table, nil), nil })
		return converted.WithClasses(classes)
	}
	return NewNetwork(env, model, convert(data.Train, data.TrainClasses), convert(data.Test, data.TestClasses), l2)
}

// Dim is the number of parameters.
func (n *Network[T]) Dim() int { return n.net.Dim() }

// Start draws each tensor as its layer asks.
func (n *Network[T]) Start(seed int) []float64 {
	w := vec.New[float64](n.Dim())
	for _, p := range n.net.Parameters() {
		tensor := tensorOf(p)
		part := w[p.Offset:][:tensor.Size()]
		if outputs := p.Shape[0]; p.Deviation > 0 {
			purpose := "network weights"
			if tensor.Role == Embedding {
				purpose = p.Name // its layer has two tables, which may be of one shape
			}
			copy(part, random.New(purpose, seed, p.Layer, len(part)/outputs, outputs).Normals(len(part), p.Deviation))
		}
		for i := 0; i < len(part) && p.Mean != 0; i++ {
			part[i] += p.Mean
		}
	}
	return w
}

func tensorOf(p network.Parameter) Tensor {
	return Tensor{Name: p.Name, Role: Role(p.Role), Shape: slices.Clone(p.Shape), Offset: p.Offset, OutputsLast: p.OutputsLast}
}

// Tensors implements [Structured].
func (n *Network[T]) Tensors() (tensors []Tensor) {
	for _, p := range n.net.Parameters() {
		tensors = append(tensors, tensorOf(p))
	}
	return tensors
}

// Samples implements [FiniteSum].
func (n *Network[T]) Samples() int { return len(n.train.all) }

// Gradient implements [Problem].
func (n *Network[T]) Gradient(w, g []T) float64 { return n.BatchGradient(w, n.train.all, g) }

// Value implements [Valuer].
func (n *Network[T]) Value(w []T) float64 { return n.BatchValue(w, n.train.all) }

// BatchGradient implements [FiniteSum].
func (n *Network[T]) BatchGradient(w []T, rows []int32, g []T) float64 {
	return n.penalized(w, g, n.net.Gradient(w, n.train.data, rows, g, false))
}

// BatchValue implements [FiniteSum].
func (n *Network[T]) BatchValue(w []T, rows []int32) float64 {
	loss, _ := n.net.Score(w, n.train.data, rows)
	return loss + n.penaltyAt(w)
}

// penalized adds the penalty to a loss and to its gradient.
func (n *Network[T]) penalized(w, g []T, loss float64) float64 {
	n.addPenalty(g, w)
	return loss + n.penaltyAt(w)
}

func (n *Network[T]) addPenalty(g, w []T) {
	if n.l2 > 0 {
		vec.Axpy(g, n.l2, w)
	}
}

func (n *Network[T]) penaltyAt(w []T) float64 {
	if n.l2 == 0 {
		return 0
	}
	return float64(n.l2 / 2 * vec.Dot(w, w))
}

// TestSamples is 0 without a test set.
func (n *Network[T]) TestSamples() int { return len(n.test.all) }

// ScoreTest returns the mean loss, without the penalty, and the mean error on some of the test samples. The
// error is the share of wrong classes, or a reconstruction's squared distance.
func (n *Network[T]) ScoreTest(w []T, rows []int32) (loss, errors float64) {
	loss, errors = n.net.Score(w, n.test.data, rows)
	return loss, errors / float64(len(rows))
}

// TestMetrics implements [Scorer].
func (n *Network[T]) TestMetrics() []string {
	switch {
	case n.test.data == nil:
		return nil
	case n.classifies:
		return []string{results.TestLoss, results.TestAccuracy}
	}
	return []string{results.TestLoss}
}

// Score implements [Scorer].
func (n *Network[T]) Score(w []T) (loss, accuracy float64) {
	loss, wrong := n.net.Score(w, n.test.data, n.test.all)
	return loss, n.accuracy(wrong)
}

func (n *Network[T]) accuracy(wrong float64) float64 {
	return (float64(len(n.test.all)) - wrong) / float64(len(n.test.all))
}

// Misses relies on this: the rows not yet scored can only add loss and mistakes.
func (n *Network[T]) Misses(w []T, goal results.Goal) bool {
	const slack = 1 - 1e-7 // for the rounding of a sum in another order
	lossMisses := func(s split[T], penalty float64) bool {
		return n.net.Fails(w, s.data, s.hardestFirst, func(loss, _ float64) bool {
			return !goal.Met(slack * (loss/float64(len(s.all)) + penalty))
		})
	}
	switch {
	case goal.Metric == results.Loss:
		return lossMisses(n.train, n.penaltyAt(w))
	case n.test.data == nil:
		return false
	case goal.Metric == results.TestLoss:
		return lossMisses(n.test, 0)
	case goal.Metric == results.TestAccuracy:
		return n.net.Fails(w, n.test.data, n.test.hardestFirst, func(_, wrong float64) bool { return !goal.Met(n.accuracy(math.Floor(wrong))) })
	}
	return false
}
