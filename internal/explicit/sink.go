package explicit

import (
	"math/big"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/solve"
)

// WithSink returns the model with one more state, which absorbs what the probabilities of a choice, or of
// a state of a DTMC, lack to 1 beyond a tolerance. The other states and the rows keep their numbers, and the
// sink has no values. The model itself is returned if nothing is lacking.
func (m *Model) WithSink(tolerance float64) *Model {
	if m.Kind == model.CTMC {
		return m
	}
	sink := uint32(m.Len())
	b, worst := NewBuilder(m.Len()+1, m.Exact()), 0.0
	for s := range sink {
		first, end := m.RowsOf(s)
		for row := first; row < end; row++ {
			for entry := m.Rows[row]; entry < m.Rows[row+1]; entry++ {
				b.Add(m.Cols[entry], m.Number(entry))
			}
			if m.Kind.Nondeterministic() || row == end-1 {
				from, share := m.Rows[row], 1.0
				if !m.Kind.Nondeterministic() {
					from, share = m.Rows[first], 1/float64(end-first)
				}
				total := m.Sum(from, m.Rows[row+1])
				switch lack := (Number{Float: 1 - total.Float}); {
				case lack.Float > tolerance*share && m.Exact():
					b.Add(sink, Exactly(new(big.Rat).Sub(oneFraction, total.Fraction)))
					worst = max(worst, solve.Ulp)
				case lack.Float > tolerance*share:
					b.Add(sink, lack)
					worst = max(worst, solve.Rounding(int(m.Rows[row+1]-from), m.WeightError)/lack.Float)
				}
			}
			b.EndRow(m.Moves[row])
		}
		b.EndState()
	}
	if worst == 0 {
		return m
	}
	b.EndState()
	with := b.Model()
	with.Kind, with.Names, with.WeightError = m.Kind, m.Names, max(m.WeightError, worst)
	return with
}
