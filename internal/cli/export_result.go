package cli

import (
	"cmp"
	"context"

	"github.com/refract-mc/refract/internal/check"
	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/export"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/sparse"
)

// resultExport writes a file about a property that has been checked.
type resultExport func(ctx context.Context, s *session, p *model.Property, path string) error

func (x *exports) resultSwitches() []option {
	each := func(write resultExport) setter {
		return func(args []string) error {
			x.afterEach(args[0], write)
			return nil
		}
	}
	return []option{
		{"exportvector", "FILE", "write the value of the property in every state", each(x.writeVector)},
		{"exporttarget", "FILE", "write the initial and the target states of the property, as labels", each(x.writeTarget)},
		{"exportstrat", "FILE[:OPTIONS]", "write an optimal strategy: its actions, or the chain it induces (.tra, .dot)", x.addStrategy},
		{"exportadv", "FILE", "write the DTMC that an optimal strategy induces", each(strategyExport{exports: x, form: "induced"}.write)},
		{"exportadvmdp", "FILE", "the same, as an MDP", each(strategyExport{exports: x, form: "induced", mode: "restrict"}.write)},
	}
}

func (x *exports) afterEach(path string, write resultExport) {
	x.outputs = append(x.outputs, path)
	x.onResult = append(x.onResult, func(ctx context.Context, s *session, p *model.Property, _ *check.Result) error {
		return write(ctx, s, p, path)
	})
}

func (x *exports) writeVector(ctx context.Context, s *session, p *model.Property, path string) error {
	v, err := s.checker.Vector(ctx, p)
	if err != nil {
		return err
	}
	return s.export(ctx, path, "the vector of results", x.defaults, func(w *export.Writer) error { return w.Vector(v.Len(), v.Text, false) })
}

func (x *exports) writeTarget(ctx context.Context, s *session, p *model.Property, path string) error {
	target, err := s.checker.Target(ctx, p)
	if err != nil {
		return err
	}
	initial, err := s.label(ctx, "init")
	if err != nil {
		return err
	}
	return s.export(ctx, path, "the target states", x.defaults, func(w *export.Writer) error {
		return w.Labels(int(s.checker.Stats().States.Int64()), []explicit.Label{initial, {Name: "target", States: target}})
	})
}

type strategyExport struct {
	*exports
	form, mode          string
	reachable, noStates bool
}

func (x *exports) addStrategy(args []string) error {
	path, options := splitOptions(args[0])
	name := splitName(path)
	e := strategyExport{exports: x, form: cmp.Or(map[string]string{".tra": "induced", ".dot": "dot"}[name.extension], "actions")}
	var reach string
	err := setOptions(options, map[string]setter{
		"type": parsed(&e.form, oneOf("actions", "induced", "dot")), "mode": parsed(&e.mode, oneOf("reduce", "restrict")),
		"reach": parsed(&reach, oneOf("true", "false")), "states": boolean(&e.noStates, "false"), "obs": boolean(new(bool), "true"),
	})
	e.reachable = reach == "true" || reach == "" && e.form == "dot"
	x.afterEach(name.with(""), e.write)
	return err
}

func (e strategyExport) write(ctx context.Context, s *session, p *model.Property, path string) error {
	strategy, err := s.checker.Strategy(ctx, p)
	if err != nil {
		return err
	}
	if s.options.Exact {
		s.log.Warnf("the strategy is optimal within a relative error of %v, not exactly", cmp.Or(s.options.Epsilon, 1e-6))
	}
	m := strategy.Model
	if e.form == "actions" {
		return s.export(ctx, path, "the strategy as actions", e.defaults, func(w *export.Writer) error {
			return w.Actions(m, strategy.Memory(), strategy.Pick, !e.noStates)
		})
	}

	var from sparse.Bits
	if e.reachable || strategy.Product { // only then is it plain where a product starts
		from = strategy.Initial
	}
	chain, err := m.Induced(ctx, strategy.Pick, strategy.Horizon(), from)
	if err != nil {
		return err
	}
	if e.mode == "restrict" {
		chain.Kind = model.MDP
	}
	return s.export(ctx, path, "the model that the strategy induces", e.defaults, func(w *export.Writer) error {
		if e.form == "dot" {
			return w.Dot(chain, !e.noStates)
		}
		return w.Transitions(chain)
	})
}
