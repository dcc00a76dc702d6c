package bench

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/refract-mc/refract/internal/experiment"
)

// Table is a part of a report. The first cell of a row names it.
type Table struct {
	Title   string
	Note    string
	Columns []string
	Rows    [][]Cell
}

// Cell is a value, as people read it and, if it is a number, in full.
type Cell struct {
	Text   string
	Number string
	Tone   Tone
}

// Tone is the judgement on a cell, if any.
type Tone string

// The tones: green, red and grey.
const (
	Good Tone = "good"
	Bad  Tone = "bad"
	Tied Tone = "tied"
)

func text(s string) Cell { return Cell{Text: printable(s)} }

func number(x float64) Cell {
	return Cell{Text: rounded(x), Number: strconv.FormatFloat(x, 'g', 9, 64)}
}

func count(n int) Cell { return Cell{Text: strconv.Itoa(n), Number: strconv.Itoa(n)} }

// signed is a number that is a change.
func signed(x float64) Cell {
	c := number(x)
	if x > 0 {
		c.Text = "+" + c.Text
	}
	return c
}

func (c Cell) in(tone Tone) Cell {
	c.Tone = tone
	return c
}

// rounded keeps three digits, and none below a thousandth.
func rounded(x float64) string {
	decimals := 2 - math.Floor(math.Log10(math.Abs(x)))
	return strconv.FormatFloat(x, 'f', int(min(max(decimals, 0), 3)), 64)
}

// printable keeps a program's output from steering the terminal.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, s)
}

// Numeric reports whether a column holds numbers, and so is aligned to the right.
func (t Table) Numeric(column int) bool {
	for _, row := range t.Rows {
		if row[column].Number != "" {
			return true
		}
	}
	return false
}

// WriteText lays tables out for a terminal.
func WriteText(w io.Writer, tables []Table, colour bool) error {
	var b strings.Builder
	paint := func(code, s string) string {
		if !colour || code == "" {
			return s
		}
		return "\x1b[" + code + "m" + s + "\x1b[0m"
	}
	codes := map[Tone]string{Good: "32", Bad: "31", Tied: "2"}
	for i, t := range tables {
		if i > 0 {
			b.WriteString("\n")
		}
		fmt.Fprintln(&b, paint("1", printable(t.Title)))
		if t.Note != "" {
			fmt.Fprintln(&b, printable(t.Note))
		}
		if len(t.Rows) == 0 {
			continue
		}
		header, widths, numeric := make([]Cell, len(t.Columns)), make([]int, len(t.Columns)), make([]bool, len(t.Columns))
		for j, name := range t.Columns {
			header[j], numeric[j] = text(name), t.Numeric(j)
		}
		rows := append([][]Cell{header}, t.Rows...)
		for _, row := range rows {
			for j, c := range row {
				widths[j] = max(widths[j], utf8.RuneCountInString(c.Text))
			}
		}
		for _, row := range rows {
			line := ""
			for j, c := range row {
				padding := strings.Repeat(" ", widths[j]-utf8.RuneCountInString(c.Text))
				if numeric[j] {
					line += "  " + padding + paint(codes[c.Tone], c.Text)
				} else {
					line += "  " + paint(codes[c.Tone], c.Text) + padding
				}
			}
			fmt.Fprintln(&b, strings.TrimRight(line, " "))
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// WriteCSV writes one line for each cell, so that tables of any shape make one rectangular file.
func WriteCSV(w io.Writer, tables []Table) error {
	records := [][]string{{"table", "row", "column", "value", "tone"}}
	for _, t := range tables {
		if t.Note != "" {
			records = append(records, []string{experiment.Inert(t.Title), "", "note", experiment.Inert(t.Note), ""})
		}
		for _, row := range t.Rows {
			for j, c := range row[1:] {
				value := c.Number
				if value == "" {
					value = experiment.Inert(c.Text)
				}
				records = append(records, []string{experiment.Inert(t.Title), experiment.Inert(row[0].Text), experiment.Inert(t.Columns[j+1]), value, string(c.Tone)})
			}
		}
	}
	return csv.NewWriter(w).WriteAll(records)
}
