package run

import (
	"bufio"
	"cmp"
	"context"
	"fmt"

	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/format"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/outfile"
	"github.com/refract-mc/refract/sparse"
)

// ExportVector writes the value of a property in every state.
func ExportVector(ctx context.Context, s *Session, p *model.Property, path string) error {
	v, err := s.checker.Vector(ctx, p)
	if err != nil {
		return err
	}
	return s.export(ctx, path, "the vector of results", s.job.Export, func(w *format.Writer) error { return w.Vector(v.Len(), v.Text, false) })
}

// printVector is the ResultStep that shows the values of a numerical P, R or S operator where they are not zero.
// The result stands without them, so a failure to find them is only a warning.
func printVector(ctx context.Context, s *Session, p *model.Property) error {
	what := map[model.Op]string{model.OpProb: "Probabilities", model.OpSteady: "Probabilities", model.OpReward: "Rewards"}[p.Expr.Op]
	if what == "" || p.Expr.Type == model.Bool || s.job.Simulation != nil || s.job.First == nil || s.job.First.Kind == model.PTA {
		return nil
	}
	v, err := s.checker.Vector(ctx, p)
	if err != nil && ctx.Err() == nil {
		s.observer.Warnf("the values in all states are not shown: %v", err)
		return nil
	} else if err != nil {
		return err
	}
	states, err := s.checker.States()
	if err != nil {
		return err
	}
	return outfile.Write(outfile.Stdout, s.observer, func(out *bufio.Writer) error {
		fmt.Fprintf(out, "\n%s (non-zero only) for all states:\n", what)
		allZero := true
		for state := range uint32(v.Len()) {
			if value := v.At(state); value.Low != 0 || value.High != 0 {
				fmt.Fprintf(out, "%d:(%s)=%s\n", state, states.AppendValues(nil, state), v.Text(state))
				allZero = false
			}
		}
		if allZero {
			fmt.Fprintln(out, "(all zero)")
		}
		return nil
	})
}

// ExportTarget writes the initial and the target states of a property, as labels.
func ExportTarget(ctx context.Context, s *Session, p *model.Property, path string) error {
	target, err := s.checker.Target(ctx, p)
	if err != nil {
		return err
	}
	initial, err := s.label(ctx, "init")
	if err != nil {
		return err
	}
	return s.export(ctx, path, "the target states", s.job.Export, func(w *format.Writer) error {
		return w.Labels(int(s.checker.Stats().States.Int64()), []explicit.Label{initial, {Name: "target", States: target}})
	})
}

// StrategyExport says how to write an optimal strategy.
type StrategyExport struct {
	Form      string // "actions", "induced" or "dot"
	Mode      string // "restrict" keeps the induced model an MDP
	Reachable bool   // only the states that the strategy reaches
	NoStates  bool
}

// Write writes the strategy for a property.
func (e StrategyExport) Write(ctx context.Context, s *Session, p *model.Property, path string) error {
	strategy, err := s.checker.Strategy(ctx, p)
	if err != nil {
		return err
	}
	if s.options.Exact {
		s.observer.Warnf("the strategy is optimal within a relative error of %v plus %v, not exactly", cmp.Or(s.options.Epsilon, 1e-6), sparse.Negligible)
	}
	m := strategy.Model
	if e.Form == "actions" {
		return s.export(ctx, path, "the strategy as actions", s.job.Export, func(w *format.Writer) error {
			return w.Actions(m, strategy.Memory(), strategy.Pick, !e.NoStates)
		})
	}

	var from sparse.Bits
	if e.Reachable || strategy.Product { // only then is it plain where a product starts
		from = m.Initial
	}
	chain, err := m.Induced(ctx, strategy.Pick, strategy.Horizon(), from)
	if err != nil {
		return err
	}
	if e.Mode == "restrict" {
		chain.Kind = model.MDP
	}
	return s.export(ctx, path, "the model that the strategy induces", s.job.Export, func(w *format.Writer) error {
		if e.Form == "dot" {
			return w.Dot(chain, !e.NoStates)
		}
		return w.Transitions(chain)
	})
}
