package problems

import (
	"fmt"
	"math"

	"example.com/optbench/network"
	"example.com/optbench/vec"
)

func init() {
	Register("transformer", "a small GPT that predicts each byte of a text from those before it, with the mean cross-entropy per byte",
		newTransformer[float32], newTransformer[float64], Portable, OnSubsets(bitsPerByte, Accuracy))
}

var bitsPerByte = TestMetric{Name: "bits_per_byte", Of: func(loss, _ float64) float64 { return loss / math.Ln2 }}

type transformerParams struct {
	TextParams
	Layers  int `json:"layers" default:"4" range:"[1, 128]" help:"blocks of attention and a dense network"`
	Heads   int `json:"heads" default:"4" range:"[1, 256]" help:"attention heads, which share the width equally"`
	Width   int `json:"width" default:"128" range:"[1, 8192]" help:"numbers at each position"`
	Context int `json:"context" default:"64" range:"[1, 4096]" help:"positions in a window; a sample is one window"`
	NetworkParams
}

func (p transformerParams) Validate() error {
	if p.Width%p.Heads != 0 {
		return fmt.Errorf("%d heads cannot share a width of %d equally", p.Heads, p.Width)
	}
	return nil
}

type transformer[T vec.Float] struct{ *Network[T] }

// manyWindows take the default model about a minute to score.
const manyWindows = 100_000

func newTransformer[T vec.Float](p transformerParams, env Env) (Problem[T], error) {
	text, err := p.Load(env)
	if err != nil {
		return nil, err
	}
	if min(len(text.Train), len(text.Test)) <= p.Context {
		return nil, fmt.Errorf("the text has %d bytes to train on and %d to test on, and each part needs a window of %d; take a longer text or a shorter context",
			len(text.Train), len(text.Test), p.Context+1)
	}
	if windows := (len(text.Train) + len(text.Test)) / p.Context; windows > manyWindows && env.Note != nil && env.Validation == 0 {
		env.Note(fmt.Sprintf("each trial ends by scoring all %d windows of the text, which takes a third as long as an epoch; "+
			"for trials much shorter than that, take a shorter text", windows))
	}
	const deviation = 0.02
	// The layers that write to the residual stream start smaller, so that their sum keeps its size.
	write := network.Dense{Outputs: p.Width, NoBias: true, Deviation: deviation / math.Sqrt(float64(2*p.Layers))}
	layers := []network.Layer{network.Embedding{Symbols: len(text.Symbols), Width: p.Width, Deviation: deviation}}
	for range p.Layers {
		layers = append(layers,
			network.Residual{
				network.Norm{},
				network.Dense{Outputs: 3 * p.Width, NoBias: true, Deviation: deviation},
				network.Attention{Heads: p.Heads},
				write,
			},
			network.Residual{
				network.Norm{},
				network.Dense{Outputs: 4 * p.Width, NoBias: true, Deviation: deviation, Activation: "gelu"},
				write,
			})
	}
	model := network.Model{Input: network.Windows(p.Context), Layers: append(layers, network.Norm{}, network.Unembedding{})}
	n, err := NewNetwork(env, model, network.NewWindows[T](text.Train, p.Context), network.NewWindows[T](text.Test, p.Context), p.L2)
	return transformer[T]{n}, err
}

func (transformer[T]) CostlyGradient() {}
