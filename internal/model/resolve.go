package model

import (
	"math"
	"slices"
	"strings"

	"github.com/refract-mc/refract/internal/syntax"
)

// Settings are what a model's meaning depends on, beside its text.
type Settings struct {
	Constants map[string]string // the values of undefined constants, as expressions
	Kind      *Kind             // if set, it overrides the type that the file gives
	Exact     bool              // integers do not overflow, and no literal is out of range

	// RandomChoice says that nondeterminism will be resolved at random, as in
	// simulation. A query on an MDP then needs neither min nor max.
	RandomChoice bool

	Noise Noise // if set, it may perturb the floating-point operations
}

// Resolve checks a parsed model and resolves its names. The error is a *syntax.Error.
func Resolve(file *syntax.ModelFile, settings Settings) (m *Model, err error) {
	defer syntax.Catch(&err)
	empty := &Model{Kind: kindOf(file, settings), File: file, Settings: settings}
	if frontEnd, ok := file.FrontEnd.(FrontEnd); ok {
		empty.scope = frontEnd.Fill(empty)
		return empty, nil
	}
	r := newResolver(empty, settings)
	modules := r.instances(file)
	r.variables(file, modules)
	r.compose(file, modules)
	r.declareBuiltInLabels()
	for _, l := range file.Labels {
		s := &symbol{name: l.Name, body: l.Value, isLabel: true}
		declare(r.quoted, s)
		r.model.Labels = append(r.model.Labels, &Label{l.Name.Text, r.valueOf(s, l.Name.Pos)})
	}
	r.rewards(file)
	for _, c := range file.Constants {
		r.checkUnused(r.names[c.Name.Text])
	}
	for _, f := range file.Formulas {
		r.checkUnused(r.names[f.Name.Text])
	}
	r.model.Constants = r.resolvedConstants(file.Constants)
	r.model.drifting = r.drifting
	return r.model, nil
}

func kindOf(file *syntax.ModelFile, settings Settings) Kind {
	switch {
	case settings.Kind != nil:
		return *settings.Kind
	case file.Kind != "":
		return Kind(slices.Index(kindNames[:], strings.ToUpper(file.Kind)))
	}
	for _, m := range file.Modules {
		if slices.ContainsFunc(m.Variables, func(v *syntax.Variable) bool { return v.Type == "clock" }) {
			return PTA
		}
	}
	return MDP
}

// variables declares the variables, and resolves their ranges and the initial states.
func (r *resolver) variables(file *syntax.ModelFile, modules []*instance) {
	type declaration struct {
		*syntax.Variable
		renaming *renaming
	}
	var declarations []declaration
	for _, v := range file.Globals {
		r.addVar(v, v.Name, -1)
		declarations = append(declarations, declaration{v, nil})
	}
	for i, module := range modules {
		for _, v := range module.body.Variables {
			r.addVar(v, module.nameOf(v), i)
			declarations = append(declarations, declaration{v, module.renaming})
		}
	}
	var initial []*Expr
	for i, d := range declarations {
		r.renaming = d.renaming
		r.resolveRange(r.model.Vars[i], d.Variable)
		switch {
		case file.Init == nil:
			initial = append(initial, r.initialValue(i, d.Init))
		case d.Init != nil:
			panic(syntax.Errorf(d.Init.Pos, "a variable cannot have an initial value in a model with an init block"))
		}
	}
	r.renaming = nil
	if file.Init != nil {
		initial = append(initial, r.typed(file.Init, Bool, "the init block"))
	}
	r.model.Init = Conjunction(initial...)
}

func (r *resolver) addVar(d *syntax.Variable, name syntax.Name, module int) {
	if len(r.model.Vars) == MaxVars {
		panic(syntax.Errorf(name.Pos, "the model has more than the limit of %d variables", MaxVars))
	}
	v := &Var{Name: name.Text, Type: Int, Module: module, Pos: name.Pos}
	switch d.Type {
	case "bool":
		v.Type, v.High = Bool, 1
	case "int":
		v.Unbounded, v.Low, v.High = true, MinInt, MaxInt
	case "clock":
		if r.model.Kind != PTA {
			panic(syntax.Errorf(name.Pos, "only a PTA can have clocks"))
		}
		v.Unbounded, v.Clock, v.High = true, true, MaxInt
	}
	r.model.Vars = append(r.model.Vars, v)
	r.declareVar(len(r.model.Vars) - 1)
}

// integer resolves a constant that a variable can hold.
func (r *resolver) integer(e *syntax.Expr, t Type, what string) int64 {
	value := r.constantOf(e, t, what)
	if math.Abs(value.Float) > MaxInt {
		panic(syntax.Errorf(e.Pos, "%v", Overflow))
	}
	if value.drifts() {
		r.drifting = append(r.drifting, e.Pos)
	}
	return int64(value.Float)
}

func (r *resolver) resolveRange(v *Var, d *syntax.Variable) {
	if d.Low == nil {
		return
	}
	v.Low, v.High = r.integer(d.Low, Int, "the lower bound of "+v.Name), r.integer(d.High, Int, "the upper bound of "+v.Name)
	if v.Low > v.High {
		panic(syntax.Errorf(v.Pos, "the range [%d..%d] of %s is empty", v.Low, v.High, v.Name))
	}
}

// initialValue returns the condition that a variable has its initial value.
func (r *resolver) initialValue(index int, given *syntax.Expr) *Expr {
	v := r.model.Vars[index]
	value := v.Low
	switch {
	case given != nil:
		if value = r.integer(given, v.Type, "the initial value of "+v.Name); value < v.Low || value > v.High {
			panic(syntax.Errorf(given.Pos, "the initial value %d of %s is outside its range [%d..%d]", value, v.Name, v.Low, v.High))
		}
	case v.Unbounded:
		value = 0
	}
	variable := NewVar(index, v.Type, v.Pos)
	switch {
	case v.Type == Int:
		return NewExpr(OpEq, Bool, v.Pos, variable, NewInt(value, v.Pos))
	case value == 0:
		return NewExpr(OpNot, Bool, v.Pos, variable)
	}
	return variable
}

func (r *resolver) rewards(file *syntax.ModelFile) {
	names := map[string]*symbol{}
	for _, structure := range file.Rewards {
		if structure.Name.Text != "" {
			declare(names, &symbol{name: structure.Name})
		}
		rewards := &Rewards{Name: structure.Name.Text}
		for _, item := range structure.Items {
			reward := Reward{Guard: r.typed(item.Guard, Bool, "a guard"), Value: r.typed(item.Value, Double, "a reward"), Pos: item.Pos}
			if item.Action == nil {
				rewards.States = append(rewards.States, reward)
				continue
			}
			if reward.Action = item.Action.Text; reward.Action != "" {
				r.checkAction(*item.Action)
			}
			rewards.Transitions = append(rewards.Transitions, reward)
		}
		r.model.Rewards = append(r.model.Rewards, rewards)
	}
}
