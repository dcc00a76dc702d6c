package symbolic

import (
	"context"
	"slices"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/model"
)

// maxNamedMoves is the number of actions up to which each gets moves of its own. With more,
// the diagrams would be many and irregular, and the moves go without names.
const maxNamedMoves = 64

// FromExplicit turns a listed model into diagrams, so that they can be drawn. All its states count as reachable.
func FromExplicit(ctx context.Context, x *explicit.Model, options Options) (*System, error) {
	states := make([]model.State, x.Len())
	for i := range states {
		states[i] = x.States.At(uint32(i), nil)
	}
	m := &model.Model{Kind: x.Kind, Vars: narrowed(x.States.Vars, states)}
	options, err := options.complete(m)
	if err != nil {
		return nil, err
	}
	s := newToolkit(m, options).newSystem(singletons(len(m.Vars)))
	err = s.try(ctx, func() error {
		s.holdRows()
		codes := make([][]bool, len(states))
		for i, state := range states {
			codes[i] = s.Encode(state)
		}
		s.Reach = s.held.hold(s.Set(states))
		s.Init = s.held.hold(s.Vector(states, func(i int) float64 { return truth(x.Initial.Has(uint32(i))) }))
		actions, entries := entriesByMove(x)
		for i, action := range actions {
			s.addMove(Move{Action: action}, weightedBy(s.matrix(codes, entries[i]), s.encoding.allVars()))
			s.relations = append(s.relations, s.Moves[i].Relation)
		}
		return s.closeDeadlocks()
	})
	if err != nil {
		return nil, s.abandon(err)
	}
	return s, nil
}

// narrowed gives the unbounded ones among some variables the ranges that they take in some states.
func narrowed(vars []*model.Var, states []model.State) []*model.Var {
	vars = slices.Clone(vars)
	for i, declared := range vars {
		if declared.Unbounded {
			v := *declared
			v.Unbounded, v.Low, v.High = false, states[0][i], states[0][i]
			for _, state := range states {
				v.Low, v.High = min(v.Low, state[i]), max(v.High, state[i])
			}
			vars[i] = &v
		}
	}
	return vars
}

// entry is a weight at a pair of numbered states.
type entry struct {
	from, to uint32
	weight   float64
}

// entriesByMove groups rows by their action, and by how many of their state's rows have had that action before.
func entriesByMove(x *explicit.Model) (actions []string, entries [][]entry) {
	var byAction [maxNamedMoves][]int
	for state := range uint32(x.Len()) {
		var used [maxNamedMoves]int
		for r, end := x.RowsOf(state); r < end && !x.Deadlocks.Has(state); r++ {
			action := x.Moves[r]
			if len(x.Names) > maxNamedMoves {
				action = 0
			}
			if used[action] == len(byAction[action]) {
				byAction[action], actions, entries = append(byAction[action], len(actions)), append(actions, x.Names[action]), append(entries, nil)
			}
			move := byAction[action][used[action]]
			used[action]++
			for e := x.Rows[r]; e < x.Rows[r+1]; e++ {
				entries[move] = append(entries[move], entry{state, x.Cols[e], x.Weight(e)})
			}
		}
	}
	return actions, entries
}

func (s *System) matrix(codes [][]bool, entries []entry) dd.DD {
	return s.Manager.Build(func(b dd.Builder) dd.NodeID { return s.gather(b, codes, entries, 0, 1) })
}

// gather builds the diagram of some entries from a level down, sorting them as it goes.
// With a stride of 2 it skips the column levels.
func (s *System) gather(b dd.Builder, codes [][]bool, entries []entry, level, stride int) dd.NodeID {
	if len(entries) == 0 || level == 2*s.Bits {
		sum := 0.0
		for _, e := range entries {
			sum += e.weight
		}
		return b.Constant(sum)
	}
	lows := 0
	for i, e := range entries {
		state := e.from
		if level%2 == 1 {
			state = e.to
		}
		if !codes[state][level/2] {
			entries[i], entries[lows] = entries[lows], e
			lows++
		}
	}
	low := s.gather(b, codes, entries[:lows], level+stride, stride)
	return b.Node(level, low, s.gather(b, codes, entries[lows:], level+stride, stride))
}

// Vector returns the diagram that has a value in each of some distinct states, and zero elsewhere.
func (s *System) Vector(states []model.State, value func(i int) float64) dd.DD {
	codes, entries := make([][]bool, len(states)), make([]entry, len(states))
	for i, state := range states {
		codes[i], entries[i] = s.Encode(state), entry{from: uint32(i), weight: value(i)}
	}
	return s.Manager.Build(func(b dd.Builder) dd.NodeID { return s.gather(b, codes, entries, 0, 2) })
}

// Set returns the set of some states.
func (s *System) Set(states []model.State) dd.DD {
	scope := s.Manager.Scope()
	defer scope.Close()
	return scope.Keep(s.Vector(states, func(int) float64 { return 1 }).NonZero())
}
