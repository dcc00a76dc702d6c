package solve

import (
	"math"
	"math/rand/v2"
	"sync"

	"github.com/refract-mc/refract/internal/kernel"
)

// krylovChunk is small enough that the pieces of all vectors stay in the cache between kernels.
const krylovChunk = 4096

// shadow is BiCGStab's second starting vector, repeated for each chunk. Noise makes a breakdown
// less likely than the first residual does, and needs no vector of its own.
var shadow = sync.OnceValue(func() []float64 {
	random := rand.New(rand.NewPCG(1, 2))
	noise := make([]float64, krylovChunk)
	for i := range noise {
		noise[i] = random.Float64()
	}
	return noise
})

// krylov solves (I - G) e = r by the stabilised biconjugate gradient method.
type krylov struct {
	run      *Run
	vectors  Vectors[[]float64]
	apply    func(dst, x []float64) // dst = G x
	done     func(r, e []float64) bool
	deadline int
}

// fused runs body on each chunk, and adds up its two results in a fixed order.
func fused(n int, body func(lo, hi int) (a, b float64)) (a, b float64) {
	sums := kernel.Reduce(n, kernel.Grain, func(lo, hi int) (sums [2]float64) {
		for ; lo < hi; lo += krylovChunk {
			a, b := body(lo, min(lo+krylovChunk, hi))
			sums[0] += a
			sums[1] += b
		}
		return sums
	}, func(x, y [2]float64) [2]float64 { return [2]float64{x[0] + y[0], x[1] + y[1]} })
	return sums[0], sums[1]
}

// solve sets e, which is zero, and overwrites r. It reports whether e is better than zero.
func (k *krylov) solve(e, r []float64) (gained bool, err error) {
	n, noise := len(r), shadow()
	p, v, t := k.vectors.Like(r), k.vectors.Like(r), k.vectors.Like(r)
	defer k.vectors.Free(p, v, t)

	rho, start := fused(n, func(lo, hi int) (float64, float64) {
		copy(p[lo:hi], r[lo:hi])
		return kernel.Dot(r[lo:hi], noise), kernel.Dot(r[lo:hi], r[lo:hi])
	})
	norm, best, bestAt := start, start, 0
	for step := 1; k.run.Sweeps < k.deadline; step++ {
		k.apply(v, p)
		slope, _ := fused(n, func(lo, hi int) (float64, float64) {
			kernel.Combine(v[lo:hi], 1, p[lo:hi], -1, v[lo:hi])
			return kernel.Dot(v[lo:hi], noise), 0
		})
		alpha := rho / slope
		if !finite(alpha) {
			break
		}
		kernel.For(n, kernel.Grain, func(lo, hi int) { kernel.Axpy(r[lo:hi], -alpha, v[lo:hi]) })
		k.apply(t, r)
		along, length := fused(n, func(lo, hi int) (float64, float64) {
			kernel.Combine(t[lo:hi], 1, r[lo:hi], -1, t[lo:hi])
			return kernel.Dot(t[lo:hi], r[lo:hi]), kernel.Dot(t[lo:hi], t[lo:hi])
		})
		omega := along / length
		if !finite(omega) {
			omega = 0
		}
		previous := rho
		rho, norm = fused(n, func(lo, hi int) (float64, float64) {
			e, r := e[lo:hi], r[lo:hi]
			kernel.Axpy(e, alpha, p[lo:hi])
			kernel.Axpy(e, omega, r)
			kernel.Axpy(r, -omega, t[lo:hi])
			return kernel.Dot(r, noise), kernel.Dot(r, r)
		})
		k.run.Sweeps++
		if err := k.run.tick(); err != nil {
			return norm < start, err
		}
		if k.done(r, e) {
			return true, nil
		}
		if norm < best {
			best, bestAt = norm, step
		}
		k.run.Report("iteration %d: residual reduced to %.1e", k.run.Sweeps, math.Sqrt(best/start))
		beta := rho / previous * (alpha / omega)
		// Norms are squared. Past these limits the recurrences have lost touch with the true residual.
		if !finite(beta) || norm < 1e-28*start || norm > 1e20*start || step > 2*bestAt+60 {
			break
		}
		fused(n, func(lo, hi int) (float64, float64) {
			kernel.Combine(p[lo:hi], beta, p[lo:hi], -beta*omega, v[lo:hi])
			kernel.Axpy(p[lo:hi], 1, r[lo:hi])
			return 0, 0
		})
	}
	return norm < start, nil
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// accelerateFixedPoint improves x with sweeps as the preconditioner. Inner products see only the
// large entries; if weighted, it works on the entries divided by scale, so that the small ones count.
func accelerateFixedPoint(run *Run, op Operator[[]float64], x, rhs, scale []float64, tolerance float64, weighted bool, deadline int) (bool, error) {
	r, e := op.Like(x), op.Like(x)
	defer op.Free(r, e)
	op.Sweep(r, x, &rhs)
	op.Zip(r, minus, r, x)
	k := krylov{run: run, vectors: op, deadline: deadline}
	tolerance /= 2

	var unscale func(e, scale float64) float64
	if weighted {
		unscale = func(e, scale float64) float64 { return e * (math.Abs(scale) + floor) }
		rescale := func(r, scale float64) float64 { return r / (math.Abs(scale) + floor) }
		op.Zip(r, rescale, r, scale)
		k.apply = func(dst, x []float64) {
			op.Zip(dst, unscale, x, scale)
			op.Sweep(dst, dst, nil)
			op.Zip(dst, rescale, dst, scale)
		}
		k.done = func(r, _ []float64) bool { return within(r, func(int) float64 { return tolerance }) }
	} else {
		// Squares of tiny residuals would underflow.
		unit := op.Max(func(r, _ float64) float64 { return math.Abs(r) }, r, r) + floor
		unscale = func(e, _ float64) float64 { return e * unit }
		op.Zip(r, func(r, _ float64) float64 { return r / unit }, r, r)
		k.apply = func(dst, x []float64) { op.Sweep(dst, x, nil) }
		moving := 0.0
		if Same(scale, x) {
			moving = 1
		}
		k.done = func(r, e []float64) bool {
			return within(r, func(i int) float64 { return tolerance * math.Abs(scale[i]/unit+moving*e[i]) })
		}
	}

	gained, err := k.solve(e, r)
	if gained {
		op.Zip(e, unscale, e, scale)
		op.Zip(x, plus, x, e)
	}
	return gained, err
}

// within reports whether no entry exceeds its limit. Mostly an early one does.
func within(r []float64, limit func(i int) float64) bool {
	for i, v := range r {
		if !(math.Abs(v) <= limit(i)) {
			return false
		}
	}
	return true
}
