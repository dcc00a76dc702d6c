package model

import (
	"maps"
	"slices"

	"github.com/refract-mc/refract/internal/syntax"
)

// ResolveProperty checks one property of a file against a model, which it does not change. constants
// gives values to undefined constants, beside those of the model's Settings. The error is a *syntax.Error.
func ResolveProperty(m *Model, file *syntax.PropertyFile, index int, constants map[string]string) (p *Property, err error) {
	defer syntax.Catch(&err)
	settings := m.Settings
	settings.Constants = map[string]string{}
	maps.Copy(settings.Constants, constants)
	maps.Copy(settings.Constants, m.Settings.Constants)
	for _, c := range file.Constants {
		if text, given := constants[c.Name.Text]; given {
			settings.Constants[c.Name.Text] = text
		}
	}
	r := newResolver(m, settings)
	r.declareProperties(file, index)

	property := file.Properties[index]
	e := r.expr(property.Expr)
	if e.closed && e.Op != OpConst {
		r.reportFault(e)
	}
	p = &Property{Name: property.Name, Text: property.String(), Expr: e, Constants: r.resolvedConstants(file.Constants)}
	return p, nil
}

func (r *resolver) declareProperties(file *syntax.PropertyFile, index int) {
	for i := range r.model.Vars {
		r.declareVar(i)
	}
	r.undefined = nil
	r.declareConstants(file.Constants)
	if len(r.undefined) > 0 { // an error lists only those that this property needs
		needed := UndefinedInProperty(file, index)
		r.undefined = slices.DeleteFunc(r.undefined, func(name string) bool {
			return !slices.Contains(needed, r.names[name].constant)
		})
	}
	r.declareBuiltInLabels()
	if r.model.scope != nil && file == r.model.File.Properties {
		return // these refer to nothing by a quoted name, so theirs may be those of labels
	}
	for _, l := range r.model.Labels {
		r.quoted[l.Name] = &symbol{name: syntax.Name{Text: l.Name}, value: l.Holds}
	}
	for _, l := range file.Labels {
		declare(r.quoted, &symbol{name: l.Name, body: l.Value, isLabel: true})
	}
	r.properties = file.Properties
	r.declareNamed(file.Properties[index].Name)
}

// declareNamed declares the properties with a name, when it is first met. To declare all of
// them for each that is resolved would take quadratic time in a long file.
func (r *resolver) declareNamed(name string) {
	if s := r.quoted[name]; name == "" || s != nil && s.body != nil && !s.isLabel {
		return
	}
	for _, p := range r.properties {
		if p.Name == name {
			declare(r.quoted, &symbol{name: syntax.Name{Text: p.Name, Pos: p.Pos}, body: p.Expr})
		}
	}
}

// lookUpQuoted finds a label or a property.
func (r *resolver) lookUpQuoted(e *syntax.Expr) *symbol {
	if r.declareNamed(e.Text); r.quoted[e.Text] == nil {
		for _, p := range r.properties { // as candidates for a suggestion
			if p.Name != "" {
				r.quoted[p.Name] = &symbol{}
			}
		}
	}
	return lookUp(r.quoted, e.Text, e.Pos, "label or property")
}

// operator resolves P, R, S, T, A and E.
func (r *resolver) operator(e *syntax.Expr) *Expr {
	if e.Query == nil {
		op := OpForAll
		if e.Text == "E" {
			op = OpExists
		}
		return NewExpr(op, Bool, e.Pos, r.typed(e.Args[0], Path, "the argument of "+e.Text))
	}
	q := r.query(e)
	op, operand, t := OpReward, Path, Double
	switch e.Text {
	case "P":
		op = OpProb
	case "S":
		op, operand = OpSteady, Bool
	case "R":
		q.Rewards = r.rewardStructure(e.Query.Rewards, e.Pos)
	case "T":
		q.Rewards = &Rewards{States: []Reward{{Guard: NewBool(true, e.Pos), Value: NewInt(1, e.Pos), Pos: e.Pos}}}
	}
	if q.Threshold != nil {
		t = Bool
	}
	if len(e.Args) > 1 {
		return r.oldFilter(r.given(e, q, t), e.Query)
	}
	resolved := NewExpr(op, t, e.Pos, r.typed(e.Args[0], operand, "the argument of "+e.Text))
	resolved.Query = q
	return r.oldFilter(resolved, e.Query)
}

