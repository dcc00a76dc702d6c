package sparse

import (
	"slices"

	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/solve"
)

// stepper is the matrix as a solve.Stepper.
type stepper struct {
	solve.Arrays
	product
	active, focus Bits
	spans         []span    // the active states
	stays         []float64 // in continuous time, each state's probability of staying
	rate          float64
	rounding      float64
	first         uint32 // of the focus
}

// span is a range of states.
type span struct{ lo, hi uint32 }

// Evolve implements solve.Engine.
func (e *Engine) Evolve(run *solve.Run, job solve.Evolution[Bits, []float64]) (solve.Accuracy, error) {
	e.dropIndex()
	s := e.newStepper(job)
	x := job.X
	if s.rate > 0 && job.Rewards != nil {
		for state := range s.active.All() {
			x[state] = (*job.Rewards)[state]
		}
	}
	return solve.Transient(run, s, job, x)
}

func (e *Engine) newStepper(job solve.Evolution[Bits, []float64]) *stepper {
	s := &stepper{active: e.Owners(e.Choices(job.Active)), focus: job.Focus}
	s.product = product{Matrix: e.Matrix, aim: job.Aim, scales: make([]float64, len(e.Rows)-1)}
	for s.first = range job.Focus.All() {
		break
	}
	for state := range s.active.All() {
		if last := len(s.spans) - 1; last >= 0 && s.spans[last].hi == state && state%stateGrain != 0 {
			s.spans[last].hi++
		} else {
			s.spans = append(s.spans, span{state, state + 1})
		}
	}

	continuous := e.continuous && !job.Jumps
	// A self-loop means nothing in continuous time, but would raise the rate.
	if continuous && !e.IsEmpty(filter(s.active, func(r uint32) bool { return slices.Contains(e.Successors(r), r) })) {
		loopless := e.withoutEntries(func(row, entry uint32) bool { return e.Cols[entry] == row })
		s.Matrix = &loopless
	}
	totals := s.scales
	terms := kernel.Reduce(len(totals), stateGrain, func(lo, hi int) (terms uint32) {
		for r := lo; r < hi; r++ {
			for i := s.Rows[r]; i < s.Rows[r+1]; i++ {
				totals[r] += s.Weight(i)
			}
			terms = max(terms, s.Rows[r+1]-s.Rows[r])
		}
		return terms
	}, func(a, b uint32) uint32 { return max(a, b) })
	s.rounding = solve.Rounding(int(terms))

	if !continuous {
		s.Zip(s.scales, func(total, _ float64) float64 { return 1 / total }, totals, totals)
		if job.Rewards != nil {
			s.rhs = *job.Rewards
		}
		return s
	}
	for state := range s.active.All() {
		s.rate = max(s.rate, totals[state]*solve.RateMargin)
	}
	if s.rate == 0 {
		s.rate = 1 / max(job.Time, 1)
	}
	s.stays = make([]float64, len(totals))
	s.Zip(s.stays, func(total, _ float64) float64 { return 1 - total/s.rate }, totals, totals)
	kernel.Fill(s.scales, 1/s.rate)
	return s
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
