package model

import (
	"math"
	"math/bits"

	"github.com/refract-mc/refract/internal/real"
)

// Analysis knows what can be said of plain expressions from the ranges of the variables alone:
// above all, where doubles are good enough. It serves one goroutine.
type Analysis struct {
	vars  []*Var
	known map[*Expr]*facts
}

// NewAnalysis returns an analysis over some variables. Any other variable may have any value.
func NewAnalysis(vars []*Var) *Analysis { return &Analysis{vars, map[*Expr]*facts{}} }

type facts struct {
	bounds     real.Interval // of the values, where there is no fault
	mayFault   bool          // in this operator or below it
	inReals    bool          // doubles will not do for this operator
	realsBelow bool          // they will not for this one or one below it
	double     estimate      // of a number that is not inReals
}

// estimate describes a value that is computed in doubles. It has the sign of the true value, and is
// 0, infinite or NaN just where that is.
type estimate struct {
	roundings          int
	negative, positive bool    // it may be
	least, most        float64 // the magnitudes that are finite and not 0 lie between these
	grain              float64 // without roundings, a power of two that divides each value

	// Unless they are infinite, the value is the nearest double to a fraction that has at most these parts.
	numerator, denominator float64
}

// The magnitudes that an estimate may have. The margin covers its own roundings.
const (
	leastMagnitude = 2 * LeastWeight
	mostMagnitude  = 1 / leastMagnitude
)

// InDoubles reports whether the operator of e may be applied by Apply, to arguments that are computed
// likewise. A Boolean or integer result is then exact, and a Double one within Roundings.
func (a *Analysis) InDoubles(e *Expr) bool { return !e.inexact || !a.of(e).inReals }

// Roundings returns how many roundings, at most MaxRoundings, the result of e's Func may be from the truth.
func (a *Analysis) Roundings(e *Expr) int {
	switch {
	case e.Type != Double:
		return 0
	case e.Op == OpConst || a.of(e).inReals:
		return 1
	}
	return a.of(e).double.roundings
}

// MayFault reports whether e's Func may report a fault in some state.
func (a *Analysis) MayFault(e *Expr) bool { return a.of(e).mayFault }

// Range encloses the values that e has in the states where it has no fault. For an integer it
// reaches beyond MinInt or MaxInt if the operator of e may overflow.
func (a *Analysis) Range(e *Expr) real.Interval { return a.of(e).bounds }

func (a *Analysis) of(e *Expr) *facts {
	f := a.known[e]
	if f != nil {
		return f
	}
	switch e.Op {
	case OpConst:
		f = &facts{bounds: e.Value.enclosure(), mayFault: e.Type == Int && math.Abs(e.Value.Float) > MaxInt}
	case OpVar:
		f = &facts{bounds: real.Interval{Low: MinInt, High: MaxInt}}
		if e.Type == Bool {
			f.bounds = unknownOf(Bool)
		} else if e.Var < len(a.vars) {
			f.bounds = real.Interval{Low: float64(a.vars[e.Var].Low), High: float64(a.vars[e.Var].High)}
		}
	default:
		f = a.ofOperator(e)
	}
	switch {
	case e.Type == Int:
		f.double = estimateInteger(representable(e, f.bounds))
	case e.Type == Double && e.Op == OpConst:
		f.double = estimateConstant(e.Value, f.bounds)
		f.inReals = !f.double.isUsable()
	}
	f.realsBelow = f.realsBelow || f.inReals
	a.known[e] = f
	return f
}

// representable cuts the bounds of an integer to the values that are no overflow.
func representable(e *Expr, bounds real.Interval) real.Interval {
	if e.Type != Int {
		return bounds
	}
	return real.Interval{Low: min(max(bounds.Low, MinInt), MaxInt), High: max(min(bounds.High, MaxInt), MinInt)}
}

func (a *Analysis) ofOperator(e *Expr) *facts {
	f := &facts{inReals: e.Noise != nil}
	for _, arg := range e.Args {
		f.mayFault, f.realsBelow = f.mayFault || a.of(arg).mayFault, f.realsBelow || a.of(arg).realsBelow
		f.inReals = f.inReals || arg.Type == Double && a.of(arg).inReals
	}
	bounds := func(arg int) real.Interval { return representable(e.Args[arg], a.of(e.Args[arg]).bounds) }
	switch {
	case e.Op == OpIf:
		f.bounds = encloseChoice(bounds(0), bounds)
	case e.Noise != nil:
		f.bounds = anything
	default:
		result, ok := ApplyInterval(e.Op, e.Type, bounds(0), bounds(len(e.Args)-1))
		f.bounds, f.mayFault = result, f.mayFault || !ok && e.Type != Double
	}
	left, right := e.Args[max(len(e.Args)-2, 0)], e.Args[len(e.Args)-1]
	switch x, y := a.of(left).double, a.of(right).double; {
	case f.inReals:
	case e.Type == Double:
		f.double = estimateOperator(e.Op, x, y)
		f.inReals = !f.double.isUsable()
	case e.Op == OpFloor, e.Op == OpCeil:
		// A fraction that is no integer is 1/denominator away from one, and its rounding is less than that.
		f.inReals = x.roundings > 0 && x.numerator > MaxInt
	case e.Op == OpRound:
		f.inReals = x.roundings > 0 && 2*x.numerator > MaxInt
	case left.Type == Double || right.Type == Double:
		f.inReals = !comparesInDoubles(x, y, right) && !comparesInDoubles(y, x, left)
	}
	f.mayFault = f.mayFault || f.inReals
	return f
}

