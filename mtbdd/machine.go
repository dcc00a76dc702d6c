package mtbdd

import (
	"context"
	"math"
	"math/bits"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/solve"
)

// machine applies a System to diagrams. The moves of a layer are added up into one matrix,
// because every product by a single move would rebuild most of the vector.
type machine struct {
	vectors
	*System
	layers   []dd.DD // the states of each
	scales   []dd.DD
	matrices []dd.DD // scaled, over all bits
	rate     float64
}

func newMachine(_ context.Context, system *System) (Machine[*vector], error) {
	m := system.Source.Manager
	c := &machine{vectors: vectors{m: m, live: map[*vector]bool{}}, System: system}
	for k, total := range system.product(m.One(), system.Loops) {
		layer := system.Layers[k]
		scale, stay := layer.States.Divide(total.Plus(layer.Bare)), m.Zero()
		if system.Uniform {
			c.rate = UniformRate(greatest(total))
			scale = m.Constant(1 / c.rate)
			stay = system.States.Minus(total.Times(scale))
		} else if system.Stepping {
			stay = layer.Bare
		}
		c.layers, c.scales = append(c.layers, layer.States), append(c.scales, scale)
		c.matrices = append(c.matrices, c.matrix(layer, scale, stay))
	}
	return c, nil
}

func (c *machine) matrix(layer Layer, scale, stay dd.DD) dd.DD {
	scope := c.m.Scope()
	defer scope.Close()
	rows := c.Source.Rows
	same := identity(c.m, rows.Support())
	var terms []dd.DD
	for i, active := range layer.Active {
		if move := &c.Source.Moves[i]; !active.IsZero() {
			kept := identity(c.m, rows.Exists(move.Relation.Writes).Support())
			terms = append(terms, active.Times(move.Weights).Times(kept))
		}
	}
	matrix := sum(c.m, terms)
	if !c.Loops {
		matrix = same.Ite(c.m.Zero(), matrix)
	}
	return scope.Keep(matrix.Times(scale).Plus(same.Times(stay)))
}

// Aim implements solve.Operator.
func (c *machine) Aim() graph.Aim { return c.System.Aim }

// Rounding implements solve.Operator and solve.Stepper.
func (c *machine) Rounding() float64 {
	return solve.Rounding(additions(c.Source, c.Terms, bits.Len(uint(len(c.Source.Moves))))+2, c.Source.WeightError)
}

// States implements Machine.
func (c *machine) States(f dd.DD) *vector {
	return c.zero([]dd.DD{c.System.States}).set(f.Times(c.System.States))
}

// Rows implements Machine.
func (c *machine) Rows(layers []dd.DD) *vector { return c.times(layers, c.layers) }

// Scaled implements Machine.
func (c *machine) Scaled(layers []dd.DD) *vector { return c.times(layers, c.scales) }

func (c *machine) times(layers, factors []dd.DD) *vector {
	x := c.zero(c.layers)
	for k, f := range layers {
		replace(&x.parts[k], f.Times(factors[k]))
	}
	return x
}

type patch struct{ values dd.DD }

func (p patch) Diagram(states dd.DD) dd.DD { return p.values.Times(states) }
func (p patch) Release()                   { p.values.Deref() }

// Save implements Machine.
func (c *machine) Save(x *vector) Patch { return patch{x.parts[0].Ref()} }

// Restore implements Machine.
func (c *machine) Restore(x *vector, from Patch, states dd.DD) {
	x.set(states.Ite(from.Diagram(states), x.parts[0]))
}

// Close implements Machine.
func (c *machine) Close() {
	for x := range c.live {
		c.Free(x)
	}
}

