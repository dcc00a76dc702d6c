package symbolic

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/model"
)

// AssertReachable demands, under dd.Options.Sanity, that an argument be a set of reachable states.
func (s *System) AssertReachable(operation, argument string, states dd.DD) {
	states.AssertZeroOne(operation, argument)
	states.AssertOver(operation, argument, s.Rows)
	states.AssertWithin(operation, argument, s.Reach, "the reachable states")
}

// assertMove demands that a move mention only state bits, and only the written ones among the columns.
func (s *System) assertMove(move Move) {
	if !s.Manager.Options().Sanity {
		return
	}
	written := move.Relation.Writes.Support()
	move.Weights.AssertLevels("Build", "the matrix of ["+move.Action+"]", func(level int) bool {
		return level < 2*s.Bits && (level%2 == 0 || slices.Contains(written, level-1))
	})
}

// reportStates tells Options.Report how far the search has come.
func (s *System) reportStates(stage string, number int, states dd.DD) {
	if s.options.Report != nil && s.Moves == nil {
		s.options.Report("Reachability %s %d: %v states, %d nodes, %d steps",
			stage, number, s.Count(states), states.NodeCount(), s.Manager.Work())
	}
}

func (s *System) moveName(i int) string {
	if s.Moves[i].Loop {
		return fmt.Sprintf("move %d (deadlocks)", i)
	}
	return fmt.Sprintf("move %d [%s]", i, s.Moves[i].Action)
}

// WriteInfo lists the levels with their model variables, and the sizes of the system's diagrams.
func (s *System) WriteInfo(w io.Writer) error {
	reach, moves := make([]int, 2*s.Bits), make([]int, 2*s.Bits)
	s.Reach.AddNodesByLevel(reach)
	for _, move := range s.Moves {
		move.Weights.AddNodesByLevel(moves)
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nLevel\tVariable\tNodes in reachable states\tNodes in moves")
	for level := range reach {
		fmt.Fprintf(table, "%d\t%s\t%d\t%d\n", level, s.Manager.Name(level), reach[level], moves[level])
	}
	fmt.Fprintln(table, "\nDiagram\tNodes\tTerminals")
	row := func(name string, f dd.DD) {
		fmt.Fprintf(table, "%s\t%d\t%d\n", name, f.NodeCount(), len(f.Terminals()))
	}
	row("initial states", s.Init)
	row("reachable states", s.Reach)
	for i, move := range s.Moves {
		row(s.moveName(i), move.Weights)
	}
	fmt.Fprintf(table, "\nPeak nodes: %d\n", s.Manager.Stats().PeakNodes)
	return table.Flush()
}

// WriteDot draws the transition matrix of the reachable states. That of an MDP has a root for each move.
func (s *System) WriteDot(w io.Writer) error {
	defer s.Manager.Scope().Close()
	e, all := s.encoding, s.encoding.allVars()
	var roots []dd.Labelled
	var matrices []dd.DD
	for i, move := range s.Moves {
		matrix := e.widen(relation{move.Weights, move.writes}, all).Times(s.Reach)
		roots, matrices = append(roots, dd.Labelled{Label: s.moveName(i), Diagram: matrix}), append(matrices, matrix)
	}
	if !s.Model.Kind.Nondeterministic() {
		matrix := fold(matrices, dd.DD.Plus)
		if s.Model.Kind == model.DTMC {
			matrix = matrix.Divide(matrix.SumOver(e.cube(all, columnLevel)))
		}
		roots = []dd.Labelled{{Label: "transitions", Diagram: matrix}}
	}
	return s.Manager.WriteDot(w, roots...)
}
