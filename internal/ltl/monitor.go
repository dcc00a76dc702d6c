package ltl

import "github.com/refract-mc/refract/dd"

// Monitor is a deterministic automaton that accepts a word if it takes finitely many marked
// transitions on it. It starts in state 0.
type Monitor struct {
	Edges []*Edge // by state
	// Accepted and Rejected are the states in which the verdict is known for good, or NoState.
	// The monitor of a co-safe formula accepts only by entering Accepted.
	Accepted, Rejected int
}

// NoState stands for a state that a monitor does not have.
const NoState = -1

// Edge is a decision diagram that picks the transition for a letter. Edges share their parts.
type Edge struct {
	Atom       int
	Else, Then *Edge // nil in a leaf

	Transition // of a leaf
}

// Transition is what a monitor does on a letter.
type Transition struct {
	Target int
	Marked bool
}

// FoldEdges evaluates the edges of each state from the leaves up, and each shared part once.
func FoldEdges[T any](m *Monitor, leaf func(Transition) T, branch func(atom int, otherwise, then T) T) []T {
	done := map[*Edge]T{}
	var visit func(*Edge) T
	visit = func(e *Edge) T {
		result, ok := done[e]
		switch {
		case ok:
			return result
		case e.Then == nil:
			result = leaf(e.Transition)
		default:
			result = branch(e.Atom, visit(e.Else), visit(e.Then))
		}
		done[e] = result
		return result
	}
	results := make([]T, len(m.Edges))
	for state, e := range m.Edges {
		results[state] = visit(e)
	}
	return results
}

// edgeTable makes each edge once, so that edges that decide alike are the same pointer.
type edgeTable map[Edge]*Edge

func (t edgeTable) intern(e Edge) *Edge {
	if t[e] == nil {
		t[e] = new(e)
	}
	return t[e]
}

func (t edgeTable) leaf(transition Transition) *Edge { return t.intern(Edge{Transition: transition}) }

func (t edgeTable) branch(atom int, otherwise, then *Edge) *Edge {
	if otherwise == then {
		return then
	}
	return t.intern(Edge{Atom: atom, Else: otherwise, Then: then})
}

// watch is a state of a monitor.
type watch struct {
	demand dd.NodeID // what remains of the formula
	check  dd.NodeID // what remains of the safe part of an earlier demand; zero if there was none
}

// step is a watch after a letter that is not yet fully read.
type step struct {
	watch
	checking bool // the state had a check under way
}

type construction struct {
	*progression
	coSafe  bool
	states  []watch
	numbers map[watch]int
	edges   edgeTable
	steps   map[step]*Edge
}

// newMonitor returns a minimal monitor for a persistent formula.
func newMonitor(m *dd.Manager, atoms int, f *Formula) *Monitor {
	defer m.Scope().Close()
	c := construction{
		progression: newProgression(m, atoms, f), coSafe: f.is(coSafe),
		numbers: map[watch]int{}, edges: edgeTable{}, steps: map[step]*Edge{},
	}
	c.number(c.restart(c.encode(f, 0).Root()))
	monitor := &Monitor{Accepted: NoState, Rejected: NoState}
	for i := 0; i < len(c.states); i++ {
		w := c.states[i]
		switch w.demand {
		case dd.OneNode:
			monitor.Accepted = i
		case dd.ZeroNode:
			monitor.Rejected = i
		}
		next := watch{c.advance(w.demand).Root(), c.advance(w.check).Root()}
		monitor.Edges = append(monitor.Edges, c.edge(step{next, w.check != dd.ZeroNode}))
	}
	return monitor.minimal(m)
}

// restart begins a new check. A co-safe formula needs none: its demand becomes true in the end.
func (c *construction) restart(demand dd.NodeID) watch {
	if c.coSafe && demand != dd.OneNode {
		return watch{demand, dd.ZeroNode}
	}
	return watch{demand, c.safePart(demand)}
}

func (c *construction) number(w watch) int {
	number, ok := c.numbers[w]
	if !ok {
		number = len(c.states)
		c.states, c.numbers[w] = append(c.states, w), number
	}
	return number
}

func (c *construction) edge(s step) *Edge {
	e, ok := c.steps[s]
	if ok {
		return e
	}
	c.m.Charge(lookupCost)
	if atom := min(c.m.Level(s.demand), c.m.Level(s.check)); atom < c.atoms {
		otherwise, then := s, s
		otherwise.demand, then.demand = c.m.Cofactors(s.demand, atom)
		otherwise.check, then.check = c.m.Cofactors(s.check, atom)
		e = c.edges.branch(atom, c.edge(otherwise), c.edge(then))
	} else {
		e = c.edges.leaf(c.transition(s))
	}
	c.steps[s] = e
	return e
}

// transition marks a step on which a check fails, or on which there is still nothing to check.
// Leaving the start of a check unmarked lets F G a do with one state.
func (c *construction) transition(s step) Transition {
	if s.check != dd.ZeroNode && s.demand != dd.OneNode {
		return Transition{Target: c.number(s.watch)}
	}
	w := c.restart(s.demand)
	return Transition{c.number(w), w.check == dd.ZeroNode || s.checking && s.demand != dd.OneNode}
}

// minimal merges the states that mark alike on every word, by refining a partition until it is stable.
func (m *Monitor) minimal(work *dd.Manager) *Monitor {
	type signature struct {
		class int
		edge  *Edge
	}
	class := make([]int, len(m.Edges))
	for i, state := range []int{m.Accepted, m.Rejected} {
		if state != NoState {
			class[state] = -1 - i
		}
	}
	for count := 0; ; {
		table := edgeTable{}
		edges := FoldEdges(m, func(t Transition) *Edge { return table.leaf(Transition{class[t.Target], t.Marked}) }, table.branch)
		work.Charge(int64(len(table) + len(edges)))
		merged := &Monitor{Accepted: NoState, Rejected: NoState}
		numbers := map[signature]int{}
		for state, e := range edges {
			key := signature{class[state], e}
			if _, ok := numbers[key]; !ok {
				numbers[key], merged.Edges = len(numbers), append(merged.Edges, e)
			}
			class[state] = numbers[key]
		}
		switch len(numbers) {
		case len(m.Edges):
			return m
		case count:
			if m.Accepted != NoState {
				merged.Accepted = class[m.Accepted]
			}
			if m.Rejected != NoState {
				merged.Rejected = class[m.Rejected]
			}
			return merged
		}
		count = len(numbers)
	}
}
