package explicit

import (
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
	"github.com/refract-mc/refract/sparse"
)

// Label is a named set of states.
type Label struct {
	Name   string
	States sparse.Bits
}

// Import is a model that was read from files.
type Import struct {
	*Model
	Labels  []Label // "init" and "deadlock" come first
	Rewards []Rewards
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
