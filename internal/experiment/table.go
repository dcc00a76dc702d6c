package experiment

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// Table holds the results of one property.
type Table struct {
	Name     string   // of the property; may be ""
	Property string   // as the log shows it, name included
	Ranging  []string // the constants that take several values, slowest first
	Rows     []Row
}

// Row is one result.
type Row struct {
	Point Point  // every constant that was given, ranging or not
	Value string // a number, a Boolean, a range, or "Error: ..."
}

// Shape is a way to lay tables out.
type Shape uint8

// The shapes.
const (
	List      Shape = iota // a line for each result
	Matrix                 // the last constant across and the one before it down
	DataFrame              // one CSV table for all the properties
	Comment                // RESULT comments
)

// Format says how to write tables.
type Format struct {
	Shape Shape
	CSV   bool // commas instead of tabs
}

// ParseFormat reads the options of -exportresults, such as "csv,matrix".
func ParseFormat(options string) (Format, error) {
	var f Format
	for option := range strings.SplitSeq(options, ",") {
		switch option {
		case "":
		case "csv":
			f.CSV = true
		case "matrix":
			f.Shape = Matrix
		case "dataframe":
			f.Shape = DataFrame
		case "comment":
			f.Shape = Comment
		default:
			return f, fmt.Errorf("unknown option %q: the options are csv, matrix, dataframe and comment", option)
		}
	}
	f.CSV = f.Shape == DataFrame || f.CSV && f.Shape != Comment
	return f, nil
}

func (f Format) String() string {
	name := [...]string{"list", "matrix", "data frame", "comment"}[f.Shape]
	switch {
	case f.Shape == Comment:
		return name
	case f.CSV:
		return name + " (CSV)"
	}
	return name + " (plain text)"
}

// Write lays the tables out as PRISM does. w must remember a failed write.
func (f Format) Write(w io.Writer, tables []Table) {
	if f.Shape == DataFrame {
		f.writeDataFrame(w, tables)
		return
	}
	for i, t := range tables {
		if i > 0 {
			fmt.Fprintln(w)
		}
		if len(tables) > 1 && f.Shape != Comment {
			f.heading(w, t.Property)
		}
		switch f.Shape {
		case List:
			f.line(w, append(slices.Clone(t.Ranging), "Result")...)
			for _, row := range t.Rows {
				f.line(w, append(row.Point.values(t.Ranging), row.Value)...)
			}
		case Matrix:
			f.writeMatrices(w, t)
		case Comment:
			for _, row := range t.Rows {
				fmt.Fprintln(w, ResultComment(row.Point, row.Value))
			}
			if len(tables) > 1 {
				fmt.Fprintln(w, t.Property)
			}
		}
	}
}

// ResultComment spells the comment from which -test learns the value expected at a point.
func ResultComment(at Point, value string) string {
	if strings.HasPrefix(value, "Error") {
		value = "Error" // what follows a colon would be read as words that the message must have
	}
	if len(at) == 0 {
		return "// RESULT: " + value
	}
	return fmt.Sprintf("// RESULT (%s): %s", at, value)
}

func (f Format) writeDataFrame(w io.Writer, tables []Table) {
	var columns []string
	for _, t := range tables {
		for _, name := range t.Ranging {
			if !slices.Contains(columns, name) {
				columns = append(columns, name)
			}
		}
	}
	f.line(w, slices.Concat([]string{unique("Property", columns)}, columns, []string{unique("Result", columns)})...)
	var names []string
	for i, t := range tables {
		if t.Name == "" {
			t.Name = fmt.Sprint("Property_", i+1)
		}
		names = append(names, unique(t.Name, names))
		for _, row := range t.Rows {
			f.line(w, slices.Concat(names[i:], row.Point.values(columns), []string{row.Value})...)
		}
	}
}

// unique adds a number to name if it is taken.
func unique(name string, taken []string) string {
	candidate := name
	for i := 1; slices.Contains(taken, candidate); i++ {
		candidate = fmt.Sprint(name, "_", i)
	}
	return candidate
}

// writeMatrices writes one matrix for each setting of all the ranging constants but the last two.
func (f Format) writeMatrices(w io.Writer, t Table) {
	split := max(len(t.Ranging)-2, 0)
	outer, inner := t.Ranging[:split], t.Ranging[split:]
	for i, rows := range groupBy(t.Rows, outer) {
		if len(inner) == 0 {
			f.line(w, rows[0].Value)
			continue
		}
		if i > 0 {
			fmt.Fprintln(w)
		}
		var title []string
		for _, name := range outer {
			title = append(title, name+"="+rows[0].Point.Value(name))
		}
		f.heading(w, strings.Join(append(title, strings.Join(inner, `\`)), ", "))

		down, across := inner[:len(inner)-1], inner[len(inner)-1:]
		header, column := make([]string, len(down)), map[string]int{}
		for _, group := range groupBy(rows, across) {
			value := group[0].Point.Value(across[0])
			column[value] = len(header)
			header = append(header, value)
		}
		f.line(w, header...)
		for _, group := range groupBy(rows, down) {
			cells := make([]string, len(header))
			copy(cells, group[0].Point.values(down))
			for _, row := range group {
				cells[column[row.Point.Value(across[0])]] = row.Value
			}
			f.line(w, cells...)
		}
	}
}

// groupBy collects the rows that agree on the named constants, in order of first appearance.
func groupBy(rows []Row, names []string) [][]Row {
	var groups [][]Row
	index := map[string]int{}
	for _, row := range rows {
		key := strings.Join(row.Point.values(names), ",")
		if _, seen := index[key]; !seen {
			index[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], row)
	}
	return groups
}

func (p Point) values(names []string) []string {
	values := make([]string, len(names))
	for i, name := range names {
		values[i] = p.Value(name)
	}
	return values
}

func (f Format) heading(w io.Writer, text string) {
	if f.CSV {
		fmt.Fprintln(w, quote(Inert(text)))
	} else {
		fmt.Fprintln(w, Inert(text)+":")
	}
}

func (f Format) line(w io.Writer, cells ...string) {
	separator := "\t"
	if f.CSV {
		separator = ","
	}
	for i, cell := range cells {
		if i > 0 {
			fmt.Fprint(w, separator)
		}
		if cell = Inert(cell); f.CSV && strings.ContainsAny(cell, `,"`) {
			cell = quote(cell)
		}
		fmt.Fprint(w, cell)
	}
	fmt.Fprintln(w)
}

func quote(text string) string { return `"` + strings.ReplaceAll(text, `"`, `""`) + `"` }

// Inert keeps text on one line, and keeps a spreadsheet from taking it for a formula.
func Inert(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	if strings.IndexAny(text, "=+-@") == 0 && text != "-Infinity" && Rational(text) == nil {
		return "'" + text
	}
	return text
}
