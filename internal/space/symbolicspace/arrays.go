package symbolicspace

import (
	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/offset"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/internal/symbolic"
	"github.com/refract-mc/refract/sparse"
)

// numbering relates diagrams to arrays: an offset.Index, or the blocks of a quotient.
type numbering interface {
	Bits(dd.DD) []uint64
	Set([]uint64) dd.DD
	Vector(dd.DD) []float64
	Diagram(subset dd.DD, value func(i int) float64) dd.DD
}

func (t *task) solveExtracted(run *solve.Run) (*outcome, error) {
	end := t.solver.Log.Phase("extraction")
	index, err := offset.NewIndex(t.System, t.states)
	var matrix *sparse.Matrix
	if err == nil {
		matrix, err = index.Extract(t.solver.Context, t.System, t.active)
	}
	end()
	if err != nil {
		return nil, err
	}
	return t.solveArrays(run, matrix, index, t.focus)
}

func (t *task) solveQuotient(run *solve.Run) (*outcome, error) {
	matrix := t.quotient.Matrix
	if t.Aim == graph.Chain {
		matrix.MergeChoices()
	}
	matrix.Compress()
	t.inputError += t.quotient.RewardError
	b := blocks{t.quotient}
	return t.solveArrays(run, &matrix, b, b.cover(t.focus))
}

func (t *task) solveArrays(run *solve.Run, matrix *sparse.Matrix, states numbering, focus dd.DD) (*outcome, error) {
	job := newJob[sparse.Bits](t, focus, func(set dd.DD) sparse.Bits { return states.Bits(set) }, states.Vector)
	if !t.earned.IsNil() {
		job.Rewards = new(t.rowRewards(matrix, states))
	}
	solution, err := space.RunArrays(t.solver, run, sparse.New(matrix, t.Model.Kind == model.CTMC), job)
	return outcomeOf(t, solution, func(set sparse.Bits) dd.DD { return states.Set(set) }, func(x []float64, where dd.DD) dd.DD {
		return states.Diagram(where, func(i int) float64 { return x[i] })
	}), err
}

// rowRewards reads off what each row earns.
func (t *task) rowRewards(m *sparse.Matrix, states numbering) []float64 {
	rewards := states.Vector(t.earned)
	if m.Choices == nil {
		return rewards
	}
	rows := make([]float64, len(m.Moves))
	for s, reward := range rewards {
		for r, end := m.RowsOf(uint32(s)); r < end; r++ {
			rows[r] = reward
		}
	}
	for move, earned := range t.moveRewards {
		// Most moves earn one amount, and then need no vector.
		amounts := t.Values(earned)
		amount := func(uint32) float64 { return amounts[0] }
		if len(amounts) == 0 {
			continue
		} else if len(amounts) > 1 {
			values := states.Vector(earned)
			amount = func(s uint32) float64 { return values[s] }
		}
		for s := range sparse.Bits(states.Bits(earned)).All() {
			for r, end := m.RowsOf(s); r < end; r++ {
				if int(m.Moves[r]) == move {
					rows[r] += amount(s)
				}
			}
		}
	}
	return rows
}

// blocks is the numbering of a quotient. It reads a function at the representatives.
type blocks struct{ *symbolic.Quotient }

func (b blocks) Vector(f dd.DD) []float64 { return b.Values(f) }
func (b blocks) Bits(set dd.DD) []uint64  { return sparse.Positive(b.Values(set)) }

// cover returns the union of the blocks that meet a set.
func (b blocks) cover(set dd.DD) dd.DD {
	bits := sparse.NewBits(b.Size)
	for _, block := range b.Blocks.Times(set).Terminals() {
		if block != 0 {
			bits.Add(uint32(block) - 1)
		}
	}
	return b.Set(bits)
}

func (b blocks) Set(bits []uint64) dd.DD {
	return b.Lift(func(block int) float64 { return float64(bits[block/64] >> (block % 64) & 1) })
}

func (b blocks) Diagram(subset dd.DD, value func(i int) float64) dd.DD {
	part := *b.Quotient
	part.Blocks = b.Blocks.Times(subset)
	return part.Lift(value)
}
