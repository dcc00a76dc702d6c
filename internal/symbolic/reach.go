package symbolic

import (
	"slices"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
)

// Image names a way to compute reachable states.
type Image = string

// The ways. The empty string means Saturation.
const (
	Saturation Image = "saturation"
	Early      Image = "early"      // breadth first, one partition at a time
	Monolithic Image = "monolithic" // breadth first, with the whole relation as one diagram
)

// Post returns the successors of some reachable states.
func (s *System) Post(states dd.DD) dd.DD {
	s.AssertReachable("Post", "the set", states)
	scope := s.Manager.Scope()
	defer scope.Close()
	return scope.Keep(s.step(states, dd.DD.Image).Or(states.And(s.Deadlocks)))
}

// Pre returns the reachable states that have a successor among some states.
func (s *System) Pre(states dd.DD) dd.DD {
	scope := s.Manager.Scope()
	defer scope.Close()
	return scope.Keep(s.step(states, dd.DD.Preimage).And(s.Reach).Or(states.And(s.Deadlocks)))
}

// Forward returns some reachable states and all that they reach by entering only states within a set.
func (s *System) Forward(from, within dd.DD) dd.DD {
	s.AssertReachable("Forward", "the start", from)
	return s.closure(from, within, dd.Forward)
}

// Backward returns some states and the reachable ones that get to them by leaving only states within a set.
func (s *System) Backward(to, within dd.DD) dd.DD {
	scope := s.Manager.Scope()
	defer scope.Close()
	return scope.Keep(s.closure(to, within.And(s.Reach), dd.Backward))
}

func (s *System) step(states dd.DD, image func(dd.DD, dd.Relation) dd.DD) dd.DD {
	images := make([]dd.DD, len(s.relations))
	for i, r := range s.relations {
		images[i] = image(states, r)
	}
	return unionOf(s.Manager, images)
}

func (s *System) closure(start, within dd.DD, direction dd.Direction) dd.DD {
	if s.options.Image == Saturation {
		return s.Manager.Saturate(start, s.relations, direction, within)
	}
	image := dd.DD.Image
	if direction == dd.Backward {
		image = dd.DD.Preimage
	}
	scope := s.Manager.Scope()
	defer scope.Close()
	all := start.Copy()
	for frontier, depth := all, 0; !frontier.IsZero(); depth++ {
		s.reportStates("depth", depth, all)
		frontier = s.step(frontier, image).And(within).Diff(all)
		all = all.Or(frontier)
		scope.Prune(frontier, all)
	}
	return scope.Keep(all)
}

// Path returns a shortest path from one set of reachable states to another, on which
// all states but the last are within a third. It returns nil if there is none.
func (s *System) Path(from, to, within dd.DD) []explore.Arrival {
	scope := s.Manager.Scope()
	defer scope.Close()
	var layers []dd.DD
	frontier, seen := from, from
	for !s.intersects(frontier, to) {
		if frontier.IsZero() {
			return nil
		}
		inner := s.Manager.Scope()
		layer := frontier.And(within)
		next := s.step(layer, dd.DD.Image).Diff(seen)
		layers, frontier, seen = append(layers, inner.Keep(layer)), inner.Keep(next), inner.Keep(seen.Or(next))
		inner.Close()
	}
	path := []explore.Arrival{{State: s.First(frontier.And(to))}}
	for _, layer := range slices.Backward(layers) {
		last := &path[len(path)-1]
		var previous model.State
		previous, last.Action = s.predecessor(last.State, layer)
		path = append(path, explore.Arrival{State: previous})
	}
	slices.Reverse(path)
	return path
}

// Action returns that of a step from one of some states to another state.
func (s *System) Action(from dd.DD, to model.State) string {
	_, action := s.predecessor(to, from)
	return action
}

// predecessor finds a state among some that has a given successor, and the action between them.
func (s *System) predecessor(state model.State, among dd.DD) (model.State, string) {
	scope := s.Manager.Scope()
	defer scope.Close()
	target := s.Singleton(state)
	for _, move := range s.Moves {
		if sources := target.Preimage(move.Relation).And(among); !sources.IsZero() {
			return s.First(sources), move.Action
		}
	}
	// While a fault is explained, the moves may be missing.
	return s.First(s.step(target, dd.DD.Preimage).And(among)), ""
}
