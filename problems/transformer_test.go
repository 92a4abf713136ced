package problems

import (
	"context"
	"slices"
	"strings"
	"testing"
)

func TestALongTextIsAnnouncedOnce(t *testing.T) {
	for windows, want := range map[int]int{manyWindows: 0, manyWindows + 1: 1} {
		var notes []string
		p := transformerParams{TextParams: TextParams{dataFile(t, "text", strings.Repeat("ab", windows)), 0.1}, Layers: 1, Heads: 1, Width: 2, Context: 2}
		env := Env{Cache: new(Cache), Note: func(text string) { notes = append(notes, text) }}
		for _, env.Validation = range []float64{0.1, 0} {
			if _, err := newTransformer[float32](p, env); err != nil {
				t.Fatal(err)
			}
		}
		if notes = slices.DeleteFunc(notes, func(note string) bool { return !strings.Contains(note, "ends by scoring") }); len(notes) != want {
			t.Errorf("%d windows gave the notes %q", windows, notes)
		}
	}
}

func TestAnInterruptEndsTheScoring(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	p := transformerParams{TextParams: TextParams{dataFile(t, "text", strings.Repeat("ab", 50)), 0.1}, Layers: 1, Heads: 1, Width: 2, Context: 2}
	problem, err := newTransformer[float64](p, Env{Context: ctx})
	if err != nil {
		t.Fatal(err)
	}
	model := problem.(transformer[float64])
	model.Value(model.Start(0))
	interrupt()
	defer func() {
		if _, failed := recover().(Failure); !failed {
			t.Error("the scoring went on")
		}
	}()
	model.Value(model.Start(0))
}
