package symbolic

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/refract-mc/refract/internal/model"
)

const (
	// longCounter is the range from which a variable's steps tend to outnumber all others'.
	longCounter = 128
	// sharedCounter is the range from which a global is taken for data, not for a lock or a turn.
	sharedCounter = 16
	forceRounds   = 40
)

// favourite returns the order of declaration, but with global counters last. Above the modules
// that share it, a counter multiplies all their nodes in any function that depends on it.
func (p *planner) favourite() order {
	return sortedBy(p.groups, func(v int) float64 {
		info := p.model.Vars[v]
		return truth(info.Module < 0 && rangeSize(info) >= sharedCounter && len(p.model.Modules) > 2)
	})
}

// rivals returns other orders than the favourite, without repeats. Authors tend to declare
// first what controls the rest. Where that order is slow all the same, turning it over often helps.
func (p *planner) rivals() []order {
	vars := p.model.Vars
	// Saturation treats the values of a counter alike only where they lie above all the rest.
	countersFirst := sortedBy(p.groups, func(v int) int64 { return -max(rangeSize(vars[v]), longCounter-1) })
	orders := []order{p.favourite()}
	for _, o := range []order{p.groups, countersFirst, reversed(p.groups), reversed(p.force())} {
		if !slices.ContainsFunc(orders, func(known order) bool { return slices.EqualFunc(known, o, slices.Equal) }) {
			orders = append(orders, o)
		}
	}
	return orders[1:]
}

func sortedBy[K cmp.Ordered](o order, key func(variable int) K) order {
	o = slices.Clone(o)
	slices.SortStableFunc(o, func(a, b varSet) int { return cmp.Compare(key(a[0]), key(b[0])) })
	return o
}

func reversed(o order) order {
	o = slices.Clone(o)
	slices.Reverse(o)
	return o
}

// force moves each group to the centre of those that it interacts with, again and again
// (FORCE, by Aloul, Markov and Sakallah). Small interactions pull harder.
func (p *planner) force() order {
	interactions := p.interactions()
	result := p.groups
	position := make([]float64, len(result))
	for range forceRounds {
		for i, group := range result {
			position[p.place[group[0]]] = float64(i)
		}
		pull, weight := make([]float64, len(result)), make([]float64, len(result))
		for _, groups := range interactions {
			centre := 0.0
			for _, g := range groups {
				centre += position[g]
			}
			n := float64(len(groups))
			for _, g := range groups {
				pull[g] += centre / n / (n - 1)
				weight[g] += 1 / (n - 1)
			}
		}
		result = sortedBy(result, func(v int) float64 {
			g := p.place[v]
			if weight[g] == 0 {
				return position[g]
			}
			return pull[g] / weight[g]
		})
	}
	return result
}

// interactions lists the distinct sets of groups that an assignment, a command or an action touches.
func (p *planner) interactions() [][]int {
	var all [][]int
	seen := map[string]bool{}
	add := func(vars varSet) varSet {
		groups := make([]int, len(vars))
		for i, v := range vars {
			groups[i] = p.place[v]
		}
		slices.Sort(groups)
		groups = slices.Compact(groups)
		if key := fmt.Sprint(groups); len(groups) > 1 && !seen[key] {
			seen[key], all = true, append(all, groups)
		}
		return vars
	}
	touchedBy := func(c *model.Command) varSet {
		touched := p.shapes.of(c.Guard).reads
		for _, b := range c.Branches {
			touched = touched.union(p.shapes.of(b.Weight).reads)
			for _, a := range b.Assigns {
				touched = touched.union(add(p.shapes.of(a.Value).reads.union(varSet{a.Var})))
			}
		}
		return add(touched)
	}
	for _, ev := range p.model.Events {
		var touched varSet
		for _, part := range ev.Parts {
			for _, c := range part.Commands {
				touched = touched.union(touchedBy(c))
			}
		}
		if len(ev.Parts) > 1 {
			add(touched)
		}
	}
	return all
}
