package numfmt

import (
	"math"
	"math/big"
	"strconv"
)

// Bounded is a short decimal that stands for a number known to lie in an interval.
type Bounded struct {
	Value    float64
	Absolute float64 // no point of the interval is further from the decimal spelling of Value
	Relative float64 // the same, as a share of that point; +Inf if the interval holds zero
}

// Shorten picks the shortest decimal near x that is strictly inside [low, high], where the true
// value lies, and whose errors are acceptable. Digits beyond those would only be noise.
// If there is none it keeps x. All three numbers must be finite.
func Shorten(x, low, high float64, acceptable func(Bounded) bool) Bounded {
	for digits := 1; digits < 17; digits++ {
		short := roundTo(x, digits)
		if short == x {
			break
		}
		if low < short && short < high && math.Abs(short-x) <= (high-low)/4 {
			if b := bound(short, low, high); acceptable(b) {
				return b
			}
		}
	}
	return bound(x, low, high)
}

// Note gives the errors in the form of a note that follows the value.
func (b Bounded) Note() string {
	note := "(+/- " + Double(b.Absolute) + " proved"
	if !math.IsInf(b.Relative, 0) {
		note += "; rel err " + Double(b.Relative)
	}
	return note + ")"
}

// bound works in rationals, because the reader sees the decimal and not the double nearest to it.
func bound(x, low, high float64) Bounded {
	shown, lo, hi := decimal(x), new(big.Rat).SetFloat64(low), new(big.Rat).SetFloat64(high)
	distance := new(big.Rat).Sub(shown, lo)
	if above := new(big.Rat).Sub(hi, shown); above.Cmp(distance) > 0 {
		distance = above
	}
	b := Bounded{Value: x, Absolute: roundUp(distance), Relative: math.Inf(1)}
	if low > 0 || high < 0 {
		least := new(big.Rat).SetFloat64(min(math.Abs(low), math.Abs(high)))
		b.Relative = roundUp(distance.Quo(distance, least))
	}
	return b
}

// roundUp returns a double, of two digits where doubles are that fine, whose spelling is at least x.
func roundUp(x *big.Rat) float64 {
	near, _ := x.Float64()
	up := roundTo(near, 2)
	for !math.IsInf(up, 0) && decimal(up).Cmp(x) < 0 {
		near = max(near*1.004, math.Nextafter(near, math.Inf(1)))
		up = roundTo(near, 2)
	}
	return up
}

func roundTo(x float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits-1, 64), 64)
	return rounded
}

// decimal is the exact value of the spelling of x.
func decimal(x float64) *big.Rat {
	r, _ := new(big.Rat).SetString(strconv.FormatFloat(x, 'e', -1, 64))
	return r
}
