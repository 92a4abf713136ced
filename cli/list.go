package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/optbench/internal/params"
	"example.com/optbench/internal/table"
	"example.com/optbench/optimizers"
	"example.com/optbench/problems"
	"example.com/optbench/results"
	"example.com/optbench/suites"
)

//go:generate go test -run TestReferenceIsCurrent -update

func listCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "list [problems|optimizers|suites|keys|KIND|SUITE]...",
		Short: "List the problems, optimizers and bundled suites, or show one",
		Example: `  optbench list
  optbench list adam     # its parameters, with defaults and ranges
  optbench list keys     # the other keys of a suite
  optbench list quick    # a bundled suite's text, to copy from`,
		ValidArgsFunction: cobra.FixedCompletions(append(topicNames(), suites.Bundled()...), cobra.ShellCompDirectiveNoFileComp),
		RunE: func(cmd *cobra.Command, names []string) error {
			if names = lowerAll(names); len(names) == 1 && slices.Contains(suites.Bundled(), names[0]) {
				return showSuite(cmd.OutOrStdout(), names[0])
			}
			if len(names) == 0 {
				names = []string{"problems", "optimizers", "suites"}
			}
			var tables []table.Table
			for _, name := range names {
				found := len(tables)
				for _, topic := range topics() {
					if strings.EqualFold(topic.name, name) {
						tables = append(tables, topic.table())
					}
				}
				if len(tables) == found {
					return params.Unknown("topic", name, append(topicNames(), suites.Bundled()...))
				}
			}
			return table.Write(cmd.OutOrStdout(), tables, format)
		},
	}
	formatFlag(cmd, &format, "text", "markdown", "csv", "latex")
	return cmd
}

func showSuite(w io.Writer, name string) error {
	suite, err := loadSuite(name)
	if err == nil {
		_, err = io.WriteString(w, suite.Source)
	}
	return err
}

// A topic is one table that list can show. Several may share a name.
type topic struct {
	name  string
	table func() table.Table
}

func topics() []topic {
	problemList, optimizerList := kindTable("Problems"), kindTable("Optimizers")
	all := []topic{
		{"problems", func() table.Table { return problemList }},
		{"optimizers", func() table.Table { return optimizerList }},
		{"suites", suiteTable},
		schemaTopic("keys", "Top level", params.Of[suites.Header]()),
		{"keys", commonKeys},
		schemaTopic("keys", "[budget]", params.Of[results.Budget]()),
		schemaTopic("keys", "[target]", params.Of[results.Target]()),
		schemaTopic("keys", "[record]", params.Of[results.Recording]()),
		schemaTopic("keys", "[tuning]", params.Of[suites.Tuning]()),
		schemaTopic("keys", "[[claim]]", params.Of[results.Claim]()),
		schemaTopic("keys", "[[figure]]", params.Of[results.Figure]()),
	}
	for _, kind := range problems.Kinds() {
		problemList.Rows = append(problemList.Rows, table.Words(kind.Name, kind.Help))
		all = append(all, schemaTopic(kind.Name, kind.Name+": "+kind.Help, kind.Schema))
	}
	for _, kind := range optimizers.Kinds() {
		optimizerList.Rows = append(optimizerList.Rows, table.Words(kind.Name, kind.Help))
		all = append(all, schemaTopic(kind.Name, kind.Name+": "+kind.Help, kind.Schema))
	}
	return all
}

// commonKeys lists the keys that no struct declares, since package suites reads each in a way of its own.
func commonKeys() table.Table {
	return table.Table{Title: "Seeds, problems and optimizers", Columns: table.Headers("key", "where", "meaning"), Rows: [][]table.Cell{
		table.Words("seeds", "top level", fmt.Sprintf("a count, by default %d, or a list", suites.DefaultSeeds)),
		table.Words("kind", "problem, optimizer", "what it is; optbench list KIND shows its own keys"),
		table.Words("name", "problem, optimizer", "its label in tables and figures"),
		table.Words("grid.KEY", "problem, optimizer", "a list of values to run"),
		table.Words("on", "optimizer", "the problems to run on; by default all"),
		table.Words("tune", "optimizer", "true, to search the ranges that the kind declares"),
		table.Words("tune.KEY", "optimizer", "a list to search, { log = [low, high] } or { linear = [low, high] }"),
		table.Words("tuned_from", "optimizer", "the optimizer whose tuned values it takes"),
		table.Words("expect", "anywhere", "the theorems and claims that must apply and hold"),
	}}
}

func topicNames() []string {
	var names []string
	for _, topic := range topics() {
		if len(names) == 0 || names[len(names)-1] != topic.name {
			names = append(names, topic.name)
		}
	}
	return names
}

func kindTable(title string) table.Table {
	return table.Table{Title: title, Columns: table.Headers("kind", "what it is")}
}

func suiteTable() table.Table {
	t := table.Table{Title: "Bundled suites", Columns: table.Headers("suite", "what it is")}
	for _, name := range suites.Bundled() {
		t.Rows = append(t.Rows, table.Words(name, suites.Summary(name)))
	}
	return t
}

func schemaTopic(name, title string, schema params.Schema) topic {
	return topic{name, func() table.Table {
		t := table.Table{Title: title, Columns: table.Headers("key", "default", "values", "meaning")}
		tunable := slices.ContainsFunc(schema.Params, func(p params.Param) bool { return p.Space.Text != "" })
		if tunable {
			t.Columns = table.Headers("key", "default", "tune = true", "values", "meaning")
		}
		for _, param := range schema.Params {
			words := []string{param.Key, param.ShowDefault(table.None), param.Legal(), param.Help}
			if tunable {
				words = slices.Insert(words, 2, param.Space.Text)
			}
			t.Rows = append(t.Rows, table.Words(words...))
		}
		return t
	}}
}
