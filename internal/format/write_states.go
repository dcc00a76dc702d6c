package format

import (
	"slices"
	"strings"

	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/numfmt"
)

func variables(states *explore.States) string {
	names := make([]string, len(states.Vars))
	for i, v := range states.Vars {
		names[i] = v.Name
	}
	return "(" + strings.Join(names, ",") + ")"
}

// States writes the values of each state.
func (w *Writer) States(states *explore.States) error {
	w.heading("States")
	if w.Layout != Matlab {
		w.printf("%s\n", variables(states))
		return w.each(states.Len(), func(t *text, s uint32) { t.int(s).char(':').tuple(states, s).char('\n') })
	}
	w.printf("%% %s\nstates=[\n", variables(states))
	defer w.printf("];\n")
	return w.each(states.Len(), func(t *text, s uint32) { t.values(states, s).char('\n') })
}

// Labels writes some sets of n states.
func (w *Writer) Labels(n int, labels []explicit.Label) error {
	if w.Layout == Matlab {
		return w.matlabLabels(n, labels)
	}
	w.heading("Labels")
	for i, label := range labels {
		if i > 0 {
			w.printf(" ")
		}
		w.printf("%d=%q", i, label.Name)
	}
	w.printf("\n")
	return w.each(n, func(t *text, s uint32) {
		start := len(t.bytes)
		for i, label := range labels {
			if label.States.Has(s) {
				if len(t.bytes) == start {
					t.int(s).char(':')
				}
				t.char(' ').int(uint32(i))
			}
		}
		if len(t.bytes) > start {
			t.char('\n')
		}
	})
}

func (w *Writer) matlabLabels(n int, labels []explicit.Label) error {
	names := make([]string, len(labels))
	for i, label := range labels {
		// A name must not become code.
		names[i] = "l_" + strings.Map(func(c rune) rune {
			if c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' {
				return c
			}
			return '_'
		}, label.Name)
		w.printf("%s=sparse(%d,1);\n", names[i], n)
	}
	w.printf("\n")
	return w.each(n, func(t *text, s uint32) {
		for i, label := range labels {
			if label.States.Has(s) {
				t.str(names[i]).char('(').int(s + 1).str(")=1;\n")
			}
		}
	})
}

func (w *Writer) rewardHeading(rewards explicit.Rewards, kind string) {
	if rewards.Name == "" {
		w.heading("Reward structure")
	} else {
		w.heading(`Reward structure "%s"`, rewards.Name)
	}
	w.heading("%s rewards", kind)
}

// StateRewards writes those of a structure, whose number counts from 1.
func (w *Writer) StateRewards(m *explicit.Model, rewards explicit.Rewards, number int) error {
	values := rewards.States.Floats
	if w.Layout == Matlab {
		w.printf("c%d = sparse(%d,1);\n", number, m.Len())
		return w.each(len(values), func(t *text, s uint32) {
			if values[s] != 0 {
				t.char('c').int(uint32(number)).char('(').int(s + 1).str(")=").number(rewards.States.At(s)).str(";\n")
			}
		})
	}
	count := 0
	for _, value := range values {
		if value != 0 {
			count++
		}
	}
	w.rewardHeading(rewards, "State")
	w.printf("%d %d\n", m.Len(), count)
	return w.each(len(values), func(t *text, s uint32) {
		if values[s] != 0 {
			t.int(s).char(' ').number(rewards.States.At(s)).char('\n')
		}
	})
}

// Components writes lists of states under a title such as "SCC".
func (w *Writer) Components(states *explore.States, title string, components [][]uint32) error {
	matlab := w.Layout == Matlab
	if matlab {
		w.printf("%% ")
	}
	w.printf("Variables: %s\n", variables(states))
	return w.each(len(components), func(t *text, i uint32) {
		if t.char('\n'); matlab {
			t.str("% ")
		}
		t.str(title).char(' ').int(i + 1).char('/').int(uint32(len(components))).str(":\n")
		if matlab {
			t.str(strings.ToLower(title)).int(i + 1).str("=[\n")
			defer t.str("];\n")
		}
		for _, s := range components[i] {
			if matlab {
				t.values(states, s).char('\n')
			} else {
				t.int(s).char(':').tuple(states, s).char('\n')
			}
		}
	})
}

// Vector writes a value for each of n states, after the state's number if numbered.
func (w *Writer) Vector(n int, value func(s uint32) string, numbered bool) error {
	if w.Layout == Matlab {
		w.printf("v = [\n")
		defer w.printf("];\n")
	}
	return w.each(n, func(t *text, s uint32) {
		if numbered && w.Layout != Matlab {
			t.int(s).char('=')
		}
		t.str(value(s)).char('\n')
	})
}

// SparseVector writes the values other than zero, with their states.
func (w *Writer) SparseVector(states *explore.States, x []float64) error {
	if w.Layout == Matlab {
		w.printf("v = sparse(%d,1);\n", len(x))
	} else if !slices.ContainsFunc(x, func(value float64) bool { return value != 0 }) {
		w.printf("(all zero)\n")
	}
	return w.each(len(x), func(t *text, s uint32) {
		switch {
		case x[s] == 0:
		case w.Layout == Matlab:
			t.str("v(").int(s + 1).str(")=").str(numfmt.Double(x[s])).str(";\n")
		default:
			t.int(s).char(':').tuple(states, s).char('=').str(numfmt.Double(x[s])).char('\n')
		}
	})
}

// Actions writes a strategy with so many values of its memory, or none, as the action that it takes in
// each state in which that matters. Without states, it writes their numbers instead of their values.
func (w *Writer) Actions(m *explicit.Model, memory int, pick func(s uint32, memory int) (row uint32, matters bool), states bool) error {
	return w.each(m.Len(), func(t *text, s uint32) {
		for k := range max(memory, 1) {
			row, matters := pick(s, k)
			switch {
			case !matters:
				continue
			case states:
				t.tuple(m.States, s)
			default:
				t.int(s)
			}
			if memory > 0 {
				t.char(',').int(uint32(k))
			}
			t.char('=').str(m.Action(row)).char('\n')
		}
	})
}
