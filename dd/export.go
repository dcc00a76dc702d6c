package dd

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
)

// WriteMinterms prints a line of the variables that a depends on, then a line for each path to a
// non-zero value: 0, 1 or - (either) for each of those variables, and the value.
func (a DD) WriteMinterms(w io.Writer) error {
	levels := a.Support()
	names := make([]string, len(levels))
	for i, level := range levels {
		names[i] = a.m.Name(level)
	}
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, strings.Join(names, " "))
	for path, value := range a.Paths() {
		row := slices.Repeat([]byte{'-'}, len(levels))
		for _, l := range path {
			column, _ := slices.BinarySearch(levels, l.Level)
			row[column] = '0' + byte(indicator(l.Value))
		}
		if _, err := fmt.Fprintf(out, "%s %v\n", row, value); err != nil {
			return err
		}
	}
	return out.Flush()
}

// A Labelled is a diagram with its title in a drawing.
type Labelled struct {
	Label   string
	Diagram DD
}

// WriteDot draws diagrams in Graphviz's dot language, with the nodes that they share drawn once.
// Else edges are dashed, and edges to zero are left out. Equal diagrams give equal text.
func (m *Manager) WriteDot(w io.Writer, diagrams ...Labelled) error {
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, "digraph dd {")
	numbers := map[NodeID]int{}
	ranks := map[uint32][]int{}
	var levels []uint32
	for i, d := range diagrams {
		m.check("WriteDot", anyDiagram, d.Diagram)
		for _, id := range m.descendants(d.Diagram.node) {
			if _, drawn := numbers[id]; drawn || id == zero && d.Diagram.node != zero {
				continue
			}
			level := m.level(id)
			numbers[id] = len(numbers)
			ranks[level], levels = append(ranks[level], numbers[id]), append(levels, level)
			m.writeDotNode(out, id, numbers)
		}
		fmt.Fprintf(out, "  d%d [label=%s, shape=plaintext];\n  d%[1]d -> n%[3]d;\n", i, dotString(d.Label), numbers[d.Diagram.node])
	}
	slices.Sort(levels)
	for _, level := range slices.Compact(levels) {
		fmt.Fprint(out, "  {rank=same;")
		for _, number := range ranks[level] {
			fmt.Fprintf(out, " n%d;", number)
		}
		fmt.Fprintln(out, "}")
	}
	fmt.Fprintln(out, "}")
	return out.Flush()
}

func (m *Manager) writeDotNode(out io.Writer, id NodeID, numbers map[NodeID]int) {
	n := m.nodes[id]
	if n.level == TerminalLevel {
		fmt.Fprintf(out, "  n%d [label=\"%v\", shape=box];\n", numbers[id], n.value())
		return
	}
	fmt.Fprintf(out, "  n%d [label=%s];\n", numbers[id], dotString(m.Name(int(n.level))))
	if n.low != zero {
		fmt.Fprintf(out, "  n%d -> n%d [style=dashed];\n", numbers[id], numbers[n.low])
	}
	if n.high != zero {
		fmt.Fprintf(out, "  n%d -> n%d;\n", numbers[id], numbers[n.high])
	}
}

func dotString(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "&", "&amp;").Replace(text) + `"`
}
