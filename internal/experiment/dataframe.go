package experiment

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// ReadDataFrame reads tables that were written in the shape DataFrame.
func ReadDataFrame(text string) ([]Table, error) {
	var trimmed strings.Builder // CSV allows no blank after a closing quote
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\ufeff"))
	for line := range strings.Lines(text) {
		trimmed.WriteString(strings.TrimSpace(line) + "\n")
	}
	reader := csv.NewReader(strings.NewReader(trimmed.String()))
	var header []string
	var tables []Table
	index := map[string]int{}
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) && header != nil {
			return tables, nil
		} else if errors.Is(err, io.EOF) {
			return nil, errors.New("the file is empty")
		} else if err != nil {
			return nil, err
		}
		for i, cell := range cells {
			cells[i] = strings.TrimSpace(cell)
		}
		last := len(cells) - 1
		switch line, _ := reader.FieldPos(0); {
		case strings.Join(cells, "") == "": // a spreadsheet's empty row
			continue
		case header == nil && (!strings.HasPrefix(cells[0], "Property") || !strings.HasPrefix(cells[last], "Result")):
			return nil, fmt.Errorf("line %d: expected the header of a data frame, such as Property,N,Result", line)
		case header == nil:
			header = cells
			continue
		}
		name := cells[0]
		if _, seen := index[name]; !seen {
			index[name] = len(tables)
			tables = append(tables, Table{Name: name, Property: `"` + name + `"`})
		}
		t, row := &tables[index[name]], Row{Value: cells[last]}
		for i := 1; i < last; i++ {
			if cells[i] == "" {
				continue
			}
			row.Point = append(row.Point, Setting{header[i], cells[i]})
			if !slices.Contains(t.Ranging, header[i]) {
				t.Ranging = append(t.Ranging, header[i])
			}
		}
		t.Rows = append(t.Rows, row)
	}
}