// Sweep sets dst to F(x).
func (c *machine) Sweep(dst, x *vector, rhs **vector) {
	scope := c.m.Scope()
	defer scope.Close()
	rows := make([]dd.DD, len(c.matrices))
	for k, matrix := range c.matrices {
		rows[k] = x.parts[0].Multiply(matrix, c.Source.Rows)
		if rhs != nil {
			rows[k] = rows[k].Plus((*rhs).parts[k])
		}
	}
	dst.set(c.share(c.best(rows)))
}

// Residual implements solve.Operator.
func (c *machine) Residual(dst, x, rhs *vector, side float64) {
	scope := c.m.Scope()
	defer scope.Close()
	abs := func(f dd.DD) dd.DD { return f.Max(c.m.Zero().Minus(f)) }
	relative, absolute := c.Rounding(), c.Underflow()
	widen := func(residual, size float64) float64 { return residual + side*(relative*size+absolute) }
	value, size := x.parts[0], abs(x.parts[0])
	for k, matrix := range c.matrices {
		mask, given := c.layers[k], rhs.parts[k]
		residual := value.Multiply(matrix, c.Source.Rows).Plus(given).Minus(value.Times(mask))
		total := size.Multiply(matrix, c.Source.Rows).Plus(abs(given)).Plus(size.Times(mask))
		replace(&dst.parts[k], c.zip(widen, mask, residual, total))
	}
}

// Best implements solve.Operator.
func (c *machine) Best(states, rows *vector) {
	scope := c.m.Scope()
	defer scope.Close()
	states.set(c.share(c.best(rows.parts)))
}

// Spread implements solve.Operator.
func (c *machine) Spread(rows, states *vector) {
	scope := c.m.Scope()
	defer scope.Close()
	for k, mask := range c.layers {
		replace(&rows.parts[k], states.parts[0].Times(mask))
	}
}

// Worst returns the value that any row beats.
func (s *System) Worst() float64 {
	if s.Aim == graph.Min {
		return math.Inf(1)
	}
	return math.Inf(-1)
}

// Better returns the better of two values, or NaN if either is NaN.
func (s *System) Better(a, b float64) float64 {
	if s.Aim == graph.Min {
		return min(a, b)
	}
	return max(a, b)
}

// best returns the best row of each state, and Worst if it has none.
func (s *System) best(rows []dd.DD) dd.DD {
	if len(rows) == 1 && s.Groups.IsZero() {
		return rows[0]
	}
	better := dd.DD.Max
	if s.Aim == graph.Min {
		better = dd.DD.Min
	}
	worst := s.States.Times(s.Source.Manager.Constant(s.Worst()))
	best := worst
	for k, layer := range s.Layers {
		best = better(best, layer.States.Ite(rows[k], worst))
	}
	return best
}

// share gives the states of each group the best of their values.
func (c *machine) share(x dd.DD) dd.DD {
	if c.Groups.IsZero() {
		return x
	}
	best := map[float64]float64{}
	c.pairs(c.Groups.NonZero(), x, c.Groups, func(x, group float64) {
		if other, ok := best[group]; ok {
			x = c.Better(x, other)
		}
		best[group] = x
	})
	return c.zip(func(x, group float64) float64 {
		if group == 0 {
			return x
		}
		return best[group]
	}, c.System.States, x, c.Groups)
}

// Stepper implements Machine.
func (c *machine) Stepper(rewards **vector) solve.Stepper[*vector] { return stepper{c, rewards} }

type stepper struct {
	*machine
	rewards **vector
}

func (s stepper) Step(dst, x *vector) { s.Sweep(dst, x, s.rewards) }
func (s stepper) Rate() float64       { return s.rate }

func (s stepper) Accumulate(sum *vector, weight float64, x *vector) {
	scope := s.m.Scope()
	defer scope.Close()
	sum.set(s.zip(func(sum, x float64) float64 { return sum + weight*x }, s.Focus, sum.parts[0], x.parts[0].Times(s.Focus)))
}

func (s stepper) AtFocus(x *vector) float64 {
	state, _ := s.Focus.Pick()
	return x.parts[0].Eval(state)
}
