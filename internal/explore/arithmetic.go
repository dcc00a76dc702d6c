package explore

import (
	"math"
	"math/big"

	"github.com/refract-mc/refract/internal/model"
)

// arithmetic is what differs between floating-point and exact exploration.
type arithmetic[W any] interface {
	// discrete compiles a Boolean or integer expression, and number a weight or a reward.
	discrete(*model.Expr) model.Func
	number(*model.Expr) func(model.State) (W, model.Fault)
	// fault returns the error, with its place, of an expression whose compiled form has a fault.
	fault(*model.Expr, model.State) error

	zero() W
	add(a, b W) W
	multiply(a, b W) W
	// approximate returns a float64 with the sign of w, which is finite if w is.
	approximate(w W) float64
}

type floats struct{ compiler model.Compiler }

func (f *floats) discrete(e *model.Expr) model.Func { return f.compiler.Compile(e) }

func (f *floats) number(e *model.Expr) func(model.State) (float64, model.Fault) {
	return f.compiler.Compile(e)
}

func (*floats) fault(e *model.Expr, s model.State) error {
	_, err := model.Eval(e, s)
	return err
}

func (*floats) zero() float64                 { return 0 }
func (*floats) add(a, b float64) float64      { return a + b }
func (*floats) multiply(a, b float64) float64 { return a * b }
func (*floats) approximate(w float64) float64 { return w }

type rationals struct{ compiler model.Compiler }

func (r *rationals) discrete(e *model.Expr) model.Func { return r.compiler.CompileExact(e) }

func (*rationals) number(e *model.Expr) func(model.State) (*big.Rat, model.Fault) {
	return func(s model.State) (*big.Rat, model.Fault) {
		w, err := model.EvalExact(e, s)
		if err != nil {
			return nil, model.Irrational // or another fault, which the method fault tells
		}
		return w, model.NoFault
	}
}

func (*rationals) fault(e *model.Expr, s model.State) error {
	_, err := model.EvalExact(e, s)
	return err
}

func (*rationals) zero() *big.Rat { return new(big.Rat) }

func (*rationals) add(a, b *big.Rat) *big.Rat {
	if a.Sign() == 0 {
		return b
	}
	return new(big.Rat).Add(a, b)
}

func (*rationals) multiply(a, b *big.Rat) *big.Rat {
	switch {
	case isOne(a):
		return b
	case isOne(b):
		return a
	}
	return new(big.Rat).Mul(a, b)
}

func isOne(a *big.Rat) bool { return a.IsInt() && a.Sign() > 0 && a.Num().BitLen() == 1 }

func (*rationals) approximate(w *big.Rat) float64 {
	if w.Num().IsInt64() && w.Denom().IsInt64() {
		return float64(w.Num().Int64()) / float64(w.Denom().Int64())
	}
	f, _ := w.Float64()
	return math.Copysign(min(max(math.Abs(f), math.SmallestNonzeroFloat64), math.MaxFloat64), float64(w.Sign()))
}
