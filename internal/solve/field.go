package solve

import "math"

// Field is the arithmetic of an elimination. No operation changes a number in place.
type Field[T any] interface {
	Zero() T
	Add(a, b T) T
	Mul(a, b T) T
	Div(a, b T) T
	// Sum adds numbers up with an error of at most two roundings.
	Sum(xs []T) T
	// AddScaled adds factor*src[i] to dst[at[i]].
	AddScaled(dst []T, at []int32, factor T, src []T)
}

// Floats is float64 arithmetic that notices when a number leaves the range in which errors are relative.
type Floats struct{ OutOfRange bool }

func (f *Floats) checked(x float64) float64 {
	if size := math.Abs(x); size < 1e-150 || size > 1e150 {
		f.OutOfRange = true
	}
	return x
}

// Zero implements Field.
func (*Floats) Zero() float64 { return 0 }

// Add implements Field.
func (*Floats) Add(a, b float64) float64 { return a + b }

// Mul implements Field.
func (*Floats) Mul(a, b float64) float64 { return a * b }

// Div implements Field. Each entry of a pivot row passes through it, and each factor through
// AddScaled, so that no product of the two can underflow unnoticed.
func (f *Floats) Div(a, b float64) float64 {
	if a == 0 {
		return 0
	}
	return f.checked(a / b)
}

// Sum implements Field by compensated summation.
func (*Floats) Sum(xs []float64) float64 {
	var sum, lost float64
	for _, x := range xs {
		x -= lost
		next := sum + x
		sum, lost = next, (next-sum)-x
	}
	return sum
}

// AddScaled implements Field.
func (f *Floats) AddScaled(dst []float64, at []int32, factor float64, src []float64) {
	f.checked(factor)
	for i, x := range src[:len(at)] {
		dst[at[i]] += factor * x
	}
}

// Wide is a floating-point number whose exponent does not overflow: Fraction * 2^Exponent.
type Wide struct {
	Fraction float64
	Exponent int
}

// Widen returns x * 2^exponent.
func Widen(x float64, exponent int) Wide {
	fraction, more := math.Frexp(x)
	return Wide{fraction, exponent + more}
}

// Float rounds w to the range of float64.
func (w Wide) Float() float64 { return math.Ldexp(w.Fraction, w.Exponent) }

// Wides is the Field of Wide numbers.
type Wides struct{}

// Zero implements Field.
func (Wides) Zero() Wide { return Wide{} }

// Add implements Field.
func (Wides) Add(a, b Wide) Wide {
	if a.Fraction == 0 || b.Fraction != 0 && a.Exponent < b.Exponent {
		a, b = b, a
	}
	return Widen(a.Fraction+math.Ldexp(b.Fraction, b.Exponent-a.Exponent), a.Exponent)
}

// Mul implements Field.
func (Wides) Mul(a, b Wide) Wide { return Widen(a.Fraction*b.Fraction, a.Exponent+b.Exponent) }

// Div implements Field.
func (Wides) Div(a, b Wide) Wide { return Widen(a.Fraction/b.Fraction, a.Exponent-b.Exponent) }

// Sum implements Field.
func (Wides) Sum(xs []Wide) Wide {
	top := math.MinInt32
	for _, x := range xs {
		if x.Fraction != 0 {
			top = max(top, x.Exponent)
		}
	}
	aligned := make([]float64, len(xs))
	for i, x := range xs {
		aligned[i] = math.Ldexp(x.Fraction, x.Exponent-top)
	}
	return Widen(new(Floats).Sum(aligned), top)
}

// AddScaled implements Field.
func (w Wides) AddScaled(dst []Wide, at []int32, factor Wide, src []Wide) {
	for i, target := range at {
		dst[target] = w.Add(dst[target], w.Mul(factor, src[i]))
	}
}
