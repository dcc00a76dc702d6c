package symbolic

import (
	"context"
	"errors"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/model"
)

// Rows lists the moves of numbered states: one row for each move that a state enables.
type Rows struct {
	Choices []uint32 // state s owns the rows Choices[s] to Choices[s+1]-1
	Moves   []uint32 // by row: its move
	Starts  []uint32 // row r owns the entries Starts[r] to Starts[r+1]-1
	Cols    []uint32 // by entry: the successor
	Weights []float64
}

// Explicit is a model that is given state by state.
type Explicit struct {
	States  []model.State // distinct, and within the variables' ranges
	Initial []int
	Actions []string // by move
	Rows    Rows     // rows of one state and one move add up, as do entries with one successor
}

// FromRows turns an explicit model into diagrams; of m it uses the kind and the variables.
// All states count as reachable. The moves keep their indices, and the deadlocks' loop follows them.
func FromRows(ctx context.Context, m *model.Model, x Explicit, options Options) (*System, error) {
	options, err := options.complete(m)
	if err != nil {
		return nil, err
	}
	s := newWorkshop(m, options).newSystem(singletons(len(m.Vars)))
	err = s.try(ctx, func() error {
		s.holdRows()
		codes := make([][]bool, len(x.States))
		for i, state := range x.States {
			codes[i] = s.Encode(state)
		}
		initial := make([]model.State, len(x.Initial))
		for i, number := range x.Initial {
			initial[i] = x.States[number]
		}
		s.Init, s.Reach = s.held.hold(s.Set(initial)), s.held.hold(s.Set(x.States))
		if s.Count(s.Reach).Int64() != int64(len(x.States)) {
			return errors.New("two states of the model have the same values")
		}
		for i, entries := range x.entriesByMove() {
			s.addMove(Move{Action: x.Actions[i]}, weightedBy(s.matrix(codes, entries), s.encoding.allVars()))
			s.relations = append(s.relations, s.Moves[i].Relation)
		}
		return s.closeDeadlocks()
	})
	if err != nil {
		return nil, s.abandon(err)
	}
	return s, nil
}

// entry is a weight at a pair of numbered states.
type entry struct {
	from, to uint32
	weight   float64
}

func (x Explicit) entriesByMove() [][]entry {
	byMove := make([][]entry, len(x.Actions))
	rows := x.Rows
	for state := range x.States {
		for r := rows.Choices[state]; r < rows.Choices[state+1]; r++ {
			for e := rows.Starts[r]; e < rows.Starts[r+1]; e++ {
				byMove[rows.Moves[r]] = append(byMove[rows.Moves[r]], entry{uint32(state), rows.Cols[e], rows.Weights[e]})
			}
		}
	}
	return byMove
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
