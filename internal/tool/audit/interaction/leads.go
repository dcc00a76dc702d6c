package interaction

import "github.com/refract-mc/refract/internal/tool/audit"

// actionSet holds actions by their number modulo 64, so it may seem to hold too many.
// That only forgoes a shortcut.
type actionSet uint64

func actionSetOf(a audit.Action) actionSet { return 1 << (a % 64) }

// outlook describes what one lifeline may do first in the runs of a term.
type outlook struct {
	first actionSet
	// late holds those first actions that in some run have to wait for another
	// lifeline, so that firing them at once is impossible or would lose that run.
	late actionSet
}

// Leads returns the lifeline of an action if no run makes the action wait for another.
func (m *Model) Leads(s audit.State, group audit.Set, next audit.Action) audit.Set {
	if next == audit.AnyAction {
		if m.outlook(term(s), group).late == 0 {
			return group
		}
	} else if lifeline := m.alphabet.Labels[next].Actors; m.outlook(term(s), lifeline).late&actionSetOf(next) == 0 {
		return lifeline
	}
	return 0
}

func (m *Model) outlook(t term, lifeline audit.Set) outlook {
	if m.facts[t].involves&lifeline == 0 {
		return outlook{}
	}
	op, x, y := m.split(t)
	if op == opAction {
		return outlook{first: actionSetOf(audit.Action(x))}
	}
	result, ok := m.outlooks[termOn{t, lifeline}]
	if ok {
		return result
	}
	result = m.outlook(x, lifeline)
	skippable := m.facts[x].needs&lifeline == 0
	// othersMayAct says that a run of x can pass the lifeline by, and yet not be empty.
	othersMayAct := func() bool { return skippable && m.facts[m.prune(x, lifeline)].involves != 0 }
	switch {
	case op == opLoopS || op == opLoopH:
		if othersMayAct() {
			result.late = result.first
		}
	case op.isLoop() || op == opCopies:
	case op == opAlt || m.unordered(op, lifeline) || skippable:
		second := m.outlook(y, lifeline)
		if op == opStrict && othersMayAct() {
			second.late = second.first
		}
		result = outlook{result.first | second.first, result.late | second.late}
	}
	m.outlooks[termOn{t, lifeline}] = result
	return result
}
