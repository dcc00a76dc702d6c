package refract

import (
	"cmp"
	"math/big"

	"github.com/refract-mc/refract/internal/check"
	"github.com/refract-mc/refract/internal/report"
	"github.com/refract-mc/refract/internal/run"
	"github.com/refract-mc/refract/internal/space"
)

// Result is the answer to a property. It is the caller's, and outlives its Checker.
type Result struct {
	Value Value
	Text  string // the value as the command line prints it
	Size  Size   // of the model; for a timed automaton, of the MDP for this property
}

// Value is a Bool, an Int, an Interval, a Fraction or a Range.
type Value interface{ value() }

// Bool says whether a property holds in all initial states.
type Bool bool

// Int is a value of integer type, such as a count of states.
type Int struct{ *big.Int }

// Interval is a real number that is proved to lie from Low to High. Value lies there too, and is
// within Options.Epsilon of it. An infinite number, such as a reward, has all three infinite.
// An undefined one, such as 0/0, has all three NaN. One beyond the range of float64 has only its
// bounds, and is spelled in Result.Text.
type Interval struct{ Value, Low, High float64 }

// Fraction is a finite real number under Options.Exact.
type Fraction struct{ *big.Rat }

// Range holds the least and the greatest of the numbers in several states: the initial ones, or
// those of filter(range, ...). Each is an Int, an Interval or a Fraction.
type Range struct{ Min, Max Value }

func (Bool) value()     {}
func (Int) value()      {}
func (Interval) value() {}
func (Fraction) value() {}
func (Range) value()    {}

// Size counts the reachable part of a model. No field of a Size that this package returns is nil.
type Size struct {
	States, Initial, Transitions *big.Int
	Choices                      *big.Int // one for each state of a Markov chain
}

func newSize(s space.Stats) Size {
	own := func(n *big.Int) *big.Int { return new(big.Int).Set(cmp.Or(n, new(big.Int))) }
	return Size{own(s.States), own(s.Initial), own(s.Transitions), own(cmp.Or(s.Choices, s.States))}
}

func newResult(a *run.Answer, exact bool) Result {
	value := newValue(a.Result.Value, exact)
	if upper := a.Result.Upper; upper != nil {
		value = Range{value, newValue(*upper, exact)}
	}
	return Result{value, a.Record.Text, newSize(a.Size)}
}

// newValue takes the type and the bounds from a record, so that they are those of the JSON output.
func newValue(v check.Value, exact bool) Value {
	var r report.Record
	r.SetResult(&check.Result{Value: v}, space.Options{Exact: exact}, true)
	switch {
	case r.Type == "bool":
		return Bool(r.Value == true)
	case r.Type == "int":
		n, _ := new(big.Int).SetString(r.Text, 10)
		return Int{n}
	case r.Exact:
		return Fraction{new(big.Rat).Set(v.Exact)}
	}
	return Interval{v.Float, report.Float(r.Low), report.Float(r.High)}
}
