package sparse

import (
	"cmp"
	"math"
	"slices"

	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/pages"
	"github.com/refract-mc/refract/internal/solve"
)

// stepper is the matrix as a solve.Stepper.
type stepper struct {
	solve.Arrays
	product
	spans    []span    // the active states
	stays    []float64 // in continuous time, each state's probability of staying
	rate     float64
	rounding float64
	first    uint32 // of the focus
}

// span is a range of states.
type span struct{ lo, hi uint32 }

// newStepper returns the stepper of a job, whose fastest state is left at the given rate.
func (e *Engine) newStepper(job evolution, fastest float64) *stepper {
	s := &stepper{first: job.Focus.First(), rounding: e.rounding()}
	s.product = product{Matrix: e.Matrix, aim: job.Aim, scales: pages.Make[float64](len(e.Rows) - 1)}
	for state := range job.Active.All() {
		if last := len(s.spans) - 1; last >= 0 && s.spans[last].hi == state && state%stateGrain != 0 {
			s.spans[last].hi++
		} else {
			s.spans = append(s.spans, span{state, state + 1})
		}
	}
	if !e.continuous || job.Jumps {
		eachIndex(s.scales, func(row uint32) float64 { return 1 / e.total(row) })
		if job.Rewards != nil {
			s.rhs = *job.Rewards
		}
		return s
	}

	// A self-loop means nothing in continuous time, but would raise the rate.
	if !e.IsEmpty(Filter(job.Active, func(r uint32) bool { return slices.Contains(e.Successors(r), r) })) {
		loopless := e.withoutEntries(func(row, entry uint32) bool { return e.Cols[entry] == row })
		s.Matrix = &loopless
	}
	s.rate = cmp.Or(fastest*solve.RateMargin, 1/max(job.Time, 1))
	s.stays = pages.Make[float64](len(s.scales))
	eachIndex(s.stays, func(state uint32) float64 { return 1 - e.leaving(state)/s.rate })
	s.product = s.uniformised(s.rate, s.scales)
	return s
}

const (
	// slowRate is the rate below which dividing by it would magnify underflow beyond solve.Tiny.
	slowRate = 0x1p-10
	// quickRate is the rate above which its product with a reward is likely to overflow.
	quickRate = 0x1p100
)

// uniformised returns the product that divides a chain's weights by a rate. It overwrites scales.
// The weights of a very slow or quick chain are first scaled by a power of two, which rounds nothing.
func (m *Matrix) uniformised(rate float64, scales []float64) product {
	if rate < slowRate || rate > quickRate {
		fraction, exponent := math.Frexp(rate)
		scaled := *m
		scaled.Weights = make([]float64, len(m.Weights))
		for i, weight := range m.Weights {
			scaled.Weights[i] = math.Ldexp(weight, -exponent)
		}
		m, rate = &scaled, fraction
	}
	kernel.Fill(scales, 1/rate)
	return product{Matrix: m, scales: scales}
}

// eachIndex sets every entry of a vector to a function of its index, on all cores.
func eachIndex(x []float64, f func(uint32) float64) {
	kernel.For(len(x), stateGrain, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			x[i] = f(uint32(i))
		}
	})
}

// Step implements solve.Stepper.
func (s *stepper) Step(dst, x []float64) {
	if len(s.Cols) < 8*stateGrain {
		s.stepSpans(dst, x, s.spans)
		return
	}
	grain := max(1, len(s.spans)*stateGrain/len(x))
	kernel.For(len(s.spans), grain, func(lo, hi int) { s.stepSpans(dst, x, s.spans[lo:hi]) })
}

func (s *stepper) stepSpans(dst, x []float64, spans []span) {
	for _, span := range spans {
		lo, hi := span.lo, span.hi
		s.apply(dst, x, lo, hi)
		if s.stays != nil {
			kernel.MulAdd(dst[lo:hi], s.stays[lo:hi], x[lo:hi], dst[lo:hi])
		}
	}
}

// Accumulate implements solve.Stepper.
func (s *stepper) Accumulate(sum []float64, weight float64, x []float64) {
	kernel.For(len(sum), kernel.Grain, func(lo, hi int) { kernel.Axpy(sum[lo:hi], weight, x[lo:hi]) })
}

func (s *stepper) AtFocus(x []float64) float64 { return x[s.first] }
func (s *stepper) Rate() float64               { return s.rate }
func (s *stepper) Rounding() float64           { return s.rounding }
