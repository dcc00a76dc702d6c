package explore

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/model/modeltest"
	"github.com/refract-mc/refract/internal/plan"
)

// scrambler is a generator on one word, with irregular successors. Some states have no moves, and with
// bursts a few have more entries than a chunk takes. The weight of an entry is the key that it leads to.
type scrambler struct {
	size   uint64
	bursts bool
	broken func(key uint64) bool
}

func (g scrambler) rows(key uint64) (rows [][]uint64) {
	mixed := (key + 1) * 0x9e3779b97f4a7c15
	if key > 10 && mixed>>58 == 0 {
		return nil
	}
	for r := range 1 + mixed>>62 {
		rows = append(rows, []uint64{(key*key + r + 1) % g.size, (mixed >> 20 * (r + 1)) % g.size})
	}
	for i := uint64(0); g.bursts && key%5000 == 4999 && i <= plan.MaxChunkEntries; i++ {
		rows[0] = append(rows[0], (key+i%100)%g.size)
	}
	return rows
}

func (g scrambler) Fork() Generator[uint64] { return g }

func (g scrambler) Expand(key []uint64, into *Batch[uint64]) error {
	for move, row := range g.rows(key[0]) {
		into.Keys, into.Weights = append(into.Keys, row...), append(into.Weights, row...)
		into.EndRow(uint32(move))
	}
	if g.broken != nil && g.broken(key[0]) {
		return fmt.Errorf("state %d is broken", key[0])
	}
	return nil
}

// listing is a state space in plain slices.
type listing struct {
	keys, weights       []uint64
	choices, rows, cols []uint32
	distances           []int
}

const loopWeight = math.MaxUint64

// breadthFirst is the textbook search from the keys 0 and 1, with a queue and a map.
func (g scrambler) breadthFirst(depth int) listing {
	l := listing{keys: []uint64{0, 1}, choices: []uint32{0}, rows: []uint32{0}, distances: []int{0, 0}}
	numbers := map[uint64]uint32{0: 0, 1: 1}
	for s := 0; s < len(l.keys); s++ {
		rows := g.rows(l.keys[s])
		if rows == nil || depth > 0 && l.distances[s] == depth {
			l.cols, l.weights = append(l.cols, uint32(s)), append(l.weights, loopWeight)
			l.rows, rows = append(l.rows, uint32(len(l.cols))), nil
		}
		for _, row := range rows {
			for _, key := range row {
				if _, known := numbers[key]; !known {
					numbers[key], l.keys, l.distances = uint32(len(l.keys)), append(l.keys, key), append(l.distances, l.distances[s]+1)
				}
				l.cols, l.weights = append(l.cols, numbers[key]), append(l.weights, key)
			}
			l.rows = append(l.rows, uint32(len(l.cols)))
		}
		l.choices = append(l.choices, uint32(len(l.rows)-1))
	}
	return l
}

func (g scrambler) search(weights *[]uint64) *Search[uint64] {
	half := &model.Var{High: math.MaxUint32} // two of them make any word a key
	return &Search[uint64]{
		Layout: NewLayout([]*model.Var{half, half}), Generator: g, One: loopWeight, MaxBytes: math.MaxInt64,
		Initial: func(yield func([]uint64, error) bool) {
			_ = yield([]uint64{0}, nil) && yield(nil, nil) && yield([]uint64{1}, nil) && yield([]uint64{0}, nil)
		},
		Collect: func(more []uint64) { *weights = append(*weights, more...) },
	}
}

func forEachThreadCount(test func(threads int)) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, threads := range []int{1, 2, 7} {
		runtime.GOMAXPROCS(threads)
		test(threads)
	}
}

