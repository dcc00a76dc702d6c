package pta

import (
	"context"
	"errors"
	"slices"

	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/pta/zone"
	"github.com/refract-mc/refract/internal/syntax"
)

// ErrDigitalIsCheaper ends a search for zones that has a Rival.
var ErrDigitalIsCheaper = errors.New("zones cost more than digital clocks")

// ZoneOptions say how zones are searched.
type ZoneOptions struct {
	explore.Options
	MaxBytes int64                            // no limit if zero
	Progress func(format string, args ...any) // may be nil
	Rival    *Digital                         // if not nil, the search gives way once it has cost what this would
}

// Zones is a PTA and a property, as an MDP over zones and a property.
type Zones struct {
	Model    *model.Model // the declarations of the MDP
	Property *model.Property
	MDP      *explicit.Import
	// Exactly returns the MDP with fractions for weights.
	Exactly func(context.Context) (*explicit.Import, error)

	Locations, Reachable int // how many locations can be reached, and in how many zones
}

// Problem is a PTA and a property for which zones are exact.
type Problem struct {
	conditions *conditions
	property   *model.Property
}

// Pose checks that zones are exact for a property of a PTA. The property may be nil.
func Pose(m *model.Model, property *model.Property) (p *Problem, err error) {
	defer syntax.Catch(&err)
	p = &Problem{conditions: newConditions(m)}
	p.conditions.model()
	if property != nil {
		p.property = p.conditions.property(property)
		for _, query := range queriesOf(p.property) {
			if query.Op == model.OpReward {
				return nil, syntax.Errorf(query.Pos, "zones cannot check rewards")
			}
			if _, _, bound, _, _ := query.Args[0].AsUntil(); bound != nil {
				p.conditions.divide(bound.Most, query.Args[0].Pos)
			}
		}
		for _, query := range queriesOf(p.property) {
			p.conditions.inTime(query.Args[0])
		}
	}
	for _, limit := range p.conditions.constants {
		p.conditions.scaled(limit.value, limit.pos)
	}
	return p, nil
}

// inTime returns the valuations in which the timer is within the bound of a path formula.
func (c *conditions) inTime(path *model.Expr) *zone.Zone {
	_, _, bound, _, _ := path.AsUntil()
	switch {
	case bound == nil:
		return c.all
	case bound.OpenHigh:
		return c.all.Where(zone.Constraint{X: c.timer(), Bound: zone.Below(c.scaled(bound.Most, path.Pos))})
	}
	return c.all.Where(zone.Constraint{X: c.timer(), Bound: zone.AtMost(c.scaled(bound.Most, path.Pos))})
}

// Search returns the MDP on which the property is checked. Without a property it only counts what is reachable.
func (p *Problem) Search(ctx context.Context, options ZoneOptions) (z *Zones, err error) {
	defer catch(&err)
	a := &automaton{conditions: p.conditions, meter: newMeter(ctx, p.conditions.timer(), options), options: options}
	a.listLocations()
	a.searchForwards()
	z = &Zones{Locations: len(a.locations)}
	for _, l := range a.locations {
		z.Reachable += len(l.reachable)
	}
	if p.property == nil {
		return z, nil
	}
	queries := queriesOf(p.property)
	if options.Rival != nil {
		a.budget = float64(a.work) + plan.ZoneBudget(a.digitalStates(queries))
	}
	if slices.ContainsFunc(queries, avoids) {
		a.checkDivergence()
	}

	// All queries share one MDP. An initial state chooses among their parts, each of which has a goal of its own.
	var roots, goals []*node
	for _, s := range a.starts {
		roots = append(roots, &node{at: s.location})
	}
	for _, query := range queries {
		goal, entries := a.pose(query)
		goals = append(goals, goal)
		for i, root := range roots {
			root.choices = append(root.choices, entries[i]...)
		}
	}
	g := a.number(roots, goals)
	if z.MDP, err = g.weigh(a.pta.Settings.Exact); err != nil {
		return nil, err
	}
	z.Model, z.Exactly = z.MDP.Declarations(a.pta.Settings), func(context.Context) (*explicit.Import, error) { return g.weigh(true) }
	translated := *p.property
	translated.Expr = model.Rewriter(func(e *model.Expr) *model.Expr {
		if i := slices.Index(queries, e); i >= 0 {
			return overNodes(e, g.is(goals[i], e.Pos))
		}
		return nil
	})(p.property.Expr)
	z.Property = &translated
	return z, nil
}

// pose searches for the greatest probability of the until in a query or, if the strategy avoids that, of its failure.
// The until fails where neither side holds, where time is up, and where time can diverge without the goal.
func (a *automaton) pose(query *model.Expr) (goal *node, entries [][]*node) {
	left, right, bound, _, _ := query.Args[0].AsUntil()
	inTime, within := a.inTime(query.Args[0]), make(corridors, len(a.locations))
	target := a.statesWhere(func(l *location) zone.Set {
		holds := func(e *model.Expr) zone.Set {
			return a.where(e, l.state, func(zone.Constraint) {}).Map(inTime.Intersect).Intersect(l.invariant.Set)
		}
		reached := holds(right)
		if !avoids(query) {
			within[l.index] = zone.NewCorridor(holds(left).Union(reached))
			return reached
		}
		within[l.index] = zone.NewCorridor(l.invariant.Minus(reached))
		return within[l.index].Minus(holds(left))
	})
	if avoids(query) && bound == nil {
		for i, set := range a.diverging(within) {
			target[i] = target[i].Union(set)
		}
	}
	return a.searchBackwards(target, within, inTime)
}

// overNodes returns the query for the MDP, in which the strategy always seeks the goal.
func overNodes(query, goal *model.Expr) *model.Expr {
	path := model.NewExpr(model.OpFinally, model.Path, query.Pos, goal)
	if query.Query.Optimum == model.Minimum {
		path = model.NewExpr(model.OpNot, model.Path, query.Pos, path)
	}
	return query.WithArgs(path)
}

// digitalStates estimates the whole valuations in the reachable zones, for each time up to the greatest bound.
func (a *automaton) digitalStates(queries []*model.Expr) (total float64) {
	unit := float64(a.options.Rival.Unit) * float64(a.scale)
	for _, l := range a.locations {
		for _, z := range l.reachable {
			points := 1.0
			for x := 1; x < a.timer(); x++ {
				width := float64(l.ceilings[x] + 1)
				for y := range x {
					width = min(width, float64(z.Bound(x, y).Limit())+float64(z.Bound(y, x).Limit()))
				}
				points *= 1 + width/unit
			}
			total += points
		}
	}
	var latest float64
	for _, query := range queries {
		if _, _, bound, _, _ := query.Args[0].AsUntil(); bound != nil {
			latest = max(latest, bound.High)
		}
	}
	return total * (1 + latest/float64(a.options.Rival.Unit))
}
