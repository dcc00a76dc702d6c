// Package numfmt spells numbers the way that scripts written for PRISM expect them.
package numfmt

import (
	"math"
	"strconv"
	"strings"
)

// Double spells x as Java does: 1.0, 0.001, 5.0E-9, 1.0E7, Infinity, NaN.
func Double(x float64) string {
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return "NaN"
	case math.IsInf(x, 1):
		return "Infinity"
	case math.IsInf(x, -1):
		return "-Infinity"
	case x == 0:
		return "0.0"
	case size >= 1e-3 && size < 1e7:
		return withPoint(strconv.FormatFloat(x, 'f', -1, 64))
	}
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', -1, 64), "e")
	power, _ := strconv.Atoi(exponent)
	return withPoint(mantissa) + "E" + strconv.Itoa(power)
}

// Plain is Double without the ".0" of a whole number, as in tables.
func Plain(x float64) string { return strings.TrimSuffix(Double(x), ".0") }

func withPoint(digits string) string {
	if strings.Contains(digits, ".") {
		return digits
	}
	return digits + ".0"
}
