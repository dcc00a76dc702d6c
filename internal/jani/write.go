package jani

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

type object = map[string]any

// writer makes the JSON of a model. Each module is an automaton with one location, and all variables are global.
type writer struct {
	model     *model.Model
	taken     map[string]bool // the names of variables and functions
	variables []any
	functions []any
	inStates  []any // the values of transient variables
	onSteps   map[string][]any
	rewards   map[*model.Rewards]rewardNames
	analysis  *model.Analysis
	written   map[*model.Expr]*writtenExpr
}

// rewardNames are the transient variables of a reward structure; either may be "".
type rewardNames struct{ states, steps string }

// Write writes a resolved model and properties of it, with the values that their constants have.
func Write(out io.Writer, name string, m *model.Model, properties []*model.Property) (err error) {
	defer syntax.Catch(&err)
	if len(m.Modules) == 0 {
		return errors.New("the model has no commands to export")
	}
	w := &writer{model: m, analysis: model.NewAnalysis(m.Vars), taken: map[string]bool{}, variables: []any{}, functions: []any{}, inStates: []any{},
		onSteps: map[string][]any{}, rewards: map[*model.Rewards]rewardNames{}, written: map[*model.Expr]*writtenExpr{}}
	root := object{
		"jani-version": 1, "name": name, "type": strings.ToLower(m.Kind.String()),
		"features": []string{"derived-operators", "functions", "state-exit-rewards", "trigonometric-functions"},
	}
	root["restrict-initial"] = object{"exp": w.stateVariables()}
	for _, label := range m.Labels {
		w.inStates = append(w.inStates, object{"ref": w.transient(label.Name, "bool", false), "value": w.expr(label.Holds)})
	}
	for _, r := range m.Rewards {
		w.rewardNames(r)
	}
	root["properties"] = w.properties(properties)
	w.network(root)
	root["variables"], root["functions"] = w.variables, w.functions
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(root)
}

// stateVariables declares the variables, and returns what their initial values leave of the initial condition.
func (w *writer) stateVariables() any {
	initial := map[int]int64{}
	var rest []*model.Expr
	for _, term := range w.model.Init.Conjuncts() {
		test, ok := term.AsTest()
		if _, twice := initial[test.Var]; ok && !twice && test.Low == test.High && w.model.Vars[test.Var].Low <= test.Low && test.Low <= w.model.Vars[test.Var].High {
			initial[test.Var] = test.Low
		} else {
			rest = append(rest, term)
		}
	}
	for i, v := range w.model.Vars {
		declaration := object{"name": fresh(w.taken, v.Name), "type": writtenType(v)}
		if value, given := initial[i]; given {
			declaration["initial-value"] = json.RawMessage(v.Format(value))
		}
		w.variables = append(w.variables, declaration)
	}
	return w.expr(model.Conjunction(rest...))
}

func writtenType(v *model.Var) any {
	bounded := object{"kind": "bounded", "base": "int"}
	switch {
	case v.Clock:
		return "clock"
	case v.Type == model.Bool, v.Low == model.MinInt && v.High == model.MaxInt:
		return v.Type.String()
	}
	if v.Low > model.MinInt {
		bounded["lower-bound"] = v.Low
	}
	if v.High < model.MaxInt {
		bounded["upper-bound"] = v.High
	}
	return bounded
}

func (w *writer) transient(wanted, typ string, initial any) string {
	name := fresh(w.taken, wanted)
	w.variables = append(w.variables, object{"name": name, "type": typ, "transient": true, "initial-value": initial})
	return name
}

