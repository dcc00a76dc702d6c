// Package experiment handles runs over ranges of constants: it expands the ranges into points,
// runs the points side by side with their output in order, and writes and reads tables of results.
//
// It knows nothing of models. Values are text, as the user gave it or as a range spells it, and
// ranges are stepped in rational arithmetic, so 0:0.1:1 passes through 0.3 and ends at 1.
package experiment

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/refract-mc/refract/internal/numfmt"
)

// MaxPoints limits the number of results in one experiment.
const MaxPoints = 1_000_000

// ErrTooLarge refuses an experiment of more than MaxPoints results.
var ErrTooLarge = fmt.Errorf("the experiment is too large: the limit is %d results", MaxPoints)

// Axis is a constant with the values that it takes.
type Axis struct {
	Name   string
	Values []string
}

// Ranges reports whether the constant takes several values.
func (a Axis) Ranges() bool { return len(a.Values) > 1 }

// Setting gives a constant one value.
type Setting struct{ Name, Value string }

// Point gives each of several constants one value.
type Point []Setting

// String spells a point as -const takes it.
func (p Point) String() string {
	parts := make([]string, len(p))
	for i, s := range p {
		parts[i] = s.Name + "=" + s.Value
	}
	return strings.Join(parts, ",")
}

// Map returns the values by name.
func (p Point) Map() map[string]string {
	values := make(map[string]string, len(p))
	for _, s := range p {
		values[s.Name] = s.Value
	}
	return values
}

// Value returns the value of the named constant, or "" if the point has none.
func (p Point) Value(name string) string {
	if i := slices.IndexFunc(p, func(s Setting) bool { return s.Name == name }); i >= 0 {
		return p[i].Value
	}
	return ""
}

// ParseAxes adds to axes the argument of a -const switch, such as "N=5,p=0:0.1:1".
func ParseAxes(axes []Axis, text string) ([]Axis, error) {
	for item := range strings.SplitSeq(text, ",") {
		if strings.TrimSpace(item) == "" {
			continue
		}
		name, spec, _ := strings.Cut(item, "=")
		name, spec = strings.TrimSpace(name), strings.TrimSpace(spec)
		if name == "" || spec == "" {
			return nil, fmt.Errorf("%q is not of the form NAME=VALUE or NAME=FIRST:STEP:LAST", item)
		}
		if slices.ContainsFunc(axes, func(a Axis) bool { return a.Name == name }) {
			return nil, fmt.Errorf("the constant %s is given twice", name)
		}
		values, err := expand(spec)
		if err != nil {
			return nil, fmt.Errorf("%s=%s: %w", name, spec, err)
		}
		if axes = append(axes, Axis{name, values}); Grid(axes).Len() > MaxPoints {
			return nil, ErrTooLarge
		}
	}
	return axes, nil
}

// expand lists the values of VALUE, FIRST:LAST or FIRST:STEP:LAST.
func expand(spec string) ([]string, error) {
	parts := strings.Split(spec, ":")
	switch len(parts) {
	case 1:
		if Rational(spec) != nil { // a value is read as an expression, and those have no plus sign
			parts[0] = strings.TrimPrefix(spec, "+")
		}
		return parts, nil
	case 2:
		parts = []string{parts[0], "1", parts[1]}
	case 3:
	default:
		return nil, errors.New("a range is FIRST:LAST or FIRST:STEP:LAST")
	}
	var numbers [3]*big.Rat
	for i, part := range parts {
		if numbers[i] = Rational(strings.TrimSpace(part)); numbers[i] == nil {
			return nil, fmt.Errorf("%q is not a number", part)
		}
	}
	first, step, last := numbers[0], numbers[1], numbers[2]
	if step.Sign() <= 0 {
		return nil, errors.New("the step must be positive")
	}
	steps := new(big.Rat).Sub(last, first)
	if steps.Sign() < 0 {
		return nil, errors.New("the range ends before it starts")
	}
	if steps.Quo(steps, step).Cmp(big.NewRat(MaxPoints, 1)) >= 0 {
		return nil, ErrTooLarge
	}
	var values []string
	for x := first; x.Cmp(last) <= 0; x.Add(x, step) {
		values = append(values, spell(x))
	}
	return values, nil
}

// The exponent is limited because 1e999999999 would take minutes to expand.
var numberPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[-+]?(\d+/[1-9]\d*|(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,4})?)$`)
})

// Rational reads a decimal number or a fraction. It returns nil for anything else.
func Rational(text string) *big.Rat {
	if !numberPattern().MatchString(text) {
		return nil
	}
	top, bottom, isFraction := strings.Cut(text, "/")
	x, _ := new(big.Rat).SetString(top) // apart, since SetString reads 010/3 as octal
	if isFraction {
		y, _ := new(big.Rat).SetString(bottom)
		x.Quo(x, y)
	}
	return x
}

// spell writes x without loss, as a decimal if it has one.
func spell(x *big.Rat) string {
	if x.IsInt() {
		return x.RatString()
	}
	nearest, _ := x.Float64()
	short := numfmt.Plain(nearest)
	if y := Rational(short); y != nil && y.Cmp(x) == 0 {
		return short
	}
	return x.RatString()
}

// Grid is every combination of the values of some constants. The last one varies fastest.
type Grid []Axis

// Len counts the points, up to MaxPoints+1.
func (g Grid) Len() int {
	n := 1
	for _, axis := range g {
		n = min(n*len(axis.Values), MaxPoints+1)
	}
	return n
}

// At returns the point with the given index.
func (g Grid) At(index int) Point {
	point := make(Point, len(g))
	for i, axis := range slices.Backward(g) {
		point[i] = Setting{axis.Name, axis.Values[index%len(axis.Values)]}
		index /= len(axis.Values)
	}
	return point
}

// Ranging names the constants that take several values.
func (g Grid) Ranging() []string {
	var names []string
	for _, axis := range g {
		if axis.Ranges() {
			names = append(names, axis.Name)
		}
	}
	return names
}
