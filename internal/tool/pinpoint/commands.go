package pinpoint

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/refract-mc/refract/internal/check"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/internal/syntax"
)

// Counterexample is a set of commands that alone violate a bound, and would not without any one of them.
type Counterexample struct {
	Commands    []syntax.Pos // in the order of the text; a renamed module has those of its original
	Total       int          // commands in the model's text
	Probability string       // that these commands alone give
	Tested      int          // sets
}

// FindCommands returns a counterexample to the problem's one property, or nil if that holds.
func FindCommands(ctx context.Context, p Problem, workers int) (*Counterexample, error) {
	if len(p.Selected) != 1 {
		return nil, fmt.Errorf("a counterexample is for one property, not %d; pick it with --prop", len(p.Selected))
	}
	m, properties, err := p.resolve(nil)
	if err != nil {
		return nil, err
	}
	bound := properties[0]
	if !isReachabilityBound(bound.Expr) {
		return nil, syntax.Errorf(p.Properties.Properties[p.Selected[0]].Pos,
			"a counterexample needs an upper bound on reaching states, such as P<=0.01 [ F \"fail\" ], with F or U and no nested operator")
	}
	if results, err := p.answer(ctx, m, properties, space.Options{}); err != nil || results[0].Value.Float != 0 {
		return nil, err
	}

	commands := commandsOf(m)
	ask := func(ctx context.Context, s Set, property *model.Property) (*check.Result, error) {
		cut, property := restrict(m, property, Pick(commands, s))
		results, err := p.answer(ctx, cut, []*model.Property{property}, space.Options{})
		if err != nil {
			return nil, err
		}
		return results[0], nil
	}
	tester := NewTester(func(ctx context.Context, s Set, _ int) (bool, error) {
		result, err := ask(ctx, s, bound)
		return err == nil && result.Value.Float == 0, err
	}, 1, workers)
	var minimal Set
	violatedAtOnce, err := tester.Fails(ctx, nil)
	if err == nil && !violatedAtOnce {
		minimal, err = tester.Minimize(ctx, All(len(commands)))
	}
	if err != nil {
		return nil, err
	}
	probability, err := ask(ctx, minimal, withoutThreshold(bound))
	if err != nil {
		return nil, err
	}
	return &Counterexample{Pick(commands, minimal), len(commands), spell(probability), tester.Tested()}, nil
}

// isReachabilityBound recognises the properties that more commands can only violate more.
func isReachabilityBound(e *model.Expr) bool {
	if e.Op != model.OpProb || e.Query.Threshold == nil || e.Query.Optimum == model.Minimum ||
		e.Query.Relation != model.OpLe && e.Query.Relation != model.OpLt {
		return false
	}
	path, simple := e.Args[0], true
	model.Walk(func(e *model.Expr) { simple = simple && e.Op <= model.OpDeadlock }, path.Args...)
	return simple && (path.Op == model.OpFinally || path.Op == model.OpUntil)
}

func commandsOf(m *model.Model) []syntax.Pos {
	seen := map[syntax.Pos]bool{}
	for _, event := range m.Events {
		for _, part := range event.Parts {
			for _, c := range part.Commands {
				seen[c.Pos] = true
			}
		}
	}
	return slices.SortedFunc(maps.Keys(seen), inTextOrder)
}

func inTextOrder(a, b syntax.Pos) int { return cmp.Compare(a.Offset, b.Offset) }

// restrict returns a model in which every command but the kept ones halts the system, and a property
// that halted states do not satisfy. Deleting those commands would be wrong for a chain: the
// others would inherit their probability, and violate bounds that the whole model keeps.
func restrict(m *model.Model, p *model.Property, kept []syntax.Pos) (*model.Model, *model.Property) {
	cut := *m
	cut.Vars, cut.Events = slices.Clone(m.Vars), nil

	// The parts of an event must not assign the same variable, so the i-th part has the i-th flag.
	var unset []*model.Expr
	for _, event := range m.Events {
		for len(unset) < len(event.Parts) {
			unset = append(unset, model.NewExpr(model.OpNot, model.Bool, syntax.Pos{}, model.NewVar(len(cut.Vars), model.Bool, syntax.Pos{})))
			cut.Vars = append(cut.Vars, &model.Var{Name: fmt.Sprint("halted#", len(unset)), Type: model.Bool, High: 1, Module: -1})
		}
	}
	running := model.Conjunction(unset...)
	cut.Init = model.Conjunction(m.Init, running)
	for _, event := range m.Events {
		e := &model.Event{Action: event.Action}
		for i, part := range event.Parts {
			commands := make([]*model.Command, len(part.Commands))
			for j, c := range part.Commands {
				commands[j] = &model.Command{Guard: model.Conjunction(running, c.Guard), Branches: slices.Clone(c.Branches), Pos: c.Pos}
				if _, found := slices.BinarySearchFunc(kept, c.Pos, inTextOrder); !found {
					for k := range c.Branches {
						commands[j].Branches[k].Assigns = []model.Assign{{Var: len(m.Vars) + i, Value: model.NewBool(true, c.Pos), Pos: c.Pos}}
					}
				}
			}
			e.Parts = append(e.Parts, model.Part{Module: part.Module, Commands: commands})
		}
		cut.Events = append(cut.Events, e)
	}

	operator, path := *p.Expr, *p.Expr.Args[0]
	path.Args = slices.Clone(path.Args)
	target := &path.Args[len(path.Args)-1]
	*target = model.Conjunction(running, *target)
	operator.Args = []*model.Expr{&path}
	return &cut, withExpr(p, &operator)
}

// withoutThreshold turns P<=b into P=?.
func withoutThreshold(p *model.Property) *model.Property {
	operator := *p.Expr
	operator.Type, operator.Query = model.Double, &model.Query{Optimum: p.Expr.Query.Optimum}
	return withExpr(p, &operator)
}

func withExpr(p *model.Property, e *model.Expr) *model.Property {
	derived := *p
	derived.Expr = e
	return &derived
}
