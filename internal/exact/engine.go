// Package exact computes with rational numbers.
//
// Engine is the solve.Engine for a matrix of fractions. It solves component by component
// (solve.go), with policy iteration where there are choices (policy.go, average.go). A linear system is
// eliminated once modulo a prime, and its solution lifted digit by digit (lift.go). Floating point only
// gives hints: a first policy, and which states share a value (chain.go). Every solution is checked
// against its equations in integers.
package exact

import (
	"context"
	"encoding/binary"
	"math/big"
	"slices"

	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/sparse"
)

// Engine implements solve.Engine without any error.
type Engine struct {
	*sparse.Graph // whose weights approximate the fractions
	calculator
	fractions  []*big.Rat // by entry
	continuous bool

	scaledRows []*scaledRow // by row; nil until needed
	patterns   map[string]*scaledRow
	ids        map[*big.Rat]uint32
	key        []byte
}

var _ solve.Engine[sparse.Bits, sparse.Bits, []*Number] = (*Engine)(nil)

// New returns an engine for a graph whose entries weigh some fractions: rates if continuous, or
// else probabilities. It is quicker where equal fractions are the same pointer.
func New(ctx context.Context, g *sparse.Graph, fractions []*big.Rat, continuous bool, limits Limits) *Engine {
	return &Engine{
		Graph: g, calculator: calculator{ctx: ctx, limits: limits}, fractions: fractions, continuous: continuous,
		scaledRows: make([]*scaledRow, len(g.Rows)-1), patterns: map[string]*scaledRow{}, ids: map[*big.Rat]uint32{},
	}
}

// Vector returns the vector of some fractions, of which nil is zero.
func Vector(fractions []*big.Rat) []*Number {
	x, made := make([]*Number, len(fractions)), map[*big.Rat]*Number{nil: zero}
	for i, r := range fractions {
		if made[r] == nil {
			made[r] = fromRat(r)
		}
		x[i] = made[r]
	}
	return x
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
		if e.ids[e.fractions[i]] == 0 {
			e.ids[e.fractions[i]] = uint32(len(e.ids) + 1)
		}
		e.key = binary.LittleEndian.AppendUint32(e.key, e.ids[e.fractions[i]])
	}
	s := e.patterns[string(e.key)]
	if s == nil {
		var weights []*Number
		for i := e.Rows[row]; i < e.Rows[row+1]; i++ {
			weights = append(weights, fromRat(e.fractions[i]))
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

// Indicator implements solve.Engine.
func (e *Engine) Indicator(set sparse.Bits) []*Number {
	x := slices.Repeat([]*Number{zero}, e.States())
	e.Fill(x, set, 1)
	return x
}

// Fill implements solve.Engine.
func (e *Engine) Fill(x []*Number, where sparse.Bits, value float64) {
	number := fromRat(new(big.Rat).SetFloat64(value))
	for s := range where.All() {
		x[s] = number
	}
}

// improves reports whether a candidate that compares so with the best so far serves an aim better.
func improves(aim graph.Aim, comparison int) bool { return aim.Better(float64(comparison), 0) }

// best returns the better of two numbers, of which the first may be nil.
func (e *Engine) best(aim graph.Aim, sofar, candidate *Number) *Number {
	if sofar == nil || improves(aim, e.compare(candidate, sofar)) {
		return candidate
	}
	return sofar
}
