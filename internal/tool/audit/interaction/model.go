package interaction

import (
	"cmp"
	"slices"
	"strings"

	"github.com/refract-mc/refract/internal/tool/audit"
)

// maxTerms bounds the memory of a model's states, at about two gigabytes.
const maxTerms = 1 << 25

// Model is an interaction. It is an audit.System for one goroutine.
type Model struct {
	Options audit.Options // as the file sets them
	Ignored []string      // the keys of the file's options that have no effect

	terms
	root           term
	starts, spawns int             // see LoopDepth
	unpaired       map[string]bool // the messages that somewhere have not one sender and one receiver

	steps    map[term][]audit.Step
	pruned   map[termOn]term
	hidden   map[termOn]term
	outlooks map[termOn]outlook
}

// termOn is a term with the lifelines that a question about it concerns.
type termOn struct {
	term      term
	lifelines audit.Set
}

func newModel() *Model {
	return &Model{
		terms:    newTerms(),
		unpaired: map[string]bool{},
		steps:    map[term][]audit.Step{},
		pruned:   map[termOn]term{},
		hidden:   map[termOn]term{},
		outlooks: map[termOn]outlook{},
	}
}

// Alphabet returns the lifelines and the actions.
func (m *Model) Alphabet() *audit.Alphabet { return &m.alphabet }

// Initial returns the whole interaction.
func (m *Model) Initial() []audit.State { return []audit.State{audit.State(m.root)} }

// Final reports whether a term allows the empty run.
func (m *Model) Final(s audit.State) bool { return m.facts[s].nullable }

// Needs returns the lifelines that a term cannot avoid.
func (m *Model) Needs(s audit.State) audit.Set { return m.facts[s].needs }

// Balanced checks that each message is received as often as it is sent, if it always
// goes from one lifeline to one.
func (m *Model) Balanced(logs []audit.Log) bool {
	counts := make([]int, len(m.alphabet.Actions))
	for _, log := range logs {
		for _, entry := range log.Entries {
			if entry.Action == audit.Unknown {
				return false
			}
			counts[entry.Action]++
		}
	}
	inTransit := map[string]int{}
	for action, name := range m.alphabet.Actions {
		if _, message, sent := strings.Cut(name, "!"); sent {
			inTransit[message] += counts[action]
		} else if _, message, received := strings.Cut(name, "?"); received {
			inTransit[message] -= counts[action]
		}
	}
	for message, count := range inTransit {
		if count != 0 && !m.unpaired[message] {
			return false
		}
	}
	return true
}

// LoopDepth returns how deeply loops nest: all of them, and those other than loopS.
func (m *Model) LoopDepth() (starts, spawns int) { return m.starts, m.spawns }

// Steps returns the actions that can fire in a term, each with what then remains.
func (m *Model) Steps(s audit.State) ([]audit.Step, error) {
	t := term(s)
	if steps, ok := m.steps[t]; ok {
		return steps, nil
	}
	var steps []audit.Step
	for lifeline := range m.facts[t].involves.All() {
		steps = m.fire(steps, t, audit.Only(lifeline))
	}
	if m.table.Len() > maxTerms {
		return nil, audit.ErrLimit
	}
	for i, step := range steps {
		steps[i].Size = m.facts[step.Next].size
		steps[i].Crowded = steps[i].Size > 3*m.facts[m.root].size
	}
	slices.SortFunc(steps, func(a, b audit.Step) int {
		return cmp.Or(cmp.Compare(a.Label, b.Label), cmp.Compare(a.Next, b.Next), cmp.Compare(a.Starts, b.Starts))
	})
	steps = slices.Compact(steps)
	m.steps[t] = steps
	return steps, nil
}

