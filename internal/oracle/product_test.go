package oracle

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	builder "github.com/refract-mc/refract/internal/build"
	"github.com/refract-mc/refract/internal/check"
	"github.com/refract-mc/refract/internal/exact"
	resolved "github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/model/modeltest"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/solve"
	options "github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/sparse"
)

// This file is all that the oracle knows of refract.

var (
	engines = []string{"explicit", "symbolic", string(plan.Sparse), string(plan.Hybrid), string(plan.MTBDD)}
	methods = slices.Sorted(maps.Keys(methodsByName))

	methodsByName = map[string]solve.Method{"jacobi": solve.Jacobi, "seidel": solve.Seidel, "backward seidel": solve.BackwardSeidel, "policies": solve.PolicyIteration}
	images        = []string{"saturation", "early", "monolithic"}
)

// product is a model that refract has built, with its properties.
type product struct {
	checker    *check.Checker
	properties []*resolved.Property
}

func build(ctx context.Context, text string, properties []string, s settings) (*product, error) {
	m, err := modeltest.Resolve(text, resolved.Settings{Exact: s.exact})
	if err != nil {
		return nil, err
	}
	p := &product{}
	for _, text := range properties {
		property, err := modeltest.ResolveProperty(m, text)
		if err != nil {
			return nil, err
		}
		p.properties = append(p.properties, property)
	}
	o := options.Options{
		MaxMemory: 4 << 30, Exact: s.exact, Fair: s.fair, Epsilon: s.epsilon,
		Method: methodsByName[s.method], Omega: s.omega, Image: s.image, NoPre: s.diagramAnalysis == off,
	}
	o.Engine, o.Bisimulation = plan.Engine(s.engine), map[forced]plan.Choice{on: plan.Always, off: plan.Never}[s.bisimulation]
	switch s.engine {
	case "explicit":
		o.Road, o.Engine = plan.ExplicitRoad, plan.Sparse
	case "symbolic":
		o.Road, o.Engine = plan.SymbolicRoad, plan.AutoEngine
	}
	if s.diagramAnalysis == on {
		o.PreBudget = 1e6
	}
	if p.checker, err = builder.Model(ctx, m, o); err != nil {
		return nil, err
	}
	p.checker.Anticipate(p.properties)
	return p, nil
}

func (p *product) close() error { return p.checker.Close() }

func (p *product) states() int { return int(p.checker.Stats().States.Int64()) }

func enclosureOf(v check.Value) enclosure {
	if v.Exact != nil {
		x := number{fraction: v.Exact}
		return enclosure{x, x, x}
	}
	return enclosure{double(v.Low), double(v.Float), double(v.High)}
}

// check returns the least and the greatest value that a property reports.
func (p *product) check(ctx context.Context, property int) ([]enclosure, error) {
	result, err := p.checker.Check(ctx, p.properties[property])
	if err != nil {
		return nil, translate(err)
	}
	greatest := result.Value
	if result.Upper != nil {
		greatest = *result.Upper
	}
	return []enclosure{enclosureOf(result.Value), enclosureOf(greatest)}, nil
}

// vector returns the value of a property in each state, in PRISM's order.
func (p *product) vector(ctx context.Context, property int) ([]enclosure, error) {
	v, err := p.checker.Vector(ctx, p.properties[property])
	if err != nil {
		return nil, translate(err)
	}
	return tabulate(v.Len(), func(s int) enclosure { return enclosureOf(v.At(uint32(s))) }), nil
}

// distributions returns the probability of each state at each of some times or, without any, in the long run.
func (p *product) distributions(ctx context.Context, times []float64) (all [][]enclosure, err error) {
	add := func(_ int, d check.Distribution) error {
		if slices.ContainsFunc(d.Probabilities, func(x float64) bool { return !(x <= 2) }) {
			return fmt.Errorf("the probabilities are %v", d.Probabilities)
		}
		all = append(all, tabulate(len(d.Probabilities), func(s int) enclosure {
			x := double(d.Probabilities[s])
			margin := x.times(double(d.Error)).plus(double(sparse.Negligible))
			return enclosure{x.minus(margin), x, x.plus(margin)}
		}))
		return nil
	}
	if times != nil {
		err = p.checker.Transient(ctx, nil, times, add)
		return all, translate(err)
	}
	d, err := p.checker.SteadyState(ctx, nil)
	if err == nil {
		err = add(0, d)
	}
	return all, translate(err)
}

// translate marks the errors that the judge tells apart.
func translate(err error) error {
	if err == nil {
		return nil
	}
	unproved, ok := errors.AsType[*check.UnprovedError](err)
	switch {
	case ok && unproved.Inner:
		return &unprovedError{err, nil}
	case ok:
		return &unprovedError{err, &enclosure{low: double(unproved.Low), high: double(unproved.High)}}
	case errors.Is(err, solve.ErrStalled):
		return &unprovedError{err, nil}
	case strings.Contains(err.Error(), exact.ErrTimed.Error()):
		return errors.Join(errTimed, err)
	case strings.Contains(err.Error(), "under fairness"):
		return errors.Join(errUnfair, err)
	}
	return err
}
