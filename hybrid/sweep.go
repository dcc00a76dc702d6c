package hybrid

import (
	"math"

	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/solve"
)

// A Gauss-Seidel pass is cut into stripes, which read each other's old values. Their number
// depends on the size alone, so that results do not depend on the number of threads.
const (
	maxStripes    = 8
	rowsPerStripe = 8192
)

// schedule plans the Gauss-Seidel pass so that most successors come before their states.
func (c *machine) schedule() {
	c.stripes = 1
	for c.stripes < maxStripes && 2*c.stripes*rowsPerStripe <= c.n {
		c.stripes *= 2
	}
	lean := 0
	for k := range c.layers {
		lean += c.layers[k].lean(c.cuts)
	}
	c.backward = lean > 0
	c.scratch = make([][]float64, kernel.Workers())
	for i := range c.scratch {
		c.scratch[i] = make([]float64, min(c.n, rowsPerRange))
	}
}

// eachRange calls body for each range, with scratch space of its length.
func (c *machine) eachRange(body func(r int, lo, hi uint32, scratch []float64)) {
	const rangesPerTask = 4
	ranges := len(c.cuts) - 1
	kernel.Tasks((ranges+rangesPerTask-1)/rangesPerTask, func(worker, task int) {
		for r := task * rangesPerTask; r < min(ranges, (task+1)*rangesPerTask); r++ {
			body(r, c.cuts[r], c.cuts[r+1], c.scratch[worker][:c.cuts[r+1]-c.cuts[r]])
		}
	})
}

// rows sets y to the values of the rows of layer k in range r. rhs may be nil.
func (c *machine) rows(y []float64, k, r int, x *source, rhs []float64) {
	l, lo := &c.layers[k], int(c.cuts[r])
	stays := k == 0 && c.stay != nil
	if stays && l.scale == nil {
		kernel.Mul(y, c.stay[lo:], x.old[lo:])
	} else {
		clear(y)
	}
	l.multiply(y, r, x)
	switch {
	case l.scale != nil && rhs != nil:
		kernel.MulAdd(y, y, l.scale[lo:], rhs[k*c.n+lo:])
	case l.scale != nil:
		kernel.Mul(y, y, l.scale[lo:])
	case rhs != nil:
		kernel.Axpy(y, 1, rhs[k*c.n+lo:])
	}
	if stays && l.scale != nil {
		kernel.MulAdd(y, c.stay[lo:], x.old[lo:], y)
	}
}

// update sets y to the best rows of the states in range r.
func (c *machine) update(y []float64, r int, x *source, rhs, scratch []float64) {
	if len(c.layers) == 1 && c.groups == nil {
		c.rows(y, 0, r, x, rhs)
		return
	}
	kernel.Fill(y, c.Worst())
	for k := range c.layers {
		c.rows(scratch, k, r, x, rhs)
		if c.System.Aim == graph.Min {
			kernel.Lower(y, scratch)
		} else {
			kernel.Raise(y, scratch)
		}
	}
}

func (c *machine) jacobi(dst, x, rhs []float64) {
	from := &source{old: x}
	c.eachRange(func(r int, lo, hi uint32, scratch []float64) { c.update(dst[lo:hi], r, from, rhs, scratch) })
	c.share(dst)
}

// Sweep makes a Gauss-Seidel pass over the ranges, each of which is updated as a whole.
func (c *machine) Sweep(dst, x []float64, given *[]float64) {
	var rhs []float64
	if given != nil {
		rhs = *given
	}
	if solve.Same(dst, x) {
		x = c.Like(dst)
		defer c.Free(x)
		kernel.For(c.n, kernel.Grain, func(lo, hi int) { copy(x[lo:hi], dst[lo:hi]) })
	}
	if c.groups != nil {
		c.jacobi(dst, x, rhs)
		return
	}
	ranges := len(c.cuts) - 1
	kernel.Tasks(c.stripes, func(worker, stripe int) {
		first, end := stripe*ranges/c.stripes, (stripe+1)*ranges/c.stripes
		from := source{old: x, fresh: dst}
		for i := first; i < end; i++ {
			r := i
			from.lo, from.hi = c.cuts[first], c.cuts[r]
			if c.backward {
				r = first + end - 1 - i
				from.lo, from.hi = c.cuts[r+1], c.cuts[end]
			}
			y := dst[c.cuts[r]:c.cuts[r+1]]
			c.update(y, r, &from, rhs, c.scratch[worker][:len(y)])
		}
	})
}

// share gives the states of each group the best of their values.
func (c *machine) share(x []float64) {
	for _, group := range c.groups {
		best := c.Worst()
		for _, i := range group {
			best = c.Better(best, x[i])
		}
		for _, i := range group {
			x[i] = best
		}
	}
}

// Residual implements solve.Operator.
func (c *machine) Residual(dst, x, rhs []float64, side float64) {
	size := c.Like(x)
	defer c.Free(size)
	c.Zip(size, func(x, _ float64) float64 { return math.Abs(x) }, x, x)
	values, sizes, widen := &source{old: x}, &source{old: size}, c.Widen(side)
	c.eachRange(func(r int, lo, hi uint32, totals []float64) {
		var buffer [rowsPerRange]float64
		sums, x := buffer[:hi-lo], x[lo:hi]
		for k := range c.layers {
			c.rows(sums, k, r, values, rhs)
			c.rows(totals, k, r, sizes, nil)
			dst, rhs := dst[k*c.n+int(lo):], rhs[k*c.n+int(lo):]
			for i, sum := range sums {
				dst[i] = widen(sum-x[i], totals[i]+math.Abs(rhs[i])+math.Abs(x[i]))
			}
		}
	})
}

func (l *layer) has(state int) bool { return l.scale == nil || !math.IsNaN(l.scale[state]) }

// Best implements solve.Operator. Unlike a sweep, it does not overlook a row that is NaN.
func (c *machine) Best(states, rows []float64) {
	kernel.For(c.n, kernel.Grain, func(lo, hi int) {
		if c.System.Aim == graph.Chain && len(c.layers) == 1 {
			copy(states[lo:hi], rows[lo:hi])
			return
		}
		for i := lo; i < hi; i++ {
			best := c.Worst()
			for k := range c.layers {
				if c.layers[k].has(i) {
					best = c.Better(best, rows[k*c.n+i])
				}
			}
			states[i] = best
		}
	})
	c.share(states)
}

// Spread implements solve.Operator.
func (c *machine) Spread(rows, states []float64) {
	kernel.For(c.n, kernel.Grain, func(lo, hi int) {
		for k := range c.layers {
			copy(rows[k*c.n+lo:], states[lo:hi])
		}
	})
}

// Max implements solve.Vectors, and skips absent rows.
func (c *machine) Max(f func(x, y float64) float64, x, y []float64) float64 {
	if len(x) == c.n {
		return c.Arrays.Max(f, x, y)
	}
	values := c.Like(x)
	defer c.Free(values)
	c.Zip(values, f, x, y)
	for i := range values {
		if !c.layers[i/c.n].has(i % c.n) {
			values[i] = math.Inf(-1)
		}
	}
	return c.Arrays.Max(func(x, _ float64) float64 { return x }, values, values)
}
