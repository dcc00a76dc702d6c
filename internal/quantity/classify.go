package quantity

import (
	"math"

	"github.com/refract-mc/refract/internal/graph"
)

// analysis holds what the graph analyses of one query share.
type analysis[S, C any] struct {
	graph.Algebra[S, C]
	*Query[S, C]
}

func (a analysis[S, C]) not(set S) S { return a.Diff(a.Universe(), set) }
func (a analysis[S, C]) none() S     { return a.not(a.Universe()) }

// decide returns the states that reach goal by the given choices possibly, and those that do surely.
func (a analysis[S, C]) decide(aim graph.Aim, goal S, by C) (possibly, surely S) {
	possibly = graph.Possibly(a.Algebra, aim, goal, by)
	return possibly, graph.Surely(a.Algebra, aim, goal, possibly, by)
}

// earners returns the owners of those given choices that earn a reward.
func (a analysis[S, C]) earners(among C) S {
	return a.Owners(graph.Both(a.Algebra, among, a.Earning))
}

// idle returns the states in which a strategy can stay for ever and earn nothing.
func (a analysis[S, C]) idle(among C) S {
	return a.Owners(graph.EndComponents(a.Algebra, a.Without(among, a.Earning)))
}

// Classify finds the states whose value is 0, 1 or infinite. Under a time bound
// it finds only those whose value is so whatever the bound.
func Classify[S, C any](g graph.Algebra[S, C], q *Query[S, C]) Classes[S] {
	a := analysis[S, C]{g, q}
	none := a.none()
	classes := Classes[S]{none, none, none}
	movers := Movers(g, q)
	by := g.Choices(movers)
	switch {
	case q.Kind == Until:
		classes.Unknown, classes.One = a.until(movers, by)
	case q.Kind == Reach:
		classes.Unknown, classes.Infinite = a.reach(q.Goal)
	case q.Kind == Total && q.Aim == graph.Min:
		classes.Unknown, classes.Infinite = a.reach(a.idle(by))
	case q.Kind == Total:
		classes.Infinite = g.Backward(a.earners(graph.EndComponents(g, by)), by)
		classes.Unknown = g.Diff(g.Backward(a.earners(by), by), classes.Infinite)
	case q.Kind == LongRun && q.Aim == graph.Min:
		idle := a.idle(by)
		_, surely := a.decide(graph.Max, idle, g.Choices(a.not(idle)))
		classes.Unknown = a.not(surely)
	case q.Irreducible:
		if !g.IsEmpty(a.earners(by)) {
			classes.Unknown = movers
		}
	case q.Kind == LongRun:
		classes.Unknown = g.Backward(a.earners(graph.EndComponents(g, by)), by)
	default:
		classes.Unknown = g.Backward(a.earners(by), by)
	}
	return classes
}

func (a analysis[S, C]) until(movers S, by C) (unknown, one S) {
	possibly := graph.Possibly(a.Algebra, a.Aim, a.Goal, by)
	surely := a.Goal
	if a.Low > 0 {
		possibly, surely = a.And(possibly, movers), a.none()
	} else if a.Unbounded() {
		surely = graph.Surely(a.Algebra, a.Aim, a.Goal, possibly, by)
	}
	if a.Complement {
		return a.Diff(possibly, surely), a.not(possibly)
	}
	return a.Diff(possibly, surely), surely
}

// reach classifies the reward until a goal. A strategy that may miss the goal costs infinitely much.
func (a analysis[S, C]) reach(goal S) (unknown, infinite S) {
	_, finite := a.decide(a.Aim.Opposite(), goal, a.Choices(a.not(goal)))
	by := a.Choices(a.Diff(finite, goal))
	if a.Aim != graph.Min {
		return a.Backward(a.earners(by), by), a.not(finite)
	}
	_, free := a.decide(graph.Max, goal, a.Without(by, a.Earning))
	return a.Diff(finite, free), a.not(finite)
}

// Positive returns exactly the states whose value is not 0.
func Positive[S, C any](g graph.Algebra[S, C], q *Query[S, C]) S {
	a := analysis[S, C]{g, q}
	switch {
	case q.Unbounded():
		classes := Classify(g, q)
		return g.Or(classes.Unknown, g.Or(classes.One, classes.Infinite))
	case q.Kind == Until:
		return a.positiveAfterWaiting(a.positiveFromLow())
	case q.High == 0:
		return a.none()
	}
	all := g.Choices(g.Universe())
	earning, free := a.earners(all), g.Without(all, q.Earning)
	if q.Continuous {
		return g.Backward(earning, all)
	}
	if q.Aim == graph.Min {
		earning = g.Diff(earning, g.Owners(free))
	}
	return graph.PossiblyWithin(g, q.Aim, earning, earning, free, int64(q.High)-1)
}

// positiveFromLow returns the states whose value is positive if they are occupied at the time Low.
func (a analysis[S, C]) positiveFromLow() S {
	by := a.Choices(a.Diff(a.Safe, a.Goal))
	start, fixed := a.Goal, a.Goal
	if a.Complement {
		start, fixed = a.not(a.Goal), a.not(a.Or(a.Safe, a.Goal))
	}
	endless := math.IsInf(a.High, 1)
	switch {
	case endless && a.Complement:
		_, surely := a.decide(a.Aim, a.Goal, by)
		return a.not(surely)
	case !endless && !a.Continuous:
		return graph.PossiblyWithin(a.Algebra, a.valueAim(), start, fixed, by, int64(a.High-a.Low))
	case a.Complement || a.High == a.Low:
		return start
	}
	return graph.Possibly(a.Algebra, a.Aim, a.Goal, by)
}

// positiveAfterWaiting carries a set of states back from the time Low to the time 0.
func (a analysis[S, C]) positiveAfterWaiting(target S) S {
	if a.Low == 0 {
		return target
	}
	by, fixed := a.Choices(a.Safe), a.none()
	if a.Complement {
		fixed = a.not(a.Safe)
	}
	if a.Continuous {
		return a.Backward(a.Or(a.And(target, a.Safe), fixed), by)
	}
	return graph.PossiblyWithin(a.Algebra, a.valueAim(), target, fixed, by, int64(a.Low))
}
