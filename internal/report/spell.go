package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/refract-mc/refract/internal/check"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/numfmt"
	"github.com/refract-mc/refract/internal/space"
)

// spelling is one value as it is shown.
type spelling struct {
	kind  string
	value any // for JSON
	text  string
	note  string
	slack float64 // the proved absolute error of text
}

func spell(v check.Value, options space.Options, proved bool) spelling {
	s := spelling{kind: "double", value: number(v.Float), text: numfmt.Double(v.Float)}
	if options.Exact {
		s.note = "(exact)"
	}
	switch {
	case v.Type == model.Bool:
		s.kind, s.value, s.text = "bool", v.Float != 0, strconv.FormatBool(v.Float != 0)
	case v.Type == model.Int && v.Exact != nil && v.Exact.IsInt():
		s.kind, s.value, s.text = "int", json.Number(v.Exact.RatString()), v.Exact.RatString()
	case v.Type == model.Int && v.Low == v.High && finite(v.Float):
		s.kind, s.text = "int", strconv.FormatFloat(v.Float+0, 'f', 0, 64)
	case options.Exact && v.Exact != nil:
		s.text, s.note = v.Exact.RatString(), "(exact) ("+approximate(v.Exact)+")"
	case v.Exact != nil && outOfRange(v.Exact):
		s.text, s.note = scientific(v.Exact), "(exact, rounded)"
		s.value = json.Number(s.text)
	case !finite(v.Float):
	case !proved && v.Low < v.High:
		s.note = fmt.Sprintf("(estimated; confidence interval [%s,%s])", numfmt.Double(v.Low), numfmt.Double(v.High))
	case !proved:
		s.note = "(estimated)"
	case v.Exact != nil && v.Exact.Cmp(new(big.Rat).SetFloat64(v.Float)) != 0:
		s.note = "(exact, rounded)"
	case v.Low == v.High:
		s.note = "(exact floating point)"
	case !finite(v.Low) || !finite(v.High):
		s.note = fmt.Sprintf("(proved to lie in [%s,%s])", numfmt.Double(v.Low), numfmt.Double(v.High))
	default:
		epsilon := cmp.Or(options.Epsilon, 1e-6)
		b := numfmt.Shorten(v.Float, v.Low, v.High, func(b numfmt.Bounded) bool {
			return b.Relative <= epsilon || options.Absolute && b.Absolute <= epsilon
		})
		s.value, s.text, s.note, s.slack = b.Value, numfmt.Double(b.Value), b.Note(), b.Absolute
	}
	return s
}

// outOfRange reports whether a double cannot hold x to full precision.
func outOfRange(x *big.Rat) bool {
	nearest, _ := x.Float64()
	return x.Sign() != 0 && math.Abs(nearest) < 0x1p-1022 || !finite(nearest)
}

// scientific spells x as a double would be, were its exponent unlimited.
func scientific(x *big.Rat) string {
	digits, exponent, _ := strings.Cut(new(big.Float).SetPrec(64).SetRat(x).Text('e', 15), "e")
	if digits = strings.TrimRight(digits, "0"); strings.HasSuffix(digits, ".") {
		digits += "0"
	}
	return digits + "E" + strings.TrimPrefix(exponent, "+")
}

// approximate spells x as a double, marked with ~ unless the spelling is x itself.
func approximate(x *big.Rat) string {
	nearest, _ := x.Float64()
	text := numfmt.Double(nearest)
	if outOfRange(x) {
		text = scientific(x)
	}
	if y, ok := new(big.Rat).SetString(text); ok && y.Cmp(x) == 0 {
		return text
	}
	return "~" + text
}
