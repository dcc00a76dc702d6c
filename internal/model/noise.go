package model

import (
	"slices"

	"github.com/refract-mc/refract/internal/real"
	"github.com/refract-mc/refract/internal/syntax"
)

// Noise is asked about each floating-point operation whose value is used as a quantity: a weight,
// a reward, a threshold, a time bound or a result. It returns nil to leave the operation alone.
//
// Under Noise all such operations are computed in doubles, whether they are perturbed or not.
// Arithmetic that ends in a comparison or a rounding is resolved as if there were no
// Noise, because it shapes the model: floor(4/2) must not become 1.
type Noise func(site *syntax.Expr, op Op) *Perturbation

// Perturbation replaces an operation by one on doubles. Compute must be a pure function, as Apply is.
type Perturbation struct{ Compute func(a, b float64) float64 }

// unperturbed has an operation done in plain doubles.
var unperturbed = new(Perturbation)

// ApplyReal is the package's ApplyReal for the operator of e, unless e has Noise. Then the
// arguments are rounded, and the result is exactly the double that comes of them.
func (e *Expr) ApplyReal(a, b real.Number) (real.Number, Fault) {
	switch e.Noise {
	case nil:
		return ApplyReal(e.Op, e.Type, a, b)
	case unperturbed:
		return real.FromFloat(applyInDoubles(e.Op, e.Type, a.Float(), b.Float())), NoFault
	}
	return real.FromFloat(e.Noise.Compute(a.Float(), b.Float())), NoFault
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
	if e.Noise = r.settings.Noise(site, e.Op); e.Noise == nil {
		e.Noise = unperturbed
	}
	if a, b := e.Args[0], e.Args[1]; a.Op == OpConst && b.Op == OpConst {
		x, _ := e.ApplyReal(a.Value.Real, b.Value.Real) // these never fault
		return NewConst(Double, ValueOf(x), e.Pos)
	}
	return e
}
