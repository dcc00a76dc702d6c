package format

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
)

// Combined writes the parts of a model one after the other, as a .pexp file.
func (w *Writer) Combined(m *explicit.Model, states bool, labels []explicit.Label, rewards []explicit.Rewards) error {
	err := w.Transitions(m)
	section := func(write func() error) {
		if err == nil {
			w.printf("\n")
			err = write()
		}
	}
	if states {
		section(func() error { return w.States(m.States) })
	}
	if len(labels) > 0 {
		section(func() error { return w.Labels(m.Len(), labels) })
	}
	for i, structure := range rewards {
		section(func() error { return w.StateRewards(m, structure, i+1) })
		section(func() error { return w.TransitionRewards(m, structure, i+1) })
	}
	return err
}

// Dot writes a model as a graph for Graphviz, perhaps with the values of its states.
func (w *Writer) Dot(m *explicit.Model, states bool) error {
	weights := &matrix{Model: m, actions: !w.NoActions}
	w.printf("digraph M {\nnode [label=\"\",shape=\"box\"];\n")
	defer w.printf("}\n")
	return w.each(m.Len(), func(t *text, s uint32) {
		if t.int(s).str(` [label="`).int(s); states {
			t.str(`\n`).tuple(m.States, s)
		}
		t.str("\"];\n")
		for choice := range weights.choices(s) {
			weights.edges(t, s, choice)
		}
	})
}

func (m *matrix) edges(t *text, s, choice uint32) {
	row := m.row(t, s, choice)
	action := func(e entry) *text {
		if e.action != 0 {
			t.char(':').str(m.Names[e.action])
		}
		return t
	}
	point := func() *text { return t.char('n').int(s).char('_').int(choice) }
	switch m.Kind {
	case model.LTS:
		t.int(s).str(" -> ").int(row[0].col).str(` [label="`).int(choice)
		action(row[0]).str("\"];\n")
	case model.MDP:
		t.int(s).str(" -> ")
		point().str(`  [label="`).int(choice)
		action(row[0]).str("\",arrowhead=\"none\"];\n")
		point().str(" [ shape=point,width=0.1,height=0.1,label=\"\" ];\n")
		for _, e := range row {
			point().str(" -> ").int(e.col).str(` [label="`).number(e.value).str("\"];\n")
		}
	default:
		for _, e := range row {
			t.int(s).str(" -> ").int(e.col).str(` [label="`).number(e.value)
			action(e).str("\"];\n")
		}
	}
}

// DRN writes a model in Storm's explicit format, perhaps with the values of its states in comments.
func (w *Writer) DRN(m *explicit.Model, states bool, labels []explicit.Label, rewards []explicit.Rewards) error {
	kind, choices := m.Kind, m.Len()
	if kind.Nondeterministic() {
		kind, choices = model.MDP, len(m.Moves)
	}
	names := make([]string, len(rewards))
	for i, structure := range rewards {
		names[i] = cmp.Or(strings.Join(strings.Fields(structure.Name), "_"), unnamedRewards(rewards, i))
	}
	w.printf("// Exported by refract\n// Original model type: %s\n@type: %s\n@parameters\n\n@reward_models\n%s\n", m.Kind, kind, strings.Join(names, " "))
	w.printf("@nr_states\n%d\n@nr_choices\n%d\n@model\n", m.Len(), choices)

	weights := &matrix{Model: m}
	list := func(t *text, reward func(explicit.Rewards) explicit.Number) {
		separator := " ["
		for _, structure := range rewards {
			t.str(separator).number(reward(structure))
			separator = ", "
		}
		if len(rewards) > 0 {
			t.char(']')
		}
	}
	return w.each(m.Len(), func(t *text, s uint32) {
		if t.str("state ").int(s); kind == model.CTMC {
			t.str(" !").number(weights.total(s, explicit.Numbers{}).weight)
		}
		list(t, func(r explicit.Rewards) explicit.Number { return r.States.At(s) })
		for _, label := range labels {
			switch {
			case !label.States.Has(s):
			case strings.ContainsAny(label.Name, " \t[{!"):
				t.str(` "`).str(label.Name).char('"')
			default:
				t.char(' ').str(label.Name)
			}
		}
		if states && len(m.States.Vars) > 0 {
			t.str("\n//[").assignments(m.States, s).char(']')
		}
		for choice := range weights.choices(s) {
			if t.str("\n\taction "); kind == model.MDP {
				row := m.Choices[s] + choice
				if w.NoActions {
					t.int(choice)
				} else {
					t.str(cmp.Or(m.Action(row), noAction))
				}
				list(t, func(r explicit.Rewards) explicit.Number { return r.Rows.At(row) })
			} else {
				t.char('0')
				list(t, func(r explicit.Rewards) explicit.Number { return weights.total(s, r.Rows).value })
			}
			for _, e := range weights.row(t, s, choice) {
				t.str("\n\t\t").int(e.col).str(" : ").number(e.value)
			}
		}
		t.char('\n')
	})
}

// unnamedRewards returns a name for the i-th structure that no other has.
func unnamedRewards(rewards []explicit.Rewards, i int) string {
	name := fmt.Sprint("reward", i+1)
	for slices.ContainsFunc(rewards, func(r explicit.Rewards) bool { return r.Name == name }) {
		name += "_"
	}
	return name
}

// assignments appends the values of a state, as in "n=2\t& up\t& !done".
func (t *text) assignments(states *explore.States, s uint32) *text {
	for i, v := range states.Vars {
		if i > 0 {
			t.str("\t& ")
		}
		switch value := states.Value(states.Key(s), i); {
		case v.Type != model.Bool:
			t.str(v.Name).char('=').str(v.Format(value))
		case value == 0:
			t.char('!').str(v.Name)
		default:
			t.str(v.Name)
		}
	}
	return t
}

// total returns the weight that a state of a chain has in all, and the expected reward of its transition.
func (m *matrix) total(s uint32, rewards explicit.Numbers) entry {
	earning, sum := matrix{Model: m.Model, earning: true}, entry{value: rewards.At(m.Choices[s])}
	for r := m.Choices[s]; r < m.Choices[s+1]; r++ {
		for i := m.Rows[r]; i < m.Rows[r+1]; i++ {
			earning.merge(&sum, entry{weight: m.Number(i), value: rewards.At(r)})
		}
	}
	return sum
}
