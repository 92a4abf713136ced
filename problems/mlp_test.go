package problems

import (
	"os"
	"path/filepath"
	"testing"

	"example.com/optbench/network"
	"example.com/optbench/vec"
)

func TestMLPRecallsOnlyItsLastFullGradient(t *testing.T) {
	problem, err := classifierOf[float32](Env{}, "mlp", map[string]any{"samples": 5000, "hidden": []int{7}, "l2": 0.1})
	if err != nil {
		t.Fatal(err)
	}
	m := problem.(mlp[float32])
	w, g := vec.Convert[float32](m.Start(0)), make([]float32, m.Dim())
	if _, known := m.Recall(w); known {
		t.Error("it recalls a loss before any gradient")
	}
	m.Gradient(w, g)
	m.BatchGradient(w, []int32{0}, g)
	if loss, known := m.Recall(w); !known || loss != m.Value(w) {
		t.Errorf("it recalls %v (%v), and the loss is %v", loss, known, m.Value(w))
	}
	w[len(w)-1]++
	if _, known := m.Recall(w); known {
		t.Error("it recalls the loss of an iterate that has moved")
	}
}

func TestNetworksShareTheFeaturesOfTheirData(t *testing.T) {
	path := filepath.Join(t.TempDir(), "rows.csv")
	if err := os.WriteFile(path, []byte("x,y,label\n0,1,0\n1,0.5,1\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	env, conversions := Env{Cache: new(Cache)}, 0
	for _, kind := range []string{"autoencoder", "mlp"} {
		if _, err := classifierOf[float32](env, kind, map[string]any{"data": path, "hidden": []int{2}}); err != nil {
			t.Fatal(err)
		}
	}
	for _, build := range env.Cache.entries.Range {
		if _, converts := build.(func() (*network.Data[float32], error)); converts {
			conversions++
		}
	}
	if conversions != 1 {
		t.Errorf("the table was converted %d times", conversions)
	}
}