// rewardNames declares a structure. Its two kinds of item share one variable, which has a value in states and on edges.
func (w *writer) rewardNames(r *model.Rewards) (names rewardNames) {
	if known, ok := w.rewards[r]; ok {
		return known
	}
	if r.Averaged {
		panic(syntax.Errorf(r.Transitions[0].Pos, "a reward that differs between the destinations of an edge cannot be exported to JANI"))
	}
	wanted := r.Name
	if wanted == "" {
		wanted = "reward"
	}
	name := w.transient(wanted, "real", 0)
	if total := r.StateTotal(); total != nil {
		names.states, w.inStates = name, append(w.inStates, object{"ref": name, "value": w.expr(total)})
	}
	for _, action := range slices.Concat([]string{""}, w.model.Actions) {
		if total := r.ActionTotal(action); total != nil {
			names.steps, w.onSteps[action] = name, append(w.onSteps[action], object{"ref": name, "value": w.expr(total)})
		}
	}
	if names == (rewardNames{}) {
		names.states = name
	}
	w.rewards[r] = names
	return names
}

// network writes the automata and the system. Each event but a silent one of one module has an action and a vector of its own.
func (w *writer) network(root object) {
	edges, actions, syncs, taken := make([][]any, len(w.model.Modules)), []any{}, []any{}, map[string]bool{}
	for _, e := range w.model.Events {
		action, vector := "", make([]any, len(edges))
		if e.Action != "" || len(e.Parts) > 1 {
			wanted := e.Action
			if wanted == "" {
				wanted = "hidden"
			}
			action = fresh(taken, wanted)
			sync := object{"synchronise": vector}
			if e.Action != "" {
				sync["result"] = action
			}
			actions, syncs = append(actions, object{"name": action}), append(syncs, sync)
		}
		rewards := w.onSteps[e.Action]
		for _, part := range e.Parts {
			vector[part.Module] = action
			for _, c := range part.Commands {
				edges[part.Module] = append(edges[part.Module], w.edge(c, action, rewards))
			}
			rewards = nil // the first part earns them
		}
	}
	var automata, elements []any
	for i, name := range w.model.Modules {
		location := object{"name": "l"}
		if i == 0 {
			location["transient-values"] = w.inStates
		}
		if i == 0 && len(w.model.Invariants) > 0 {
			location["time-progress"] = object{"exp": w.expr(model.Conjunction(w.model.Invariants...))}
		}
		automata = append(automata, object{"name": name, "locations": []any{location}, "initial-locations": []any{"l"}, "edges": append([]any{}, edges[i]...)})
		elements = append(elements, object{"automaton": name})
	}
	root["actions"], root["automata"], root["system"] = actions, automata, object{"elements": elements, "syncs": syncs}
}

func (w *writer) edge(c *model.Command, action string, rewards []any) object {
	edge := object{"location": "l", "guard": object{"exp": w.expr(c.Guard)}}
	if action != "" {
		edge["action"] = action
	}
	var rate any
	if w.model.Kind == model.CTMC {
		rate = w.expr(c.Branches[0].Weight)
		for _, b := range c.Branches[1:] {
			rate = binary("+", rate, w.expr(b.Weight))
		}
		edge["rate"] = object{"exp": rate}
	}
	var destinations []any
	for _, b := range c.Branches {
		assignments := []any{}
		for _, a := range b.Assigns {
			assignments = append(assignments, object{"ref": w.model.Vars[a.Var].Name, "value": w.expr(a.Value)})
		}
		d := object{"location": "l", "assignments": append(assignments, rewards...)}
		if probability := w.expr(b.Weight); rate == nil && probability != json.Number("1") {
			d["probability"] = object{"exp": probability}
		} else if rate != nil && len(c.Branches) > 1 {
			d["probability"] = object{"exp": binary("/", probability, rate)}
		}
		destinations = append(destinations, d)
	}
	edge["destinations"] = destinations
	return edge
}

func (w *writer) properties(properties []*model.Property) []any {
	written, names := []any{}, map[string]bool{}
	for i, p := range properties {
		name, e := p.Name, w.expr(p.Expr)
		if name == "" {
			name = fmt.Sprint("property", i+1)
		}
		if p.Expr.Op != model.OpFilter {
			e = object{"op": "filter", "fun": "values", "values": e, "states": object{"op": "initial"}}
		}
		written = append(written, object{"name": fresh(names, name), "expression": e})
	}
	return written
}
