package model

import (
	"cmp"
	"slices"

	"github.com/refract-mc/refract/internal/syntax"
)

// Noise is asked about each floating-point operation whose value is used as a quantity: a weight,
// a reward, a threshold, a time bound or a result. It returns nil to leave the operation alone.
//
// Under Noise such operations on constants are computed in floating point, like the others, and not
// in rationals. Arithmetic that ends in a comparison or a rounding is resolved as if there were no
// Noise, because it shapes the model: floor(4/2) must not become 1.
type Noise func(site *syntax.Expr, op Op) *Perturbation

// Perturbation replaces an operation. Compute must be a pure function, as Apply is.
type Perturbation struct{ Compute func(a, b float64) float64 }

// Apply is the package's Apply, for an operation that has this perturbation or, if p is nil, none.
func (p *Perturbation) Apply(op Op, t Type, a, b float64) (float64, Fault) {
	if p == nil {
		return Apply(op, t, a, b)
	}
	if r := p.Compute(a, b); r != 0 {
		return r, NoFault
	}
	return 0, NoFault
}

// discreteScope is open while the operands of a comparison or a rounding are resolved under Noise.
// A definition that is used both inside and outside has a value for each.
type discreteScope struct {
	open   bool
	values map[discreteKey]*Expr
}

type discreteKey struct {
	*symbol
	*renaming
}

// dispatchUnderNoise is dispatch, within a discrete scope if e calls for one.
func (r *resolver) dispatchUnderNoise(e *syntax.Expr) *Expr {
	compares := e.Form == syntax.Binary && binaryOp(e.Text) >= OpEq
	rounds := e.Form == syntax.Call && slices.Contains([]string{"floor", "ceil", "round"}, r.renaming.of(e.Text))
	outer := r.discrete.open
	defer func() { r.discrete.open = outer }()
	r.discrete.open = e.Form != syntax.Operator && (outer || compares || rounds)
	return r.dispatch(e)
}

// discreteValue returns what a constant or a formula stands for within a discrete scope.
func (r *resolver) discreteValue(s *symbol, pos syntax.Pos, renaming *renaming) *Expr {
	key := discreteKey{s, renaming}
	if r.discrete.values == nil {
		r.discrete.values = map[discreteKey]*Expr{}
	}
	if r.discrete.values[key] == nil {
		r.discrete.values[key] = r.define(s, pos, renaming)
	}
	return r.discrete.values[key]
}

// perturb is fold under Noise, for an operation e that is written at site.
func (r *resolver) perturb(e *Expr, site *syntax.Expr) *Expr {
	if r.discrete.open || r.settings.Exact || e.Type != Double || !e.Plain || e.Op < OpAdd || e.Op > OpLog {
		return r.fold(e)
	}
	e.Noise = r.settings.Noise(site, e.Op)
	if a, b := e.Args[0], e.Args[1]; a.Op == OpConst && b.Op == OpConst {
		value, _ := e.Noise.Apply(e.Op, e.Type, a.Value.Float, b.Value.Float) // these never fault
		return NewConst(Double, Value{Float: value}, e.Pos)
	}
	return e
}

// perturbed compiles an operation with noise, so that the other operations need not test for it.
func (c *Compiler) perturbed(e *Expr) Func {
	f, g := c.Compile(e.Args[0]), c.Compile(e.Args[1])
	return func(s State) (float64, Fault) {
		a, first := f(s)
		b, second := g(s)
		if fault := cmp.Or(first, second); fault != NoFault {
			return 0, fault
		}
		return e.Noise.Apply(e.Op, e.Type, a, b)
	}
}
