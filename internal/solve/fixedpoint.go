package solve

import "math"

const (
	// finest is the least relative change that a guess is asked for: below it lies rounding noise.
	finest = 64 * Ulp
	// proofRounds limits how often a proof is tried. Each round gains several digits.
	proofRounds = 12
)

// FixedPoint turns x, any non-negative guess, into the positive fixed point of op,
// and returns the accuracy that it has proved.
//
// If F(u) <= u, then u is an upper bound of the unique fixed point, and likewise for lower bounds.
// Such a u is found as x + d, where d solves the same equations for the residual of x plus a push of
// tau*x. That solution may be rough, since the push leaves room. As x + d is never formed, and
// residuals are sums of differences, the proof still works where x has no digits to spare.
func FixedPoint[V any](run *Run, op Operator[V], x, rhs V) (Accuracy, error) {
	proved := Unproved
	p := prover[V]{run: run, op: op, x: x, rhs: rhs, d: op.Like(x)}
	defer op.Free(p.d)

	goal := run.Epsilon
	tolerance := max(goal/256, finest)
	tau := 4 * tolerance
	for range proofRounds {
		if err := Guess(run, op, x, rhs, x, tolerance); err != nil {
			return proved, err
		}
		op.Zip(x, func(x, _ float64) float64 { return max(x, 0) }, x, x)

		above, err := p.bound(+1, tau)
		if err != nil {
			return proved, err
		}
		if above <= goal {
			op.Zip(p.d, negated, p.d, p.d)
			below, err := p.bound(-1, tau)
			if err != nil {
				return proved, err
			}
			if above = max(above, below); above <= goal {
				return floored(above * (1 + 4*Ulp)), nil
			}
			op.Zip(p.d, negated, p.d, p.d)
		}

		shrink := min(0.5, goal/(4*above))
		if math.IsInf(above, 1) {
			shrink = 0.01
		}
		tau *= shrink
		if tolerance > finest {
			tolerance = max(tau/4, finest)
			op.Zip(p.d, func(d, _ float64) float64 { return d * shrink }, p.d, p.d)
		} else {
			// Sweeps on x have nothing left to give, but d has been solved for its residual.
			op.Zip(x, plus, x, p.d)
			op.Zip(p.d, minus, p.d, p.d)
		}
	}
	return proved, ErrStalled
}

// prover looks for corrections d that make x + d a bound.
type prover[V any] struct {
	run       *Run
	op        Operator[V]
	x, rhs, d V
}

// bound makes x + d a bound on the given side, and returns how far it lies from x, relatively.
// That is infinite if no such d was found.
func (p *prover[V]) bound(side, tau float64) (float64, error) {
	op := p.op
	// The bound from the other side, or a scaled one, often holds already.
	if distance := op.Max(Relative, p.d, p.x); 0 < distance && distance <= p.run.Epsilon && p.holds(side) {
		return distance, nil
	}
	tolerance := 0.4 * tau
	for range 3 {
		if err := p.push(side, tau, tolerance); err != nil {
			return 0, err
		}
		distance := op.Max(Relative, p.d, p.x)
		// A bound that is too far away is of no use, and need not be verified.
		if distance > p.run.Epsilon || p.holds(side) {
			return distance, nil
		}
		tolerance /= 8
	}
	return math.Inf(1), nil
}

// push solves d for the residual of x, pushed to one side by tau*x.
func (p *prover[V]) push(side, tau, tolerance float64) error {
	op := p.op
	pushed, spread := op.Like(p.rhs), op.Like(p.rhs)
	defer op.Free(pushed)
	op.Residual(pushed, p.x, p.rhs, side)
	op.Spread(spread, p.x)
	op.Zip(pushed, func(r, x float64) float64 { return r + side*(tau*(x+floor)+4*rowUnderflow) }, pushed, spread)
	op.Free(spread)
	return Guess(p.run, op, p.d, pushed, p.x, tolerance)
}

// holds reports whether F(x + d) - (x + d) points back towards x in every state.
func (p *prover[V]) holds(side float64) bool {
	op := p.op
	rows, states := op.Like(p.rhs), op.Like(p.x)
	defer op.Free(rows, states)
	op.Residual(rows, p.x, p.rhs, side)
	op.Residual(rows, p.d, rows, side)
	op.Best(states, rows)
	return op.Max(func(r, _ float64) float64 { return side * r }, states, states) <= -rowUnderflow
}
