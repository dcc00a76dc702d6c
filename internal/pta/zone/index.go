package zone

import "slices"

// leafSize is the number of zones that are quicker to scan than to split.
const leafSize = 8

// Index finds, among many different zones, the few that stand in some relation to one more. Each has a value.
// It is a list of k-d trees over the bounds, which are merged like the digits of a counter (Bentley and Saxe).
type Index[T any] struct {
	trees   []*tree[T]
	entries []entry[T] // too few for a tree

	// Steps counts the comparisons of zones that the index has made. Its user may reset it.
	Steps int
}

type entry[T any] struct {
	zone  *Zone
	value T
}

type tree[T any] struct {
	entries       []entry[T]
	tight, hull   *Zone    // the least and the greatest of each bound; the former is not canonical
	lower, higher *tree[T] // nil in a leaf
}

// Add adds a zone that is not yet there.
func (x *Index[T]) Add(z *Zone, value T) {
	x.entries = append(x.entries, entry[T]{z, value})
	if len(x.entries) < leafSize {
		return
	}
	run := x.entries
	for n := len(x.trees); n > 0 && len(x.trees[n-1].entries) <= len(run); n-- {
		run, x.trees = append(run, x.trees[n-1].entries...), x.trees[:n-1]
	}
	x.trees, x.entries = append(x.trees, x.grow(run)), nil
}

// grow splits some entries at the middle of the bound that varies most.
func (x *Index[T]) grow(entries []entry[T]) *tree[T] {
	x.Steps += len(entries)
	t := &tree[T]{entries: entries, tight: entries[0].zone.clone(), hull: entries[0].zone.clone()}
	low, high := t.tight.bounds, t.hull.bounds
	for _, e := range entries[1:] {
		for i, b := range e.zone.bounds {
			low[i], high[i] = min(low[i], b), max(high[i], b)
		}
	}
	if len(entries) <= leafSize {
		return t
	}
	spread, widest := func(i int) uint64 { return uint64(high[i] - low[i]) }, 0
	for i := range low {
		if spread(i) > spread(widest) {
			widest = i
		}
	}
	middle, count := low[widest]+Bound(spread(widest)/2), 0
	for i, e := range entries {
		if e.zone.bounds[widest] <= middle {
			entries[i], entries[count] = entries[count], e
			count++
		}
	}
	t.lower, t.higher = x.grow(entries[:count]), x.grow(entries[count:])
	return t
}

// search visits the entries, except those that skip rules out by their tightest and their loosest bounds.
func (x *Index[T]) search(skip func(tight, hull *Zone) bool, visit func(entry[T])) {
	scan := func(entries []entry[T]) {
		x.Steps += len(entries)
		for _, e := range entries {
			if !skip(e.zone, e.zone) {
				visit(e)
			}
		}
	}
	var descend func(*tree[T])
	descend = func(t *tree[T]) {
		x.Steps++
		switch {
		case skip(t.tight, t.hull):
		case t.lower == nil:
			scan(t.entries)
		default:
			descend(t.lower)
			descend(t.higher)
		}
	}
	for _, t := range x.trees {
		descend(t)
	}
	scan(x.entries)
}

// Crossing returns the values of the zones that overlap z, but neither include it nor lie in it; and perhaps of some that are disjoint.
func (x *Index[T]) Crossing(z *Zone) (values []T) {
	x.search(func(tight, hull *Zone) bool { return tight.Includes(z) || z.Includes(hull) || z.apart(hull) },
		func(e entry[T]) { values = append(values, e.value) })
	return values
}

// Above returns the values of the least zones that include z and are not z.
func (x *Index[T]) Above(z *Zone) (values []T) {
	var least []entry[T]
	x.search(func(tight, hull *Zone) bool {
		return !hull.Includes(z) || slices.ContainsFunc(least, func(e entry[T]) bool { return tight.Includes(e.zone) })
	}, func(e entry[T]) {
		if !z.Includes(e.zone) {
			least = append(slices.DeleteFunc(least, func(other entry[T]) bool { return other.zone.Includes(e.zone) }), e)
		}
	})
	for _, e := range least {
		values = append(values, e.value)
	}
	return values
}
