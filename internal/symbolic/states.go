package symbolic

import (
	"math/big"
	"slices"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/model"
)

// Count returns the number of states in a set.
func (s *System) Count(states dd.DD) *big.Int { return states.Count(s.Rows) }

// Singleton returns the set of one state.
func (s *System) Singleton(state model.State) dd.DD { return s.Set([]model.State{state}) }

// ValueAt returns the value of a diagram over the row levels in one state.
func (s *System) ValueAt(f dd.DD, state model.State) float64 { return valueAt(f, s.Encode(state)) }

func valueAt(f dd.DD, bits []bool) float64 {
	m, n := f.Manager(), f.Root()
	for level := m.Level(n); level != dd.TerminalLevel; level = m.Level(n) {
		n = cofactor(m, n, level, bits[level/2])
	}
	return m.Terminal(n)
}

func cofactor(m *dd.Manager, n dd.NodeID, level int, value bool) dd.NodeID {
	low, high := m.Cofactors(n, level)
	if value {
		return high
	}
	return low
}

// First returns the least of some states in PRISM's order, which is lexicographic
// in the order of declaration. It returns nil if there are none.
func (s *System) First(states dd.DD) model.State {
	if states.IsZero() {
		return nil
	}
	if s.Count(states).BitLen() == 1 {
		return s.States(states)[0]
	}
	scope := s.Manager.Scope()
	defer scope.Close()
	assignment := make([]bool, s.Bits)
	for _, bits := range s.encoding.bits {
		for _, bit := range bits {
			if without := states.Diff(s.Manager.Var(rowLevel(bit))); without.IsZero() {
				assignment[bit] = true
			} else {
				states = without
			}
		}
	}
	return s.Decode(assignment)
}

// States lists a set of states in PRISM's order.
func (s *System) States(states dd.DD) []model.State {
	m := s.Manager
	var all []model.State
	assignment := make([]bool, s.Bits)
	var walk func(n dd.NodeID, bit int)
	walk = func(n dd.NodeID, bit int) {
		switch {
		case n == dd.ZeroNode:
		case bit == s.Bits:
			all = append(all, s.Decode(assignment))
		default:
			low, high := m.Cofactors(n, rowLevel(bit))
			assignment[bit] = false
			walk(low, bit+1)
			assignment[bit] = true
			walk(high, bit+1)
		}
	}
	walk(states.Root(), 0)
	slices.SortFunc(all, slices.Compare)
	return all
}

func (s *System) intersects(a, b dd.DD) bool {
	scope := s.Manager.Scope()
	defer scope.Close()
	return !a.AndExists(b, s.Rows).IsZero()
}
