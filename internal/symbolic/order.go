package symbolic

import (
	"iter"
	"slices"

	"github.com/refract-mc/refract/internal/model"
)

// planner proposes orders of the variables.
type planner struct {
	model  *model.Model
	shapes *shapes
	groups order // in the order of declaration
	place  []int // by variable: its group
}

func singletons(variables int) order {
	groups := make(order, variables)
	for v := range groups {
		groups[v] = varSet{v}
	}
	return groups
}

func commandsOf(m *model.Model) iter.Seq[*model.Command] {
	return func(yield func(*model.Command) bool) {
		for _, ev := range m.Events {
			for _, part := range ev.Parts {
				for _, c := range part.Commands {
					if !yield(c) {
						return
					}
				}
			}
		}
	}
}

// newPlanner groups the wide variables that linear arithmetic relates to each other.
func newPlanner(m *model.Model, sh *shapes) *planner {
	p := &planner{model: m, shapes: sh, groups: singletons(len(m.Vars)), place: make([]int, len(m.Vars))}
	for v := range p.place {
		p.place[v] = v
	}
	seen := map[*model.Expr]bool{}
	p.relateWithin(m.Init, seen)
	for c := range commandsOf(m) {
		p.relateWithin(c.Guard, seen)
		for _, b := range c.Branches {
			p.relateWithin(b.Weight, seen)
			var inStep varSet // counters that move together keep a sum or a difference
			for _, a := range b.Assigns {
				if rangeSize(m.Vars[a.Var]) > maxSeparateRange && sh.of(a.Value).wide.has(a.Var) {
					inStep = inStep.union(varSet{a.Var})
					p.relate(inStep)
				}
				p.relateWithin(a.Value, seen)
				if rangeSize(m.Vars[a.Var]) > wideRange {
					p.relate(sh.of(a.Value).wide.union(varSet{a.Var}))
				}
			}
		}
	}
	p.groups = slices.DeleteFunc(p.groups, func(group varSet) bool { return group == nil })
	for i, group := range p.groups {
		for _, v := range group {
			p.place[v] = i
		}
	}
	return p
}

func (p *planner) relateWithin(e *model.Expr, seen map[*model.Expr]bool) {
	if len(e.Args) == 0 || seen[e] {
		return
	}
	seen[e] = true
	if e.Type == model.Int {
		p.relate(p.shapes.of(e).wide)
	}
	if isComparison(e.Op) {
		p.relate(p.shapes.of(e.Args[0]).wide.union(p.shapes.of(e.Args[1]).wide))
	}
	for _, arg := range e.Args {
		p.relateWithin(arg, seen)
	}
}

func (p *planner) relate(vars varSet) {
	for _, v := range vars {
		if a, b := min(p.place[vars[0]], p.place[v]), max(p.place[vars[0]], p.place[v]); a != b {
			for _, moved := range p.groups[b] {
				p.place[moved] = a
			}
			p.groups[a], p.groups[b] = p.groups[a].union(p.groups[b]), nil
		}
	}
}
