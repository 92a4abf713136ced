package results

// A Figure is one [[figure]] table of a suite. Its tags declare the table's keys.
type Figure struct {
	File       string   `json:"file" help:"the file name, without its ending"`
	Problems   []string `json:"problems,omitempty" help:"the problems to draw; by default all"`
	Optimizers []string `json:"optimizers,omitempty" help:"the optimizers to draw; by default all"`
}
