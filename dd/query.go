package dd

import (
	"iter"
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

// AddNodesByLevel adds to counts[level] the number of a's nodes that test it, for each level in counts.
func (a DD) AddNodesByLevel(counts []int) {
	for _, id := range a.m.descendants(a.read("AddNodesByLevel")) {
		if level := a.m.Level(id); level < len(counts) {
			counts[level]++
		}
	}
}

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
