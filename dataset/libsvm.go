package dataset

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// libsvm is a file of lines such as "-1 3:0.5 7:1", with its indices as written.
type libsvm struct {
	sparse
	labels   []float64
	largest  int // index
	usesZero bool
}

func readLIBSVM(files []file) (*Set, error) {
	parsed, err := parseEach(files, func(f file) (*libsvm, error) { return parseFile(f.path, parseLIBSVM) })
	if err != nil {
		return nil, err
	}
	// The files must agree on the first index and the width, or the test columns would shift.
	first, largest := 1, 0
	for _, p := range parsed {
		largest = max(largest, p.largest)
		if p.usesZero {
			first = 0
		}
	}
	tables := make([]*Table, len(parsed))
	for i, p := range parsed {
		for k := range p.indices {
			p.indices[k] -= int32(first)
		}
		tables[i] = newTable(&p.sparse, p.labels, largest+1-first)
	}
	return newSet(tables), nil
}

func parseLIBSVM(r io.Reader) (*libsvm, error) {
	p := &libsvm{}
	lines := bufio.NewReader(Text(r))
	for number, more := 1, true; more; number++ {
		line, err := lines.ReadString('\n')
		if more = err == nil; !more && !errors.Is(err, io.EOF) {
			return nil, err
		}
		if err := p.addLine(line); err != nil {
			return nil, lineError{err, number}
		}
	}
	if len(p.labels) == 0 {
		return nil, errNoRows
	}
	return p, nil
}

func (p *libsvm) addLine(line string) error {
	line, _, _ = strings.Cut(line, "#")
	if err := p.reserve(strings.Count(line, ":")); err != nil {
		return err
	}
	labelled, previous := false, -1
	for field := range strings.FieldsSeq(line) {
		var err error
		switch {
		case !labelled:
			labelled, err = true, p.addLabel(field)
		case !strings.HasPrefix(field, "qid:"):
			if previous, err = p.addFeature(field, previous); err != nil {
				err = fmt.Errorf("%w%s", err, p.formatHint())
			}
		}
		if err != nil {
			return err
		}
	}
	if labelled {
		p.endRow()
	}
	return nil
}

func (p *libsvm) addLabel(field string) error {
	label, ok := parseNumber(field)
	switch {
	case len(p.labels) == MaxRows:
		return errTooManyRows
	case ok:
		p.labels = append(p.labels, label)
		return nil
	case strings.HasPrefix(field, "\x00\x00"):
		return errors.New("this looks like IDX; give the folder, or images named like train-images-idx3-ubyte")
	case strings.Contains(field, ":"):
		return fmt.Errorf("the row starts with %.40q, not with a label", field)
	case strings.Contains(field, ",") && strings.Trim(field, "0123456789,+-") == "":
		return fmt.Errorf("%.40q is several labels, but a row takes one%s", field, p.formatHint())
	}
	return fmt.Errorf("the label %.40q is not a number%s", field, p.formatHint())
}

// formatHint helps where the very first row fails, and the file may not be LIBSVM at all.
func (p *libsvm) formatHint() string {
	if len(p.ends) > 0 {
		return ""
	}
	return ` (read as LIBSVM; if it is a table, add label = "NAME", or label = -1 for its last column; a text needs kind = "transformer", or --text)`
}

// addFeature adds an "index:value" field, and returns the index.
func (p *libsvm) addFeature(field string, previous int) (int, error) {
	indexText, valueText, paired := strings.Cut(field, ":")
	index, err := strconv.ParseUint(indexText, 10, 64)
	value, ok := parseNumber(valueText)
	switch {
	case !paired || errors.Is(err, strconv.ErrSyntax):
		return 0, fmt.Errorf("%.40q is not of the form index:value", field)
	case index > MaxFeatures:
		return 0, fmt.Errorf("the feature index %.40s is past the limit of %d", indexText, MaxFeatures)
	case int(index) <= previous:
		return 0, fmt.Errorf("feature %d follows feature %d, but indices must rise", index, previous)
	case !ok:
		return 0, fmt.Errorf("the value %.40q of feature %d is not a finite number", valueText, index)
	}
	p.add(int(index), value)
	p.largest = max(p.largest, int(index))
	p.usesZero = p.usesZero || index == 0
	return int(index), nil
}