// comparesInDoubles reports whether doubles put x and y, which estimates e, in their true order.
// Rounding to the nearest keeps the order, so the danger is that it makes two numbers equal.
func comparesInDoubles(x, y estimate, e *Expr) bool {
	switch {
	case y.most == 0 && y.roundings == 0, x.roundings+y.roundings == 0:
		return true
	case x.roundings == 0 && e.Op == OpConst:
		return math.Mod(e.Value.Float, x.grain) != 0 || math.Abs(e.Value.Float) > x.most
	}
	// Two fractions differ by a share of at least 1/(x.numerator*y.denominator), or not at all.
	return x.numerator*y.denominator < 1<<51
}

// isUsable reports whether a value is accurate, and safe from overflow and underflow.
func (x estimate) isUsable() bool {
	return x.roundings <= MaxRoundings && x.least >= leastMagnitude && x.most <= mostMagnitude
}

var unusable = estimate{roundings: MaxRoundings + 1}

// exactly completes the estimate of multiples of its grain.
func (x estimate) exactly() estimate {
	x.roundings, x.least = 0, max(x.least, x.grain)
	x.denominator = max(1/x.grain, 1)
	x.numerator = x.most * x.denominator
	return x
}

func estimateInteger(bounds real.Interval) estimate {
	return estimate{
		negative: bounds.Low < 0, positive: bounds.High > 0,
		least: max(bounds.Low, -bounds.High), most: max(-bounds.Low, bounds.High), grain: 1,
	}.exactly()
}

func estimateConstant(v Value, bounds real.Interval) estimate {
	size := math.Abs(v.Float)
	x := estimate{roundings: 1, negative: v.Float < 0, positive: v.Float > 0, least: size, most: size}
	switch num, den, small := v.Real.Fraction(); {
	case !finite(size):
		return unusable
	case bounds == real.Point(0):
		return estimateInteger(bounds)
	case bounds.IsPoint():
		fraction, exponent := math.Frexp(size)
		x.grain = math.Ldexp(1, exponent-53+bits.TrailingZeros64(uint64(fraction*(1<<53))))
		return x.exactly()
	case small:
		x.numerator, x.denominator = math.Abs(float64(num)), float64(den)
	default:
		x.numerator, x.denominator = math.Inf(1), math.Inf(1)
	}
	return x
}

// estimateOperator follows the standard model of rounding: the counts add up in a product or a
// quotient, and the greater one survives in a sum without cancellation.
func estimateOperator(op Op, x, y estimate) estimate {
	exact := x.roundings+y.roundings == 0
	r := estimate{numerator: math.Inf(1), denominator: math.Inf(1)}
	switch op {
	case OpNeg:
		x.negative, x.positive = x.positive, x.negative
		return x
	case OpMin, OpMax, OpIf:
		r = estimate{
			max(x.roundings, y.roundings), x.negative || y.negative, x.positive || y.positive, min(x.least, y.least), max(x.most, y.most),
			min(x.grain, y.grain), max(x.numerator, y.numerator), max(x.denominator, y.denominator),
		}
		if op == OpMax {
			r.negative = x.negative && y.negative
		}
		return r
	case OpSub:
		return estimateOperator(OpAdd, x, estimateOperator(OpNeg, y, y))
	case OpAdd:
		r.negative, r.positive = x.negative || y.negative, x.positive || y.positive
		r.roundings, r.least, r.most, r.grain = max(x.roundings, y.roundings)+1, min(x.least, y.least), x.most+y.most, min(x.grain, y.grain)
		if cancels := x.negative && y.positive || x.positive && y.negative; cancels {
			if !exact {
				return unusable
			}
			r.least = r.grain
		}
	case OpMul:
		r.roundings, r.least, r.most, r.grain = x.roundings+y.roundings+1, x.least*y.least, x.most*y.most, x.grain*y.grain
		r.negative, r.positive = signsOfProduct(x, y)
	case OpDiv:
		r.roundings, r.least, r.most = x.roundings+y.roundings+1, x.least/y.most, x.most/y.least
		if exact {
			r.numerator, r.denominator = x.numerator*y.denominator, x.denominator*y.numerator
		}
		y.positive = true // dividing by zero keeps the sign
		r.negative, r.positive = signsOfProduct(x, y)
	default:
		return unusable
	}
	if exact && r.most < r.grain*(1<<53) {
		return r.exactly()
	}
	return r
}

func signsOfProduct(x, y estimate) (negative, positive bool) {
	return x.negative && y.positive || x.positive && y.negative, x.negative && y.negative || x.positive && y.positive
}