func TestSearchNumbersStatesAsOneQueueDoes(t *testing.T) {
	for _, c := range []struct {
		scrambler
		depth int
	}{{scrambler{size: 7}, 0}, {scrambler{size: 30_011}, 0}, {scrambler{size: 30_011}, 6}, {scrambler{size: 30_011, bursts: true}, 0}} {
		want := c.breadthFirst(c.depth)
		var works []int64
		forEachThreadCount(func(threads int) {
			var weights []uint64
			search := c.search(&weights)
			search.Depth = c.depth
			g, err := search.Run(t.Context())
			require.NoError(t, err)
			require.Equal(t, 2, g.Initial)
			require.True(t, slices.Equal(want.keys, g.keys), "the states on %d threads", threads)
			require.True(t, slices.Equal(want.choices, g.Choices) && slices.Equal(want.rows, g.Rows) && slices.Equal(want.cols, g.Cols), "the matrix on %d threads", threads)
			require.True(t, slices.Equal(want.weights, weights), "the weights on %d threads", threads)
			works = append(works, g.Work)
		})
		require.Len(t, slices.Compact(works), 1, "the work")
	}
}

func TestSearchReportsTheFirstBrokenStateWithAShortestPath(t *testing.T) {
	g := scrambler{size: 30_011}
	want := g.breadthFirst(0)
	const first = 20_000
	broken := map[uint64]bool{}
	for s := first; s < len(want.keys); s += 100 {
		broken[want.keys[s]] = true
	}
	g.broken = func(key uint64) bool { return broken[key] }
	forEachThreadCount(func(int) {
		_, err := g.search(new([]uint64)).Run(t.Context())
		var failure *StateError
		require.ErrorAs(t, err, &failure)
		require.EqualValues(t, first, failure.State)

		states, moves := failure.Graph.PathTo(failure.State)
		require.Len(t, moves, want.distances[first])
		require.Less(t, states[0], uint32(2))
		for i, move := range moves {
			require.Contains(t, g.rows(want.keys[states[i]])[move], want.keys[states[i+1]])
		}
	})
}

func TestSearchStopsWhenItMust(t *testing.T) {
	endless := scrambler{size: 1 << 62}
	search := endless.search(new([]uint64))
	search.MaxBytes = 1 << 20
	_, err := search.Run(t.Context())
	require.ErrorIs(t, err, ErrTooLarge)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	search = endless.search(new([]uint64))
	search.Watch = func(_ int64, states int) error {
		if states > 1000 {
			cancel()
		}
		return nil
	}
	_, err = search.Run(ctx)
	require.ErrorIs(t, err, context.Canceled)
}

// Each thread has an explorer of its own, and a key has several words.
func TestAModelIsNumberedAlikeOnAnyNumberOfThreads(t *testing.T) {
	m := modeltest.Model(t, `mdp
		module a x : int; [] x>-29 -> 0.25 : (x'=x-1) + 0.75 : (x'=0); [s] true -> (x'=-29-x); endmodule
		module b y : int; [] y<29 -> (y'=y+1); [s] true -> 1/(y+2) : true + 1-1/(y+2) : (y'=0); endmodule
		module c = b [y=z] endmodule`)
	var first *Graph
	var firstWeights []float64
	forEachThreadCount(func(threads int) {
		x := New(m, Options{})
		var weights []float64
		search := Search[float64]{
			Layout: x.Layout, Generator: x, Initial: x.InitialKeys(), One: 1, MaxBytes: math.MaxInt64,
			Collect: func(more []float64) { weights = append(weights, more...) },
		}
		g, err := search.Run(t.Context())
		require.NoError(t, err)
		require.Equal(t, 30*30*30, g.Len())
		if first == nil {
			first, firstWeights = g, weights
		}
		require.True(t, slices.Equal(first.keys, g.keys) && slices.Equal(first.Cols, g.Cols) && slices.Equal(first.Moves, g.Moves), "on %d threads", threads)
		require.True(t, slices.Equal(firstWeights, weights), "on %d threads", threads)
		require.Equal(t, first.Work, g.Work, "on %d threads", threads)
	})
}
