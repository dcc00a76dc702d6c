package format

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/model"
)

// entry is a weight or a reward as it is written.
type entry struct {
	col, action   uint32
	value, weight explicit.Number
}

// matrix is the weights or the transition rewards of a model, with one row for each choice, or for each state of a chain.
type matrix struct {
	*explicit.Model
	actions bool             // entries of a chain with different actions stay apart
	earning bool             // the values are rewards, and zeros are left out
	rewards explicit.Numbers // by row of the model
}

func (m *matrix) choices(s uint32) uint32 {
	if m.Kind.Nondeterministic() {
		return m.Choices[s+1] - m.Choices[s]
	}
	return 1
}

// row returns the entries of a choice in order, in the memory of t.
func (m *matrix) row(t *text, s, choice uint32) []entry {
	from, to := m.Choices[s], m.Choices[s+1]
	if m.Kind.Nondeterministic() {
		from, to = from+choice, from+choice+1
	}
	if m.earning && (m.rewards.IsZero() || !slices.ContainsFunc(m.rewards.Floats[from:to], func(x float64) bool { return x != 0 })) {
		return nil
	}
	entries := t.entries[:0]
	for r := from; r < to; r++ {
		var e entry
		if m.actions {
			e.action = m.Moves[r]
		}
		for i := m.Rows[r]; i < m.Rows[r+1]; i++ {
			e.col, e.weight = m.Cols[i], m.Number(i)
			if e.value = e.weight; m.earning {
				e.value = m.rewards.At(r)
			}
			entries = append(entries, e)
		}
	}
	t.entries = entries
	sortEntries(entries)
	merged := entries[:1]
	for _, e := range entries[1:] {
		if last := &merged[len(merged)-1]; last.col == e.col && last.action == e.action {
			m.merge(last, e)
		} else {
			merged = append(merged, e)
		}
	}
	if m.earning {
		return slices.DeleteFunc(merged, func(e entry) bool { return e.value.Float == 0 })
	}
	return merged
}

func (e entry) key() uint64 { return uint64(e.col)<<32 | uint64(e.action) }

// sortEntries is a stable sort. Most rows are short, and for them a call for each comparison would cost more than the rest of the export.
func sortEntries(entries []entry) {
	if len(entries) > 32 {
		slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.key(), b.key()) })
		return
	}
	for i, e := range entries {
		for ; i > 0 && entries[i-1].key() > e.key(); i-- {
			entries[i] = entries[i-1]
		}
		entries[i] = e
	}
}

// merge adds a transition to another between the same states. The formats
// have room for one reward between two states, so that becomes the expected one.
func (m *matrix) merge(sum *entry, e entry) {
	total := sum.weight.Add(e.weight)
	if !m.earning {
		sum.value = total
	} else if sum.value.Compare(e.value) != 0 {
		earned := sum.weight.Mul(sum.value).Add(e.weight.Mul(e.value))
		if slices.ContainsFunc([]explicit.Number{earned, sum.weight, sum.value, e.weight, e.value}, suspect) {
			sum.value = explicit.Number{Float: model.LeastWeight} // as unknown as its parts, so it is never written
		} else {
			sum.value = earned.Div(total)
		}
	}
	sum.weight = total
}

// size returns the first line of a matrix.
func (m *matrix) size() string {
	entries := kernel.Reduce(m.Len(), 8*blockSize, func(lo, hi int) (count int) {
		var t text
		for s := uint32(lo); s < uint32(hi); s++ {
			for choice := range m.choices(s) {
				count += len(m.row(&t, s, choice))
			}
		}
		return count
	}, func(a, b int) int { return a + b })
	if m.Kind.Nondeterministic() {
		return fmt.Sprintln(m.Len(), len(m.Moves), entries)
	}
	return fmt.Sprintln(m.Len(), entries)
}

// Transitions writes the weights of a model.
func (w *Writer) Transitions(m *explicit.Model) error {
	weights := &matrix{Model: m, actions: !w.NoActions && (w.Layout == Plain || m.Kind.Nondeterministic())}
	if w.Layout == Plain {
		w.heading("Transitions (%s)", m.Kind)
	}
	return w.matrix(weights, map[model.Kind]string{model.DTMC: "P", model.CTMC: "R", model.MDP: "S", model.LTS: "S"}[m.Kind])
}

// TransitionRewards writes those of a structure, whose number counts from 1.
func (w *Writer) TransitionRewards(m *explicit.Model, rewards explicit.Rewards, number int) error {
	if w.Layout == Plain {
		w.rewardHeading(rewards, "Transition")
	}
	return w.matrix(&matrix{Model: m, earning: true, rewards: rewards.Rows}, fmt.Sprint("C", number))
}

func (w *Writer) matrix(m *matrix, name string) error {
	spell := m.plain
	switch w.Layout {
	case Matlab:
		return w.matlab(m, name)
	case Rows:
		spell = m.rows
	}
	w.printf("%s", m.size())
	return w.each(m.Len(), spell)
}

func (m *matrix) plain(t *text, s uint32) {
	for choice := range m.choices(s) {
		var prefix []byte
		for _, e := range m.row(t, s, choice) {
			if start := len(t.bytes); prefix != nil {
				t.bytes = append(t.bytes, prefix...)
			} else {
				if t.int(s).char(' '); m.Kind.Nondeterministic() {
					t.int(choice).char(' ')
				}
				prefix = t.bytes[start:]
			}
			if t.int(e.col); m.earning || m.Kind != model.LTS {
				t.char(' ').number(e.value)
			}
			if e.action != 0 {
				t.char(' ').str(m.Names[e.action])
			}
			t.char('\n')
		}
	}
}

func (m *matrix) rows(t *text, s uint32) {
	for choice := range m.choices(s) {
		t.int(s)
		row := m.row(t, s, choice)
		for _, e := range row {
			t.char(' ').number(e.value).char(':').int(e.col)
		}
		if len(row) > 0 && row[0].action != 0 {
			t.char(' ').str(m.Names[row[0].action])
		}
		t.char('\n')
	}
}

// matlab writes one matrix for a chain, and otherwise one for the first choices, one for the second, and so on.
func (w *Writer) matlab(m *matrix, name string) error {
	names := []string{name}
	if m.Kind.Nondeterministic() {
		names = nil
		for s := range uint32(m.Len()) {
			for len(names) < int(m.choices(s)) {
				names = append(names, fmt.Sprint(name, len(names)+1))
			}
		}
	}
	for _, name := range names {
		w.printf("%s = sparse(%d,%[2]d);\n", name, m.Len())
	}
	return w.each(m.Len(), func(t *text, s uint32) {
		for choice := range m.choices(s) {
			for _, e := range m.row(t, s, choice) {
				t.str(names[choice]).char('(').int(s + 1).char(',').int(e.col + 1).str(")=").number(e.value).str(";\n")
			}
		}
	})
}
