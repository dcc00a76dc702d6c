package explore

import (
	"math/bits"
	"slices"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/plan"
)

// condition is what a guard demands of one variable.
type condition struct {
	model.Test
	allowed uint64 // unless it is everyValue, bit i must be set for the value Low+i of the variable's range
}

const everyValue = ^uint64(0)

// dispatcher finds, among numbered guards, those whose conditions hold in a state.
//
// It is a tree whose inner nodes look at the variable that tells the guards apart best, which
// leaves a few of a state machine's many. A leaf tests 64 guards at once, one variable at a time.
type dispatcher struct {
	variable int
	cuts     []int64 // child i is for the values from cuts[i-1] up to, but without, cuts[i]
	children []*dispatcher

	groups []group
}

// group has a bit for each of at most 64 guards.
type group struct {
	guards []uint32
	tables []table
	tests  []bitTest
}

// table has, for each value of a variable, the guards that allow it.
type table struct {
	variable int
	low      int64
	masks    []uint64
}

type bitTest struct {
	model.Test
	bit uint64
}

// candidates appends, in ascending order, the guards whose conditions hold, and returns the work of finding them.
func (d *dispatcher) candidates(found []uint32, s model.State) (_ []uint32, work int) {
	for d.children != nil {
		i, exactly := slices.BinarySearch(d.cuts, s[d.variable])
		if exactly {
			i++
		}
		d = d.children[i]
	}
	for i := range d.groups {
		g := &d.groups[i]
		mask := everyValue >> (64 - len(g.guards))
		for _, t := range g.tables {
			mask &= t.masks[s[t.variable]-t.low]
		}
		for _, t := range g.tests {
			if !t.Holds(s) {
				mask &^= t.bit
			}
		}
		for ; mask != 0; mask &= mask - 1 {
			found = append(found, g.guards[bits.TrailingZeros64(mask)])
		}
		work += len(g.tables) + len(g.tests)
	}
	return found, work
}

// newDispatcher takes the conditions of each guard, with at most one for each variable.
func newDispatcher(vars []*model.Var, conditions [][]condition) *dispatcher {
	guards := make([]uint32, len(conditions))
	for i := range guards {
		guards[i] = uint32(i)
	}
	return dispatchPlanner{vars, conditions}.node(guards, nil, plan.DispatchGrowth*len(guards))
}

type dispatchPlanner struct {
	vars       []*model.Var
	conditions [][]condition
}

// node dispatches among some guards, of which the leaves may hold so many copies. The ranges of the settled variables hold.
func (p dispatchPlanner) node(guards []uint32, settled []int, room int) *dispatcher {
	d := &dispatcher{}
	if lists, copies := p.split(d, guards, settled, room); lists != nil {
		for _, list := range lists {
			d.children = append(d.children, p.node(list, append(slices.Clip(settled), d.variable), room*len(list)/copies))
		}
		return d
	}
	for members := range slices.Chunk(guards, 64) {
		d.groups = append(d.groups, p.group(members, settled))
	}
	return d
}

// split gives a node its variable and cuts, and returns the guards of each child, or nil if no variable pays.
func (p dispatchPlanner) split(d *dispatcher, guards []uint32, settled []int, room int) (lists [][]uint32, copies int) {
	if len(guards) <= plan.LeafGuards {
		return nil, 0
	}
	excluded := map[int]float64{} // for each variable, how many guards an average value rules out
	best := -1
	for _, guard := range guards {
		for _, c := range p.conditions[guard] {
			if v := p.vars[c.Var]; !slices.Contains(settled, c.Var) {
				excluded[c.Var] += 1 - float64(max(c.High-c.Low+1, 0))/float64(v.High-v.Low+1)
				if excluded[c.Var] > excluded[best] {
					best = c.Var
				}
			}
		}
	}
	if 3*excluded[best] < float64(len(guards)) {
		return nil, 0
	}
	ranges := make([]model.Test, len(guards))
	var cuts []int64
	for i, guard := range guards {
		ranges[i] = model.Test{Low: p.vars[best].Low, High: p.vars[best].High}
		if at := slices.IndexFunc(p.conditions[guard], func(c condition) bool { return c.Var == best }); at >= 0 {
			ranges[i] = p.conditions[guard][at].Test
		}
		cuts = append(cuts, ranges[i].Low, ranges[i].High+1)
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	lists = make([][]uint32, len(cuts)+1)
	for i, guard := range guards {
		for at, _ := slices.BinarySearch(cuts, ranges[i].Low); cuts[at] <= ranges[i].High; at++ {
			if copies++; copies > room {
				return nil, 0
			}
			lists[at+1] = append(lists[at+1], guard)
		}
	}
	d.variable, d.cuts = best, cuts
	return lists, max(copies, 1)
}

func (p dispatchPlanner) group(guards []uint32, settled []int) group {
	g := group{guards: guards}
	type demand struct {
		condition
		bit uint64
	}
	var demands []demand
	for i, guard := range guards {
		for _, c := range p.conditions[guard] {
			if c.allowed != everyValue || !slices.Contains(settled, c.Var) {
				demands = append(demands, demand{c, 1 << i})
			}
		}
	}
	slices.SortStableFunc(demands, func(a, b demand) int { return a.Var - b.Var })
	for len(demands) > 0 {
		count, scattered := 0, false
		for ; count < len(demands) && demands[count].Var == demands[0].Var; count++ {
			scattered = scattered || demands[count].allowed != everyValue
		}
		own, v := demands[:count], p.vars[demands[0].Var]
		demands = demands[count:]
		if !scattered && (count == 1 || v.High-v.Low >= plan.TableValuesPerTest*int64(count)) {
			for _, d := range own {
				g.tests = append(g.tests, bitTest{d.Test, d.bit})
			}
			continue
		}
		t := table{own[0].Var, v.Low, slices.Repeat([]uint64{everyValue}, int(v.High-v.Low+1))}
		for _, d := range own {
			for i := range t.masks {
				if value := v.Low + int64(i); value < d.Low || value > d.High || d.allowed>>(i%64)&1 == 0 {
					t.masks[i] &^= d.bit
				}
			}
		}
		g.tables = append(g.tables, t)
	}
	return g
}
