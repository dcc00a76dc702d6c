package explore

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/pages"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/sparse"
)

// Generator gives the moves of packed states, with weights of type W. It serves one goroutine.
type Generator[W any] interface {
	// Expand adds a row to a batch for each move of a state; none if the state is to absorb.
	Expand(key []uint64, into *Batch[W]) error
	// Fork returns a generator for another goroutine.
	Fork() Generator[W]
}

// Batch receives the moves of some states.
type Batch[W any] struct {
	Keys    []uint64 // of the successors, by entry
	Weights []W      // by entry
	Rows    []uint32 // where each row's entries end
	Moves   []uint32 // by row: a label of the generator's choice
	Work    int64    // beyond that of the entries, in the units of plan.WorkPerEntry

	// Afford, unless nil, must be asked before a state gets very many entries.
	Afford func(entries float64) error
}

// EndRow ends a row after the entries so far.
func (b *Batch[W]) EndRow(move uint32) {
	b.Rows, b.Moves = append(b.Rows, uint32(len(b.Weights))), append(b.Moves, move)
}

func (b *Batch[W]) reset() {
	b.Keys, b.Weights, b.Rows, b.Moves, b.Work = b.Keys[:0], b.Weights[:0], b.Rows[:0], b.Moves[:0], 0
}

// ErrTooLarge is wrapped by the error for a search that outgrows its memory.
var ErrTooLarge = errors.New("the states do not fit in memory")

// Search lists the states that some reach, breadth first. It numbers them as one thread would.
//
// A round takes the next states in chunks. All cores expand these, and look the successors up.
// One thread then adds those that were not found, in their order.
type Search[W any] struct {
	Layout    *Layout
	Generator Generator[W]
	// Initial yields keys. It may yield nil, to count the work of looking for the next.
	Initial iter.Seq2[[]uint64, error]
	One     W         // the weight of the loop that a state without moves gets
	Collect func([]W) // receives the weights of the entries, in order
	Depth   int       // if positive, the states this far from the initial ones absorb

	MaxBytes int64
	// Watch, unless nil, sees the work so far, which does not depend on the threads. Its error ends the search.
	Watch func(work int64, states int) error
	// Alone, unless nil, says when the search should leave the other cores to others.
	Alone func() bool

	graph      Graph
	work       int64
	generators []Generator[W]
	chunks     []*chunk[W]
}

// Graph is what a search has found. Its matrix has a row for each move, and no weights.
type Graph struct {
	*States
	sparse.Matrix
	Initial   int      // so many states come first
	Absorbing []uint32 // the states that got a loop, whose move is 0
	Work      int64
}

// chunk is a batch with the numbers of its successors.
type chunk[W any] struct {
	Batch[W]
	choices   []uint32 // where each state's rows end
	absorbing []uint32
	hashes    []uint64
	cols      []uint32
	missing   []uint32 // the entries whose successors had no number
	err       error    // of the state after those in choices
	warmth    uint64
}

// StateError is an error of a generator, in a state of a graph whose earlier states are expanded.
type StateError struct {
	Graph *Graph
	State uint32
	Err   error
}

func (e *StateError) Error() string { return e.Err.Error() }
func (e *StateError) Unwrap() error { return e.Err }

// Run searches. An error of the generator comes as a *StateError.
func (s *Search[W]) Run(ctx context.Context) (_ *Graph, err error) {
	g := &s.graph
	defer func() {
		// Another builder may go on, and should find the memory free.
		if pages.Discard(g.slots); err != nil && !errors.As(err, new(*StateError)) {
			pages.Discard(g.keys)
			for _, array := range [][]uint32{g.Choices, g.Rows, g.Moves, g.Cols} {
				pages.Discard(array)
			}
		}
		g.slots = nil
	}()
	g.States, g.Choices, g.Rows = NewStates(s.Layout, nil), []uint32{0}, []uint32{0}
	g.Index()
	s.generators = make([]Generator[W], kernel.Workers())
	s.generators[0] = s.Generator
	nextLook := int64(0)
	look := func() error {
		if s.work < nextLook {
			return nil
		}
		nextLook = s.work + plan.WorkPerLook
		return s.afford(ctx, 0)
	}

	for key, err := range s.Initial {
		if s.work += plan.WorkPerInitialState; err == nil {
			err = look()
		}
		if err != nil {
			return nil, err
		}
		if key != nil {
			g.add(key, hash(key))
		}
	}
	g.Initial = g.Len()
	for done, depth, levelEnd := 0, 0, g.Initial; done < g.Len(); done = len(g.Choices) - 1 {
		if done == levelEnd {
			depth, levelEnd = depth+1, g.Len()
		}
		end := g.Len()
		if s.Depth > 0 {
			end = levelEnd
		}
		if err := s.round(ctx, done, end, s.Depth > 0 && depth == s.Depth); err != nil {
			return nil, err
		}
		if err := look(); err != nil {
			return nil, err
		}
	}
	g.Work = s.work
	return g, nil
}

// afford reports whether the search may go on, and take so many more entries.
func (s *Search[W]) afford(ctx context.Context, entries float64) error {
	g := &s.graph
	if s.Watch != nil {
		if err := s.Watch(s.work+int64(min(entries, 1e15)*plan.WorkPerEntry), g.Len()); err != nil {
			return err
		}
	}
	size := plan.Size{States: float64(g.Len()), Rows: float64(len(g.Rows)), Entries: float64(len(g.Cols)) + entries}
	if size.Entries > math.MaxInt32 || size.ExploredBytes(s.Layout.Width, entries) > float64(s.MaxBytes) {
		return fmt.Errorf("%w: at least %d, with %.0f transitions or more", ErrTooLarge, g.Len(), size.Entries)
	}
	return context.Cause(ctx)
}

