package dd

import (
	"slices"
	"sort"
)

// Zero returns the constant 0. It is permanent, so it needs no owner; Ref and Deref do no harm.
func (m *Manager) Zero() DD { return DD{m: m, node: zero} }

// One returns the constant 1, which is permanent like Zero.
func (m *Manager) One() DD { return DD{m: m, node: one} }

// Constant returns the diagram whose value is always the given one.
func (m *Manager) Constant(value float64) DD {
	return m.run(func() NodeID { return m.constant(value) })
}

// Var returns the set in which the variable at level is true.
func (m *Manager) Var(level int) DD {
	return m.run(func() NodeID { return m.branch(m.validLevel(level), zero, one) })
}

// Node returns low where the variable at level is false and high where it is true.
// It takes constant time if level lies above both.
func (m *Manager) Node(level int, low, high DD) DD {
	m.check("Node", anyDiagram, low, high)
	return m.run(func() NodeID { return m.choose(m.validLevel(level), low.node, high.node) })
}

// choose is branch for a level that may lie anywhere.
func (m *Manager) choose(level uint32, low, high NodeID) NodeID {
	if level < m.level(low) && level < m.level(high) {
		return m.branch(level, low, high)
	}
	return m.ite(m.branch(level, zero, one), high, low)
}

func (m *Manager) validLevel(level int) uint32 {
	if level < 0 || level >= TerminalLevel {
		m.misuse("there is no level %d", level)
	}
	return uint32(level)
}

// Cube returns the conjunction of the variables at levels, which stands for that set of variables.
func (m *Manager) Cube(levels ...int) DD {
	sorted := slices.Compact(slices.Sorted(slices.Values(levels)))
	return m.run(func() NodeID {
		cube := one
		for _, level := range slices.Backward(sorted) {
			cube = m.branch(m.validLevel(level), zero, cube)
		}
		return cube
	})
}

// Minterm returns the set in which each of levels has its value in the assignment.
func (m *Manager) Minterm(levels []int, assignment Assignment) DD {
	sorted := slices.Compact(slices.Sorted(slices.Values(levels)))
	return m.FromSorted(sorted, 1,
		func(_, k int) bool { return assignment.At(sorted[k]) },
		func(int) float64 { return 1 })
}

// FromSorted returns the diagram over ascending levels that has value(i) at the i-th of n minterms,
// and zero elsewhere. bit(i, k) is the i-th minterm's variable at levels[k]. The minterms must be
// in lexicographic order, false first; the values of equal ones are added.
func (m *Manager) FromSorted(levels []int, n int, bit func(i, k int) bool, value func(i int) float64) DD {
	var build func(b Builder, k, from, to int) NodeID
	build = func(b Builder, k, from, to int) NodeID {
		if from == to {
			return zero
		}
		if k == len(levels) {
			sum := 0.0
			for i := from; i < to; i++ {
				sum += value(i)
			}
			return b.Constant(sum)
		}
		middle := from + sort.Search(to-from, func(i int) bool { return bit(from+i, k) })
		return b.Node(levels[k], build(b, k+1, from, middle), build(b, k+1, middle, to))
	}
	return m.run(func() NodeID { return build(Builder{m}, 0, 0, n) })
}

// A Builder makes nodes without handles, for recursions written outside this package.
type Builder struct{ m *Manager }

// Build calls f once and returns a handle on the node that it returns. Nothing is collected
// meanwhile. f may read nodes and use the Builder, but must start no other operation.
func (m *Manager) Build(f func(Builder) NodeID) DD {
	m.safePoint()
	n, ok := m.withinMemory(func() NodeID { return f(Builder{m}) })
	if !ok {
		m.outOfMemory()
	}
	return m.own(n)
}

// Constant returns a terminal.
func (b Builder) Constant(value float64) NodeID { return b.m.constant(value) }

// Node is Manager.Node for raw nodes. It counts as a step of work.
func (b Builder) Node(level int, low, high NodeID) NodeID {
	b.m.Charge(1)
	return b.m.choose(b.m.validLevel(level), low, high)
}
