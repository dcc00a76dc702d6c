package model

import (
	"math"

	"github.com/refract-mc/refract/internal/real"
)

const (
	// LeastWeight stands for every positive number below it, so that underflow removes no transition.
	LeastWeight = 1e-305
	// SuspectWeight is the least weight that has no share worth a rounding from a LeastWeight.
	// Below it, a weight is only known to be positive and at most what it says.
	SuspectWeight = LeastWeight * (1 << 60)
	// MaxRoundings limits Compiler.Roundings.
	MaxRoundings = 16
)

// Suspect reports whether a weight or a reward is positive, and below SuspectWeight.
func Suspect(x float64) bool { return x != 0 && x < SuspectWeight }

// Round returns x within one rounding, except that no magnitude lies between 0 and LeastWeight.
func Round(x real.Number) (float64, Fault) {
	f := x.Float()
	if math.Abs(f) >= LeastWeight || x.IsNaN() {
		return f, NoFault
	}
	sign, err := x.Sign()
	if err != nil || math.IsNaN(f) {
		return 0, Undecided
	}
	return float64(sign) * LeastWeight, NoFault
}

// MultiplyWeights returns the weight of two synchronised branches, which is 0 only if one of theirs is.
// It fails where a rate above 1 would lift a suspect one back among those that are trusted.
func MultiplyWeights(a, b float64) (product float64, ok bool) {
	if a == 0 || b == 0 {
		return 0, true
	}
	return max(a*b, LeastWeight), min(a, b) >= SuspectWeight || max(a, b) <= 1
}
