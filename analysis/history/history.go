// Package history follows time per pass and work to target over many builds, and finds where they changed.
//
// [Load] reduces each results folder to a [Build], and [Of] lines the builds up in the order of their
// commits. Work is counted, so it is judged like a comparison of two runs, against the last level that
// changed. Time is noisy, and a machine's speed wanders, so each optimizer's is taken relative to the others
// in its build, and searched for steps and drifts with the build as the unit of noise. docs/history.md has
// the details.
package history

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"example.com/optbench/analysis"
	"example.com/optbench/internal/order"
)

// A History holds builds in the order of their commits.
type History struct {
	Builds []*Build
	Groups []*Group
	// Machines describes the conditions under which times were taken. A [Group] refers to one, from 1.
	Machines []string
	// Threshold is the least change of time that counts, as a share.
	Threshold float64
}

// A Group holds one quantity of one problem, for all optimizers whose numbers may be compared.
type Group struct {
	Problem  string
	Quantity string // [TimePerPass], or the passes to a goal
	Machine  int    // 0 for work that is the same on every machine
	Series   []*Series
	// Shared holds the changes of time that all its optimizers made together.
	Shared []Change
}

// TimePerPass is the quantity of each group that holds times.
const TimePerPass = "time per pass"

// Timed reports whether the group holds times.
func (g *Group) Timed() bool { return g.Quantity == TimePerPass }

// Title names the quantity and its machine.
func (g *Group) Title() string {
	if g.Machine == 0 {
		return g.Quantity
	}
	return fmt.Sprintf("%s, machine %d", g.Quantity, g.Machine)
}

// A Series is one optimizer's part of a group.
type Series struct {
	Optimizer string
	Points    []Point
	Changes   []Change
	// Unjudged says why the series was not searched for changes, or is empty.
	Unjudged string
}

// A Point is what one build measured, over its seeds.
type Point struct {
	Build int // its place in History.Builds
	analysis.Estimate
	// Relative is a time over that of the other optimizers, scaled to start near 1. Without others it is NaN.
	Relative float64

	setting    string          // differs if the trials' parameters do
	passes     float64         // of the whole trial; 0 if a clock may have ended it
	bySeed     map[int]float64 // the work to the goal
	repeatable bool            // it drew no samples
	censored   bool            // a clock ended a trial that had not met the goal
}

// A Change leads from one level to another. From is the last build at the old level, and To the first at the new.
type Change struct {
	From, To      int
	Before, After float64
	Drift         bool    // it took several builds
	P             float64 // before the correction for the number of series; 0 if it rests on no test
	Answer        Answer
	Reconfigured  bool // the trials' parameters changed too
}

// Ratio is the new level over the old.
func (c Change) Ratio() float64 { return c.After / c.Before }

// An Answer judges a change.
type Answer string

// Only Worse is an alarm.
const (
	Worse         Answer = "WORSE"
	Undone        Answer = "worse, since undone"
	Better        Answer = "better"
	TooFewSeeds   Answer = "too few seeds to tell"
	OthersChanged Answer = "the others changed"
	MachineOrCode Answer = "the machine, or shared code"
)

// Of orders some builds, and finds the changes among them. A run that is given twice counts once.
func Of(builds []*Build, threshold float64) (*History, error) {
	builds = slices.SortedStableFunc(slices.Values(builds), compareBuilds)
	builds = slices.CompactFunc(builds, func(a, b *Build) bool { return a.seals == b.seals })
	if len(builds) < 2 {
		return nil, errors.New("a history needs the results of two builds or more")
	}
	h := &History{Builds: builds, Threshold: threshold}
	h.gather()
	h.judgeTimes()
	h.judgeWork()
	return h, nil
}

// gather sorts the builds' measurements into groups, with those of a problem together.
func (h *History) gather() {
	var all []measurement
	tasks := map[string]string{} // the latest, by problem
	for i, build := range h.Builds {
		for _, m := range build.measurements {
			m.Build, m.task = i, cmp.Or(m.task, tasks[m.problem])
			tasks[m.problem] = m.task
			all = append(all, m)
		}
	}
	for _, ofProblem := range order.GroupBy(all, func(m measurement) string { return m.problem }) {
		var groups []*Group
		for variant, ofTask := range order.GroupBy(ofProblem, func(m measurement) string { return m.task }) {
			for _, alike := range order.GroupBy(ofTask, func(m measurement) scale { return m.scale }) {
				g := &Group{Problem: alike[0].problem, Quantity: alike[0].quantity, Machine: h.number(alike[0].machine)}
				if variant > 0 {
					g.Problem += fmt.Sprintf(" (version %d)", variant+1)
				}
				for _, own := range order.GroupBy(alike, func(m measurement) string { return m.optimizer }) {
					s := &Series{Optimizer: own[0].optimizer}
					for _, m := range own {
						s.Points = append(s.Points, m.Point)
					}
					g.Series = append(g.Series, s)
				}
				groups = append(groups, g)
			}
		}
		rank := map[bool]int{true: 0, false: 1} // times come first
		slices.SortStableFunc(groups, func(a, b *Group) int {
			return cmp.Or(cmp.Compare(a.Problem, b.Problem), rank[a.Timed()]-rank[b.Timed()], a.Machine-b.Machine)
		})
		h.Groups = append(h.Groups, groups...)
	}
}

// number returns a machine's number, and gives a new one the next.
func (h *History) number(machine string) int {
	if machine != "" && !slices.Contains(h.Machines, machine) {
		h.Machines = append(h.Machines, machine)
	}
	return slices.Index(h.Machines, machine) + 1
}

// add notes a change between two of the series' points.
func (s *Series) add(from, to Point, c Change) {
	c.From, c.To, c.Reconfigured = from.Build, to.Build, from.setting != to.setting
	if c.Answer == "" && c.After > c.Before {
		c.Answer = Worse
	}
	c.Answer = cmp.Or(c.Answer, Better)
	s.Changes = append(s.Changes, c)
}

// forgive marks the changes for the worse that later ones have taken back.
func (s *Series) forgive(rose func(from, to float64) bool) {
	for i, c := range s.Changes {
		if c.Answer == Worse && !rose(c.Before, s.Changes[len(s.Changes)-1].After) {
			s.Changes[i].Answer = Undone
		}
	}
}

// An Alarm is a change for the worse that still stands.
type Alarm struct {
	*Group
	Optimizer string
	Change
}

// Alarms lists them all.
func (h *History) Alarms() (alarms []Alarm) {
	for _, g := range h.Groups {
		for _, s := range g.Series {
			for _, c := range s.Changes {
				if c.Answer == Worse {
					alarms = append(alarms, Alarm{g, s.Optimizer, c})
				}
			}
		}
	}
	return alarms
}

// Passed reports whether there is no alarm, and no folder was edited.
func (h *History) Passed() bool {
	return len(h.Alarms()) == 0 && !slices.ContainsFunc(h.Builds, func(b *Build) bool { return len(b.Faults) > 0 })
}
