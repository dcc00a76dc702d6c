package graph

// Aim says which strategy a question is about. In a chain they all coincide,
// and the analyses take the cheapest route.
type Aim uint8

// The aims.
const (
	Chain Aim = iota
	Min
	Max
)

// Better reports whether a candidate serves an aim better than the best so far.
func (a Aim) Better(candidate, best float64) bool {
	if a == Min {
		return candidate < best
	}
	return candidate > best
}

// Opposite returns the aim that optimises the complementary event.
func (a Aim) Opposite() Aim {
	switch a {
	case Min:
		return Max
	case Max:
		return Min
	}
	return a
}

// Possibly returns the states from which goal is reached with a positive probability,
// using only the choices in by. Its complement is known as Prob0.
func Possibly[S, C any](g Algebra[S, C], aim Aim, goal S, by C) S {
	if aim == Min {
		return g.Attract(goal, by)
	}
	return g.Backward(goal, by)
}

// Surely returns the states from which goal is reached with probability 1, known as Prob1.
// The states in goal have no choices in by, and possibly is the result of Possibly.
func Surely[S, C any](g Algebra[S, C], aim Aim, goal, possibly S, by C) S {
	all := g.Universe()
	lost := g.Diff(all, possibly)
	if g.IsEmpty(lost) {
		return all
	}
	if aim != Max {
		return g.Diff(all, g.Backward(lost, by))
	}
	for {
		alive := g.Diff(all, g.Attract(lost, by))
		lost = g.Diff(all, g.Backward(goal, g.Staying(by, alive)))
		if g.IsEmpty(g.And(lost, alive)) {
			return alive
		}
	}
}

// PossiblyWithin returns the states from which some step-bounded paths end in target:
// each step takes a choice in by, and the states in fixed count as hits at any time.
// The search ends early once the set repeats.
func PossiblyWithin[S, C any](g Algebra[S, C], aim Aim, target, fixed S, by C, steps int64) S {
	if local, ok := g.(Incremental[S, C]); ok {
		return local.PossiblyWithin(aim, target, fixed, by, steps)
	}
	all, owners := g.Universe(), g.Owners(by)
	for ; steps > 0; steps-- {
		missing := g.Staying(by, g.Diff(all, target))
		var next S
		if aim == Min {
			next = g.Diff(owners, g.Owners(missing))
		} else {
			next = g.Owners(g.Without(by, missing))
		}
		next = g.Or(next, fixed)
		if g.IsEmpty(g.Diff(next, target)) && g.IsEmpty(g.Diff(target, next)) {
			break
		}
		target = next
	}
	return target
}

// EndComponents returns the choices in by that a strategy can take infinitely often.
// The strongly connected components of the graph that they span are the maximal end
// components of by; in a chain, its bottom components.
func EndComponents[S, C any](g Algebra[S, C], by C) C {
	all := g.Universe()
	for !g.IsEmpty(g.Owners(by)) {
		cyclic := g.Cyclic(by)
		if g.IsEmpty(g.Owners(g.Without(by, cyclic))) {
			break
		}
		by = g.Staying(cyclic, g.Diff(all, g.Attract(g.Diff(all, g.Owners(cyclic)), cyclic)))
	}
	return by
}

// Both returns the choices that are in a and in b.
func Both[S, C any](g Algebra[S, C], a, b C) C {
	return g.Without(a, g.Without(a, b))
}
