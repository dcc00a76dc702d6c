package numfmt

import (
	"math"
	"math/big"
)

// Enclose returns the nearest doubles below and above x. They enclose it as doubles, and also as
// the decimals that spell them.
func Enclose(x *big.Rat) (low, high float64) {
	return below(x), 0 - below(new(big.Rat).Neg(x)) // 0 - 0 is not the negative zero
}

func below(x *big.Rat) float64 {
	low, _ := x.Float64()
	low = min(low, math.MaxFloat64)
	for !math.IsInf(low, -1) && (new(big.Rat).SetFloat64(low).Cmp(x) > 0 || decimal(low).Cmp(x) > 0) {
		low = math.Nextafter(low, math.Inf(-1))
	}
	return low
}

// Cover moves each end of an interval outwards if its spelling lies inside.
func Cover(low, high float64) (float64, float64) { return shortBelow(low, 0), 0 - shortBelow(-high, 0) }

// widening is the share of its width by which Widen may move each end of an interval.
const widening = 1.0 / 64

// Widen is Cover with ends that are short to spell.
func Widen(low, high float64) (float64, float64) {
	slack := (high - low) * widening
	if math.IsInf(slack, 0) || math.IsNaN(slack) {
		slack = 0
	}
	return shortBelow(low, slack), 0 - shortBelow(-high, slack)
}

func shortBelow(x, slack float64) float64 {
	if math.IsInf(x, 0) {
		return x
	}
	x = below(new(big.Rat).SetFloat64(x))
	if x == math.Trunc(x) && math.Abs(x) <= 1 { // the ends of a probability stay where they are
		return x
	}
	for digits := 1; digits < 17; digits++ {
		if short := roundTo(x-slack/2, digits); x-slack <= short && short <= x {
			return short
		}
	}
	return x
}
