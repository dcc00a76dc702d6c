package symbolic

import (
	"slices"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/model"
)

// command is a guarded command as diagrams.
type command struct {
	guard      dd.DD
	guardFault dd.DD
	bodyFault  dd.DD // within guard
	branches   []branch
	roundings  int   // the most that a weight has
	whole      bool  // all weights are 1
	total      total // of probabilities
}

// branch has no pairs where its weight is zero or where it fails, so all its pairs are true transitions.
type branch struct {
	relation
	weight dd.DD
}

func (t *translator) command(c *model.Command, checks weightChecks) command {
	guard := t.table(c.Guard, false)
	result := command{guard: guard.value.Diff(guard.fault), guardFault: guard.fault, bodyFault: t.zero, whole: true}
	if result.guard.IsZero() {
		return result
	}
	var faults, weights []dd.DD
	for _, b := range c.Branches {
		weight := t.table(b.Weight, false)
		sign := weight.value.Map(checks.sign)
		fault := weight.fault.Or(sign.Below(0))
		taken := sign.Above(0).Diff(fault)
		if t.optimistic {
			taken = taken.Or(weight.fault)
		}
		update, updateFault := t.update(b.Assigns)
		update.pairs = update.pairs.And(result.guard.And(taken).Diff(updateFault))
		if !update.pairs.IsZero() {
			result.branches = append(result.branches, branch{update, weight.value})
		}
		faults = append(faults, fault.Or(taken.And(updateFault)))
		weights = append(weights, weight.value)
		result.roundings, result.whole = max(result.roundings, t.shapes.Roundings(b.Weight)), result.whole && weight.value.IsOne()
	}
	if checks.kind != model.CTMC {
		result.total = checks.total(c, weights, result.roundings)
		if !checks.options.NoProbChecks && result.total.deviates() {
			faults = append(faults, result.total.verdict.EqualTo(sumIsWrong))
		}
	}
	result.bodyFault = result.guard.And(unionOf(t.manager, faults))
	return result
}

func (t *translator) update(assigns []model.Assign) (update relation, fault dd.DD) {
	parts, fault := []relation{{pairs: t.one}}, t.zero
	for _, a := range assigns {
		if a.Value.Op == model.OpVar && a.Value.Var == a.Var {
			continue
		}
		next := t.assign(a.Var, a.Value)
		parts = append(parts, relation{next.value, varSet{a.Var}})
		fault = fault.Or(next.fault)
	}
	return synchronise(parts, dd.DD.And), fault
}

// supports returns the pairs of all branches of some commands.
func supports(commands []command) []relation {
	var all []relation
	for _, c := range commands {
		for _, b := range c.branches {
			all = append(all, b.relation)
		}
	}
	return all
}

// sum adds up some commands. Unless they may overlap, no reachable state enables two.
func (e *encoding) sum(commands []command, overlap bool) weighted {
	var all []relation
	tabulated, whole, roundings := false, true, 0
	for _, c := range commands {
		var branches []relation
		for _, b := range c.branches {
			branches = append(branches, relation{b.pairs.Times(b.weight), b.writes})
			tabulated = tabulated || !b.weight.IsConstant()
		}
		all = append(all, e.merge(branches, dd.DD.Plus))
		whole, roundings = whole && c.whole && c.roundings == 0, max(roundings, c.roundings+depthOf(len(branches)))
	}
	total := e.merge(all, dd.DD.Plus)
	var sum weighted
	if tabulated { // then the weights can be far larger than the pairs
		sum = weighted{relation: e.merge(supports(commands), dd.DD.Or), weights: total.pairs}
	} else {
		sum = weightedBy(total.pairs, total.writes)
	}
	switch {
	case whole:
	case overlap:
		sum.roundings = roundings + depthOf(len(all))
	default:
		sum.roundings = roundings
	}
	return sum
}

// event holds the commands of each part of a model.Event.
type event [][]command

func (t *translator) events(m *model.Model, checks weightChecks) []event {
	commands := map[*model.Command]command{} // a system block can put one into many events
	events := make([]event, len(m.Events))
	for i, source := range m.Events {
		events[i] = make(event, len(source.Parts))
		for j, part := range source.Parts {
			for _, c := range part.Commands {
				if _, ok := commands[c]; !ok {
					commands[c] = t.command(c, checks)
				}
				events[i][j] = append(events[i][j], commands[c])
			}
		}
	}
	return events
}

// holdIn keeps what the moves will be made from.
func (ev event) holdIn(h *holder) {
	for _, c := range slices.Concat(ev...) {
		h.hold(c.guard)
		if c.total.deviates() {
			h.hold(c.total.value)
			h.hold(c.total.verdict)
		}
		for _, b := range c.branches {
			h.hold(b.pairs)
			h.hold(b.weight)
		}
	}
}

// enabled returns the states in which every part has a command to take.
func (ev event) enabled(m *dd.Manager) dd.DD {
	all := m.One()
	for _, part := range ev {
		guards := make([]dd.DD, len(part))
		for i, c := range part {
			guards[i] = c.guard
		}
		all = all.And(unionOf(m, guards))
	}
	return all
}

// faults returns the states in which the event fails.
func (ev event) faults(m *dd.Manager) dd.DD {
	var inGuards, inBodies []dd.DD
	for _, part := range ev {
		for _, c := range part {
			inGuards, inBodies = append(inGuards, c.guardFault), append(inBodies, c.bodyFault)
		}
	}
	body := unionOf(m, inBodies)
	if len(ev) > 1 && !body.IsZero() {
		body = body.And(ev.enabled(m))
	}
	return body.Or(unionOf(m, inGuards))
}

// relations returns the event's transitions. Those of a single module stay apart, to keep each local.
func (ev event) relations(e *encoding) []relation {
	if len(ev) == 1 {
		return supports(ev[0])
	}
	parts := make([]relation, len(ev))
	for i, part := range ev {
		parts[i] = e.merge(supports(part), dd.DD.Or)
	}
	return []relation{synchronise(parts, dd.DD.And)}
}
