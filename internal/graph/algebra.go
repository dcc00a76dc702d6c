// Package graph answers the questions about a model that need no numbers: where a
// probability is 0 or 1, and where a path can stay for ever.
//
// Each analysis is written once, over an Algebra of sets. Diagrams implement it with
// images and saturation, and the sparse engine with bit sets and searches. A chain
// counts as an MDP with one choice in each state, so its bottom components are its
// end components.
package graph

// Algebra operates on sets of states S and sets of choices C. No operation changes its
// arguments. Results that are diagrams belong to the caller's scope.
//
// A state may have no choices: it then lies at the rim of the part that a query needs.
type Algebra[S, C any] interface {
	// Universe returns all states.
	Universe() S
	And(a, b S) S
	Or(a, b S) S
	Diff(a, b S) S
	IsEmpty(a S) bool

	// Choices returns all choices of the given states.
	Choices(of S) C
	// Owners returns the states that have one of the given choices.
	Owners(of C) S
	// Without returns the choices in a that are not in b.
	Without(a, b C) C
	// Staying returns those of the given choices whose successors all lie in a set.
	Staying(of C, in S) C

	// Backward returns the least superset of to that holds every state
	// of which some choice in by has a successor in it.
	Backward(to S, by C) S
	// Attract returns the least superset of to that holds every owner of by
	// of which each choice in by has a successor in it.
	Attract(to S, by C) S
	// Cyclic returns those choices in by whose successors all lie in their owner's
	// strongly connected component, in the graph that by spans. It may leave out
	// further choices that belong to no end component of by.
	Cyclic(by C) C
}

// Incremental is an Algebra in which a step of PossiblyWithin can cost as little as what it changes.
type Incremental[S, C any] interface {
	PossiblyWithin(aim Aim, target, fixed S, by C, steps int64) S
}
