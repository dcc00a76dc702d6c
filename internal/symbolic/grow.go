package symbolic

import (
	"context"
	"errors"
	"maps"
	"math/big"
	"slices"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/plan"
)

// growDomains extends the domains to the states that fail for want of a value, and beyond them to
// values that seem likely. It reports false if the faults are real instead.
func (s *search) growDomains() (bool, error) {
	added, grown, err := s.domains.cover(s.encoding, s.faulty)
	if !grown || err != nil {
		return false, err
	}
	s.round++
	for _, v := range slices.Sorted(maps.Keys(added)) {
		s.domains.extrapolate(v, added[v], s.Model.Vars[v].Low, s.Model.Vars[v].High)
		if len(s.domains.values[v]) == len(added[v]) {
			s.domains.add(v, assignedConstants(s.Model, v))
		}
	}
	s.domains.states = s.domains.states.Or(s.Reach)
	if covered, err := s.lookAhead(); covered || err != nil {
		return true, err
	}
	if s.round > 2 {
		s.scout(s.First(s.faulty), 1<<min(2*s.round, maxScoutDoublings))
	}
	return true, nil
}

const (
	maxScoutDoublings = 20
	// firstApproximation is the number of combinations of values that an over-approximation may have in round 0.
	// It is multiplied by four each round, until it is maxDomain.
	firstApproximation = 1 << 12
)

// lookAhead covers the states that would be reachable if no unknown weight were zero. Rates such as
// k*x*y seldom are, so this tends to be the last round. As the guess can be far too large,
// a large one must wait until several rounds have shown that the model is not small.
func (s *search) lookAhead() (covered bool, err error) {
	if s.overApproximation.IsNil() {
		s.overApproximation = s.Manager.Zero()
		t := s.newTranslator(newDomains(s.Manager))
		t.optimistic = true
		err = s.Manager.Try(context.Background(), plan.ApproximationSteps, func() {
			scope := s.Manager.Scope()
			defer scope.Close()
			relations := s.relationsOf(t.events(s.Model, s.checks))
			s.overApproximation = scope.Keep(s.Manager.Saturate(s.Reach, relations, dd.Forward, s.Manager.One()))
		})
		if err != nil && !errors.Is(err, dd.ErrBudget) {
			return false, err
		}
	}
	e, variables := s.encoding, s.domains.variables()
	combinations := e.project(s.overApproximation, variables).Count(e.cube(variables, rowLevel))
	if s.overApproximation.Diff(s.Reach).IsZero() || combinations.Cmp(big.NewInt(min(int64(firstApproximation)<<min(2*s.round, 32), maxDomain))) > 0 {
		return false, nil
	}
	_, _, err = s.domains.cover(e, s.overApproximation)
	s.overApproximation, s.domains.combinations = s.Manager.Zero(), combinations.Int64()
	return true, err
}

// scout searches depth first beyond the states reached so far, and covers those that it meets.
// It serves where values
// follow no progression, and a round would find just the next one.
func (s *search) scout(from model.State, budget int) {
	var met []model.State
	seen := map[uint64]bool{} // by hash: a state that is missed only costs a later round
	for stack := []model.State{from}; len(stack) > 0 && len(met) < budget; {
		state := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		met = append(met, state)
		moves, err := s.explore().Moves(state)
		if err != nil {
			break // the next round reports it
		}
		for _, move := range moves {
			s.Manager.Charge(int64(len(move.Branches)))
			for _, b := range move.Branches {
				var hash uint64
				for _, x := range b.Next {
					hash = scramble(hash + uint64(x) + 1)
				}
				if !seen[hash] && s.ValueAt(s.Reach, b.Next) == 0 {
					seen[hash], stack = true, append(stack, slices.Clone(b.Next))
				}
			}
		}
	}
	for _, v := range s.domains.variables() {
		values := make([]int64, len(met))
		for i, state := range met {
			values[i] = state[v]
		}
		s.domains.add(v, values)
	}
	s.domains.states = s.domains.states.Or(s.Set(met))
}

// scramble is a bijection on words that destroys arithmetic structure: SplitMix64's output function.
func scramble(x uint64) uint64 {
	x = (x ^ x>>30) * 0xBF58476D1CE4E5B9
	x = (x ^ x>>27) * 0x94D049BB133111EB
	return x ^ x>>31
}

// assignedConstants lists the constants in its range that some command gives a variable.
func assignedConstants(m *model.Model, v int) []int64 {
	var values []int64
	for c := range commandsOf(m) {
		for _, b := range c.Branches {
			for _, a := range b.Assigns {
				x := int64(a.Value.Value.Float)
				if a.Var == v && a.Value.Op == model.OpConst && m.Vars[v].Low <= x && x <= m.Vars[v].High {
					values = append(values, x)
				}
			}
		}
	}
	return values
}
