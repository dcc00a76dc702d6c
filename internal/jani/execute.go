package jani

import (
	"maps"
	"slices"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

// outcome is one way in which a destination ends, in terms of the source state.
type outcome struct {
	weight *model.Expr
	moves  []model.Assign
	store  store    // never changed once it is shared
	drawn  *binding // the samples and selections so far
}

// store holds the values of the slots that have been assigned.
type store map[int]model.Assign

// alternative is one way to resolve all the selections of an edge.
type alternative struct {
	conditions []*model.Expr
	outcomes   []outcome
}

// footprint says what the assignments of some edges touch, and when.
type footprint struct {
	writes  map[int]int // the first level at which each slot is written
	reads   map[int]int // the last at which it is read, if that is not the first of the model
	selects bool
}

// after returns the view, during a step, of the assignments at a level. A transient variable starts a step
// with its initial value. What is read is noted in reads, unless that is nil.
func (b *builder) after(s store, reads map[int]int, level int) *view {
	return &view{read: func(slot int, pos syntax.Pos) *model.Expr {
		if latest, known := reads[slot]; reads != nil && (!known || latest < level) {
			reads[slot] = level
		}
		switch assign, assigned := s[slot]; {
		case assigned:
			return assign.Value
		case slot < 0:
			return b.transients[^slot].initial
		}
		return b.readInState(slot, pos)
	}}
}

// executor executes edges symbolically.
type executor struct {
	*builder
	footprint
}

func (x *executor) edge(e *edge) []alternative {
	var parts [][]alternative
	for _, d := range e.destinations {
		parts = append(parts, x.run(d.assignments, outcome{weight: d.weight, moves: d.moves}))
	}
	return x.combinations(parts, e.pos)
}

// combinations resolves the selections of each of several random outcomes in every way, since they follow the chance.
func (x *executor) combinations(parts [][]alternative, pos syntax.Pos) []alternative {
	all := []alternative{{}}
	for _, part := range parts {
		if len(part) == 1 && len(all) == 1 {
			all[0] = alternative{append(all[0].conditions, part[0].conditions...), append(all[0].outcomes, part[0].outcomes...)}
			continue
		}
		var extended []alternative
		for _, p := range all {
			for _, q := range part {
				x.spend(len(p.outcomes)+len(q.outcomes)+len(p.conditions), pos)
				extended = append(extended, alternative{slices.Concat(p.conditions, q.conditions), slices.Concat(p.outcomes, q.outcomes)})
			}
		}
		all = extended
	}
	return all
}

// run executes the assignments that remain of a destination.
func (x *executor) run(assignments []assignment, o outcome) []alternative {
	for len(assignments) > 0 {
		level, count := assignments[0].level, 1
		for count < len(assignments) && assignments[count].level == level {
			count++
		}
		x.spend(count+len(o.store), assignments[0].pos)
		v := x.ofStep
		if level > x.firstLevel {
			v = x.after(o.store, x.reads, level)
		}
		contextOf := func(a assignment) context { return context{x.builder, a.owner, v, o.drawn} }
		// A selection does not see the samples of its own level.
		for _, a := range assignments[:count] {
			if a.selection.exists() && o.drawn.find(a.owner, a.selection) == nil {
				return x.selected(contextOf(a), a, assignments, o)
			}
		}
		for _, a := range assignments[:count] {
			for _, sample := range a.samples {
				if o.drawn.find(a.owner, sample) == nil {
					return x.sampled(contextOf(a), a, sample, assignments, o)
				}
			}
		}
		writes := map[int]write{}
		for _, a := range assignments[:count] {
			c := contextOf(a)
			var result value
			if a.selection.exists() {
				result.scalar = o.drawn.find(a.owner, a.selection)
			} else {
				result = c.loaded(a.value)
			}
			c.assign(writes, a.ref, result, x.always, a.pos)
		}
		o.store, assignments = x.committed(o.store, writes, v, level), assignments[count:]
	}
	return []alternative{{outcomes: []outcome{o}}}
}

func (x *executor) committed(before store, writes map[int]write, v *view, level int) store {
	after := make(store, len(before)+len(writes))
	maps.Copy(after, before)
	for slot, w := range writes {
		if first, known := x.writes[slot]; !known || level < first {
			x.writes[slot] = level
		}
		if !isTrue(w.when) {
			w.value = x.over(w, v.read(slot, w.pos))
		}
		after[slot] = model.Assign{Var: slot, Value: w.value, Pos: w.pos}
	}
	return after
}
