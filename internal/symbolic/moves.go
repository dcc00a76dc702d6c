package symbolic

import (
	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
)

// layersTried bounds the layers that a command is tried in, so that many overlapping commands are not quadratic.
const layersTried = 64

// addEvent adds the moves of an event. It returns the reachable states in which its rates cannot be multiplied.
func (s *System) addEvent(action string, ev event) (refused dd.DD) {
	e := s.encoding
	scope := s.Manager.Scope()
	defer scope.Close()
	s.Improper = s.Improper || s.options.NoProbChecks && s.isImproper(ev)
	parts := make([][]weighted, len(ev))
	for i, part := range ev {
		if s.Model.Kind.Nondeterministic() {
			for _, l := range s.layers(part) {
				parts[i] = append(parts[i], e.sum(l.commands, false))
			}
		} else {
			commands := make([]command, len(part))
			for j, c := range part {
				commands[j] = s.normalised(c)
			}
			parts[i] = []weighted{e.sum(commands, true)}
		}
		for j := range parts[i] {
			if len(ev) > 1 {
				parts[i][j].least = leastWeight(parts[i][j].weights)
			}
		}
	}
	return scope.Keep(s.addCombinations(action, parts, nil, s.Manager.One()).And(s.Reach))
}

// layer is a group of commands of which no reachable state enables two.
type layer struct {
	commands []command
	guard    dd.DD
}

// layers puts each command into the first layer that has room for it.
func (s *System) layers(commands []command) []layer {
	var layers []layer
	for _, c := range commands {
		if len(c.branches) == 0 {
			continue
		}
		i := max(0, len(layers)-layersTried)
		for i < len(layers) && s.isReachable(layers[i].guard.And(c.guard)) {
			i++
		}
		if i == len(layers) {
			layers = append(layers, layer{guard: s.Manager.Zero()})
		}
		layers[i] = layer{append(layers[i].commands, c), layers[i].guard.Or(c.guard)}
	}
	return layers
}

// addCombinations adds a move for each way to extend the chosen layers by one of every remaining
// part, provided that some reachable state enables them all. It returns the states that product refuses.
func (s *System) addCombinations(action string, parts [][]weighted, chosen []weighted, enabled dd.DD) (refused dd.DD) {
	if len(parts) == 0 {
		all, refused := s.product(chosen)
		s.addMove(Move{Action: action}, all)
		s.WeightError = max(s.WeightError, errorOf(all.roundings))
		return refused
	}
	refused = s.Manager.Zero()
	for _, l := range parts[0] {
		both := enabled.And(s.encoding.sources(l.relation))
		if len(parts[0]) == 1 && len(parts) > 1 || s.isReachable(both) {
			refused = refused.Or(s.addCombinations(action, parts[1:], append(chosen, l), both))
		}
	}
	return refused
}

// addMove completes a move from its weights.
func (s *System) addMove(move Move, w weighted) {
	move.Weights = s.held.hold(w.weights)
	move.Relation = s.held.holdRelation(s.encoding.export(w.relation))
	move.Enabled = s.held.hold(s.encoding.sources(w.relation))
	move.writes = w.writes
	s.assertMove(move)
	s.Moves = append(s.Moves, move)
}

// closeDeadlocks finds the states without a move, and gives them a self-loop.
func (s *System) closeDeadlocks() error {
	scope := s.Manager.Scope()
	defer scope.Close()
	stuck := s.Reach
	for _, move := range s.Moves {
		stuck = stuck.Diff(move.Enabled)
		scope.Prune(stuck)
	}
	s.Deadlocks = s.held.hold(stuck)
	switch {
	case stuck.IsZero():
	case s.options.KeepDeadlocks:
		return s.explain(stuck, func(state model.State) error {
			return explore.DeadlockError(s.Model, s.Count(stuck), state)
		})
	default:
		s.addMove(Move{Loop: true}, weightedBy(stuck, nil))
	}
	return nil
}

func (s *System) isReachable(states dd.DD) bool { return s.intersects(s.Reach, states) }
