package hybrid

import (
	"math"

	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/solve"
)

// eachCell calls body for each cell, on all cores.
func (c *machine) eachCell(body func(i int, scratch []float64)) {
	kernel.Tasks(len(c.batches)-1, func(worker, task int) {
		for i := c.batches[task]; i < c.batches[task+1]; i++ {
			body(i, c.scratch[worker])
		}
	})
}

// rows sets y to the values of the rows of layer k in cell i. rhs may be nil. Unless fresh
// is nil too, it holds the values of the cells that a Gauss-Seidel pass has finished.
func (c *machine) rows(y []float64, k, i int, x, fresh, rhs []float64) {
	l, lo := &c.layers[k], int(c.cuts[i])
	cell := &l.cells[i]
	stays := k == 0 && c.stay != nil
	if stays && l.scale == nil {
		kernel.Mul(y, c.stay[i], x[lo:])
	} else {
		clear(y)
	}
	for j := range cell.outer {
		if p := &cell.outer[j]; p.fresh && fresh != nil {
			p.addTo(y[p.row:], fresh[p.col:])
		} else {
			p.addTo(y[p.row:], x[p.col:])
		}
	}
	cell.inner.addTo(y, x[lo:])
	if fresh == nil {
		for j := range cell.inner.triangle {
			cell.inner.triangle[j].addTo(y, x[lo:])
		}
	}

	var scale []float64
	if l.scale != nil {
		scale = l.scale[i]
	}
	switch {
	case scale != nil && rhs != nil:
		kernel.MulAdd(y, y, scale, rhs[k*c.n+lo:])
	case scale != nil:
		kernel.Mul(y, y, scale)
	case rhs != nil:
		kernel.Axpy(y, 1, rhs[k*c.n+lo:])
	}
	switch {
	case stays && scale != nil:
		kernel.MulAdd(y, c.stay[i], x[lo:], y)
	case fresh != nil && scale != nil:
		for j := range cell.inner.triangle {
			cell.inner.triangle[j].substitute(y, scale)
		}
	case fresh != nil:
		for j := range cell.inner.triangle {
			cell.inner.triangle[j].addTo(y, y)
		}
	}
}

// update sets the states of cell i to their best rows.
func (c *machine) update(dst []float64, i int, x, fresh, rhs, scratch []float64) {
	y := dst[c.cuts[i]:c.cuts[i+1]]
	if len(c.layers) == 1 && c.groups == nil {
		c.rows(y, 0, i, x, fresh, rhs)
		return
	}
	kernel.Fill(y, c.Worst())
	for k := range c.layers {
		c.rows(scratch[:len(y)], k, i, x, fresh, rhs)
		if c.System.Aim == graph.Min {
			kernel.Lower(y, scratch)
		} else {
			kernel.Raise(y, scratch)
		}
	}
}

func (c *machine) jacobi(dst, x, rhs []float64) {
	c.eachCell(func(i int, scratch []float64) { c.update(dst, i, x, nil, rhs, scratch) })
	c.share(dst)
}

// Sweep implements solve.Operator.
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
	if c.order.phases == nil {
		c.jacobi(dst, x, rhs)
		return
	}
	for _, tasks := range c.order.phases {
		kernel.Tasks(len(tasks), func(worker, task int) {
			for _, i := range tasks[task] {
				c.update(dst, i, x, dst, rhs, c.scratch[worker])
			}
		})
	}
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
	// Where x has one sign, the size of a product is the product of the sizes.
	var sizes []float64
	if mixedSigns(x) {
		sizes = c.Like(x)
		defer c.Free(sizes)
		kernel.For(c.n, kernel.Grain, func(lo, hi int) {
			for i, value := range x[lo:hi] {
				sizes[lo+i] = math.Abs(value)
			}
		})
	}
	relative, absolute := c.Rounding(), c.Underflow()
	c.eachCell(func(i int, scratch []float64) {
		lo, hi := int(c.cuts[i]), int(c.cuts[i+1])
		sums := scratch[:hi-lo]
		for k := range c.layers {
			c.rows(sums, k, i, x, nil, nil)
			totals := sums
			if sizes != nil {
				totals = scratch[hi-lo:][:hi-lo]
				c.rows(totals, k, i, sizes, nil, nil)
			}
			dst, rhs, x := dst[k*c.n+lo:], rhs[k*c.n+lo:], x[lo:hi]
			for j, sum := range sums {
				size := math.Abs(totals[j]) + math.Abs(rhs[j]) + math.Abs(x[j])
				dst[j] = sum - x[j] + rhs[j] + side*(relative*size+absolute)
			}
		}
	})
}

// mixedSigns reports whether x has both positive and negative entries.
func mixedSigns(x []float64) bool {
	const positive, negative = 1, 2
	return kernel.Reduce(len(x), kernel.Grain, func(lo, hi int) (signs int) {
		for _, value := range x[lo:hi] {
			if value > 0 {
				signs |= positive
			}
			if value < 0 {
				signs |= negative
			}
		}
		return signs
	}, func(a, b int) int { return a | b }) == positive|negative
}

// eachRow visits the rows that cell i has, with their positions in vectors over states and over rows.
func (c *machine) eachRow(i int, visit func(state, row int)) {
	lo, hi := int(c.cuts[i]), int(c.cuts[i+1])
	for k, l := range c.layers {
		for state := lo; state < hi; state++ {
			if l.scale == nil || !math.IsNaN(l.scale[i][state-lo]) {
				visit(state, k*c.n+state)
			}
		}
	}
}

// Best implements solve.Operator. Unlike a sweep, it does not overlook a row that is NaN.
func (c *machine) Best(states, rows []float64) {
	c.eachCell(func(i int, _ []float64) {
		own := states[c.cuts[i]:c.cuts[i+1]]
		if c.System.Aim == graph.Chain {
			copy(own, rows[c.cuts[i]:])
			return
		}
		kernel.Fill(own, c.Worst())
		c.eachRow(i, func(state, row int) { states[state] = c.Better(states[state], rows[row]) })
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
	kernel.Fill(values, math.Inf(-1))
	c.eachCell(func(i int, _ []float64) {
		c.eachRow(i, func(_, row int) { values[row] = f(x[row], y[row]) })
	})
	return c.Arrays.Max(func(x, _ float64) float64 { return x }, values, values)
}
