package dd_test

import (
	"testing"

	"github.com/refract-mc/refract/dd"
)

func BenchmarkNew(b *testing.B) {
	for b.Loop() {
		dd.New(dd.Options{})
	}
}

// queens returns the ways to place n queens.
func queens(m *dd.Manager, n int) dd.DD {
	s := m.Scope()
	defer s.Close()
	board := m.One()
	for row := range n {
		someColumn := m.Zero()
		for column := range n {
			alone := m.Var(row*n + column)
			for square := range n * n {
				down, across := square/n-row, square%n-column
				if (down != 0 || across != 0) && (down*across == 0 || down*down == across*across) {
					alone = alone.Diff(m.Var(square))
				}
			}
			someColumn = someColumn.Or(alone)
		}
		board = board.And(someColumn)
		s.Prune(board)
	}
	return s.Keep(board)
}

func BenchmarkQueens(b *testing.B) {
	for name, options := range map[string]dd.Options{"plain": {}, "debug": {Debug: true}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				queens(dd.New(options), 10).Deref()
			}
		})
	}
}

func BenchmarkSmallOperation(b *testing.B) {
	m := dd.New(dd.Options{})
	x, y := m.Var(0), m.Var(1)
	for b.Loop() {
		x.And(y).Deref()
	}
}

func BenchmarkSaturateCounters(b *testing.B) {
	const counters, bits = 50, 20
	for b.Loop() {
		m := dd.New(dd.Options{})
		s := m.Scope()
		var steps []dd.Relation
		for i := range counters {
			steps = append(steps, increment(m, i*bits, bits))
		}
		m.Saturate(m.Minterm(rows(0, counters*bits), nil), steps, dd.Forward, m.One())
		s.Close()
	}
}

// BenchmarkRandomWalk pushes a distribution along a counter, which makes many terminals.
func BenchmarkRandomWalk(b *testing.B) {
	const bits = 10
	for b.Loop() {
		m := dd.New(dd.Options{})
		s := m.Scope()
		up, half := increment(m, 0, bits), m.Constant(0.5)
		mass := m.Minterm(rows(0, bits), nil)
		for range 1 << bits {
			mass = mass.MultiplyTransposed(up.Pairs, up.Writes).Plus(mass).Times(half)
			s.Prune(mass, up.Pairs, up.Writes, half)
		}
		s.Close()
	}
}
