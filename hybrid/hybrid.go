// Package hybrid is the engine whose matrix stays a diagram while its vectors are arrays.
//
// The diagram is labelled with offsets (package offset), so that a block is stored once however
// often it occurs, and equal weights down a diagonal are one vector multiply-add. For each range of
// rows, a plan lists the tiles and runs that lie in it. A range is small enough to stay in the
// nearest cache while they are added up, so a sweep moves little more than its vectors.
//
// Everything but storage and kernels is shared with package mtbdd.
package hybrid

import (
	"context"
	"math"
	"math/bits"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/offset"
	"github.com/refract-mc/refract/internal/pages"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/internal/symbolic"
	"github.com/refract-mc/refract/mtbdd"
)

// New is mtbdd.New with arrays for vectors. Its solving methods fail with
// an *offset.SizeError if a system has too many states for that.
func New(sys *symbolic.System, states, active dd.DD) *mtbdd.Engine {
	return mtbdd.NewWith(newMachine, sys, states, active)
}

// machine applies a System to arrays. A vector over rows is one over states for each layer,
// end to end; its entries for absent rows mean nothing.
type machine struct {
	solve.Arrays
	*mtbdd.System
	index  *offset.Index
	n      int
	cuts   []uint32 // between the ranges
	layers []layer
	stay   []float64 // nil if zero
	groups [][]uint32

	stripes  int  // how many stretches of ranges a Gauss-Seidel pass treats independently
	backward bool // its direction
	scratch  [][]float64
}

type layer struct {
	plan
	// scale is NaN where a row is absent. It is nil if all rows are present
	// and have one scale, which the weights then include.
	scale []float64
}

// rowsPerRange keeps a range of a vector, and the tiles added to it, in the first-level cache.
const rowsPerRange = 2048

func newMachine(ctx context.Context, system *mtbdd.System) (mtbdd.Machine[[]float64], error) {
	index, err := offset.NewIndex(system.Source, system.States)
	if err != nil {
		return nil, err
	}
	c := &machine{System: system, index: index, n: index.Len()}
	m := system.Source.Manager
	for _, l := range system.Layers {
		moves := system.Source.Moves[:len(l.Active)]
		matrix, err := index.NewMatrix(ctx, moves, offset.Options{Active: l.Active, NoLoops: !system.Loops, Range: rowsPerRange})
		if err != nil {
			return nil, err
		}
		own := layer{plan: newPlan(matrix)}
		scale := l.States.Ite(l.Scale, m.Constant(math.NaN()))
		state, _ := system.States.Pick()
		if factor := scale.Eval(state); scale.EqualTo(factor).And(system.States).Equal(system.States) {
			for code := range own.weights {
				own.weights[code] *= factor
			}
		} else {
			own.scale = index.Vector(scale)
		}
		c.cuts, c.layers = matrix.Cuts, append(c.layers, own)
	}
	if !system.Stay.IsZero() {
		c.stay = index.Vector(system.Stay)
	}
	if !system.Groups.IsZero() {
		c.groups = members(index.Vector(system.Groups))
	}
	c.schedule()
	return c, nil
}

// members lists the positions of each number from 1 on.
func members(numbers []float64) [][]uint32 {
	var groups [][]uint32
	for i, number := range numbers {
		for len(groups) < int(number) {
			groups = append(groups, nil)
		}
		if number > 0 {
			groups[int(number)-1] = append(groups[int(number)-1], uint32(i))
		}
	}
	return groups
}

// Aim implements solve.Operator.
func (c *machine) Aim() graph.Aim { return c.System.Aim }

// States implements mtbdd.Machine.
func (c *machine) States(f dd.DD) []float64 {
	if f.IsZero() {
		return pages.Make[float64](c.n)
	}
	return c.index.Vector(f)
}

// Rows implements mtbdd.Machine.
func (c *machine) Rows(layers []dd.DD) []float64 {
	// The time for which a state of a CTMC is held is its scale: that saves a vector.
	if len(layers) == 1 && c.layers[0].scale != nil && layers[0].Equal(c.Layers[0].Scale) {
		return c.layers[0].scale
	}
	rows := pages.Make[float64](len(layers) * c.n)
	for k, f := range layers {
		c.index.Fill(rows[k*c.n:], f)
	}
	return rows
}

type patch struct {
	index  *offset.Index
	values []float64
}

func (p *patch) Release() { p.values = nil }

func (p *patch) Diagram(states dd.DD) dd.DD {
	return p.index.Diagram(states, func(i int) float64 { return p.values[i] })
}

// Save implements mtbdd.Machine.
func (c *machine) Save(x []float64) mtbdd.Patch { return &patch{c.index, x} }

// Restore implements mtbdd.Machine. Both indices have the states in the same order.
func (c *machine) Restore(x []float64, from mtbdd.Patch, states dd.DD) {
	p := from.(*patch)
	source, word := p.index.Bits(states), 0
	c.index.Each(states, func(i int) {
		for source[word] == 0 {
			word++
		}
		x[i] = p.values[64*word+bits.TrailingZeros64(source[word])]
		source[word] &= source[word] - 1
	})
}

// Close implements mtbdd.Machine.
func (c *machine) Close() { *c = machine{} }
