package symbolic

import (
	"math/big"

	"github.com/refract-mc/refract/dd"
)

const (
	// maxCompared bounds the relations that are compared in pairs for common transitions.
	maxCompared = 48
	maxDegrees  = 16
)

type counts struct{ states, initial, transitions, choices, deadlocks *big.Int }

// Counts returns the size of the system. The choices of a chain are its states.
// The numbers are shared between calls and must not be changed.
func (s *System) Counts() (states, initial, transitions, choices, deadlocks *big.Int) {
	if s.counts == nil {
		scope := s.Manager.Scope()
		defer scope.Close()
		c := counts{states: s.Count(s.Reach), initial: s.Count(s.Init), deadlocks: s.Count(s.Deadlocks)}
		moves := make([]relation, len(s.Moves))
		enabled := make([]relation, len(s.Moves))
		for i, move := range s.Moves {
			moves[i], enabled[i] = relation{move.Relation.Pairs, move.writes}, relation{pairs: move.Enabled}
		}
		if s.Model.Kind.Nondeterministic() {
			c.transitions, c.choices = s.countPairs(moves), s.countPairs(enabled)
		} else {
			c.transitions, c.choices = s.countPairs(s.disjoint(moves)), c.states
		}
		s.counts = &c
	}
	c := s.counts
	return c.states, c.initial, c.transitions, c.choices, c.deadlocks
}

// countPairs adds up the numbers of pairs that start in a reachable state.
func (s *System) countPairs(relations []relation) *big.Int {
	total := new(big.Int)
	for _, r := range relations {
		total.Add(total, s.countFromReach(r))
	}
	return total
}

// countFromReach groups the states by their numbers of successors, which spares it the product of
// the reachable states and the relation, unless those numbers are many or too large to be exact.
func (s *System) countFromReach(r relation) *big.Int {
	defer s.Manager.Scope().Close()
	columns := s.encoding.cube(r.writes, columnLevel)
	successors := r.pairs.SumOver(columns)
	degrees := successors.Terminals()
	if len(degrees) > maxDegrees || degrees[len(degrees)-1] >= 1<<53 {
		return s.Reach.And(r.pairs).Count(s.Rows.And(columns))
	}
	total := new(big.Int)
	for _, degree := range degrees {
		if degree > 0 {
			states := s.Count(s.Reach.And(successors.EqualTo(degree)))
			total.Add(total, states.Mul(states, big.NewInt(int64(degree))))
		}
	}
	return total
}

// disjoint returns relations with the same union, of which no two have a pair in common.
// Apart from self-loops, only relations that write a common variable can share a pair.
func (s *System) disjoint(relations []relation) []relation {
	e := s.encoding
	relations = unite(e, relations, byWrites)
	if size := (len(relations) + maxCompared - 1) / maxCompared; size > 1 {
		i := -1
		relations = unite(e, relations, func(relation) int { i++; return i / size })
	}
	var loops []dd.DD
	var result []relation
	for _, r := range relations {
		same := e.identity(r.writes)
		loops = append(loops, r.pairs.AndExists(same, e.cube(r.writes, columnLevel)))
		r.pairs = r.pairs.Diff(same)
		for _, earlier := range result {
			if others := earlier.writes.minus(r.writes); len(others) < len(earlier.writes) {
				common := earlier.pairs.AndExists(e.identity(others), e.cube(others, columnLevel))
				r.pairs = r.pairs.Diff(e.widen(relation{common, earlier.writes}, r.writes))
			}
		}
		result = append(result, r)
	}
	return append(result, relation{pairs: unionOf(s.Manager, loops)})
}
