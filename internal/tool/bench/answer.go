package bench

import (
	"math"
	"math/big"
	"strconv"
	"strings"
)

// parseNumber reads a decimal number, an infinity or a fraction.
func parseNumber(text string) (float64, bool) {
	if strings.Contains(text, "/") {
		if ratio, ok := new(big.Rat).SetString(text); ok {
			x, _ := ratio.Float64()
			return x, true
		}
	}
	x, err := strconv.ParseFloat(text, 64)
	return x, err == nil && !math.IsNaN(x)
}

// ends returns the interval that one or two numbers span, and NaNs if they are none.
func ends(expected []string) (low, high float64) {
	if len(expected) > 0 {
		low, lowOK := parseNumber(expected[0])
		high, highOK := parseNumber(expected[len(expected)-1])
		if lowOK && highOK {
			return low, high
		}
	}
	return math.NaN(), math.NaN()
}

// agrees reports whether an answer is within a relative tolerance of an expected value or interval.
func agrees(answer string, expected []string, tolerance float64) bool {
	x, isNumber := parseNumber(answer)
	low, high := ends(expected)
	if !isNumber || math.IsNaN(low) {
		return strings.EqualFold(answer, expected[0])
	}
	nearest := min(max(x, low), high)
	return x == nearest || !math.IsInf(nearest, 0) && math.Abs(x-nearest) <= tolerance*math.Abs(nearest)
}