// given resolves an operator with a condition.
func (r *resolver) given(e *syntax.Expr, q *Query, t Type) *Expr {
	switch {
	case e.Text == "S":
		panic(syntax.Errorf(e.Pos, "conditional long-run values are not supported"))
	case r.model.Kind == PTA:
		panic(syntax.Errorf(e.Pos, "conditional probabilities and rewards are not supported on a PTA"))
	case q.Rewards != nil && r.model.Kind.Nondeterministic():
		panic(syntax.Errorf(e.Pos, "conditional rewards are not supported on a nondeterministic model"))
	case q.Rewards != nil && q.Rewards.Averaged:
		panic(syntax.Errorf(e.Pos, "a condition on a reward that differs between the destinations of an edge is not supported"))
	}
	resolved := NewExpr(OpGiven, t, e.Pos, r.typed(e.Args[0], Path, "the argument of "+e.Text), r.typed(e.Args[1], Path, "the condition"))
	resolved.Query = q
	if q.Rewards != nil || r.model.Kind.Nondeterministic() {
		for _, path := range resolved.Args {
			if path.Op != OpFinally || path.Bound != nil || path.Args[0].Type != Bool {
				panic(syntax.Errorf(path.Pos, "a conditional reward, or a conditional probability in an MDP, is supported only as F a || F b"))
			}
		}
	}
	for pending := slices.Clone(resolved.Args); len(pending) > 0; pending = pending[1:] {
		path := pending[0]
		if path.Type != Path {
			continue
		}
		if path.Bound != nil && (path.Bound.Rewards != nil || r.model.Kind == CTMC) {
			panic(syntax.Errorf(path.Pos, "bounds on rewards or on continuous time are not supported in a conditional probability"))
		}
		pending = append(pending, path.Args...)
	}
	return resolved
}

func (r *resolver) query(e *syntax.Expr) *Query {
	given, q := e.Query, &Query{}
	if given.Threshold != nil {
		threshold := r.constantOf(given.Threshold, Double, "a threshold")
		if probability := e.Text == "P" || e.Text == "S"; !threshold.atLeast(0) || probability && !threshold.atMost(1) {
			panic(syntax.Errorf(given.Threshold.Pos, "%v is not a valid threshold for %s", threshold.Float, e.Text))
		}
		q.Threshold, q.Relation = &threshold, binaryOp(given.Relation)
	}
	if given.Strategies != "" && given.Optimum != "" && given.Threshold != nil {
		panic(syntax.Errorf(e.Pos, "%s already says which strategies a threshold is about; leave %s out", given.Strategies, given.Optimum))
	}
	// The empty coalition chooses nothing, so it turns each quantifier into the other.
	some := given.Strategies == "<<*>>" || given.Strategies == "[[]]"
	fromBelow := q.Relation == OpGt || q.Relation == OpGe
	switch {
	case !r.model.Kind.Nondeterministic():
	case given.Optimum == "min", given.Optimum == "" && q.Threshold != nil && fromBelow != some:
		q.Optimum = Minimum
	case given.Optimum == "max", q.Threshold != nil:
		q.Optimum = Maximum
	case !r.settings.RandomChoice:
		panic(syntax.Errorf(e.Pos, "the model is nondeterministic, so %[1]s=? has no single value; use %[1]smin=? or %[1]smax=?", e.Text))
	}
	return q
}

// rewardStructure finds a structure by name or index, or the first if e is nil.
func (r *resolver) rewardStructure(e *syntax.Expr, pos syntax.Pos) *Rewards {
	all := r.model.Rewards
	switch {
	case e != nil && e.Form == syntax.Embedded:
		return r.scopeOf(e).Rewards(e)
	case len(all) == 0:
		panic(syntax.Errorf(pos, "the model has no reward structure"))
	case e == nil:
		return all[0]
	case e.Form != syntax.Quoted:
		index := r.integer(e, Int, "the index of a reward structure")
		if index < 1 || index > int64(len(all)) {
			panic(syntax.Errorf(e.Pos, "invalid reward structure index %d: it must be between 1 and %d", index, len(all)))
		}
		return all[index-1]
	}
	var names []string
	for _, rewards := range all {
		if rewards.Name == e.Text {
			return rewards
		}
		names = append(names, rewards.Name)
	}
	panic(unknown("reward structure", syntax.Name{Text: e.Text, Pos: e.Pos}, names))
}
