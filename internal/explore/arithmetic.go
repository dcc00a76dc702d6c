package explore

import (
	"math"
	"math/big"

	"github.com/refract-mc/refract/internal/model"
)

// arithmetic is what differs between floating-point and exact exploration.
type arithmetic[W any] interface {
	// Discrete compiles a Boolean or integer expression, and Number a weight or a reward.
	Discrete(*model.Expr) model.Func
	Number(*model.Expr) func(model.State) (W, model.Fault)
	// Fault returns the error, with its place, of an expression whose compiled form has a fault.
	Fault(*model.Expr, model.State) error

	Zero() W
	Add(a, b W) W
	Multiply(a, b W) W
	// Approximate returns a float64 with the sign of w, which is finite if w is.
	Approximate(w W) float64
}

type floats struct{ compiler *model.Compiler }

func (f *floats) Discrete(e *model.Expr) model.Func { return f.compiler.Compile(e) }

func (f *floats) Number(e *model.Expr) func(model.State) (float64, model.Fault) {
	return f.compiler.Compile(e)
}

func (*floats) Fault(e *model.Expr, s model.State) error {
	_, err := model.Eval(e, s)
	return err
}

func (*floats) Zero() float64                 { return 0 }
func (*floats) Add(a, b float64) float64      { return a + b }
func (*floats) Approximate(w float64) float64 { return w }

func (*floats) Multiply(a, b float64) float64 {
	product, _ := model.MultiplyWeights(a, b)
	return product
}

type rationals struct{ compiler *model.Compiler }

func (r *rationals) Discrete(e *model.Expr) model.Func { return r.compiler.CompileExact(e) }

func (r *rationals) Number(e *model.Expr) func(model.State) (*big.Rat, model.Fault) {
	if w := e.Value.Exact; w != nil {
		return func(model.State) (*big.Rat, model.Fault) { return w, model.NoFault }
	}
	f := r.compiler.CompileReal(e)
	return func(s model.State) (*big.Rat, model.Fault) {
		x, fault := f(s)
		if fault != model.NoFault {
			return nil, fault
		}
		return model.Fraction(x)
	}
}

func (*rationals) Fault(e *model.Expr, s model.State) error {
	_, err := model.EvalExact(e, s)
	return err
}

func (*rationals) Zero() *big.Rat { return new(big.Rat) }

func (*rationals) Add(a, b *big.Rat) *big.Rat {
	if a.Sign() == 0 {
		return b
	}
	return new(big.Rat).Add(a, b)
}

func (*rationals) Multiply(a, b *big.Rat) *big.Rat {
	switch {
	case isOne(a):
		return b
	case isOne(b):
		return a
	}
	return new(big.Rat).Mul(a, b)
}

func isOne(a *big.Rat) bool { return a.IsInt() && a.Sign() > 0 && a.Num().BitLen() == 1 }

func (*rationals) Approximate(w *big.Rat) float64 {
	if w.Num().IsInt64() && w.Denom().IsInt64() {
		return float64(w.Num().Int64()) / float64(w.Denom().Int64())
	}
	f, _ := w.Float64()
	return math.Copysign(min(max(math.Abs(f), math.SmallestNonzeroFloat64), math.MaxFloat64), float64(w.Sign()))
}
