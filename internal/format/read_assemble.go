package format

import (
	"cmp"
	"slices"

	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/sparse"
)

// assemble makes a model of the parts that were read.
func (r *reader) assemble() *Import {
	t := r.transitions
	x := &Import{}
	x.Rewards = make([]explicit.Rewards, max(len(r.stateRewards), len(r.moveRewards)))
	copy(x.Rewards, r.stateRewards)
	for i, rewards := range r.moveRewards {
		if name := x.Rewards[i].Name; name != "" && rewards.name != "" && name != rewards.name {
			rewards.header.failf("these rewards are named %q, but the state rewards of structure %d are named %q", rewards.name, i+1, name)
		}
		x.Rewards[i].Name = cmp.Or(x.Rewards[i].Name, rewards.name)
	}
	r.formRows(x)
	x.Kind, x.States, x.Names, x.WeightError = t.kind, r.states, t.names, r.weightError
	if x.States == nil {
		layout := explore.NewLayout([]*model.Var{{Name: "x", Type: model.Int, High: int64(t.states - 1), Module: -1}})
		keys := make([]uint64, 0, t.states)
		for s := range int64(t.states) {
			keys = layout.Pack(keys, model.State{s})
		}
		x.States = explore.NewStates(layout, keys)
	}

	x.Labels = []explicit.Label{{Name: "init"}, {Name: "deadlock", States: slices.Clone(x.Deadlocks)}}
	for _, label := range r.labels {
		switch label.Name {
		case "init":
			x.Labels[0] = label
		case "deadlock":
			for s := range label.States.All() {
				x.Labels[1].States.Add(s)
			}
		default:
			x.Labels = append(x.Labels, label)
		}
	}
	if x.Labels[0].States == nil {
		x.Labels[0].States = sparse.NewBits(t.states)
		x.Labels[0].States.Add(0)
	}
	x.Initial = x.Labels[0].States
	return x
}

// formRows groups the transitions: by choice or, in a chain, by action and rewards.
func (r *reader) formRows(x *Import) {
	t, numbers := r.transitions, r.numbers
	differ := func(i, j int) int {
		order := cmp.Compare(t.all[i].action, t.all[j].action)
		for _, rewards := range r.moveRewards {
			if order == 0 && rewards.values != nil {
				order = numbers.At(rewards.values[i]).Compare(numbers.At(rewards.values[j]))
			}
		}
		return order
	}
	// earn gives the latest row the rewards of a transition, or none.
	earned := make([][]uint32, len(r.moveRewards))
	earn := func(transition int) {
		for k, rewards := range r.moveRewards {
			if rewards.values != nil && transition >= 0 {
				earned[k] = append(earned[k], rewards.values[transition])
			} else if rewards.values != nil {
				earned[k] = append(earned[k], zero)
			}
		}
	}
	b := explicit.NewBuilder(t.states, numbers.exact())
	var members []int
	chain, next := !t.kind.Nondeterministic(), 0
	for s := range uint32(t.states) {
		for next < len(t.all) && t.all[next].from == s {
			members = members[:0]
			for end := t.rowEnd(next); next < end; next++ {
				members = append(members, next)
			}
			if chain && len(t.names)+len(r.moveRewards) > 1 {
				slices.SortStableFunc(members, differ)
			}
			for k, i := range members {
				if line := t.all[i]; line.weight != zero {
					b.Add(line.to, numbers.At(line.weight))
				}
				if last := k+1 == len(members) || chain && differ(i, members[k+1]) != 0; last && b.EndRow(t.all[i].action) {
					if !chain {
						i = members[0]
					}
					earn(i)
				}
			}
		}
		if b.EndState() {
			earn(-1)
		}
	}
	x.Model = b.Model()
	for k, rows := range earned {
		if rows != nil {
			x.Rewards[k].Rows = numbers.Pick(rows)
		}
	}
}
