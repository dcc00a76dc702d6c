package exact

import (
	"context"
	"encoding/binary"
	"math"
	"math/big"
	"slices"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/offset"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/internal/symbolic"
	"github.com/refract-mc/refract/sparse"
)

// Engine implements solve.Engine without any error, and converts its sets and vectors to and from diagrams.
type Engine struct {
	*sparse.Graph // whose weights are names
	calculator
	names      *names
	index      *offset.Index
	byMove     sparse.Matrix // Graph's entries, with a row for each move also in a chain
	continuous bool

	scaledRows []*scaledRow // by row; nil until needed
	patterns   map[string]*scaledRow
	key        []byte
}

var _ solve.Engine[sparse.Bits, sparse.Bits, []*Number] = (*Engine)(nil)

// Extract returns an engine for the rows of the active states. sys is the Space's system, or a product with it.
func (s *Space) Extract(ctx context.Context, sys *symbolic.System, states, active dd.DD, limits Limits) (*Engine, error) {
	index, err := offset.NewIndex(sys, states)
	if err != nil {
		return nil, err
	}
	// A chain too is read move by move, for the sake of its transition rewards.
	view, choosing := *sys, *sys.Model
	view.Model, choosing.Kind = &choosing, model.MDP
	matrix, err := index.Extract(ctx, &view, active)
	if err != nil {
		return nil, err
	}
	e := &Engine{
		calculator: calculator{ctx: ctx, limits: limits}, names: s.names, index: index, byMove: *matrix,
		continuous: sys.Model.Kind == model.CTMC, patterns: map[string]*scaledRow{},
	}
	if !sys.Model.Kind.Nondeterministic() {
		matrix.MergeChoices()
	}
	e.Graph, e.scaledRows = sparse.NewGraph(matrix), make([]*scaledRow, len(matrix.Rows)-1)
	return e, nil
}

// scaledRow holds the weights of a row, multiplied so that they are integers.
type scaledRow struct {
	weights  []*big.Int
	total    *big.Int
	duration *big.Int // the time that passes, in proportion to the weights
}

// scaled returns the weights of a row. Most rows share theirs with many others.
func (e *Engine) scaled(row uint32) *scaledRow {
	if known := e.scaledRows[row]; known != nil {
		return known
	}
	e.key = e.key[:0]
	for i := e.Rows[row]; i < e.Rows[row+1]; i++ {
		e.key = binary.LittleEndian.AppendUint64(e.key, math.Float64bits(e.Weight(i)))
	}
	s := e.patterns[string(e.key)]
	if s == nil {
		var weights []*Number
		for i := e.Rows[row]; i < e.Rows[row+1]; i++ {
			weights = append(weights, e.number(e.Weight(i)))
		}
		v := e.common(weights)
		s = &scaledRow{weights: v.nums, total: new(big.Int), duration: v.den}
		for _, weight := range s.weights {
			s.total.Add(s.total, weight)
		}
		if !e.continuous {
			s.duration = s.total
		}
		e.patterns[string(e.key)] = s
	}
	e.scaledRows[row] = s
	return s
}

func (e *Engine) number(name float64) *Number {
	if name == 0 {
		return zero
	}
	return fromRat(e.names.values[name])
}

// Indicator implements solve.Engine.
func (e *Engine) Indicator(set sparse.Bits) []*Number {
	x := slices.Repeat([]*Number{zero}, e.States())
	e.Fill(x, set, 1)
	return x
}

// Fill implements solve.Engine.
func (e *Engine) Fill(x []*Number, where sparse.Bits, value float64) {
	number := e.number(value)
	for s := range where.All() {
		x[s] = number
	}
}

// Set converts a set of states.
func (e *Engine) Set(set dd.DD) sparse.Bits { return e.index.Bits(set) }

// Unset converts a set of states back.
func (e *Engine) Unset(set sparse.Bits) dd.DD { return e.index.Set(set) }

// Vector converts a diagram of names.
func (e *Engine) Vector(f dd.DD) []*Number {
	x, made := make([]*Number, e.States()), map[float64]*Number{}
	for s, name := range e.index.Vector(f) {
		if x[s] = made[name]; x[s] == nil {
			x[s] = e.number(name)
			made[name] = x[s]
		}
	}
	return x
}

// Tabulate returns a vector in a set of states, and zero elsewhere. terminal says what stands for a value.
func (e *Engine) Tabulate(x []*Number, where dd.DD, terminal func(*big.Rat) float64) dd.DD {
	made := map[*Number]float64{}
	return e.index.Diagram(where, func(s int) float64 {
		id, known := made[x[s]]
		if !known {
			id = terminal(x[s].Rat())
			made[x[s]] = id
		}
		return id
	})
}

// Rewards returns what each row earns in one step or one unit of time, and the rows for which that is positive.
func (e *Engine) Rewards(state dd.DD, perMove []dd.DD) ([]*Number, sparse.Bits) {
	moves := &e.byMove
	earned := make([]*Number, len(moves.Moves))
	for move, f := range perMove {
		if f.IsZero() {
			continue
		}
		amounts := e.Vector(f)
		for s := range e.Set(f).All() {
			for r, end := moves.RowsOf(s); r < end; r++ {
				if int(moves.Moves[r]) == move {
					earned[r] = amounts[s]
				}
			}
		}
	}

	rewards, earning := make([]*Number, len(e.scaledRows)), sparse.NewBits(len(e.scaledRows))
	for s, base := range e.Vector(state) {
		part, last := moves.RowsOf(uint32(s))
		for r, end := e.RowsOf(uint32(s)); r < end; r++ {
			rewards[r] = base
			var row *scaledRow
			for ; part < last && moves.Rows[part] < e.Rows[r+1]; part++ {
				if earned[part] != nil {
					row = e.scaled(r)
					for _, weight := range row.weights[moves.Rows[part]-e.Rows[r] : moves.Rows[part+1]-e.Rows[r]] {
						e.add(weight, earned[part])
					}
				}
			}
			if row != nil {
				e.add(row.duration, base)
				rewards[r] = e.over(row.duration)
			}
			if rewards[r].num.Sign() > 0 {
				earning.Add(r)
			}
		}
	}
	return rewards, earning
}

// improves reports whether a candidate that compares so with the best so far serves an aim better.
func improves(aim graph.Aim, comparison int) bool {
	return comparison != 0 && (comparison < 0) == (aim == graph.Min)
}

// best returns the better of two numbers, of which the first may be nil.
func (e *Engine) best(aim graph.Aim, sofar, candidate *Number) *Number {
	if sofar == nil || improves(aim, e.compare(candidate, sofar)) {
		return candidate
	}
	return sofar
}