// round expands some of the states from lo up to hi.
func (s *Search[W]) round(ctx context.Context, lo, hi int, absorbing bool) error {
	size, count := plan.Round(lo, s.work)
	count = min((hi-lo+size-1)/size, count)
	for len(s.chunks) < count {
		s.chunks = append(s.chunks, &chunk[W]{Batch: Batch[W]{Afford: func(entries float64) error { return s.afford(ctx, entries) }}})
	}
	if count == 1 || s.Alone != nil && s.Alone() {
		for i, c := range s.chunks[:count] {
			s.expand(c, s.Generator, lo+i*size, min(hi, lo+(i+1)*size), absorbing)
		}
	} else {
		kernel.Tasks(count, func(worker, i int) {
			if s.generators[worker] == nil {
				s.generators[worker] = s.Generator.Fork()
			}
			s.expand(s.chunks[i], s.generators[worker], lo+i*size, min(hi, lo+(i+1)*size), absorbing)
		})
	}
	for _, c := range s.chunks[:count] {
		s.absorb(c)
		if c.err != nil {
			s.graph.Work = s.work
			return &StateError{&s.graph, uint32(len(s.graph.Choices) - 1), c.err}
		}
		if len(c.choices) < size {
			break // it ended early, so the later chunks do not follow on from it
		}
	}
	return nil
}

// expand fills a chunk with the states from lo on: up to hi, an error, or a limit on its entries.
func (s *Search[W]) expand(c *chunk[W], generator Generator[W], lo, hi int, absorbing bool) {
	states := s.graph.States
	c.reset()
	c.choices, c.absorbing, c.err = c.choices[:0], c.absorbing[:0], nil
	for state := uint32(lo); state < uint32(hi) && len(c.Weights) < plan.MaxChunkEntries; state++ {
		key, rows, entries := states.Key(state), len(c.Rows), len(c.Weights)
		if !absorbing {
			c.err = generator.Expand(key, &c.Batch)
		}
		if c.err != nil {
			c.Keys, c.Weights, c.Rows, c.Moves = c.Keys[:entries*len(key)], c.Weights[:entries], c.Rows[:rows], c.Moves[:rows]
			break
		}
		if len(c.Rows) == rows {
			c.Keys, c.Weights, c.absorbing = append(c.Keys, key...), append(c.Weights, s.One), append(c.absorbing, state)
			c.EndRow(0)
		}
		c.choices = append(c.choices, uint32(len(c.Rows)))
	}
	c.lookUp(states)
}

// lookUp numbers the successors that are known. It reads the slots of a few
// in a loop without branches first, in which the waits for memory overlap.
func (c *chunk[W]) lookUp(states *States) {
	const ahead = 64
	n, width := len(c.Weights), states.Width
	c.hashes, c.cols, c.missing = slices.Grow(c.hashes[:0], n)[:n], slices.Grow(c.cols[:0], n)[:n], c.missing[:0]
	for lo := 0; lo < n; lo += ahead {
		hi, warmth := min(lo+ahead, n), uint64(0)
		for i := lo; i < hi; i++ {
			c.hashes[i] = hash(c.Keys[i*width:][:width])
			warmth += states.slots[c.hashes[i]>>states.shift]
		}
		c.warmth = warmth
		for i := lo; i < hi; i++ {
			number := uint32(*states.slot(c.Keys[i*width:][:width], c.hashes[i]))
			if c.cols[i] = number - 1; number == 0 {
				c.missing = append(c.missing, uint32(i))
			}
		}
	}
}

// absorb numbers the new successors of a chunk, and appends its rows to the graph.
func (s *Search[W]) absorb(c *chunk[W]) {
	g, width := &s.graph, s.Layout.Width
	for _, i := range c.missing {
		c.cols[i] = g.add(c.Keys[int(i)*width:][:width], c.hashes[i])
	}
	for i := range c.choices {
		c.choices[i] += uint32(len(g.Moves))
	}
	for i := range c.Rows {
		c.Rows[i] += uint32(len(g.Cols))
	}
	g.Choices, g.Rows = pages.Append(g.Choices, c.choices...), pages.Append(g.Rows, c.Rows...)
	g.Moves, g.Cols = pages.Append(g.Moves, c.Moves...), pages.Append(g.Cols, c.cols...)
	g.Absorbing = append(g.Absorbing, c.absorbing...)
	s.Collect(c.Weights)
	s.work += c.Work + int64(len(c.cols)*(plan.WorkPerEntry+width))
}

// PathTo returns a shortest path to a state, as its states and the moves that lead to all but the first.
func (g *Graph) PathTo(state uint32) (states, moves []uint32) {
	// States are numbered as they are met, so the first row that leads to one is that of its parent.
	type arrival struct{ from, move uint32 }
	arrivals := make([]arrival, g.Initial, max(g.Initial, int(state)+1))
	for s := uint32(0); len(arrivals) <= int(state); s++ {
		for r, end := g.RowsOf(s); r < end; r++ {
			for _, t := range g.Successors(r) {
				if int(t) == len(arrivals) {
					arrivals = append(arrivals, arrival{s, g.Moves[r]})
				}
			}
		}
	}
	for ; int(state) >= g.Initial; state = arrivals[state].from {
		states, moves = append(states, state), append(moves, arrivals[state].move)
	}
	states = append(states, state)
	slices.Reverse(states)
	slices.Reverse(moves)
	return states, moves
}
