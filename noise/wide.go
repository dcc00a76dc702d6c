package noise

import "math"

// wide is a number of about twice the precision of a float64, whose rounding is high.
// Noise at 53 bits is smaller than a unit in the last place, so a float64 would lose it.
type wide struct{ high, low float64 }

// sum adds without error (Knuth's TwoSum).
func sum(a, b float64) wide {
	s := a + b
	if !finite(s) {
		return wide{high: s}
	}
	part := s - a
	return wide{s, (a - (s - part)) + (b - part)}
}

func (w wide) plus(x float64) wide {
	s := sum(w.high, x)
	return sum(s.high, s.low+w.low)
}

// truncated rounds towards zero, which unlike rounding to nearest keeps the exponent.
func (w wide) truncated() float64 {
	if w.low != 0 && (w.low < 0) != (w.high < 0) {
		return math.Nextafter(w.high, 0)
	}
	return w.high
}

// wide computes an operation to first order in the low parts, which leaves an error
// of about 2^-104. The library does not say how it rounded Pow and Log, so r decides.
func (op Op) wide(x, y wide, r *source) wide {
	z := op.plain(x.high, y.high)
	var rest float64
	switch op {
	case Add:
		return x.plus(y.high).plus(y.low)
	case Sub:
		return x.plus(-y.high).plus(-y.low)
	case Mul:
		rest = math.FMA(x.high, y.high, -z) + x.high*y.low + x.low*y.high
	case Div:
		rest = (math.FMA(-z, y.high, x.high) + x.low - z*y.low) / y.high
	case Pow:
		rest = r.below(z, FullPrecision) + z*math.Expm1(y.high*x.low/x.high+y.low*math.Log(math.Abs(x.high)))
	case Log:
		rest = r.below(z, FullPrecision) + (x.low/x.high-z*y.low/y.high)/math.Log(y.high)
	}
	if !finite(rest) {
		rest = 0
	}
	return sum(z, rest)
}
