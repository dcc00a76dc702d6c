package symbolic

import (
	"maps"
	"slices"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/syntax"
)

// maxDomain bounds the values on which one variable is tabulated.
const maxDomain = 1 << 24

// domains holds the values on which variables are tabulated, where their ranges are too large for that.
// A domain starts empty. A state that needs another value shows as a fault, and the domain then grows.
type domains struct {
	values map[int][]int64 // ascending, for each variable that has been asked for

	states       dd.DD // the states that have been covered, which tell what values occur together
	usesStates   bool
	combinations int64 // of values in those states, where that is known
}

func newDomains(m *dd.Manager) *domains {
	return &domains{values: map[int][]int64{}, states: m.Zero()}
}

// useStates returns the combinations that some variables have in the covered states.
func (d *domains) useStates(e *encoding, vars varSet) dd.DD {
	d.usesStates = true
	return e.project(d.states, vars)
}

func (d *domains) use(v int) []int64 {
	if _, ok := d.values[v]; !ok {
		d.values[v] = nil
	}
	return d.values[v]
}

func (d *domains) variables() varSet { return slices.Sorted(maps.Keys(d.values)) }

func (d *domains) has(v int, x int64) bool {
	_, found := slices.BinarySearch(d.values[v], x)
	return found
}

func (d *domains) add(v int, values []int64) {
	all := slices.Concat(d.values[v], values)
	slices.Sort(all)
	d.values[v] = slices.Compact(all)
}

// cover adds some states and their values. It returns the new values by variable, and whether
// a translation may now differ. The covered states then belong to the innermost scope.
func (d *domains) cover(e *encoding, states dd.DD) (added map[int][]int64, grown bool, err error) {
	added = map[int][]int64{}
	for _, v := range d.variables() {
		values, err := e.valuesIn(states, v)
		if err != nil {
			return nil, false, err
		}
		if values = slices.DeleteFunc(values, func(x int64) bool { return d.has(v, x) }); len(values) > 0 {
			added[v] = values
			d.add(v, values)
		}
	}
	before := d.states
	d.states = before.Or(states)
	return added, len(added) > 0 || d.usesStates && !d.states.Equal(before), nil
}

// extrapolate continues each arithmetic progression that ends in a new value to four times its
// length, so that a counter is covered in logarithmically many rounds.
func (d *domains) extrapolate(v int, added []int64, low, high int64) {
	var guesses []int64
	values := d.values[v]
	for _, x := range added {
		i, _ := slices.BinarySearch(values, x)
		for _, side := range []int{-1, 1} {
			at := func(k int) bool { return 0 <= i+k*side && i+k*side < len(values) }
			if !at(1) {
				continue
			}
			step := x - values[i+side]
			if at(-1) && values[i-side] == x+step {
				continue
			}
			run := 2
			for at(run) && values[i+run*side] == x-int64(run)*step {
				run++
			}
			if run < 3 {
				continue
			}
			for y, n := x+step, 0; n < 3*run && low <= y && y <= high; y, n = y+step, n+1 {
				guesses = append(guesses, y)
			}
		}
	}
	d.add(v, guesses)
}

// size estimates the entries of a table over the domains.
func (d *domains) size() int64 {
	size := d.combinations
	for _, values := range d.values {
		size += int64(len(values))
	}
	return size
}

// project returns the values that some variables have together in some states.
func (e *encoding) project(states dd.DD, vars varSet) dd.DD {
	return states.Exists(e.cube(e.allVars().minus(vars), rowLevel))
}

// valuesIn lists the values that a variable has in some states, in ascending order.
func (e *encoding) valuesIn(states dd.DD, v int) ([]int64, error) {
	m := e.manager
	s := m.Scope()
	defer s.Close()
	projection := e.project(states, varSet{v})
	if count := projection.Count(e.cube(varSet{v}, rowLevel)); !count.IsInt64() || count.Int64() > maxDomain {
		info := e.vars[v]
		return nil, syntax.Errorf(info.Pos, "%s takes %v values where it is not used linearly; the limit is %d",
			info.Name, count, maxDomain)
	}
	var values []int64
	var walk func(n dd.NodeID, bits []int, value int64)
	walk = func(n dd.NodeID, bits []int, value int64) {
		switch {
		case n == dd.ZeroNode:
		case len(bits) == 0:
			values = append(values, value)
		default:
			low, high := m.Cofactors(n, rowLevel(bits[0]))
			walk(low, bits[1:], value)
			walk(high, bits[1:], value+e.digits[bits[0]].weight)
		}
	}
	walk(projection.Root(), e.bits[v], e.vars[v].Low)
	return values, nil
}
