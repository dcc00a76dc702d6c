package hybrid

import (
	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/solve"
)

type stepper struct {
	*machine
	rewards []float64
	focus   []int // nil if there are too many to list
}

// Stepper implements mtbdd.Machine.
func (c *machine) Stepper(rewards *[]float64) solve.Stepper[[]float64] {
	s := &stepper{machine: c}
	if rewards != nil {
		s.rewards = *rewards
	}
	if c.Source.Count(c.Focus).Int64() <= int64(1+c.n/32) {
		c.index.Each(c.Focus, func(i int) { s.focus = append(s.focus, i) })
	}
	return s
}

func (s *stepper) Step(dst, x []float64)       { s.jacobi(dst, x, s.rewards) }
func (s *stepper) AtFocus(x []float64) float64 { return x[s.focus[0]] }
func (s *stepper) Rate() float64               { return s.rate }

func (s *stepper) Accumulate(sum []float64, weight float64, x []float64) {
	for _, i := range s.focus {
		sum[i] += weight * x[i]
	}
	if s.focus == nil {
		kernel.For(s.n, kernel.Grain, func(lo, hi int) { kernel.Axpy(sum[lo:hi], weight, x[lo:hi]) })
	}
}
