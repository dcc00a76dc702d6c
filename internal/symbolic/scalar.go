package symbolic

import (
	"math"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/real"
)

// scalars lifts the model's operators to diagrams. Where doubles will not do, a terminal is the
// name of a real number: an integer names itself, and any other number is k+1/2 for its index k.
type scalars struct {
	manager   *dd.Manager
	operators map[operatorKey]*operator
	numbers   []real.Number
	names     map[real.Key]float64

	round, sides *operator // from names to doubles; they ignore their second argument
}

type operatorKey struct {
	op     model.Op
	result model.Type
	noise  *model.Perturbation
	mode   mode
}

// mode says what the terminals of an operator's tables are.
type mode uint8

const (
	onDoubles mode = iota
	onNames
	namesToDoubles // the result is rounded
)

type operator struct {
	value, fault dd.Binary
	hasFailed    bool // until it has, there is no need to look for faults
}

// otherZero is a second name of 0, for where the terminal 0 means that there is no value.
const otherZero = 0.5

func newScalars(m *dd.Manager) *scalars {
	s := &scalars{manager: m, operators: map[operatorKey]*operator{}, numbers: []real.Number{{}}, names: map[real.Key]float64{}}
	s.round = s.newOperator(func(name, _ float64) (float64, model.Fault) { return model.Round(s.number(name)) })
	s.sides = s.newOperator(func(name, _ float64) (float64, model.Fault) { return sidesOf(s.number(name)) })
	return s
}

func (s *scalars) number(name float64) real.Number {
	if name == math.Trunc(name) {
		return real.FromFloat(name)
	}
	return s.numbers[int(name)]
}

func (s *scalars) name(x real.Number) float64 {
	if n, den, ok := x.Fraction(); ok && den == 1 && max(n, -n) <= model.MaxInt {
		return float64(n)
	}
	key := x.Key()
	name, ok := s.names[key]
	if !ok {
		name = float64(len(s.numbers)) + 0.5
		s.names[key], s.numbers = name, append(s.numbers, x)
	}
	return name
}

// operator returns the operator of e in a mode. A unary one ignores its second argument.
func (s *scalars) operator(e *model.Expr, mode mode) *operator {
	key := operatorKey{e.Op, e.Type, e.Noise, mode}
	if o, ok := s.operators[key]; ok {
		return o
	}
	s.operators[key] = s.newOperator(func(a, b float64) (float64, model.Fault) {
		if mode == onDoubles {
			return model.Apply(e.Op, e.Type, a, b)
		}
		x, fault := e.ApplyReal(s.number(a), s.number(b))
		switch {
		case fault != model.NoFault:
			return 0, fault
		case mode == onNames:
			return s.name(x), model.NoFault
		}
		return model.RoundAs(e.Type, x)
	})
	return s.operators[key]
}

func (s *scalars) newOperator(f func(a, b float64) (float64, model.Fault)) *operator {
	o := &operator{}
	o.value = s.manager.Binary(func(a, b float64) float64 {
		x, fault := f(a, b)
		if fault != model.NoFault {
			o.hasFailed = true
			return 0
		}
		return x
	})
	o.fault = s.manager.Binary(func(a, b float64) float64 {
		_, fault := f(a, b)
		return truth(fault != model.NoFault)
	})
	return o
}

func (o *operator) apply(a, b outcome) outcome {
	applied := outcome{a.value.Apply(o.value, b.value), a.fault.Or(b.fault)}
	if o.hasFailed {
		applied.fault = applied.fault.Or(a.value.Apply(o.fault, b.value))
	}
	return applied
}

// keepSides moves a fraction to the middle between its integer neighbours. It compares
// with integers as before, and subtracting an integer from it cannot round.
func keepSides(x float64) float64 { return (math.Floor(x) + math.Ceil(x)) / 2 }

// sidesOf is keepSides for a real number.
func sidesOf(x real.Number) (float64, model.Fault) {
	if f := x.Float(); !x.IsFinite() || math.Abs(f) > model.MaxInt {
		return f, model.NoFault
	}
	floor := x.Floor()
	above, err := x.Cmp(floor)
	if err != nil {
		return 0, model.Undecided
	}
	return floor.Float() + float64(above)/2, model.NoFault
}
