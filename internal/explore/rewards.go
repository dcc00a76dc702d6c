package explore

import "github.com/refract-mc/refract/internal/model"

// rewards is a compiled reward structure.
type rewards[W any] struct {
	states  []reward[W]
	actions map[string][]reward[W]
}

type reward[W any] struct {
	source *model.Reward
	guard  model.Func
	value  func(model.State) (W, model.Fault)
}

// StateReward returns the reward of being in s. One that is negative, infinite or NaN is an error.
func (x *Of[W]) StateReward(r *model.Rewards, s model.State) (W, error) {
	return x.sum(x.compiled(r).states, s)
}

// TransitionReward returns the reward of a move with the given action from s. Errors are as for StateReward.
func (x *Of[W]) TransitionReward(r *model.Rewards, s model.State, action string) (W, error) {
	return x.sum(x.compiled(r).actions[action], s)
}

func (x *Of[W]) compiled(source *model.Rewards) *rewards[W] {
	r := x.rewards[source]
	if r != nil {
		return r
	}
	compile := func(item *model.Reward) reward[W] {
		return reward[W]{item, x.arithmetic.Discrete(item.Guard), x.arithmetic.Number(item.Value)}
	}
	r = &rewards[W]{actions: map[string][]reward[W]{}}
	for i := range source.States {
		r.states = append(r.states, compile(&source.States[i]))
	}
	for i, item := range source.Transitions {
		r.actions[item.Action] = append(r.actions[item.Action], compile(&source.Transitions[i]))
	}
	x.rewards[source] = r
	return r
}

func (x *Of[W]) sum(items []reward[W], s model.State) (W, error) {
	total := x.arithmetic.Zero()
	var culprit *model.Reward // the first item that made the total invalid
	for _, item := range items {
		holds, fault := item.guard(s)
		if fault != model.NoFault {
			return total, x.explain(item.source.Guard, s)
		}
		if holds == 0 {
			continue
		}
		value, fault := item.value(s)
		if fault != model.NoFault {
			return total, x.explain(item.source.Value, s)
		}
		if total = x.arithmetic.Add(total, value); valid(x.arithmetic.Approximate(total)) {
			culprit = nil
		} else if culprit == nil {
			culprit = item.source
		}
	}
	if culprit != nil {
		return total, x.faultAt(culprit.Pos, s, "the reward is %s", describe(x.arithmetic.Approximate(total)))
	}
	return total, nil
}

// Evaluator compiles a plain Boolean or integer expression. Its errors show the state.
func (x *Of[W]) Evaluator(e *model.Expr) func(model.State) (float64, error) {
	f := x.arithmetic.Discrete(e)
	return func(s model.State) (float64, error) {
		value, fault := f(s)
		if fault != model.NoFault {
			return 0, x.explain(e, s)
		}
		return value, nil
	}
}
