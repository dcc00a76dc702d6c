// Package hybrid is the engine whose matrix stays a diagram while its vectors are arrays.
//
// The diagram is labelled with offsets (package offset), so that a block is stored once however
// often it occurs. The rows are cut into cells that fit the nearest cache, and each cell lists the
// blocks that lie in it (layout.go). Blocks are stored by diagonals, which take vector instructions
// and no indices (block.go). A sweep thus moves little more than its vectors. Cells that do not
// depend on each other are swept at the same time (order.go).
//
// Everything but storage and kernels is shared with package mtbdd.
package hybrid

import (
	"context"
	"math/bits"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/offset"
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
	index   *offset.Index
	n       int
	cuts    []uint32 // between the cells
	batches []int    // the cells at which the tasks of a Jacobi sweep start, and the end
	layers  []layer
	stay    [][]float64 // by cell; nil if zero
	groups  [][]uint32
	order   order
	rate    float64     // of uniformisation
	scratch [][]float64 // by worker
}

type layer struct {
	cells  []cell
	blocks []*block // each once
	// scale, by cell, is NaN where a row is absent. It is nil if all rows are
	// present and have one scale, the factor, which the weights then include.
	scale  [][]float64
	factor float64
}

const (
	cellSize    = 2048 // keeps a cell of a vector in the first-level cache
	rowsPerTask = 8192
)

func newMachine(ctx context.Context, system *mtbdd.System) (mtbdd.Machine[[]float64], error) {
	c, err := build(ctx, system)
	if err != nil {
		return nil, err
	}
	return withLongDiagonals(ctx, c), nil
}

func build(ctx context.Context, system *mtbdd.System) (*machine, error) {
	index, err := offset.NewIndex(system.Source, system.States)
	if err != nil {
		return nil, err
	}
	c := &machine{System: system, index: index, n: index.Len(), layers: make([]layer, len(system.Layers))}
	if !system.Groups.IsZero() {
		c.groups = members(index.Vector(system.Groups))
	}
	matrices := make([]*offset.Matrix, len(c.layers))
	for k, l := range system.Layers {
		moves := system.Source.Moves[:len(l.Active)]
		matrices[k], err = index.NewMatrix(ctx, moves, offset.Options{Active: l.Active, NoLoops: !system.Loops, CellSize: cellSize})
		if err != nil {
			return nil, err
		}
	}
	c.cuts = matrices[0].Cuts
	c.batches = offset.Batches(c.cuts, rowsPerTask)

	// A group's value is known only after all its rows, and a step reads no new values at all.
	seidel := !system.Stepping && c.groups == nil && system.Method != solve.Jacobi
	c.order.backward = seidel && (system.Method == solve.BackwardSeidel || system.Method != solve.Seidel && c.lean(matrices) > 0)
	for k, matrix := range matrices {
		c.layers[k].cells, c.layers[k].blocks = layOut(matrix, seidel && len(c.layers) == 1, c.order.backward)
	}
	if seidel {
		c.schedule()
	}
	for range kernel.Workers() {
		c.scratch = append(c.scratch, make([]float64, 2*min(c.n, cellSize)))
	}
	c.normalise()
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
	return c.Rows([]dd.DD{f})
}

// Rows implements mtbdd.Machine.
func (c *machine) Rows(layers []dd.DD) []float64 {
	rows := c.New(len(layers)*c.n, len(layers)*c.n)
	for k, f := range layers {
		if !f.IsZero() {
			c.index.Fill(rows[k*c.n:], f)
		}
	}
	return rows
}

// Scaled implements mtbdd.Machine.
func (c *machine) Scaled(layers []dd.DD) []float64 {
	rows := c.Rows(layers)
	c.eachCell(func(i int, _ []float64) {
		for k, l := range c.layers {
			y := rows[k*c.n:][c.cuts[i]:c.cuts[i+1]]
			if l.scale == nil {
				kernel.Scale(y, l.factor, y)
			} else {
				kernel.Mul(y, y, l.scale[i])
			}
		}
	})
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

// Restore implements mtbdd.Machine.
func (c *machine) Restore(x []float64, from mtbdd.Patch, states dd.DD) {
	p, ok := from.(*patch)
	if !ok {
		p = &patch{c.index, c.index.Vector(from.Diagram(states))}
	}
	// Both indices have the states in the same order.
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
