package audit

import (
	"slices"

	"github.com/refract-mc/refract/internal/tool/audit/intern"
)

// goal says which nodes a search is looking for.
type goal uint8

const (
	completeRun goal = iota // every log is consumed and the state is final
	allConsumed
	oneConsumed
)

// rules are all that distinguishes one search from another.
type rules struct {
	goal      goal
	unseen    bool // a subsystem whose log has ended may go on acting
	hide      bool // and is hidden
	lateStart bool // a subsystem may also act before its log begins
	loops     loopBudget
	reduce    bool // skip equivalent interleavings
	local     localPolicy
	breadth   bool // search breadth first
	maxNodes  int
}

// A node is a vector of a state, a debt (see loopBudget) and a position in each log.
type node []uint32

const nodeHeader = 2

func (n node) state() State  { return State(n[0]) }
func (n node) debt() int     { return int(n[1]) }
func (n node) cut() []uint32 { return n[nodeHeader:] }

// noNode is the parent of a root.
const noNode = ^uint32(0)

// link says how a node was first reached.
type link struct{ parent, label uint32 }

// search looks for a path that consumes logs. It can be run from one node after
// another, and then builds on what it has learnt.
type search struct {
	rules
	*checker
	logs   []Log
	owner  [MaxSubsystems]Set // the log of each subsystem, as a set of at most one
	length int                // of all logs together

	nodes *intern.Table[uint32]
	links []link
	// hopeful marks the nodes from which a goal was reached, or which a successful run
	// left unsettled. From all other nodes off the stack, no goal can be reached.
	hopeful []bool
	edges   []edge // those not yet tried, of all nodes on the stack; the best is last
	scratch node

	reached  uint32 // the goal node, after a run that succeeded
	furthest uint32 // the first node with the most entries consumed
	progress int    // that number of entries
	clipped  bool   // a step was refused that a larger loop budget would allow
	pruning  bool   // local analyses have started
	doomed   uint32 // a root that they have ruled out
}

func (c *checker) newSearch(logs []Log, r rules) *search {
	s := &search{rules: r, checker: c, logs: logs, progress: -1, doomed: noNode}
	for i, log := range logs {
		s.length += len(log.Entries)
		for member := range log.Members.All() {
			s.owner[member] = Only(i)
		}
	}
	s.scratch = make(node, nodeHeader+len(logs))
	s.nodes = intern.New[uint32](len(s.scratch))
	return s
}

// run reports whether a goal can be reached from an initial state.
func (s *search) run() (bool, error) {
	start := make([]uint32, len(s.logs))
	for _, state := range s.system.Initial() {
		if found, err := s.runFrom(state, start); found || err != nil {
			return found, err
		}
	}
	return false, nil
}

func (s *search) runFrom(state State, cut []uint32) (bool, error) {
	s.scratch[0], s.scratch[1] = uint32(state), 0
	copy(s.scratch.cut(), cut)
	root, fresh := s.add(link{parent: noNode}, true)
	switch {
	case !fresh:
		return s.hopeful[root], nil
	case s.breadth:
		return s.breadthFirst(root)
	}
	return s.depthFirst(root)
}

// add enters the node in s.scratch.
func (s *search) add(from link, logEnded bool) (id uint32, fresh bool) {
	if s.hide && logEnded {
		live, _ := s.survey(s.scratch)
		s.scratch[0] = uint32(s.system.Hide(s.scratch.state(), s.alphabet.Everyone()&^live))
	}
	if id, fresh = s.nodes.Add(s.scratch); fresh {
		s.links = append(s.links, from)
		s.hopeful = append(s.hopeful, false)
	}
	return id, fresh
}

// follow enters the node that an edge leads to.
func (s *search) follow(parent uint32, e edge) (id uint32, fresh bool) {
	copy(s.scratch, s.nodes.At(parent))
	s.scratch[0], s.scratch[1] = uint32(e.next), e.debt
	cut, logEnded := s.scratch.cut(), false
	for i := range e.consumes.All() {
		cut[i]++
		logEnded = logEnded || int(cut[i]) == len(s.logs[i].Entries)
	}
	return s.add(link{parent, e.label}, logEnded)
}

