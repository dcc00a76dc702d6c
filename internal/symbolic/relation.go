package symbolic

import (
	"fmt"

	"github.com/refract-mc/refract/dd"
)

// relation is a set or a weighting of pairs of states that differ only in the written variables.
type relation struct {
	pairs  dd.DD
	writes varSet
}

// weighted is a set of pairs with a positive weight for each.
type weighted struct {
	relation
	weights   dd.DD
	roundings int     // the most that a weight has
	least     float64 // see leastWeight; set only for the factors of a product
}

func weightedBy(weights dd.DD, writes varSet) weighted {
	return weighted{relation: relation{weights.NonZero(), writes}, weights: weights}
}

// widen spells out that a relation leaves further variables as they are.
func (e *encoding) widen(r relation, writes varSet) dd.DD {
	extra := writes.minus(r.writes)
	if len(extra) == 0 || r.pairs.IsZero() {
		return r.pairs
	}
	return e.identity(extra).Times(r.pairs)
}

// merge combines relations, with Or for sets and Plus for weights.
func (e *encoding) merge(relations []relation, combine func(a, b dd.DD) dd.DD) relation {
	if len(relations) == 0 {
		return relation{pairs: e.manager.Zero()}
	}
	return fold(relations, func(a, b relation) relation {
		s := e.manager.Scope()
		defer s.Close()
		writes := a.writes.union(b.writes)
		return relation{s.Keep(combine(e.widen(a, writes), e.widen(b, writes))), writes}
	})
}

// synchronise joins relations that write different variables, with And for sets and Times for weights.
func synchronise(relations []relation, combine func(a, b dd.DD) dd.DD) relation {
	return fold(relations, func(a, b relation) relation {
		return relation{combine(a.pairs, b.pairs), a.writes.union(b.writes)}
	})
}

// unite joins the sets of pairs that have the same key, in the order of their first appearance.
func unite[K comparable](e *encoding, relations []relation, key func(relation) K) []relation {
	var groups [][]relation
	places := map[K]int{}
	for _, r := range relations {
		k := key(r)
		if _, ok := places[k]; !ok {
			places[k] = len(groups)
			groups = append(groups, nil)
		}
		groups[places[k]] = append(groups[places[k]], r)
	}
	united := make([]relation, len(groups))
	for i, group := range groups {
		united[i] = e.merge(group, dd.DD.Or)
	}
	return united
}

func byWrites(r relation) string { return fmt.Sprint([]int(r.writes)) }

func (e *encoding) export(r relation) dd.Relation {
	return dd.Relation{Pairs: r.pairs, Writes: e.cube(r.writes, rowLevel)}
}

// sources returns the states in which a set of pairs starts.
func (e *encoding) sources(r relation) dd.DD {
	return r.pairs.Exists(e.cube(r.writes, columnLevel))
}
