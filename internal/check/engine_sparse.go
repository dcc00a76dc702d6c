package check

import (
	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/offset"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/sparse"
)

// numbering relates diagrams to arrays: an offset.Index, or the blocks of a quotient.
type numbering interface {
	Bits(dd.DD) []uint64
	Set([]uint64) dd.DD
	Vector(dd.DD) []float64
	Diagram(subset dd.DD, value func(i int) float64) dd.DD
}

// sparseBridge is the bridge to the sparse engine.
type sparseBridge struct {
	*sparse.Engine
	numbering numbering
}

func (ev *evaluation) runSparse(t *task, run *solve.Run) (*outcome, error) {
	end := ev.options.Log.Phase("extraction")
	index, err := offset.NewIndex(t.sys, t.states)
	var matrix *sparse.Matrix
	if err == nil {
		matrix, err = index.Extract(ev.ctx, t.sys, t.active)
	}
	end()
	if err != nil {
		return nil, err
	}
	return ev.runMatrix(t, matrix, index, run)
}

func (ev *evaluation) runMatrix(t *task, matrix *sparse.Matrix, states numbering, run *solve.Run) (*outcome, error) {
	return runOn(ev, sparseBridge{sparse.New(matrix, t.sys.Model.Kind == model.CTMC), states}, t, run)
}

func (b sparseBridge) Set(set dd.DD) sparse.Bits   { return b.numbering.Bits(set) }
func (b sparseBridge) Unset(set sparse.Bits) dd.DD { return b.numbering.Set(set) }
func (b sparseBridge) Vector(f dd.DD) []float64    { return b.numbering.Vector(f) }

func (b sparseBridge) Diagram(x []float64, where dd.DD) dd.DD {
	return b.numbering.Diagram(where, func(i int) float64 { return x[i] })
}

func (b sparseBridge) Rewards(state dd.DD, perMove []dd.DD) ([]float64, sparse.Bits) {
	rewards := b.Vector(state)
	if b.Matrix.Choices == nil {
		return rewards, sparse.Positive(rewards)
	}
	rows := make([]float64, len(b.Moves))
	for s, reward := range rewards {
		for r, end := b.RowsOf(uint32(s)); r < end; r++ {
			rows[r] = reward
		}
	}
	for move, earned := range perMove {
		// Most moves earn one amount, and then need no vector.
		amounts := earned.Terminals()
		amount := func(uint32) float64 { return amounts[len(amounts)-1] }
		if earned.IsZero() {
			continue
		} else if len(amounts) > 2 || amounts[0] != 0 {
			values := b.Vector(earned)
			amount = func(s uint32) float64 { return values[s] }
		}
		for s := range b.Set(earned).All() {
			for r, end := b.RowsOf(s); r < end; r++ {
				if int(b.Moves[r]) == move {
					rows[r] += amount(s)
				}
			}
		}
	}
	return rows, sparse.Positive(rows)
}
