package offset_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/dd/ddtest"
	"github.com/refract-mc/refract/internal/offset"
	"github.com/refract-mc/refract/internal/symbolic/symbolictest"
)

func TestIndexAgreesWithEvaluation(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	sys := symbolictest.Build(t, symbolictest.Queues("ctmc", 3, 6), dd.Options{Debug: true})
	m := sys.Manager
	for _, share := range []float64{0, 0.05, 0.5, 0.98, 1} {
		states := symbolictest.Subset(sys, random, share)
		index, err := offset.NewIndex(sys, states)
		require.NoError(t, err)
		require.EqualValues(t, sys.Count(states).Int64(), index.Len())
		for _, set := range []dd.DD{symbolictest.Subset(sys, random, 0.5), m.Var(0), m.Var(2*sys.Bits - 2), m.One()} {
			f := set.Times(m.Var(4).Plus(m.Constant(2)))
			vector, words := index.Vector(f), index.Bits(f)
			var want, got []int
			for i := range index.Len() {
				bits := index.Assignment(i)
				number, ok := index.Number(bits)
				require.True(t, ok)
				require.Equal(t, i, number)
				require.Equal(t, sys.ValueAt(f, sys.Decode(bits)), vector[i])
				if vector[i] != 0 {
					want = append(want, i)
				}
			}
			index.Each(set, func(i int) { got = append(got, i) })
			require.Equal(t, want, got)
			require.True(t, index.Set(words).Equal(set.And(states)))
			require.True(t, index.Diagram(set, func(i int) float64 { return vector[i] }).Equal(f.Times(states)))
		}
	}
}

func TestIndexRefusesTooManyStates(t *testing.T) {
	sys := symbolictest.Build(t, symbolictest.Queues("ctmc", 40, 3), dd.Options{})
	_, err := offset.NewIndex(sys, sys.Reach)
	var size *offset.SizeError
	require.ErrorAs(t, err, &size)
}

// dense adds up what a Matrix shows it.
type dense struct {
	t       *testing.T
	lo, hi  uint32
	weights []float64
	sums    map[[2]int]float64
	count   uint64
}

func (d *dense) Run(r offset.Run) {
	require.True(d.t, d.lo <= r.Row && r.Row+r.Len <= d.hi)
	for i := range r.Len {
		d.sums[[2]int{int(r.Row + i), int(r.Col + i)}] += d.weights[r.Code]
		d.count++
	}
}

func (d *dense) Tile(t *offset.Tile, row, col uint32) {
	runs := slices.Clone(t.Runs)
	for _, e := range t.Entries {
		runs = append(runs, offset.Run{Row: e.Row, Col: e.Col, Code: e.Code, Len: 1})
	}
	for _, r := range runs {
		require.True(d.t, t.FirstCol <= r.Col && r.Col+r.Len <= t.EndCol)
		d.Run(offset.Run{Row: row + r.Row, Col: col + r.Col, Code: r.Code, Len: r.Len})
	}
}

func TestMatrixAgreesWithProducts(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for round := range 60 {
		text := symbolictest.Random(random, []string{"dtmc", "ctmc", "mdp"}[round%3])
		sys := symbolictest.Build(t, text, ddtest.Options())
		states := symbolictest.Subset(sys, random, []float64{1, 0.8}[random.IntN(2)])
		active := symbolictest.Subset(sys, random, []float64{1, 0.8}[random.IntN(2)])
		opts := offset.Options{Active: []dd.DD{active}, NoLoops: round%2 == 0, CellSize: 1 << random.IntN(8)}
		index, err := offset.NewIndex(sys, states)
		require.NoError(t, err)
		matrix, err := index.NewMatrix(t.Context(), sys.Moves, opts)
		require.NoError(t, err)

		for i, move := range sys.Moves {
			got := &dense{t: t, weights: matrix.Weights, sums: map[[2]int]float64{}}
			for r := range len(matrix.Cuts) - 1 {
				got.lo, got.hi = matrix.Cuts[r], matrix.Cuts[r+1]
				require.LessOrEqual(t, got.hi-got.lo, opts.CellSize)
				matrix.Moves[i].Visit(got.lo, got.hi, got)
			}
			want := map[[2]int]float64{}
			for to := range index.Len() {
				column := sys.Singleton(sys.Decode(index.Assignment(to))).Multiply(move.Weights, move.Relation.Writes)
				for from, weight := range index.Vector(column.Times(active)) {
					at := [2]int{from, to}
					if weight != 0 && (from != to || !opts.NoLoops) {
						want[at] = weight
					}
				}
			}
			require.Equal(t, want, got.sums, text)
			require.Equal(t, got.count, matrix.Moves[i].Entries)
		}
	}
}
