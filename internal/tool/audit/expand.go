package audit

import (
	"cmp"
	"math"
	"slices"
)

// edge is a step that the logs allow.
type edge struct {
	consumes Set // the logs whose next entry it is
	label    uint32
	next     State
	size     uint32
	debt     uint32 // at next
	crowded  bool
}

// loopBudget limits the loop iterations that unobserved steps may start. Each such
// start adds to a node's debt, and each observed step repays some.
//
// A run that explains the logs still does so without the iterations in which nothing
// is observed, and an observed action lies in at most depth iterations. So no debt
// above depth times the entries left is ever needed, and with enough credit the
// search is both finite and complete.
type loopBudget struct {
	depth  int
	credit int // the most debt that is allowed

	// strict counts every iteration, not just those that can pile up. With a credit
	// equal to depth, this is the rule of simulation.
	strict bool
}

func (b loopBudget) charge(debt int, step Step, observed bool) uint32 {
	switch {
	case observed:
		return uint32(max(0, debt-b.depth))
	case b.strict:
		return uint32(debt) + uint32(step.Starts)
	}
	return uint32(debt) + uint32(step.Spawns)
}

// expand appends the edges of a node to s.edges, with the most promising last.
func (s *search) expand(n node, live Set, left int) error {
	if s.goal == completeRun && s.system.Needs(n.state())&^live != 0 {
		return nil
	}
	steps, err := s.system.Steps(n.state())
	if err != nil {
		return err
	}
	base := len(s.edges)
	for _, step := range steps {
		if err := s.addEdges(n, live, step); err != nil {
			return err
		}
	}
	edges := s.edges[base:]
	if s.reduce && len(edges) > 1 {
		edges = s.persistent(n, live, edges)
	}
	edges = slices.DeleteFunc(edges, func(e edge) bool {
		needless := int(e.debt) > s.loops.depth*left && e.consumes == 0
		refused := int(e.debt) > s.loops.credit
		s.clipped = s.clipped || refused && !needless
		return needless || refused
	})
	slices.SortStableFunc(edges, func(a, b edge) int {
		return cmp.Or(cmp.Compare(b.consumes.Len(), a.consumes.Len()), cmp.Compare(a.size, b.size))
	})
	slices.Reverse(edges)
	s.edges = s.edges[:base+len(edges)]
	return nil
}

// maxLateStarters bounds the logs that may begin with one step: each subset is an edge.
const maxLateStarters = 16

// addEdges appends an edge for each way in which the logs allow a step.
func (s *search) addEdges(n node, live Set, step Step) error {
	label := s.alphabet.Labels[step.Label]
	var must, may Set // the logs that record it, and those that could begin with it
	if label.Action != Silent {
		if label.Actors&^live != 0 && !s.unseen {
			return nil
		}
		for i := range s.logsOf(label.Actors & live).All() {
			matches, waiting := s.head(n, i).matches(label), s.lateStart && n.cut()[i] == 0
			switch {
			case matches && waiting:
				may |= Only(i)
			case matches:
				must |= Only(i)
			case !waiting:
				return nil
			}
		}
	}
	if may.Len() > maxLateStarters {
		return ErrLimit
	}
	for some := may; ; some = (some - 1) & may {
		consumes := must | some
		// An iteration in which nothing can be observed explains nothing.
		if consumes != 0 || step.Starts == 0 || step.Started&live != 0 {
			debt := s.loops.charge(n.debt(), step, consumes != 0)
			s.edges = append(s.edges, edge{consumes, step.Label, step.Next, step.Size, debt, step.Crowded})
		}
		if some == 0 {
			return nil
		}
	}
}

func (s *search) logsOf(subsystems Set) (logs Set) {
	for i := range subsystems.All() {
		logs |= s.owner[i]
	}
	return logs
}

func (s *search) head(n node, log int) Entry { return s.logs[log].Entries[n.cut()[log]] }

// persistent keeps a subset of the edges such that, if a goal can be reached at all,
// it can be reached through one of them. Each such edge shortens the shortest complete
// run that explains the logs, so no step is put off for ever.
func (s *search) persistent(n node, live Set, edges []edge) []edge {
	leaders, fewest, smallest := s.alphabet.Everyone(), len(edges), uint32(0)
	consider := func(candidates Set) {
		if candidates == 0 {
			return
		}
		count, size := 0, uint32(0)
		for _, e := range edges {
			if s.alphabet.Labels[e.label].Actors&candidates != 0 {
				count, size = count+1, max(size, e.size)
			}
		}
		if count < fewest || count == fewest && size < smallest {
			leaders, fewest, smallest = candidates, count, size
		}
	}
	for i := range s.logsOf(live).All() {
		next, group := s.head(n, i), s.logs[i].Members
		if next.Action == Unknown {
			return nil
		}
		if candidates := s.system.Leads(n.state(), group, next.Action); s.allAwait(n, live, candidates, next.Action) {
			consider(candidates)
		}
	}
	if s.unseen {
		for i := range (s.system.Needs(n.state()) &^ live).All() {
			consider(s.system.Leads(n.state(), Only(i), AnyAction))
		}
	}
	leading := func(e edge) bool { return s.alphabet.Labels[e.label].Actors&leaders != 0 }
	// If that leaves a guess, or one log has run far ahead, the observed steps that clear
	// what is pending stay too. Else states grow, and a wrong guess shows much too late.
	least, urgent := uint32(math.MaxUint32), fewest > 1
	for _, e := range edges {
		if leading(e) {
			least, urgent = min(least, e.size), urgent || e.crowded
		}
	}
	return slices.DeleteFunc(edges, func(e edge) bool {
		return !leading(e) && (!urgent || e.consumes == 0 || e.size >= least)
	})
}

// allAwait reports whether an action is next in the logs of all the given subsystems.
func (s *search) allAwait(n node, live, subsystems Set, action Action) bool {
	if subsystems&^live != 0 {
		return false
	}
	for i := range s.logsOf(subsystems).All() {
		if s.head(n, i).Action != action {
			return false
		}
	}
	return true
}
