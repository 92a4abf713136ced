package network

import (
	"fmt"

	"example.com/optbench/vec"
	"example.com/optbench/vec/kernel"
)

// Dense is a fully connected layer, applied at each position. Its parameters are a row of weights for each
// input, and then the biases. It reads a convolution's image by channel, row and column.
type Dense struct {
	Outputs    int
	Activation string // relu, tanh, sigmoid or gelu; by default none
	NoBias     bool
	Deviation  float64 // of the first weights; by default He's √(2/inputs)
}

func (Dense) isLayer() {}

// A dense step turns its deltas into the derivatives by its weighted sums.
type dense[T vec.Float] struct {
	at[T]
	inputs, outputs, offset int
	hasBias                 bool
	activation              activation[T]
}

func (p *plan[T]) addDense(layer Dense) error {
	p.flattenImage()
	d := &dense[T]{at: p.next(), inputs: p.current.width, outputs: layer.Outputs, hasBias: !layer.NoBias}
	parameters := []Parameter{{Name: "weights", Role: "matrix", Shape: []int{d.outputs, d.inputs}, OutputsLast: true, Deviation: orHe(layer.Deviation, d.inputs)}}
	if d.hasBias {
		parameters = append(parameters, biases(d.outputs))
	}
	var err error
	if d.activation, err = activationNamed[T](layer.Activation); err != nil {
		return err
	}
	if d.offset, err = p.addWeights(parameters...); err != nil {
		return err
	}
	saves := 0
	if d.activation.savesSlope {
		saves = d.outputs
	}
	p.addStep(d, shape{positions: p.current.positions, width: d.outputs}, saves)
	return nil
}

func (d *dense[T]) weights(w []T) kernel.Matrix[T] { return packed(w[d.offset:], d.inputs, d.outputs) }

// bias repeats the biases in so many rows. Without any, it is the zero Matrix.
func (d *dense[T]) bias(w []T, rows int) kernel.Matrix[T] {
	if !d.hasBias {
		return kernel.Matrix[T]{}
	}
	return kernel.Matrix[T]{Data: w[d.offset+d.inputs*d.outputs:][:d.outputs], Rows: rows, Cols: d.outputs}
}

func (d *dense[T]) forward(w *worker[T]) {
	z := w.outputs(d.l)
	if d.weigh(w, z); d.activation.savesSlope {
		kernel.GELU(z.Flat(), w.saved(d.l).Flat())
	} else {
		d.activation.apply(z.Flat())
	}
}

// weigh sets sums to the inputs times the job's weights, plus its biases.
func (d *dense[T]) weigh(w *worker[T], sums kernel.Matrix[T]) {
	weights, bias := d.weights(w.w), d.bias(w.w, sums.Rows)
	if d.l == 0 && w.gathered.isSparse {
		w.space.SparseProduct(sums, bias, &w.batch, weights)
	} else {
		w.space.Product(sums, bias, w.inputs(d.l), weights)
	}
}

func (d *dense[T]) backward(w *worker[T]) { d.backThrough(w, d.weights(w.w)) }

func (d *dense[T]) backThrough(w *worker[T], weights kernel.Matrix[T]) {
	deltas := w.deltas(d.l)
	if d.activation.savesSlope {
		kernel.Mul(deltas.Flat(), deltas.Flat(), w.saved(d.l).Flat())
	} else {
		d.activation.back(deltas.Flat(), w.outputs(d.l).Flat())
	}
	if d.l > 0 {
		w.space.ProductByTransposed(w.deltas(d.l-1), kernel.Matrix[T]{}, deltas, weights)
	}
}

func (d *dense[T]) addGradient(w *worker[T]) {
	g, deltas := d.weights(w.g), w.deltas(d.l)
	if d.l == 0 && w.gathered.isSparse {
		w.addSparseOuters(g, deltas)
	} else if from, to := w.share(d.inputs); from < to {
		w.addOuters(g.Slice(from, to), w.inputs(d.l).Columns(from, to), deltas, w.add)
	}
	if d.hasBias && w.id == d.l%w.workers {
		w.addRows(d.bias(w.g, 1).Data, deltas, w.add)
	}
}

type activation[T vec.Float] struct {
	apply func(z []T)
	back  func(delta, output []T) // multiplies by the derivative
	// The second derivative over the first is bend + bendSlope·output.
	bend, bendSlope float64
	savesSlope      bool // GELU's derivative does not follow from its output
}

func activationNamed[T vec.Float](name string) (activation[T], error) {
	switch name {
	case "":
		return activation[T]{apply: func([]T) {}, back: func(_, _ []T) {}}, nil
	case "relu":
		return activation[T]{apply: kernel.ReLU[T], back: kernel.ReLUBack[T]}, nil
	case "tanh":
		return activation[T]{apply: kernel.Tanh[T], back: kernel.TanhBack[T], bendSlope: -2}, nil
	case "sigmoid":
		return activation[T]{apply: kernel.Sigmoid[T], back: kernel.SigmoidBack[T], bend: 1, bendSlope: -2}, nil
	case "gelu":
		return activation[T]{savesSlope: true}, nil
	}
	return activation[T]{}, fmt.Errorf("there is no activation %q: they are relu, tanh, sigmoid and gelu", name)
}
