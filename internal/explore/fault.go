package explore

import (
	"errors"
	"fmt"
	"math"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

// valid reports whether a number can be a weight or a reward.
func valid(x float64) bool { return x >= 0 && x <= math.MaxFloat64 }

// describe says what is wrong with a number that is not valid.
func describe(x float64) string {
	switch {
	case math.IsNaN(x):
		return "NaN"
	case math.IsInf(x, 0):
		return "infinite"
	}
	return fmt.Sprintf("negative (%v)", x)
}

func (x *Of[W]) faultAt(pos syntax.Pos, s model.State, format string, args ...any) error {
	return syntax.Errorf(pos, "%s in state %s", fmt.Sprintf(format, args...), x.model.Format(s))
}

// explain returns the error for an expression whose compiled form has a fault in s.
func (x *Of[W]) explain(e *model.Expr, s model.State) error {
	_, err := model.EvalReal(e, s)
	if !x.model.Settings.Exact {
		_, err = model.Eval(e, s)
	}
	if cause, placed := errors.AsType[*syntax.Error](err); placed {
		return x.faultAt(cause.Pos, s, "%s,", cause.Cause)
	}
	_, fault := x.arithmetic.Number(e)(s)
	return x.faultAt(e.Pos, s, "%v,", fault)
}
