package explicit

import (
	"cmp"
	"slices"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/symbolic"
	"github.com/refract-mc/refract/internal/syntax"
	"github.com/refract-mc/refract/sparse"
)

// assemble makes a model of the parts that were read.
func (r *reader) assemble() *Import {
	t := r.transitions
	x := &Import{Model: newRows(), Rewards: make([]Rewards, max(len(r.stateRewards), len(r.moveRewards)))}
	x.Kind, x.States, x.Numbers, x.Names, x.Deadlocks = t.kind, r.states, r.numbers, t.names, sparse.NewBits(t.states)
	x.Cols, x.Weights = make([]uint32, 0, len(t.all)), make([]float64, 0, len(t.all))
	if x.States == nil {
		x.States = newStates([]*model.Var{{Name: "x", Type: model.Int, High: int64(t.states - 1), Module: -1}})
		for s := range int64(t.states) {
			x.States.keys = x.States.pack(x.States.keys, model.State{s})
		}
		x.States.hash()
	}
	copy(x.Rewards, r.stateRewards)
	for i, rewards := range r.moveRewards {
		if name := x.Rewards[i].Name; name != "" && rewards.name != "" && name != rewards.name {
			rewards.header.failf("these rewards are named %q, but the state rewards of structure %d are named %q", rewards.name, i+1, name)
		}
		x.Rewards[i].Name = cmp.Or(x.Rewards[i].Name, rewards.name)
	}
	r.formRows(x)

	x.Labels = []Label{{Name: "init"}, {"deadlock", slices.Clone(x.Deadlocks)}}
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
	return x
}

// formRows groups the transitions: by choice or, in a chain, by action and rewards.
func (r *reader) formRows(x *Import) {
	t := r.transitions
	differ := func(i, j int) int {
		order := cmp.Compare(t.all[i].action, t.all[j].action)
		for _, rewards := range r.moveRewards {
			if order == 0 && rewards.values != nil {
				order = cmp.Compare(rewards.values[i], rewards.values[j])
			}
		}
		return order
	}
	// earn gives the latest row the rewards of a transition, or none.
	earn := func(transition int) {
		for k, rewards := range r.moveRewards {
			if rewards.values != nil && transition >= 0 {
				x.Rewards[k].Rows = append(x.Rewards[k].Rows, rewards.values[transition])
			} else if rewards.values != nil {
				x.Rewards[k].Rows = append(x.Rewards[k].Rows, 0)
			}
		}
	}
	var members []int
	var branches []branch
	chain, next := !t.kind.Nondeterministic(), 0
	for s := range uint32(t.states) {
		for next < len(t.all) && t.all[next].from == s {
			members = members[:0]
			for end := t.rowEnd(next); next < end; next++ {
				members = append(members, next)
			}
			if chain {
				slices.SortStableFunc(members, differ)
			}
			for k, i := range members {
				if line := t.all[i]; line.weight != 0 {
					branches = append(branches, branch{line.to, line.weight})
				}
				if last := k+1 == len(members) || chain && differ(i, members[k+1]) != 0; last && len(branches) > 0 {
					x.addRow(t.all[i].action, branches)
					if branches = branches[:0]; !chain {
						i = members[0]
					}
					earn(i)
				}
			}
		}
		if x.endState(s) {
			x.Deadlocks.Add(s)
			earn(-1)
		}
	}
}

// Declarations returns a model without commands, against which properties can be resolved.
// Its reward structures are only names, and its labels refer to those of x by their index.
func (x *Import) Declarations(settings model.Settings) *model.Model {
	m := &model.Model{Kind: x.Kind, Vars: x.States.Vars, Actions: x.Names[1:], Settings: settings}
	for i, label := range x.Labels {
		holds := model.NewExpr(model.OpListed, model.Bool, syntax.Pos{})
		if holds.Var = i; i == 0 {
			m.Init = holds
		} else {
			m.Labels = append(m.Labels, &model.Label{Name: label.Name, Holds: holds})
		}
	}
	for _, rewards := range x.Rewards {
		m.Rewards = append(m.Rewards, &model.Rewards{Name: rewards.Name})
	}
	return m
}

// maxNamedMoves is the number of actions up to which each gets moves of its own. With more,
// the diagrams would be many and irregular, and the moves go without names.
const maxNamedMoves = 64

// Symbolic returns the model as package symbolic takes it, and the move of each row. No move occurs twice in a state.
func (x *Import) Symbolic() (s symbolic.Explicit, moves []uint32) {
	width := len(x.States.Vars)
	values := make(model.State, x.Len()*width)
	s.States, moves = make([]model.State, x.Len()), make([]uint32, len(x.Actions))
	for initial := range x.Labels[0].States.All() {
		s.Initial = append(s.Initial, int(initial))
	}
	s.Rows = symbolic.Rows{Choices: make([]uint32, 1, x.Len()+1), Starts: make([]uint32, 1, len(moves)+1)}
	rows := &s.Rows
	rows.Moves, rows.Cols, rows.Weights = make([]uint32, 0, len(moves)), make([]uint32, 0, len(x.Cols)), make([]float64, 0, len(x.Cols))
	var byAction [maxNamedMoves][]uint32
	for state := range uint32(x.Len()) {
		s.States[state] = x.States.At(int(state), values[int(state)*width:])
		var used [maxNamedMoves]uint32
		for r := x.Choices[state]; r < x.Choices[state+1] && !x.Deadlocks.Has(state); r++ {
			action := x.Actions[r]
			if len(x.Names) > maxNamedMoves {
				action = 0
			}
			if int(used[action]) == len(byAction[action]) {
				byAction[action], s.Actions = append(byAction[action], uint32(len(s.Actions))), append(s.Actions, x.Names[action])
			}
			moves[r] = byAction[action][used[action]]
			used[action]++
			from, to := x.Starts[r], x.Starts[r+1]
			rows.Cols, rows.Weights = append(rows.Cols, x.Cols[from:to]...), append(rows.Weights, x.Weights[from:to]...)
			rows.Moves, rows.Starts = append(rows.Moves, moves[r]), append(rows.Starts, uint32(len(rows.Cols)))
		}
		rows.Choices = append(rows.Choices, uint32(len(rows.Moves)))
	}
	return s, moves
}
