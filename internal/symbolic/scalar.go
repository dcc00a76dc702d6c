package symbolic

import (
	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/real"
)

// scalars lifts model.Apply to diagrams.
type scalars struct {
	manager   *dd.Manager
	operators map[operatorKey]*operator
}

type operatorKey struct {
	op     model.Op
	result model.Type
	noise  *model.Perturbation
}

func (k operatorKey) apply(a, b float64) (float64, model.Fault) {
	if k.noise == nil {
		return model.Apply(k.op, k.result, a, b)
	}
	x, fault := (&model.Expr{Op: k.op, Type: k.result, Noise: k.noise}).ApplyReal(real.FromFloat(a), real.FromFloat(b))
	return x.Float(), fault
}

type operator struct {
	value, fault dd.Binary
	hasFailed    bool // until it has, there is no need to look for faults
}

func newScalars(m *dd.Manager) *scalars { return &scalars{m, map[operatorKey]*operator{}} }

// apply applies an operator that evaluates both arguments. A unary one ignores b's value.
func (s *scalars) apply(e *model.Expr, a, b outcome) outcome {
	o := s.operator(operatorKey{e.Op, e.Type, e.Noise})
	applied := outcome{a.value.Apply(o.value, b.value), a.fault.Or(b.fault)}
	if o.hasFailed {
		applied.fault = applied.fault.Or(a.value.Apply(o.fault, b.value))
	}
	return applied
}

func (s *scalars) operator(key operatorKey) *operator {
	if o, ok := s.operators[key]; ok {
		return o
	}
	o := &operator{}
	o.value = s.manager.Binary(func(a, b float64) float64 {
		x, fault := key.apply(a, b)
		if fault != 0 {
			o.hasFailed = true
			return 0
		}
		return x
	})
	o.fault = s.manager.Binary(func(a, b float64) float64 {
		_, fault := key.apply(a, b)
		return truth(fault != 0)
	})
	s.operators[key] = o
	return o
}
