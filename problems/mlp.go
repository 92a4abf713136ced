package problems

import (
	"slices"

	"example.com/optbench/network"
	"example.com/optbench/vec"
)

func init() {
	Register("mlp", "a fully connected network with the cross-entropy loss, from He-normal weights and zero biases",
		newMLP[float32], newMLP[float64], Portable)
}

type mlpParams struct {
	ClassParams
	Hidden     []int  `json:"hidden" default:"[128]" range:"[1, 65536]" help:"the width of each hidden layer"`
	Activation string `json:"activation" default:"relu" choices:"relu,tanh,sigmoid" help:"the hidden layers' activation"`
	NetworkParams
}

type mlp[T vec.Float] struct {
	*DenseNetwork[T]
	last *evaluation[T] // that of the last full gradient; nil if none is kept
}

type evaluation[T vec.Float] struct {
	w    []T
	loss float64
}

// usesToRecall is how often a gradient must use the average weight, for a copy of the weights to be lost in its time.
const usesToRecall = 1000

func newMLP[T vec.Float](p mlpParams, env Env) (Problem[T], error) {
	data, err := p.Load(env)
	if err != nil {
		return nil, err
	}
	var layers []network.Layer
	for _, width := range p.Hidden {
		layers = append(layers, network.Dense{Outputs: width, Activation: p.Activation})
	}
	layers = append(layers, network.Dense{Outputs: data.ClassCount})
	n, err := NewDenseNetwork[T](env, network.Model{Input: network.Features(data.Train.Width()), Layers: layers}, data, p.L2)
	m := mlp[T]{DenseNetwork: n}
	if data.Train.Nonzeros() >= usesToRecall*data.Train.Width() {
		m.last = new(evaluation[T])
	}
	return m, err
}

// Gradient implements [Problem].
func (m mlp[T]) Gradient(w, g []T) float64 {
	loss := m.DenseNetwork.Gradient(w, g)
	if m.last != nil {
		m.last.w, m.last.loss = append(m.last.w[:0], w...), loss
	}
	return loss
}

// Recall implements [Recaller].
func (m mlp[T]) Recall(w []T) (loss float64, known bool) {
	if m.last == nil || !slices.Equal(m.last.w, w) {
		return 0, false
	}
	return m.last.loss, true
}

func (mlp[T]) CostlyGradient() {}
