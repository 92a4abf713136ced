package analysis

import (
	"slices"
	"testing"

	"example.com/optbench/results"
	"example.com/optbench/results/fixture"
)

func fast() *results.Cell { return cellOf("fast", 100, 101, 102, 103, 104, 105) }
func slow() *results.Cell { return cellOf("slow", 200, 210, 220, 230, 240, 250) }

// losing makes each seed lose the target again, and keep it from an iteration on, or never if that is nil.
func losing(cell *results.Cell, held *int) *results.Cell {
	for _, r := range cell.Records {
		r.Reached[results.Loss] = results.Crossing{Iteration: r.Reached[results.Loss].Iteration, Held: held}
	}
	return cell
}

// disturbing takes a share of the time from the first seeds.
func disturbing(cell *results.Cell, seeds int, share float64) *results.Cell {
	for _, r := range cell.Records[:seeds] {
		r.Timing.Lost = share * r.Timing.Seconds
	}
	return cell
}

// tunedPast gives a cell a tuning that chose 8 over 32 for a key, though a pass then took longer. The
// loser was outpaced where the winner met the target, or met it after a tenth more passes.
func tunedPast(cell *results.Cell, key string, pace float64, outpaced bool) *results.Cell {
	winner, loser := fixture.Record("p", "", 0, 200), fixture.Record("p", "", 0, 220)
	winner.Resolved, loser.Resolved = map[string]float64{"lr": 8}, map[string]float64{"lr": 32}
	loser.Retime(pace)
	if outpaced {
		loser.Status, loser.Reached, loser.Timing.Seconds = results.Outpaced, nil, 0.2*pace
	}
	t := &results.Tuning{By: results.Passes, Metric: results.Loss}
	t.Candidates = []results.Candidate{
		t.Score(results.Params{key: []byte("8")}, []*results.Record{winner}), t.Score(results.Params{key: []byte("32")}, []*results.Record{loser}),
	}
	cell.Tuning = t
	return cell
}

