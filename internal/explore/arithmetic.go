package explore

import (
	"math"
	"math/big"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/real"
)

// arithmetic is what differs between floating-point and exact exploration. It serves one goroutine.
type arithmetic[W any] interface {
	// With returns a new arithmetic of the same kind.
	With(*model.Compiler) arithmetic[W]
	// Number compiles a weight or a reward.
	Number(*model.Expr) func(model.State) (W, model.Fault)

	Zero() W
	Add(a, b W) W
	Multiply(a, b W) (W, bool)
	Divide(a, b W) W
	// Share divides each weight by a count.
	Share(weights []W, count int)
	// SumsToOne tells it of some outcomes, given their sum in floating point and its relative error.
	SumsToOne(outcomes []*branch[W], sum, err float64) bool
	// Overflows reports whether the sum of some weights does.
	Overflows(weights []W) bool
	// Approximate returns a float64 with the sign of w, which is finite if w is.
	Approximate(w W) float64
}

// floats never lets a positive weight fall below model.LeastWeight.
type floats struct{ compiler *model.Compiler }

func (*floats) With(c *model.Compiler) arithmetic[float64] { return &floats{c} }

func (f *floats) Number(e *model.Expr) func(model.State) (float64, model.Fault) {
	return f.compiler.Compile(e)
}

func (*floats) Zero() float64                         { return 0 }
func (*floats) Add(a, b float64) float64              { return a + b }
func (*floats) Multiply(a, b float64) (float64, bool) { return model.MultiplyWeights(a, b) }
func (*floats) Divide(a, b float64) float64           { return max(a/b, model.LeastWeight) }
func (*floats) Approximate(w float64) float64         { return w }

func (f *floats) Share(weights []float64, count int) {
	for i, weight := range weights {
		weights[i] = f.Divide(weight, float64(count))
	}
}

func (*floats) SumsToOne(_ []*branch[float64], sum, err float64) bool { return math.Abs(sum-1) <= err }

func (*floats) Overflows(weights []float64) bool {
	total := 0.0
	for _, weight := range weights {
		total += weight
	}
	return total > math.MaxFloat64
}

// fractions keeps each number once, and remembers its results: a model has few distinct weights.
type fractions struct {
	compiler *model.Compiler
	known    map[real.Key]*big.Rat
	results  map[operation]*big.Rat
}

type operation struct {
	op   model.Op
	a, b *big.Rat
}

func (*fractions) With(c *model.Compiler) arithmetic[*big.Rat] {
	return &fractions{c, map[real.Key]*big.Rat{}, map[operation]*big.Rat{}}
}

// intern returns nil for a number that is no fraction of a manageable size.
func (f *fractions) intern(x real.Number) *big.Rat {
	key := x.Key()
	r, known := f.known[key]
	if !known {
		r, _ = x.Rat()
		f.known[key] = r
	}
	return r
}

func (f *fractions) Number(e *model.Expr) func(model.State) (*big.Rat, model.Fault) {
	compute := f.compiler.CompileReal(e)
	return func(s model.State) (*big.Rat, model.Fault) {
		x, fault := compute(s)
		if fault != model.NoFault {
			return nil, fault
		}
		if r := f.intern(x); r != nil {
			return r, model.NoFault
		}
		return model.Fraction(x)
	}
}

func (f *fractions) apply(op model.Op, a, b *big.Rat, compute func(z, a, b *big.Rat) *big.Rat) *big.Rat {
	r := f.results[operation{op, a, b}]
	if r == nil {
		r = compute(new(big.Rat), a, b)
		if same := f.intern(real.FromRat(r)); same != nil {
			r = same
		}
		f.results[operation{op, a, b}] = r
	}
	return r
}

func (f *fractions) Zero() *big.Rat             { return f.intern(real.Int(0)) }
func (f *fractions) Add(a, b *big.Rat) *big.Rat { return f.apply(model.OpAdd, a, b, (*big.Rat).Add) }
func (*fractions) Overflows([]*big.Rat) bool    { return false }

func (f *fractions) Divide(a, b *big.Rat) *big.Rat {
	return f.apply(model.OpDiv, a, b, (*big.Rat).Quo)
}

func (f *fractions) Multiply(a, b *big.Rat) (*big.Rat, bool) {
	return f.apply(model.OpMul, a, b, (*big.Rat).Mul), true
}

func (f *fractions) Share(weights []*big.Rat, count int) {
	divisor := f.intern(real.Int(int64(count)))
	for i, weight := range weights {
		weights[i] = f.Divide(weight, divisor)
	}
}

func (f *fractions) SumsToOne(outcomes []*branch[*big.Rat], _, _ float64) bool {
	sum := f.Zero()
	for _, b := range outcomes {
		sum = f.Add(sum, b.weight)
	}
	return sum.Num().Cmp(sum.Denom()) == 0
}

func (*fractions) Approximate(w *big.Rat) float64 { return Approximate(w) }

// Approximate returns a float64 near a fraction, with its sign, and within the range of weights.
func Approximate(w *big.Rat) float64 {
	if w.Num().IsInt64() && w.Denom().IsInt64() {
		return float64(w.Num().Int64()) / float64(w.Denom().Int64())
	}
	f, _ := w.Float64()
	return math.Copysign(min(max(math.Abs(f), model.LeastWeight), math.MaxFloat64), float64(w.Sign()))
}
