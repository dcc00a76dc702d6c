package check

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/quantity"
	"github.com/refract-mc/refract/internal/solve"
)

// bridge is an engine with the conversions between its types and diagrams.
type bridge[S, C, V any] interface {
	solve.Engine[S, C, V]
	// Set converts a set of states, and Unset converts one back.
	Set(dd.DD) S
	Unset(S) dd.DD
	Vector(dd.DD) V
	// Rewards returns a vector over the rows, and the choices at which it is positive.
	Rewards(state dd.DD, perMove []dd.DD) (V, C)
	// Diagram returns a vector's values in a set of states, and zero elsewhere.
	Diagram(x V, where dd.DD) dd.DD
}

// runOn is the one path from a task to its outcome, on every engine.
func runOn[S, C, V any](ev *evaluation, b bridge[S, C, V], t *task, run *solve.Run) (*outcome, error) {
	defer ev.options.Log.Phase("solving")()
	q := quantity.Query[S, C]{
		Kind: t.Kind, Aim: t.Aim, Safe: b.Set(t.Safe), Goal: b.Set(t.Goal), Low: t.Low, High: t.High,
		Continuous: t.Continuous, Complement: t.Complement, Irreducible: t.Irreducible,
	}
	inputs := quantity.Inputs[S, V]{Focus: b.Set(t.focus), Series: t.series}
	if !t.rewards.IsNil() {
		var rewards V
		rewards, q.Earning = b.Rewards(t.rewards, t.moveRewards)
		inputs.Rewards = &rewards
	}
	if !t.final.IsNil() {
		final := b.Vector(t.final)
		inputs.Final = &final
	}

	o := &outcome{values: t.sys.Manager.Zero()}
	var classes quantity.Classes[S]
	if t.classes != nil {
		o.classes = *t.classes
		classes = quantity.Classes[S]{Unknown: b.Set(t.active), One: b.Set(t.classes.One), Infinite: b.Set(t.classes.Infinite)}
	} else {
		classes = quantity.Classify(b, &q)
		back := func(set S) dd.DD { return b.Unset(b.And(set, inputs.Focus)) }
		o.classes = quantity.Classes[dd.DD]{Unknown: back(classes.Unknown), One: back(classes.One), Infinite: back(classes.Infinite)}
	}
	wanted := t.focus.And(o.classes.Unknown)
	if t.qualitative || wanted.IsZero() {
		return o, nil
	}

	x, accuracy, err := quantity.Compute(run, b, &q, classes, inputs)
	o.accuracy = accuracy
	if err == nil && run.Sweeps > 0 {
		ev.options.Log.Printf("Solved and proved in %d iterations", run.Sweeps)
	}
	if accuracy != solve.Unproved && t.series == nil {
		// Bounds are worth reporting after an interruption too.
		o.values = b.Diagram(x, wanted)
	}
	if accuracy != solve.Unproved || !q.Unbounded() || errors.Is(err, errLumped) || errors.Is(err, solve.ErrStalled) && run.Patience > 0 {
		return o, err
	}

	// A few plain steps bound what could not be solved. They must be quick: time may be up.
	steps := min(cmp.Or(run.MaxSweeps, 1000), int(2e7/(t.size().entries+1e3)))
	last := &solve.Run{Context: context.WithoutCancel(run.Context), Epsilon: 1e-6}
	least := func(x *V, accuracy solve.Accuracy) float64 {
		if x == nil {
			return 0
		}
		return estimate(wanted.Ite(b.Diagram(*x, wanted), wanted.Manager().Constant(math.Inf(1))).Terminals()[0], accuracy, t.ceiling).Low
	}
	if steps > 0 {
		value, complement, accuracy := quantity.Bracket(last, b, &q, classes, inputs, steps)
		o.above, o.below = least(value, accuracy), least(complement, accuracy)
	}
	return o, err
}
