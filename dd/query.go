package dd

import (
	"iter"
	"math/big"
	"slices"
)

// An Assignment gives each level a value. The levels past its end are false.
type Assignment []bool

// At returns the value of a level.
func (a Assignment) At(level int) bool { return level < len(a) && a[level] }

// A Literal is a variable with a value.
type Literal struct {
	Level int
	Value bool
}

// NodeCount returns the number of a's nodes, with its terminals.
func (a DD) NodeCount() int { return len(a.m.descendants(a.read("NodeCount"))) }

// Terminals returns the distinct values of a in ascending order, NaN first.
func (a DD) Terminals() []float64 {
	var values []float64
	for _, id := range a.m.descendants(a.read("Terminals")) {
		if n := &a.m.nodes[id]; n.level == TerminalLevel {
			values = append(values, n.value())
		}
	}
	slices.Sort(values)
	return values
}

// Support returns the levels that a depends on, in ascending order.
func (a DD) Support() []int {
	var levels []int
	for _, id := range a.m.descendants(a.read("Support")) {
		if level := a.m.Level(id); level != TerminalLevel {
			levels = append(levels, level)
		}
	}
	slices.Sort(levels)
	return slices.Clone(slices.Compact(levels))
}

// Count returns at how many assignments to the cube's variables a is not zero.
// a must depend on no other variable.
func (a DD) Count(cube DD) *big.Int {
	m := a.m
	m.checkWithCube("Count", anyDiagram, a, cube)
	levels := cube.Support()
	type tally struct {
		count    *big.Int // over levels[position:]
		position int
	}
	nodes := m.descendants(a.node)
	tallies := make(map[NodeID]tally, len(nodes))
	from := func(z *big.Int, position int, id NodeID) *big.Int {
		t := tallies[id]
		return z.Lsh(t.count, uint(t.position-position))
	}
	var scratch big.Int
	for _, id := range nodes {
		n := m.nodes[id]
		if n.level == TerminalLevel {
			tallies[id] = tally{big.NewInt(int64(min(id, one))), len(levels)}
			continue
		}
		position, found := slices.BinarySearch(levels, int(n.level))
		if !found {
			m.misuse("Count: the diagram depends on %s, which is not in the cube", m.Name(int(n.level)))
		}
		count := from(new(big.Int), position+1, n.low)
		tallies[id] = tally{count.Add(count, from(&scratch, position+1, n.high)), position}
	}
	return from(new(big.Int), 0, a.node)
}

// Eval returns a's value at an assignment.
func (a DD) Eval(assignment Assignment) float64 {
	n := &a.m.nodes[a.read("Eval")]
	for n.level != TerminalLevel {
		if assignment.At(int(n.level)) {
			n = &a.m.nodes[n.high]
		} else {
			n = &a.m.nodes[n.low]
		}
	}
	return n.value()
}

// Pick returns the lexicographically first assignment at which a is not zero, if there is one.
// Read it with At, since it may end early.
func (a DD) Pick() (Assignment, bool) {
	for path := range a.Paths() {
		var assignment Assignment
		for _, l := range path {
			assignment = append(assignment, make(Assignment, l.Level+1-len(assignment))...)
			assignment[l.Level] = l.Value
		}
		return assignment, true
	}
	return nil, false
}

// Paths yields each path to a non-zero terminal, with its value, false branches first.
// The slice is reused. The loop may run operations, while a stays referenced.
func (a DD) Paths() iter.Seq2[[]Literal, float64] {
	return func(yield func([]Literal, float64) bool) {
		var walk func(id NodeID, path []Literal) bool
		walk = func(id NodeID, path []Literal) bool {
			n := a.m.nodes[id]
			if n.level == TerminalLevel {
				return id == zero || yield(path, n.value())
			}
			path = append(path, Literal{Level: int(n.level)})
			if !walk(n.low, path) {
				return false
			}
			path[len(path)-1].Value = true
			return walk(n.high, path)
		}
		walk(a.read("Paths"), nil)
	}
}
