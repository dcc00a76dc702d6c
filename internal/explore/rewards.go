package explore

import (
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/real"
)

// StateReward returns the reward of being in s. One that is negative, infinite or NaN is an error.
func (x *Of[W]) StateReward(r *model.Rewards, s model.State) (W, error) {
	return x.reward(r.StateTotal(), r.States, "", s)
}

// TransitionReward returns the reward of a move with the given action from s. Errors are as for StateReward.
func (x *Of[W]) TransitionReward(r *model.Rewards, s model.State, action string) (W, error) {
	return x.reward(r.ActionTotal(action), r.Transitions, action, s)
}

func (x *Of[W]) reward(total *model.Expr, items []model.Reward, action string, s model.State) (W, error) {
	if x.rewards == nil {
		x.rewards = map[*model.Expr]func(model.State) (W, error){}
	}
	if x.rewards[total] == nil {
		x.rewards[total] = x.Earner(total, items, action)
	}
	return x.rewards[total](s)
}

// Earner compiles the total, which may be nil, of those of some reward items that have an action.
func (x *Of[W]) Earner(total *model.Expr, items []model.Reward, action string) func(model.State) (W, error) {
	if total == nil {
		zero := x.arithmetic.Zero()
		return func(model.State) (W, error) { return zero, nil }
	}
	compute := x.arithmetic.Number(total)
	return func(s model.State) (W, error) {
		amount, fault := compute(s)
		if fault != model.NoFault {
			return amount, x.explain(total, s)
		}
		if approximate := x.arithmetic.Approximate(amount); !valid(approximate) {
			return amount, x.faultAt(culprit(items, action, s).Pos, s, "the reward is %s", describe(approximate))
		}
		return amount, nil
	}
}

// culprit returns the item from which on a running total is not valid. None has a fault in s.
func culprit(items []model.Reward, action string, s model.State) (found *model.Reward) {
	var total real.Number
	for i, item := range items {
		if holds, _ := model.EvalReal(item.Guard, s); item.Action != action || holds.Float() == 0 {
			continue
		}
		value, _ := model.EvalReal(item.Value, s)
		if found == nil || valid(total.Float()) {
			found = &items[i]
		}
		total = total.Add(value)
	}
	return found
}

// Evaluator compiles a plain Boolean or integer expression. Its errors show the state.
func (x *Of[W]) Evaluator(e *model.Expr) func(model.State) (float64, error) {
	return explained(x, e, x.discrete(e))
}

// RealEvaluator is Evaluator for any number.
func (x *Of[W]) RealEvaluator(e *model.Expr) func(model.State) (real.Number, error) {
	return explained(x, e, x.compiler.CompileReal(e))
}

func explained[W, T any](x *Of[W], e *model.Expr, f func(model.State) (T, model.Fault)) func(model.State) (T, error) {
	return func(s model.State) (T, error) {
		value, fault := f(s)
		if fault != model.NoFault {
			return value, x.explain(e, s)
		}
		return value, nil
	}
}
