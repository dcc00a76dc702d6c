package solve

import (
	"errors"
	"math"

	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/kernel"
)

// Gain returns the best long-run reward per unit of time in an end component, and its accuracy.
// The rows of op sum to 1. For each row, time is how long its state is held, and rhs what is
// earned meanwhile; so the rows of an MDP keep their self-loops. The bias h is any vector over states.
//
// Whatever h is, the gain lies between the least and the greatest entry of (rhs + P h - h) / time.
func Gain[V any](run *Run, op Operator[V], h, rhs, time V) (float64, Accuracy, error) {
	g := gainer[V]{run: run, op: op, h: h, rhs: rhs, time: time, deadline: run.deadline()}
	g.high = math.Inf(1)
	err := errDrifts
	if arrays, ok := any(op).(Operator[[]float64]); op.Aim() != graph.Chain {
		err = g.byValueIteration()
	} else if ok && run.Method == Auto {
		err = g.byKrylov(arrays)
	}
	if errors.Is(err, errDrifts) {
		err = g.byRatio()
	}
	if math.IsInf(g.high, 1) || g.high == 0 {
		return g.low, Unproved, err
	}
	return (g.low + g.high) / 2, Accuracy{Rel: g.spread(), Abs: Tiny}, err
}

var errDrifts = errors.New("the chain needs plain sweeps")

type gainer[V any] struct {
	run          *Run
	op           Operator[V]
	h, rhs, time V
	low, high    float64 // proved
	deadline     int
}

// spread is the relative error of the midpoint. Each time is a quotient of sums of weights.
func (g *gainer[V]) spread() float64 { return (g.high-g.low)/(g.high+g.low) + 2*g.op.Rounding() }

// rates sets each state's entry to a bound on the reward per unit of time that h attributes to it.
func (g *gainer[V]) rates(states V, side float64) {
	rows := g.op.Like(g.rhs)
	defer g.op.Free(rows)
	g.op.Residual(rows, g.h, g.rhs, side)
	g.op.Zip(rows, func(r, time float64) float64 { return (r + side*rowUnderflow) / time }, rows, g.time)
	g.op.Best(states, rows)
}

// prove narrows the bounds by the current bias, and reports whether they suffice.
func (g *gainer[V]) prove() bool {
	states := g.op.Like(g.h)
	defer g.op.Free(states)
	g.rates(states, +1)
	g.high = min(g.high, g.op.Max(first, states, states))
	g.rates(states, -1)
	g.low = max(g.low, -g.op.Max(negated, states, states))
	g.run.Report("iteration %d: long-run value between %.7g and %.7g", g.run.Sweeps, g.low, g.high)
	return g.spread() <= g.run.Epsilon
}

// byValueIteration iterates on the uniformised model, keeping h small.
func (g *gainer[V]) byValueIteration() error {
	op := g.op
	step := -0.9 * op.Max(negated, g.time, g.time)
	states := op.Like(g.h)
	defer op.Free(states)
	for batch := 4; !g.prove(); batch = min(batch+1, 32) {
		if g.run.Sweeps >= g.deadline {
			return ErrStalled
		}
		centre := (g.low + g.high) / 2
		for range batch {
			if err := g.run.tick(); err != nil {
				return err
			}
			g.rates(states, +1)
			op.Zip(g.h, func(h, rate float64) float64 { return h + step*(rate-centre) }, g.h, states)
		}
	}
	return nil
}

// byKrylov solves h = sweep(h, rhs - gain*time). Taking the gain to be a multiple of
// the sum of h removes one unknown, and with it the system's singularity.
func (g *gainer[V]) byKrylov(op Operator[[]float64]) error {
	h, rhs, time := asArray(g.h), asArray(g.rhs), asArray(g.time)
	sum := func(x []float64) float64 {
		noise := shadow()
		total, _ := fused(len(x), func(lo, hi int) (float64, float64) { return kernel.Dot(x[lo:hi], noise), 0 })
		return total
	}
	swept := op.Like(h)
	defer op.Free(swept)
	op.Sweep(swept, swept, &time)
	perSum := 1 / sum(swept)
	sweep := func(dst, x []float64, rhs *[]float64) {
		gain := perSum * sum(x)
		op.Sweep(dst, x, rhs)
		kernel.For(len(dst), kernel.Grain, func(lo, hi int) { kernel.Axpy(dst[lo:hi], -gain, swept[lo:hi]) })
	}

	k := krylov{run: g.run, vectors: op, deadline: g.deadline}
	k.apply = func(dst, x []float64) { sweep(dst, x, nil) }
	tolerance := g.run.Epsilon / 2
	for failures := 0; failures < 3 && g.run.Sweeps < g.deadline; {
		sumBefore := sum(h)
		k.done = func(r, e []float64) bool {
			limit := tolerance * perSum * (sumBefore + sum(e))
			return within(r, func(i int) float64 { return limit * time[i] })
		}
		r, e := op.Like(h), op.Like(h)
		sweep(r, h, &rhs)
		op.Zip(r, minus, r, h)
		gained, err := k.solve(e, r)
		if gained {
			op.Zip(h, plus, h, e)
		}
		op.Free(r, e)

		before := g.high - g.low
		if g.prove() {
			return nil
		}
		if err != nil {
			return err
		}
		if !gained || g.low == 0 && g.high > before/2 {
			// A long drift has to be followed state by state, which no Krylov method speeds up.
			return errDrifts
		}
		if g.high-g.low > before/2 {
			failures++
		}
		tolerance /= 4
	}
	return ErrStalled
}
