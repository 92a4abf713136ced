package results

import (
	"fmt"
	"maps"
	"slices"

	"example.com/optbench/internal/plural"
)

// maxFaults keeps the message on a ruined folder short.
const maxFaults = 8

// audit fills in Faults. Seals show any edit, but whoever edits can seal again, and format 1 had few.
// So the parts of the folder are held against each other too.
func (s *Study) audit() {
	if s.Edited {
		s.fault("%s was changed after the run", StudyFile)
	}
	s.auditRecords(s.Records())
	s.auditRecords(s.TuningRecords())
	if s.Source != "" {
		s.auditLists()
	}
	for _, cells := range s.ByProblem() {
		for _, cell := range cells {
			if fault := cell.tuningFault(cells); fault != "" {
				s.fault("in the tuning of %s, %s", cell, fault)
			}
			if name := cell.mixedCode(); name != "" {
				s.fault("the trials of %s did not all load the same %s", cell, name)
			}
		}
	}
	if more := len(s.Faults) - maxFaults; more > 1 {
		s.Faults = append(s.Faults[:maxFaults], fmt.Sprintf("and there are %d more faults", more))
	}
}

func (s *Study) fault(format string, args ...any) {
	s.Faults = append(s.Faults, fmt.Sprintf(format, args...))
}

func (c *Cell) String() string { return c.Optimizer.Text + " on " + c.Problem.Text }

func (s *Study) auditRecords(records []*Record) {
	edited := slices.DeleteFunc(records, func(r *Record) bool { return !r.Edited })
	if len(edited) == 0 {
		return
	}
	first := edited[0]
	s.fault("%s changed after the run, such as %s (%s)", plural.Count(len(edited), "record"), Path("", first.Folder(), first.ID), first.Alteration())
}

// auditLists holds the cells against the suite: they must be all of its matrix, and each must list one
// trial for each seed, of the problem and the optimizer that its labels name.
func (s *Study) auditLists() {
	suite, err := readSource(s.Source)
	if err != nil || len(s.Cells) == 0 {
		s.fault("%s holds no suite, or none of its trials", StudyFile)
		return
	}
	problems, optimizers := suite.byName("problem"), suite.byName("optimizer")
	seeds, seedAt := suite.seeds(len(s.Cells[0].Trials))
	var problemLabels []Label
	for _, cells := range s.ByProblem() {
		problem := cells[0].Problem
		problemLabels = append(problemLabels, problem)
		var labels []Label
		for _, cell := range cells {
			labels = append(labels, cell.Optimizer)
			if fault := cell.listFault(seeds, seedAt, problems[problem.Name], optimizers[cell.Optimizer.Name]); fault != "" {
				s.fault("for %s, %s lists %s", cell, StudyFile, fault)
			}
		}
		if name := miscounted(optimizers, labels, func(t sourceTable) bool { return t.runsOn(problem) }); name != "" {
			s.fault("%s does not list %s on %s as its suite does", StudyFile, name, problem.Text)
		}
	}
	if name := miscounted(problems, problemLabels, func(sourceTable) bool { return true }); name != "" {
		s.fault("%s does not list %s as its suite does", StudyFile, name)
	}
}

// miscounted returns a name that has more or fewer labels than its tables have settings, or "".
func miscounted(tables map[string][]sourceTable, labels []Label, applies func(sourceTable) bool) string {
	surplus := map[string]int{}
	for _, label := range labels {
		surplus[label.Name]++
	}
	for name, named := range tables {
		for _, table := range named {
			if applies(table) {
				surplus[name] -= table.settings()
			}
		}
	}
	maps.DeleteFunc(surplus, func(_ string, n int) bool { return n == 0 })
	if len(surplus) == 0 {
		return ""
	}
	return slices.Min(slices.Collect(maps.Keys(surplus)))
}

// listFault says what a cell lists that it should not, or returns "".
func (c *Cell) listFault(seeds int, seedAt func(int) int, problems, optimizers []sourceTable) string {
	if len(c.Trials) != seeds {
		return fmt.Sprintf("%d trials, where its suite has %d seeds", len(c.Trials), seeds)
	}
	records := c.Records
	for i, id := range c.Trials {
		if len(records) == 0 || records[0].ID != id {
			continue
		}
		r := records[0]
		switch records = records[1:]; {
		case r.Edited || c.Records[0].Edited: // that is a fault already
		case r.Seed != seedAt(i):
			return fmt.Sprintf("a trial of seed %d in the place of seed %d", r.Seed, seedAt(i))
		case !sameButForSeed(r.Trial, c.Records[0].Trial):
			return "trials that differ in more than their seed"
		case r == c.Records[0] && (!c.Problem.describes(r.Problem, problems) || !c.Optimizer.describes(r.Optimizer, optimizers)):
			return "the trials of another problem or optimizer"
		}
	}
	return ""
}

// describes reports whether a spec is that of this label, in one of the tables of its name.
func (l Label) describes(spec Spec, tables []sourceTable) bool {
	for key, value := range l.Grid {
		if stored := spec.Params[key]; stored != nil && !isText(value) && !sameJSON(value, stored) {
			return false
		}
	}
	return slices.ContainsFunc(tables, func(t sourceTable) bool { return t.describes(spec) })
}

// sameSubject reports whether two trials have one problem and one optimizer. It spares the common case
// the cost of a hash.
func sameSubject(a, b Trial) bool {
	same := func(a, b Spec) bool { return a.Kind == b.Kind && len(a.Params) == len(b.Params) && a.has(b.Params) }
	subject := func(t Trial) string { return Trial{Problem: t.Problem, Optimizer: t.Optimizer, Data: t.Data}.Hash() }
	return a.Program == b.Program && maps.Equal(a.Data, b.Data) &&
		(same(a.Problem, b.Problem) && same(a.Optimizer, b.Optimizer) || subject(a) == subject(b))
}

func sameButForSeed(a, b Trial) bool {
	return a.Budget == b.Budget && a.Recording == b.Recording && a.Threads == b.Threads && a.Validation == b.Validation &&
		a.Target.Stop == b.Target.Stop && slices.Equal(a.Target.Goals(), b.Target.Goals()) && sameSubject(a, b)
}
