package explore

import (
	"errors"
	"fmt"
	"math"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

type event[W any] struct{ parts []*part[W] }

// part is a compiled model.Part, with what is known of it in the current state.
type part[W any] struct {
	commands []*command[W]
	mayFault bool // one of the guards may
	index    guardIndex[W]

	enabled []*command[W]
	chosen  *command[W]
	outcome *branch[W] // of the chosen command
}

// command is a compiled model.Command, with its values in the state for which it was last evaluated.
type command[W any] struct {
	source   *model.Command
	guard    model.Func
	branches []branch[W]
	constant bool // the weights are

	weighed  bool
	outcomes []*branch[W] // those with a weight other than zero
	total    float64      // of the weights
}

type branch[W any] struct {
	source  *model.Branch
	compute func(model.State) (W, model.Fault)
	weight  W
	assigns []assign
}

type assign struct {
	variable  int
	low, high float64
	compute   model.Func
	value     int64
}

func (x *Of[W]) compileEvents() {
	// A system block may put one part into many events; its first command identifies it.
	parts := map[*model.Command]*part[W]{}
	faults := faultAnalysis{}
	x.events = make([]event[W], len(x.model.Events))
	for i, e := range x.model.Events {
		for _, source := range e.Parts {
			var key *model.Command
			if len(source.Commands) > 0 {
				key = source.Commands[0]
			}
			p := parts[key]
			if p == nil || len(p.commands) != len(source.Commands) {
				p = &part[W]{}
				for _, c := range source.Commands {
					p.commands = append(p.commands, x.compileCommand(c))
					p.mayFault = p.mayFault || faults.possible(c.Guard)
				}
				p.index = newGuardIndex(x.model.Vars, p.commands)
				parts[key] = p
			}
			x.events[i].parts = append(x.events[i].parts, p)
		}
	}
}

func (x *Of[W]) compileCommand(source *model.Command) *command[W] {
	c := &command[W]{source: source, guard: x.arithmetic.Discrete(source.Guard), constant: true}
	for i, b := range source.Branches {
		compiled := branch[W]{source: &source.Branches[i], compute: x.arithmetic.Number(b.Weight)}
		for _, a := range b.Assigns {
			v := x.model.Vars[a.Var]
			low, high := float64(v.Low), float64(v.High)
			if v.Unbounded {
				low, high = model.MinInt, model.MaxInt
			}
			compiled.assigns = append(compiled.assigns, assign{variable: a.Var, low: low, high: high, compute: x.arithmetic.Discrete(a.Value)})
		}
		c.branches = append(c.branches, compiled)
		c.constant = c.constant && b.Weight.Op == model.OpConst
	}
	return c
}

// faultAnalysis remembers which expressions may have a fault in some state.
type faultAnalysis map[*model.Expr]bool

func (known faultAnalysis) possible(e *model.Expr) bool {
	possible, ok := known[e]
	if !ok {
		possible = e.Type == model.Double || e.Type == model.Int && len(e.Args) > 0
		for _, arg := range e.Args {
			possible = possible || known.possible(arg)
		}
		known[e] = possible
	}
	return possible
}

// evaluate computes the weights of c, and the new values of its outcomes.
func (x *Of[W]) evaluate(c *command[W], s model.State) error {
	if err := x.weigh(c, s); err != nil {
		return err
	}
	for _, b := range c.outcomes {
		if err := x.update(b, s); err != nil {
			return err
		}
	}
	return nil
}

// weigh computes and checks the weights of c.
func (x *Of[W]) weigh(c *command[W], s model.State) error {
	if c.weighed && c.constant {
		return nil
	}
	c.outcomes, c.total = c.outcomes[:0], 0
	noun := "probability"
	if x.model.Kind == model.CTMC {
		noun = "rate"
	}
	for i := range c.branches {
		b := &c.branches[i]
		var fault model.Fault
		if b.weight, fault = b.compute(s); fault != model.NoFault {
			return x.explain(b.source.Weight, s)
		}
		weight := x.arithmetic.Approximate(b.weight)
		if !valid(weight) {
			return x.faultAt(c.source.Pos, s, "a %s is %s", noun, describe(weight))
		}
		if weight > 0 {
			c.outcomes = append(c.outcomes, b)
			c.total += weight
		}
	}
	if x.model.Kind != model.CTMC && !x.options.NoProbChecks && math.Abs(c.total-1) > x.options.SumRoundOff {
		return x.faultAt(c.source.Pos, s, "the probabilities sum to %.12g, not 1,", c.total)
	}
	c.weighed = true
	return nil
}

// update computes and checks the new values that b assigns.
func (x *Of[W]) update(b *branch[W], s model.State) error {
	for i := range b.assigns {
		a := &b.assigns[i]
		value, fault := a.compute(s)
		if fault != model.NoFault {
			return x.explain(b.source.Assigns[i].Value, s)
		}
		if value < a.low || value > a.high {
			return x.faultAt(b.source.Assigns[i].Pos, s, "the update sets %s to %.0f, which is out of range [%.0f..%.0f],",
				x.model.Vars[a.variable].Name, value, a.low, a.high)
		}
		a.value = int64(value)
	}
	return nil
}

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

// explain returns the error for an expression that has a fault in s.
func (x *Of[W]) explain(e *model.Expr, s model.State) error {
	cause, _ := errors.AsType[*syntax.Error](x.arithmetic.Fault(e, s))
	return x.faultAt(cause.Pos, s, "%s,", cause.Cause)
}
