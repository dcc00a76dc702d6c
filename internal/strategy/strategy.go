// Package strategy finds strategies that are optimal in every state of an MDP.
//
// Taking the choice with the best value is not enough: in an end component all choices may look best,
// and yet some never leave. So choices come from where the values come from. Where the graph decides a
// value, a search backwards gives them (decided.go). Where equations do, they are read off with each end
// component collapsed, and its states steer for its best exit (greedy.go). A step bound needs the number
// of steps taken as memory, and is solved backwards in time (bounded.go).
//
// Values are known only within an error, so a choice may look best without being so. Therefore the chain
// that the strategy induces is solved as well, and the strategy counts only if that attains the optimum.
package strategy

import (
	"errors"
	"math"

	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/quantity"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/sparse"
)

// Problem is a query about an MDP in which every state has a choice.
type Problem struct {
	quantity.Query[sparse.Bits, sparse.Bits] // Earning is filled in
	Matrix                                   *sparse.Matrix
	Rewards                                  []float64 // by row; nil for quantity.Until
	Final                                    []float64 // as in quantity.Inputs, with Low = High; may be nil
	MaxBytes                                 int64     // for the choices of all steps
}

// Strategy picks a row by the state and by the number of steps taken.
type Strategy struct {
	matrix *sparse.Matrix
	steps  []choices // for the first steps
	after  choices   // for all later ones; nil if they do not matter
}

// choices has a row for each state, or indifferent.
type choices = sparse.Policy

const indifferent = math.MaxUint32

func newChoices(states int) choices {
	c := make(choices, states)
	for s := range c {
		c[s] = indifferent
	}
	return c
}

// Horizon returns the number of steps after which the strategy stops counting them.
func (s *Strategy) Horizon() int { return len(s.steps) }

// Memory returns how many counts of steps have choices of their own: 0 if the strategy does not count.
func (s *Strategy) Memory() int {
	if s.after != nil && len(s.steps) > 0 {
		return len(s.steps) + 1
	}
	return len(s.steps)
}

// Pick returns the row to take. Where any will do, that is the first, and it does not matter.
func (s *Strategy) Pick(state uint32, step int) (row uint32, matters bool) {
	table := s.after
	if step < len(s.steps) {
		table = s.steps[step]
	}
	if table == nil || table[state] == indifferent {
		return s.matrix.Choices[state], false
	}
	return table[state], true
}

// ErrUnproved reports that no strategy could be shown to be optimal.
var ErrUnproved = errors.New("no strategy could be proved to attain the optimum, as some choices are too close in value")

// Optimal returns a strategy whose value in every state is within run.Epsilon of the best, relatively.
func Optimal(run *solve.Run, p Problem) (*Strategy, error) {
	if p.Rewards != nil {
		p.Earning = sparse.Positive(p.Rewards)
	}
	if !p.Unbounded() {
		return p.bounded(run)
	}
	s, _, err := p.memoryless(run)
	return s, err
}

// memoryless solves an unbounded problem, and returns its values too.
func (p Problem) memoryless(run *solve.Run) (*Strategy, []float64, error) {
	for _, share := range []float64{1. / 8, 1e-3, 1e-6} {
		r := &reader{Engine: sparse.New(p.Matrix, false), picks: newChoices(p.Matrix.States())}
		r.decide(&p.Query)
		best, err := p.values(run.Within(run.Epsilon*share), r)
		if err != nil {
			return nil, nil, err
		}
		s := &Strategy{matrix: p.Matrix, after: r.picks}
		chain := p.under(s)
		attained, err := chain.values(run.Within(run.Epsilon/8), sparse.New(chain.Matrix, false))
		if err != nil || agree(best, attained, run.Epsilon/2) {
			return s, best, err
		}
	}
	return nil, nil, ErrUnproved
}

func agree(x, y []float64, tolerance float64) bool {
	for s := range x {
		if x[s] != y[s] && !(math.Abs(x[s]-y[s]) <= tolerance*min(x[s], y[s])+sparse.Negligible) {
			return false
		}
	}
	return true
}

// values solves an unbounded problem in all states.
func (p Problem) values(run *solve.Run, engine solve.Engine[sparse.Bits, sparse.Bits, []float64]) (x []float64, err error) {
	classes := quantity.Classify(engine, &p.Query)
	if x = make([]float64, p.Matrix.States()); !engine.IsEmpty(classes.Unknown) {
		inputs := quantity.Inputs[sparse.Bits, []float64]{Focus: engine.Universe()}
		if p.Rewards != nil {
			inputs.Rewards = &p.Rewards
		}
		var accuracy solve.Accuracy
		if x, accuracy, err = quantity.Compute(run, engine, &p.Query, classes, inputs); err != nil {
			return nil, err
		} else if !(accuracy.Rel <= 1.5*run.Epsilon) {
			return nil, ErrUnproved
		}
	}
	engine.Fill(x, classes.One, 1)
	for s := range classes.Infinite.All() {
		x[s] = math.Inf(1)
	}
	return x, nil
}

// under returns the problem about the chain that a memoryless strategy induces.
func (p Problem) under(s *Strategy) Problem {
	m, chain := p.Matrix, p
	chain.Aim, chain.Matrix, chain.Rewards = graph.Chain, &sparse.Matrix{Rows: []uint32{0}}, nil
	for state := range uint32(m.States()) {
		row, _ := s.Pick(state, 0)
		for e := m.Rows[row]; e < m.Rows[row+1]; e++ {
			chain.Matrix.Cols, chain.Matrix.Weights = append(chain.Matrix.Cols, m.Cols[e]), append(chain.Matrix.Weights, m.Weight(e))
		}
		chain.Matrix.Rows = append(chain.Matrix.Rows, uint32(len(chain.Matrix.Cols)))
		if p.Rewards != nil {
			chain.Rewards = append(chain.Rewards, p.Rewards[row])
		}
	}
	chain.Earning = sparse.Positive(chain.Rewards)
	return chain
}
