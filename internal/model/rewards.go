package model

import (
	"sync"

	"github.com/refract-mc/refract/internal/syntax"
)

// Rewards is a reward structure. Its items must not change once a total has been asked for.
type Rewards struct {
	Name        string // may be ""
	States      []Reward
	Transitions []Reward
	Averaged    bool // some item is the mean over the branches of a move, so only expected values are right

	once         sync.Once
	stateTotal   *Expr
	actionTotals map[string]*Expr
}

// Reward is one item of a reward structure. The items that apply add up.
type Reward struct {
	Action string // of a transition reward; "" matches the unlabelled events
	Guard  *Expr
	Value  *Expr
	Pos    syntax.Pos
}

// StateTotal returns the reward of a state, or nil if there is no item. It is one expression,
// because items may cancel.
func (r *Rewards) StateTotal() *Expr {
	r.once.Do(r.addUp)
	return r.stateTotal
}

// ActionTotal is StateTotal for the moves with an action.
func (r *Rewards) ActionTotal(action string) *Expr {
	r.once.Do(r.addUp)
	return r.actionTotals[action]
}

func (r *Rewards) addUp() {
	byAction := map[string][]Reward{}
	for _, item := range r.Transitions {
		byAction[item.Action] = append(byAction[item.Action], item)
	}
	r.stateTotal, r.actionTotals = total(r.States), map[string]*Expr{}
	for action, items := range byAction {
		r.actionTotals[action] = total(items)
	}
}

// total adds items in a balanced tree, which keeps the roundings few.
func total(items []Reward) *Expr {
	switch len(items) {
	case 0:
		return nil
	case 1:
		item := items[0]
		if item.Guard.Op == OpConst && item.Guard.Value.Float != 0 {
			return item.Value
		}
		return NewExpr(OpIf, item.Value.Type, item.Pos, item.Guard, item.Value, NewInt(0, item.Pos))
	}
	middle := len(items) / 2
	return NewExpr(OpAdd, Double, items[middle].Pos, total(items[:middle]), total(items[middle:]))
}