func TestRace(t *testing.T) {
	miss, diverge := fixture.Miss, fixture.Diverge
	stopEarly := func(r *results.Record) { r.Trace[results.Iteration] = results.Column{0, 25, 50} }
	slowWith := func(change func(*results.Record)) *results.Cell { return fixture.With(slow(), change) }
	exact := func(iterations float64) *results.Cell {
		return fixture.With(cellOf("e", iterations), fixture.FullBatch)
	}
	ten := func(iterations float64) *results.Cell {
		return cellOf("t", slices.Repeat([]float64{iterations}, 10)...)
	}
	const count, time = results.Iteration, results.Seconds
	for name, c := range map[string]struct {
		a, b *results.Cell
		axis string
		want Verdict
	}{
		"clear":                 {slow(), fast(), count, Won},
		"rival diverges":        {cellOf("b", diverge, diverge, 300, diverge, miss, miss), fast(), count, Won},
		"within the spacing":    {cellOf("b", 104, 105, 106, 107, 108, 109), fast(), count, TooClose},
		"just past it":          {cellOf("b", 106, 107, 108, 109, 110, 111), fast(), count, Won},
		"one seed of six lost":  {cellOf("b", 200, 210, 220, 230, 240, 104), fast(), count, Uncertain},
		"one of six tied":       {cellOf("b", 200, 210, 220, 230, 240, 105), fast(), count, Uncertain},
		"one seed of ten lost":  {cellOf("b", 50, 200, 200, 200, 200, 200, 200, 200, 200, 200), ten(100), count, Won},
		"two seeds of ten lost": {cellOf("b", 50, 50, 200, 200, 200, 200, 200, 200, 200, 200), ten(100), count, Uncertain},
		"paired, with overlap":  {cellOf("a", 10, 20, 40, 80, 160, 320), cellOf("b", 12, 24, 48, 96, 192, 384), count, Won},
		"five seeds":            {cellOf("a", 1, 2, 3, 4, 5), cellOf("b", 70, 80, 90, 91, 92), count, TooFewSeeds},
		"nobody":                {cellOf("a", 1, miss), cellOf("b", miss, diverge), count, Unreached},
		"alone":                 {fast(), cellOf("b"), count, Unopposed},
		"smaller budget":        {fast(), fixture.With(cellOf("b", miss, miss, miss, miss, miss, miss), stopEarly), count, CutShort},
		"exact counts":          {exact(10), exact(20), count, Won},
		"times aren't exact":    {exact(10), exact(20), time, TooFewSeeds},

		"other CPU":         {fast(), slowWith(func(r *results.Record) { r.Machine.CPU = "x" }), time, MixedClocks},
		"other kernel":      {fast(), slowWith(func(r *results.Record) { r.Machine.Kernel = "x" }), time, MixedClocks},
		"other device":      {fast(), slowWith(func(r *results.Record) { r.Machine.Device = "x" }), time, MixedClocks},
		"other threads":     {fast(), slowWith(func(r *results.Record) { r.Threads = 2 }), time, MixedClocks},
		"other jobs":        {fast(), slowWith(func(r *results.Record) { r.Timing.Jobs = 2 }), time, MixedClocks},
		"more cores":        {fast(), slowWith(func(r *results.Record) { r.Timing.Cores = 1.5 }), time, MixedClocks},
		"one core":          {fast(), slowWith(func(r *results.Record) { r.Timing.Cores = 1.02 }), time, Won},
		"counts on any CPU": {fast(), slowWith(func(r *results.Record) { r.Machine.CPU = "x" }), count, Won},

		"other build":         {fast(), slowWith(func(r *results.Record) { r.Build.ID = "x" }), time, MixedBuilds},
		"counts of any build": {fast(), slowWith(func(r *results.Record) { r.Build.ID = "x" }), count, Won},
		"half is transport":   {fast(), slowWith(func(r *results.Record) { r.Timing.Transport = 0.55 }), time, Transported},
		"little transport":    {fast(), slowWith(func(r *results.Record) { r.Timing.Transport = 0.3 }), time, Won},

		"lost for good":          {losing(fast(), nil), slow(), count, Unsteady},
		"kept only later":        {losing(fast(), new(300)), slow(), time, Unsteady},
		"kept soon enough":       {losing(fast(), new(150)), slow(), count, Won},
		"only the rival loses":   {fast(), losing(slow(), nil), count, Won},
		"disturbed":              {fast(), disturbing(slow(), 1, 0.06), time, Disturbed},
		"hardly disturbed":       {fast(), disturbing(slow(), 6, 0.04), time, Won},
		"enough calm seeds":      {disturbing(ten(100), 4, 0.5), ten(200), time, Won},
		"counts when disturbed":  {fast(), disturbing(slow(), 6, 0.5), count, Won},
		"a faster batch":         {fast(), tunedPast(slow(), "batch", 0.7, false), time, Mistuned},
		"counts are tuned":       {fast(), tunedPast(slow(), "batch", 0.7, false), count, Won},
		"no faster batch":        {fast(), tunedPast(slow(), "batch", 0.9, false), time, Won},
		"a rate costs nothing":   {fast(), tunedPast(slow(), "lr", 0.7, false), time, Won},
		"the leader's shortcut":  {tunedPast(fast(), "batch", 0.7, false), slow(), time, Won},
		"might have been faster": {fast(), tunedPast(slow(), "batch", 0.4, true), time, Mistuned},
		"would still have lost":  {fast(), tunedPast(slow(), "batch", 0.7, true), time, Won},
	} {
		if race := RunRace(Works([]*results.Cell{c.a, c.b}, fixture.Goal, c.axis)); race.Verdict != c.want {
			t.Errorf("%s: verdict %d, want %d", name, race.Verdict, c.want)
		}
	}
}

func TestAWinnerBeatsEveryRival(t *testing.T) {
	leader, erratic := fast(), cellOf("erratic", 50, 60, 300, 310, 320, 330)
	if race := RunRace(Works([]*results.Cell{slow(), leader}, fixture.Goal, results.Seconds)); race.Verdict != Won || race.Leader.Cell != leader {
		t.Errorf("verdict %d for %s", race.Verdict, race.Leader.Cell.Optimizer.Text)
	}
	if race := RunRace(Works([]*results.Cell{slow(), erratic, leader}, fixture.Goal, results.Seconds)); race.Verdict != Uncertain || race.Unbeaten.Cell != erratic {
		t.Errorf("verdict %d", race.Verdict)
	}
}

func TestARivalsToleranceIsNoDefeat(t *testing.T) {
	goal, miss := results.Goal{Metric: results.Gap, Level: fixture.Goal.Level}, fixture.Miss
	for convex, want := range map[bool]Verdict{true: CutShort, false: Won} {
		toGap := func(r *results.Record) {
			r.Target, r.Trace[results.Gap] = results.Target{Gap: &goal.Level}, r.Trace[results.Loss]
		}
		early := fixture.With(cellOf("early", miss, miss, miss, miss, miss, miss), func(r *results.Record) {
			r.Status, r.Facts.Convex, r.Trace[results.Iteration] = results.Converged, convex, results.Column{0, 5, 10}
		})
		if race := RunRace(Works([]*results.Cell{fixture.With(fast(), toGap), fixture.With(early, toGap)}, goal, results.Iteration)); race.Verdict != want {
			t.Errorf("convex is %t: verdict %d, want %d", convex, race.Verdict, want)
		}
	}
}