// survey returns the subsystems whose logs have not ended, and how many entries are left.
func (s *search) survey(n node) (live Set, left int) {
	for i, position := range n.cut() {
		if rest := len(s.logs[i].Entries) - int(position); rest > 0 {
			live |= s.logs[i].Members
			left += rest
		}
	}
	return live, left
}

// visit reports whether a new node is a goal. If not, it adds its edges to s.edges.
func (s *search) visit(root, id uint32) (bool, error) {
	if s.nodes.Len() > s.maxNodes {
		return false, ErrLimit
	}
	if s.visited++; s.visited%1024 == 0 && s.ctx.Err() != nil {
		return false, s.ctx.Err()
	}
	n := node(s.nodes.At(id))
	live, left := s.survey(n)
	if consumed := s.length - left; consumed > s.progress {
		s.furthest, s.progress = id, consumed
	}
	if fits, err := s.fitsLocally(root, n); !fits || err != nil {
		return false, err
	}
	switch {
	case s.goal == completeRun && left == 0 && s.system.Final(n.state()),
		s.goal == allConsumed && left == 0,
		s.goal == oneConsumed && live != s.alphabet.Everyone():
		s.reached = id
		s.hopeful[id] = true
		return true, nil
	}
	return false, s.expand(n, live, left)
}

func (s *search) depthFirst(root uint32) (bool, error) {
	type frame struct {
		id        uint32
		edges     uint32 // where its edges begin in s.edges
		unsettled uint32 // len(unsettled) when it was entered
		consuming bool   // the step to it consumed an entry
	}
	// A node that is left may still lead back to one on the stack, so it is settled only
	// when the search backs out over a consuming step: no cycle has one of those.
	var unsettled []uint32
	stack := []frame{{id: root}}
	s.edges = s.edges[:0]
	found, err := s.visit(root, root)
	for !found && err == nil && len(stack) > 0 && s.doomed != root {
		top := stack[len(stack)-1]
		if len(s.edges) == int(top.edges) {
			stack = stack[:len(stack)-1]
			if top.consuming {
				unsettled = unsettled[:top.unsettled]
			} else {
				unsettled = append(unsettled, top.id)
			}
			continue
		}
		e := s.edges[len(s.edges)-1]
		s.edges = s.edges[:len(s.edges)-1]
		id, fresh := s.follow(top.id, e)
		if found = s.hopeful[id]; fresh {
			stack = append(stack, frame{id, uint32(len(s.edges)), uint32(len(unsettled)), e.consumes != 0})
			found, err = s.visit(root, id)
		}
	}
	if found {
		for _, f := range stack {
			s.hopeful[f.id] = true
		}
		for _, id := range unsettled {
			s.hopeful[id] = true
		}
	}
	return found, err
}

// breadthFirst needs no queue, since nodes are numbered in the order of discovery.
func (s *search) breadthFirst(root uint32) (bool, error) {
	for id := root; int(id) < s.nodes.Len(); id++ {
		s.edges = s.edges[:0]
		if found, err := s.visit(root, id); found || err != nil {
			return found, err
		}
		for _, e := range slices.Backward(s.edges) {
			s.follow(id, e)
		}
	}
	return false, nil
}

// path returns the steps from a root to a node.
func (s *search) path(id uint32) []Event {
	length := 0
	for at := id; s.links[at].parent != noNode; at = s.links[at].parent {
		length++
	}
	run := make([]Event, length)
	for i := length - 1; i >= 0; i-- {
		from := s.links[id]
		run[i].Label = from.label
		before, after := node(s.nodes.At(from.parent)).cut(), node(s.nodes.At(id)).cut()
		for log := range after {
			if before[log] != after[log] {
				run[i].Observed |= s.logs[log].Members & s.alphabet.Labels[from.label].Actors
			}
		}
		id = from.parent
	}
	return run
}
