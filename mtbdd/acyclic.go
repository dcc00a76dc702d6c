package mtbdd

import (
	"math"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/solve"
)

// A peeler solves for the states that reach no cycle but self-loops. It takes them in waves, each
// of states whose successors are all known. A state is thus computed once, where sweeps would rebuild
// the whole vector for each wave; and as all terms are positive, rounding is the only error.
type peeler struct {
	*Algebra
	aim        graph.Aim
	choices    Choices
	rewards    *Vector // may be nil
	continuous bool
	moves      []departure
}

// A departure is a move without its self-loops.
type departure struct {
	index          int
	weights        dd.DD
	relation       dd.Relation // only where the move is among the choices, or may be
	leaving, total dd.DD       // row sums, without and with the loops
}

// peel solves for as many owners of the choices as it can, and puts
// their values in x. It returns the unknown states that are left.
func (p peeler) peel(run *solve.Run, x *Vector, unknown dd.DD) (dd.DD, solve.Accuracy) {
	scope := p.m.Scope()
	defer scope.Close()
	terms := p.prepare()
	rest, blocked := unknown, unknown.Diff(p.choices.states)
	values := x.diagram(p.universe.Diff(rest))
	waves, slowest := 0, 1.0

	loop := p.m.Scope()
	defer loop.Close()
	for wave := rest.Diff(p.before(rest, rest)).Diff(blocked); !wave.IsZero(); {
		waves++
		run.Report("wave %d of the acyclic part", waves)
		solved, least := p.solve(wave, values)
		values, rest, slowest = values.Plus(solved), rest.Diff(wave), min(slowest, least)
		candidates := p.before(wave, rest).Diff(blocked)
		wave = candidates.Diff(p.before(p.sys.Post(candidates).And(rest), candidates))
		loop.Prune(wave, values, rest)
	}
	if waves == 0 {
		return scope.Keep(rest), solve.Accuracy{}
	}
	// A value that has overflowed loses every comparison for a minimum, however unlikely its state is.
	if math.IsInf(greatest(values), 1) {
		return scope.Keep(rest), solve.Unproved
	}
	x.assign(unknown, values)
	run.Sweeps++
	rounding := solve.Rounding(additions(p.sys, terms, len(p.moves))+2, p.sys.WeightError)
	underflow := max(solve.Tiny, float64(waves)*terms*math.SmallestNonzeroFloat64)
	return scope.Keep(rest), solve.Accuracy{Rel: math.Expm1(float64(waves) * rounding), Abs: underflow / slowest}
}

// prepare lists the moves, and bounds the number of terms in a row.
func (p *peeler) prepare() (terms float64) {
	one := p.m.One()
	for i := range p.sys.Moves {
		move := &p.sys.Moves[i]
		if p.takers(p.choices.states, p.choices, i).IsZero() {
			continue
		}
		weights, writes := withoutLoops(move), move.Relation.Writes
		pairs := weights.NonZero()
		if p.choices.banned != nil {
			pairs = pairs.Diff(p.choices.banned[i])
		}
		p.moves = append(p.moves, departure{
			index: i, weights: weights, relation: dd.Relation{Pairs: pairs, Writes: writes},
			leaving: one.Multiply(weights, writes), total: one.Multiply(move.Weights, writes),
		})
		terms += longestRow(move)
	}
	return terms
}

// before returns those of some states that have a successor in a set, other than themselves.
func (p *peeler) before(set, among dd.DD) dd.DD {
	found := p.m.Zero()
	for _, move := range p.moves {
		found = found.Or(set.Preimage(move.relation).And(among))
	}
	return found
}

// solve returns the values of a wave, and the least weight with which one of its rows is left.
func (p *peeler) solve(wave, values dd.DD) (dd.DD, float64) {
	zero := p.m.Zero()
	values = values.Times(p.sys.Post(wave))
	least := math.Inf(1)
	// row sums up the moves of one row for each of some states.
	row := func(states dd.DD, moves []departure) dd.DD {
		gain, leaving, duration := zero, zero, zero
		for _, move := range moves {
			gain = gain.Plus(values.Multiply(move.weights, move.relation.Writes).Times(states))
			leaving = leaving.Plus(move.leaving.Times(states))
			if p.rewards != nil && !p.continuous {
				duration = duration.Plus(move.total.Times(states))
			}
		}
		if p.continuous {
			duration = states
		}
		if p.rewards != nil {
			reward := p.rewards.base.Times(states)
			if p.rewards.perMove != nil {
				reward = reward.Plus(p.rewards.perMove[moves[0].index].Times(states))
			}
			gain = gain.Plus(reward.Times(duration))
		}
		least = min(least, 1/greatest(states.Divide(leaving)))
		return gain.Divide(leaving)
	}
	if p.chain {
		all := row(wave, p.moves)
		return all, least
	}

	best, seen := zero, zero
	for i, move := range p.moves {
		takers := p.takers(wave, p.choices, move.index)
		if takers.IsZero() {
			continue
		}
		own := row(takers, p.moves[i:i+1])
		if p.aim == graph.Min {
			best = takers.And(seen).Ite(best.Min(own), best.Max(own))
			seen = seen.Or(takers)
		} else {
			best = best.Max(own)
		}
	}
	return best, least
}
