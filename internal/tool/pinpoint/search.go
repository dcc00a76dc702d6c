// Package pinpoint finds the smallest parts of a model or a program that spoil a result.
//
// One search, delta debugging, serves three subjects, each of which only says whether a
// subset of its parts fails: a model checked in this process with noise at some of its
// operations (Model), any program that a pair of scripts runs and judges (Scripts), and
// a model cut down to some of its commands (Commands). Trials run in parallel, but what
// the search does next depends only on their verdicts and never on their order.
package pinpoint

import (
	"context"
	"slices"
)

// Set is a set of parts, given by their numbers in rising order.
type Set []int

// All returns the set of n parts.
func All(n int) Set {
	s := make(Set, n)
	for i := range s {
		s[i] = i
	}
	return s
}

// Without returns the parts of s that are not in other.
func (s Set) Without(other Set) Set {
	return slices.DeleteFunc(slices.Clone(s), func(i int) bool {
		_, found := slices.BinarySearch(other, i)
		return found
	})
}

// Pick returns the parts that a set stands for.
func Pick[T any](parts []T, s Set) []T {
	picked := make([]T, len(s))
	for i, n := range s {
		picked[i] = parts[n]
	}
	return picked
}

// Minimize is ddmin (Zeller and Hildebrandt). Given a set that fails, and that the empty set
// passes, it returns a subset that fails but passes without any one of its parts.
// That holds even where adding a part can mend a failure.
func (t *Tester) Minimize(ctx context.Context, failing Set) (Set, error) {
	chunks := []Set{failing}
	for len(chunks) < len(failing) {
		chunks = halve(chunks)
		i, err := t.firstFailing(ctx, len(chunks), func(i int) Set { return chunks[i] })
		if err != nil {
			return nil, err
		}
		if i >= 0 {
			failing, chunks = chunks[i], chunks[i:i+1]
			continue
		}
		for len(chunks) > 1 {
			i, err := t.firstFailing(ctx, len(chunks), func(i int) Set { return failing.Without(chunks[i]) })
			if err != nil {
				return nil, err
			}
			if i < 0 {
				break
			}
			// The chunks before i were needed a moment ago, so they are tried last.
			failing, chunks = failing.Without(chunks[i]), slices.Concat(chunks[i+1:], chunks[:i])
		}
	}
	return failing, nil
}

func halve(chunks []Set) []Set {
	var halves []Set
	for _, c := range chunks {
		halves = slices.AppendSeq(halves, slices.Chunk(c, (len(c)+1)/2))
	}
	return halves
}

// MinimizeAll is rddmin: it takes minimal failing sets out of the given parts, and
// passes each to found, until the rest passes. It returns that rest.
func (t *Tester) MinimizeAll(ctx context.Context, rest Set, found func(Set) error) (Set, error) {
	for len(rest) > 0 {
		if fails, err := t.Fails(ctx, rest); err != nil || !fails {
			return rest, err
		}
		minimal, err := t.Minimize(ctx, rest)
		if err != nil {
			return nil, err
		}
		if err := found(minimal); err != nil {
			return nil, err
		}
		rest = rest.Without(minimal)
	}
	return rest, nil
}