// fire appends the steps of t on one lifeline.
func (m *Model) fire(steps []audit.Step, t term, lifeline audit.Set) []audit.Step {
	if m.facts[t].involves&lifeline == 0 || m.table.Len() > maxTerms {
		return steps
	}
	// within fires in an operand, and puts what remains of it back in its place.
	within := func(operand term, place func(rest term) term) {
		first := len(steps)
		steps = m.fire(steps, operand, lifeline)
		for i := first; i < len(steps); i++ {
			steps[i].Next = audit.State(place(term(steps[i].Next)))
		}
	}
	op, x, y := m.split(t)
	switch {
	case op == opAction:
		return append(steps, audit.Step{Label: uint32(x), Next: audit.State(empty)})
	case op == opAlt:
		return m.fire(m.fire(steps, x, lifeline), y, lifeline)
	case op == opCopies:
		within(x, func(rest term) term { return m.combine(opPar, rest, m.copies(x, uint32(y)-1)) })
		return steps
	case op.isLoop():
		return m.iterate(steps, t, lifeline)
	}
	within(x, func(rest term) term { return m.combine(op, rest, y) })
	switch {
	case op == opStrict:
		if m.facts[x].nullable {
			steps = m.fire(steps, y, lifeline)
		}
	case m.unordered(op, lifeline):
		within(y, func(rest term) term { return m.combine(op, x, rest) })
	case m.facts[x].needs&lifeline == 0:
		within(y, func(rest term) term { return m.combine(op, m.prune(x, lifeline), rest) })
	}
	return steps
}

// iterate appends the steps that start an iteration of a loop.
func (m *Model) iterate(steps []audit.Step, loop term, lifeline audit.Set) []audit.Step {
	op, body, _ := m.split(loop)
	first := len(steps)
	steps = m.fire(steps, body, lifeline)
	for i := first; i < len(steps); i++ {
		step := &steps[i]
		rest := term(step.Next)
		if step.Starts++; step.Starts == 1 {
			step.Started = m.facts[rest].involves
		}
		if op != opLoopS {
			step.Spawns++
		}
		next := m.combine(op.between(), rest, loop)
		if op == opLoopW {
			next = m.combine(opSeq, m.prune(loop, lifeline), next)
		}
		step.Next = audit.State(next)
	}
	return steps
}

// between returns the operator that a loop puts between its iterations.
func (op operator) between() operator {
	switch op {
	case opLoopS:
		return opStrict
	case opLoopP:
		return opPar
	}
	return opSeq
}

// unordered reports whether a binary operator lets its operands interleave on a lifeline.
func (m *Model) unordered(op operator, lifeline audit.Set) bool {
	return op == opPar || op > opSeq && m.regions[op-opSeq]&lifeline != 0
}

// rebuild applies f to the operands of a term that has some.
func (m *Model) rebuild(t term, f func(term) term) term {
	switch op, x, y := m.split(t); {
	case op == opCopies:
		return m.copies(f(x), uint32(y))
	case op.isLoop():
		return m.loop(op, f(x))
	default:
		return m.combine(op, f(x), f(y))
	}
}

// prune keeps the runs of t that avoid a lifeline. There must be some.
func (m *Model) prune(t term, lifeline audit.Set) term {
	if m.facts[t].involves&lifeline == 0 {
		return t
	}
	result, ok := m.pruned[termOn{t, lifeline}]
	if ok {
		return result
	}
	switch op, x, y := m.split(t); {
	case op.isLoop() && m.facts[x].needs&lifeline != 0:
		result = empty
	case op == opAlt && m.facts[x].needs&lifeline != 0:
		result = m.prune(y, lifeline)
	case op == opAlt && m.facts[y].needs&lifeline != 0:
		result = m.prune(x, lifeline)
	default:
		result = m.rebuild(t, func(operand term) term { return m.prune(operand, lifeline) })
	}
	m.pruned[termOn{t, lifeline}] = result
	return result
}

// Hide erases the actions of some lifelines.
func (m *Model) Hide(s audit.State, hidden audit.Set) audit.State {
	return audit.State(m.erase(term(s), hidden))
}

func (m *Model) erase(t term, lifelines audit.Set) term {
	involves := m.facts[t].involves
	if lifelines &= involves; lifelines == 0 {
		return t
	}
	if lifelines == involves {
		return empty
	}
	result, ok := m.hidden[termOn{t, lifelines}]
	if ok {
		return result
	}
	if op, body, _ := m.split(t); op == opLoopH {
		// An erased action may have been what started an iteration, and then the
		// remaining actions of successive iterations can begin in any order.
		result = m.loop(opLoopW, m.erase(body, lifelines))
	} else {
		result = m.rebuild(t, func(operand term) term { return m.erase(operand, lifelines) })
	}
	m.hidden[termOn{t, lifelines}] = result
	return result
}
