package symbolic

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/model"
)

// varSet is a set of variables, as ascending indices into Model.Vars. It is never changed in place.
type varSet []int

func (a varSet) has(v int) bool {
	_, found := slices.BinarySearch(a, v)
	return found
}

func (a varSet) union(b varSet) varSet {
	extra := b.minus(a)
	if len(extra) == 0 {
		return a
	}
	all := append(extra, a...)
	slices.Sort(all)
	return all
}

func (a varSet) minus(b varSet) varSet {
	var rest varSet
	for _, v := range a {
		if !b.has(v) {
			rest = append(rest, v)
		}
	}
	return rest
}

// An order lists groups of variables from the top of the diagrams down. The variables of
// one group have their bits interleaved, so that arithmetic between them stays small.
type order []varSet

// digit is one binary digit of a variable's distance from its lower bound.
type digit struct {
	variable int
	weight   int64
}

// encoding maps states to assignments of the state bits.
type encoding struct {
	manager *dd.Manager
	vars    []*model.Var
	order   order
	digits  []digit // by state bit
	bits    [][]int // by variable: its state bits, most significant first
	group   []int   // by variable: its place in the order
}

func rowLevel(bit int) int    { return 2 * bit }
func columnLevel(bit int) int { return 2*bit + 1 }

func rangeSize(v *model.Var) int64 { return v.High - v.Low + 1 }
func bitWidth(v *model.Var) int    { return bits.Len64(uint64(v.High - v.Low)) }

func newEncoding(m *dd.Manager, vars []*model.Var, groups order) *encoding {
	e := &encoding{manager: m, vars: vars, order: groups, bits: make([][]int, len(vars)), group: make([]int, len(vars))}
	for place, group := range groups {
		width := 0
		for _, v := range group {
			e.group[v] = place
			width = max(width, bitWidth(vars[v]))
		}
		for power := width - 1; power >= 0; power-- {
			for _, v := range group {
				if power < bitWidth(vars[v]) {
					e.bits[v] = append(e.bits[v], len(e.digits))
					e.digits = append(e.digits, digit{v, 1 << power})
				}
			}
		}
	}
	return e
}

func (e *encoding) allVars() varSet {
	all := make(varSet, len(e.vars))
	for v := range all {
		all[v] = v
	}
	return all
}

// bitsOf returns the state bits of some variables, from the top down.
func (e *encoding) bitsOf(vars varSet) []int {
	var all []int
	for _, v := range vars {
		all = append(all, e.bits[v]...)
	}
	slices.Sort(all)
	return all
}

// cube returns the cube of the row or column levels of some variables.
func (e *encoding) cube(vars varSet, level func(bit int) int) dd.DD {
	levels := e.bitsOf(vars)
	for i, bit := range levels {
		levels[i] = level(bit)
	}
	return e.manager.Cube(levels...)
}

// identity relates the states that agree on some variables.
func (e *encoding) identity(vars varSet) dd.DD {
	m := e.manager
	s := m.Scope()
	defer s.Close()
	zero, same := m.Zero(), m.One()
	for _, bit := range slices.Backward(e.bitsOf(vars)) {
		same = m.Node(rowLevel(bit), m.Node(columnLevel(bit), same, zero), m.Node(columnLevel(bit), zero, same))
	}
	return s.Keep(same)
}

func (e *encoding) decode(assignment []bool) model.State {
	state := make(model.State, len(e.vars))
	for v, info := range e.vars {
		state[v] = info.Low
	}
	for bit, d := range e.digits {
		if assignment[bit] {
			state[d.variable] += d.weight
		}
	}
	return state
}

func (e *encoding) encode(state model.State) []bool {
	assignment := make([]bool, len(e.digits))
	for bit, d := range e.digits {
		assignment[bit] = (state[d.variable]-e.vars[d.variable].Low)&d.weight != 0
	}
	return assignment
}

// levelName names a level for the messages of package dd.
func (e *encoding) levelName(level int) string {
	if level/2 >= len(e.digits) {
		return ""
	}
	d := e.digits[level/2]
	name := e.vars[d.variable].Name + strings.Repeat("'", level%2)
	if len(e.bits[d.variable]) == 1 {
		return name
	}
	return fmt.Sprintf("%s.%d", name, bits.TrailingZeros64(uint64(d.weight)))
}

// fold combines items in a balanced tree, which keeps a long sum near-linear. There must be an item.
func fold[T any](items []T, combine func(a, b T) T) T {
	if len(items) == 1 {
		return items[0]
	}
	half := len(items) / 2
	return combine(fold(items[:half], combine), fold(items[half:], combine))
}

func unionOf(m *dd.Manager, sets []dd.DD) dd.DD {
	if len(sets) == 0 {
		return m.Zero()
	}
	return fold(sets, dd.DD.Or)
}

func sumOf(m *dd.Manager, terms []dd.DD) dd.DD {
	if len(terms) == 0 {
		return m.Zero()
	}
	return fold(terms, dd.DD.Plus)
}
