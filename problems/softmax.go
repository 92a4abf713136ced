package problems

import (
	"example.com/optbench/internal/network"
	"example.com/optbench/results"
	"example.com/optbench/vec"
)

func init() {
	Register("softmax", "multinomial logistic regression, with weights for every class", newSoftmax[float32], newSoftmax[float64])
}

type softmaxParams struct {
	ClassParams
	LinearParams
}

// softmax is a network with no hidden layer.
type softmax[T vec.Float] struct {
	*classifier[T]
	env  Env
	data *sampleData
}

func newSoftmax[T vec.Float](p softmaxParams, env Env) (Problem[T], error) {
	data, err := p.load(env)
	if err != nil {
		return nil, err
	}
	c, err := newClassifier[T](env, data, network.Shape{Widths: []int{data.Train.Width(), data.classes}, Bias: p.Intercept}, p.L2)
	return softmax[T]{c, env, data}, err
}

func (s softmax[T]) Start(int) []float64 { return make([]float64, s.shape.Dim()) }

// Facts rest on Böhning's bound: the Hessian of the loss in the scores, diag(p) − ppᵀ, is at most I/2.
func (s softmax[T]) Facts() results.Facts {
	return spectrumOf(s.env, s.data, s.shape.Bias).facts(0.5, s.l2)
}
