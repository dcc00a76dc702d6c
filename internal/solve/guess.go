package solve

import (
	"math"

	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/kernel"
)

// Guesser is an Operator that has a better way to guess than Iterate.
type Guesser[V any] interface {
	Guess(run *Run, x, rhs, scale V, tolerance float64) error
}

// Guess moves x towards the fixed point, until a sweep changes no entry by more than
// tolerance times that entry of scale, which may be x. That proves nothing.
func Guess[V any](run *Run, op Operator[V], x, rhs, scale V, tolerance float64) error {
	if guesser, ok := op.(Guesser[V]); ok {
		return guesser.Guess(run, x, rhs, scale, tolerance)
	}
	return Iterate(run, op, x, rhs, scale, tolerance)
}

// Iterate guesses by sweeps. Where they converge slowly on a linear system in arrays,
// it hands over to a Krylov method in between.
func Iterate[V any](run *Run, op Operator[V], x, rhs, scale V, tolerance float64) error {
	arrays, accelerate := any(op).(Operator[[]float64])
	accelerate = accelerate && op.Aim() == graph.Chain && run.Method == Auto
	deadline := run.deadline()
	start, previous := run.Sweeps, math.Inf(1)
	attempts, nextAttempt := 0, run.Sweeps+4
	for batch := 1; ; batch = min(2+(run.Sweeps-start)/6, 16) {
		change, err := sweeps(run, op, x, rhs, scale, batch)
		if err != nil || change <= tolerance {
			return err
		}
		if run.Sweeps >= deadline {
			return ErrStalled
		}
		run.Report("iteration %d: relative change %.1e, aiming at %.1e", run.Sweeps, change, tolerance)

		// A Krylov iteration costs about three sweeps, so quick convergence is left alone.
		remaining := float64(batch) * math.Log(tolerance/change) / math.Log(change/previous)
		previous = change
		if accelerate && run.Sweeps >= nextAttempt && (remaining <= 0 || remaining > 25) {
			before := run.Sweeps
			gained, err := accelerateFixedPoint(run, arrays, asArray(x), asArray(rhs), asArray(scale), tolerance, attempts > 0, deadline)
			if err != nil {
				return err
			}
			attempts++
			previous, nextAttempt = math.Inf(1), run.Sweeps+3
			if !gained {
				nextAttempt += (run.Sweeps - before) * attempts
			}
		}
	}
}

func asArray[V any](x V) []float64 { return any(x).([]float64) }

// sweeps makes some sweeps, and returns the relative change of the last.
func sweeps[V any](run *Run, op Operator[V], x, rhs, scale V, count int) (float64, error) {
	next := op.Like(x)
	defer op.Free(next)
	omega := run.Omega
	relaxed := omega != 0 && omega != 1
	for i := 1; ; i++ {
		if err := run.tick(); err != nil {
			return 0, err
		}
		if i < count && !relaxed {
			op.Sweep(x, x, &rhs)
			continue
		}
		op.Sweep(next, x, &rhs)
		if relaxed {
			op.Zip(next, func(next, x float64) float64 { return x + omega*(next-x) }, next, x)
		}
		if i < count {
			op.Zip(x, first, next, next)
			continue
		}
		change, diverged := advance(op, x, next, scale)
		if diverged {
			op.Zip(x, func(_, _ float64) float64 { return 0 }, x, x)
			return 0, ErrStalled
		}
		return change, nil
	}
}

// advance copies next to x, and returns the greatest change relative to scale, which may be x.
func advance[V any](op Vectors[V], x, next, scale V) (change float64, diverged bool) {
	if x, ok := any(x).([]float64); ok {
		change = advanceArrays(x, asArray(next), asArray(scale))
		return change, math.IsNaN(change)
	}
	step := op.Like(x)
	defer op.Free(step)
	op.Zip(step, minus, next, x)
	op.Zip(x, first, next, next)
	return op.Max(Relative, step, scale), !finite(op.Max(func(x, _ float64) float64 { return math.Abs(x) }, x, x))
}

// advanceArrays does that in one pass, which costs less than a sweep. It returns NaN if next has diverged.
func advanceArrays(x, next, scale []float64) float64 {
	return kernel.Reduce(len(x), kernel.Grain, func(lo, hi int) (change float64) {
		x, scale := x[lo:hi], scale[lo:hi]
		for i, value := range next[lo:hi] {
			step := value - x[i]
			x[i] = value
			if !finite(value) {
				return math.NaN()
			}
			if math.Abs(step) > change*(math.Abs(scale[i])+floor) {
				change = Relative(step, scale[i])
			}
		}
		return change
	}, func(a, b float64) float64 { return max(a, b) })
}
