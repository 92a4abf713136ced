package external

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"example.com/optbench/dataset"
	"example.com/optbench/internal/params"
	"example.com/optbench/problems"
	"example.com/optbench/results"
)

// dataKeys are those of a bundled problem that reads data.
type dataKeys struct {
	problems.DataParams
	dataset.Layout
	Regression bool `json:"regression"`
}

// A dataShape comes before the rows of a data set.
type dataShape struct {
	Features  int `json:"features"`
	TrainRows int `json:"train_rows"`
	TestRows  int `json:"test_rows"`
	Classes   int `json:"classes"` // 0 for regression
}

// serveData answers a request for a data set. Each row goes as its features and then its label or class.
func (s *session) serveData() error {
	if err := s.readBody(maxTextBytes); err != nil {
		return err
	}
	keys, data, err := loadData(s.body, func(text string) { s.notes = append(s.notes, text) })
	if err != nil {
		return fmt.Errorf("asked for data, and %w", err)
	}
	if !dataset.IsKnown(keys.Data) {
		inFolder, _ := filepath.Glob(filepath.Join(keys.Data, "*")) // if it is one
		s.dataFiles = append(append(s.dataFiles, keys.Data, keys.Test), inFolder...)
	}
	shape := dataShape{Features: data.Train.Width(), TrainRows: data.Train.Rows(), Classes: data.ClassCount}
	if data.Test != nil {
		shape.TestRows = data.Test.Rows()
	}
	message, _ := framed(shape) // whole numbers always encode
	_, _ = s.out.Write(message) // the last Flush reports the first error
	s.writeRows(data.Train, data.TrainClasses)
	s.writeRows(data.Test, data.TestClasses)
	return s.out.Flush()
}

func loadData(request []byte, note func(string)) (keys dataKeys, data *problems.Data, err error) {
	var given results.Params
	schema := params.Of[dataKeys]()
	if err := errors.Join(json.Unmarshal(request, &given), schema.Validate(given)); err != nil {
		return keys, nil, err
	}
	if keys, err = params.Decode[dataKeys](schema.ReplaceAnyPaths(schema.Complete(given), params.ExpandHome)); err != nil {
		return keys, nil, err
	}
	if keys.Data == "" {
		return keys, nil, errors.New("named none")
	}
	classes := 2 // any number means that labels are classes
	if keys.Regression {
		classes = problems.Regression
	}
	// The program cuts off the validation rows, and keeps the data.
	data, err = problems.SampleParams{DataParams: keys.DataParams, Layout: keys.Layout}.Load(problems.Env{Note: note}, classes)
	return keys, data, err
}

func (s *session) writeRows(table *dataset.Table, classes []int32) {
	if table == nil {
		return
	}
	var entries []dataset.Entry
	row := make([]float64, table.Width()+1)
	for i := range table.Rows() {
		entries = table.WriteRow(i, row, entries)
		if row[table.Width()] = table.Label(i); classes != nil {
			row[table.Width()] = float64(classes[i])
		}
		_, _ = s.out.Write(bytesOf(row))
	}
}
