package mtbdd

import (
	"math/rand/v2"

	"github.com/refract-mc/refract/dd"
)

// Cyclic returns the choices in by that belong to one of its end components.
func (g *Algebra) Cyclic(by Choices) Choices {
	scope := g.m.Scope()
	defer scope.Close()
	// What remains of the moving choices are those that leave their component.
	moving := g.moving(by)
	rest := moving
	for _, component := range g.components(moving) {
		step := g.m.Scope()
		rest = g.Without(rest, component).keep(step)
		step.Close()
	}
	return g.Without(by, rest).keep(scope)
}

// moving returns the choices in c that have a successor other than their owner.
func (g *Algebra) moving(c Choices) Choices {
	scope := g.m.Scope()
	defer scope.Close()
	return g.some(c.states, func(i int) dd.DD {
		move := &g.sys.Moves[i]
		leaves := withoutLoops(move).NonZero().Exists(columns(move))
		return g.takers(c.states, c, i).And(leaves)
	}).keep(scope)
}

// components returns the maximal end components of some moving choices. Those of one state
// are thus left out: there may be billions, and each search finds only one component.
func (g *Algebra) components(moving Choices) []Choices {
	var found []Choices
	// Splitting at random states takes few rounds, whichever way the model's counters run.
	random := rand.New(rand.NewPCG(1, 2))
	for todo := []Choices{moving}; len(todo) > 0; {
		scope := g.m.Scope()
		piece := g.trim(todo[len(todo)-1])
		todo = todo[:len(todo)-1]
		if !piece.states.IsZero() {
			pivot := g.pick(piece.states, random)
			ahead := g.forward(pivot, piece)
			around := g.Backward(pivot, g.restrict(piece, ahead))
			if around.Equal(piece.states) {
				found = append(found, piece.keep(scope))
			} else {
				for _, part := range []dd.DD{piece.states.Diff(ahead), ahead.Diff(around), around} {
					if !part.IsZero() {
						todo = append(todo, g.restrict(piece, part).keep(scope))
					}
				}
			}
		}
		scope.Close()
	}
	return found
}

// trim returns the greatest subset of c whose successors are all among its owners.
func (g *Algebra) trim(c Choices) Choices {
	lost := g.Attract(g.universe.Diff(c.states), c)
	alive := c.states.Diff(lost)
	if g.chain {
		return Choices{states: alive}
	}
	return g.Staying(g.restrict(c, alive), alive)
}

// pick returns one state of a set that is not empty.
func (g *Algebra) pick(set dd.DD, random *rand.Rand) dd.DD {
	state := make(dd.Assignment, 2*g.sys.Bits)
	at := set.Root()
	for level := 0; level < len(state); level += 2 {
		low, high := g.m.Cofactors(at, level)
		at = low
		if low == dd.ZeroNode || high != dd.ZeroNode && random.IntN(2) == 1 {
			at, state[level] = high, true
		}
	}
	return g.m.Minterm(g.sys.Rows.Support(), state)
}
