package format

import (
	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/model"
)

// branches are the transitions in the order of the text formats, which PRISM relies on to match the rewards of a chain.
type branches struct {
	starts, targets    []uint32           // by choice, or by state of a chain; by branch
	actions            []uint32           // by choice, or by branch of a chain
	weights, exitRates explicit.Numbers   // in a CTMC, probabilities and what they are multiplied by
	rewards            []explicit.Numbers // by structure, then as the actions
}

func listBranches(m *explicit.Model, actions bool, rewards []explicit.Rewards) *branches {
	b := &branches{starts: []uint32{0}, rewards: make([]explicit.Numbers, len(rewards))}
	add := func(v *explicit.Numbers, x explicit.Number) {
		if v.Floats = append(v.Floats, x.Float); m.Exact() {
			v.Fractions = append(v.Fractions, x.Fraction)
		}
	}
	var t text
	weights, chain := &matrix{Model: m, actions: actions}, !m.Kind.Nondeterministic()
	for s := range uint32(m.Len()) {
		var exitRate explicit.Number
		if m.Kind == model.CTMC {
			exitRate = m.Sum(m.Entries(s))
			add(&b.exitRates, exitRate)
		}
		for choice := range weights.choices(s) {
			for _, e := range weights.row(&t, s, choice) {
				if m.Kind == model.CTMC && !suspect(e.weight) { // one that is must stay so, to be refused
					e.weight = e.weight.Div(exitRate)
				}
				add(&b.weights, e.weight)
				if b.targets = append(b.targets, e.col); chain {
					b.actions = append(b.actions, e.action)
				}
			}
			b.starts = append(b.starts, uint32(len(b.targets)))
		}
	}
	for i, structure := range rewards {
		b.rewards[i] = structure.Rows
		if !chain || structure.Rows.IsZero() {
			continue
		}
		b.rewards[i] = explicit.NewNumbers(len(b.targets), m.Exact())
		earned := &matrix{Model: m, actions: actions, earning: true, rewards: structure.Rows}
		for s := range uint32(m.Len()) {
			branch := b.starts[s]
			for _, e := range earned.row(&t, s, 0) { // which leaves out the zeros
				for b.targets[branch] != e.col || b.actions[branch] != e.action {
					branch++
				}
				b.rewards[i].Set(branch, e.value)
			}
		}
	}
	if !chain {
		b.actions = m.Moves
	}
	return b
}
