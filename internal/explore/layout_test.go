package explore

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/model/modeltest"
)

func randomVariables(random *rand.Rand) (vars []*model.Var) {
	ranges := [][2]int64{
		{0, 0}, {-7, -7}, {0, 1}, {-3, 4}, {-3, 5}, {0, 1<<32 - 1}, {-1 << 31, 1<<31 - 1}, {0, 1 << 32}, {0, 1023},
		{model.MaxInt - 2, model.MaxInt}, {model.MinInt, model.MinInt + 1}, {model.MinInt, model.MaxInt},
	}
	for range random.IntN(9) {
		r := ranges[random.IntN(len(ranges))]
		vars = append(vars, &model.Var{Type: model.Int, Low: r[0], High: r[1]})
	}
	return vars
}

// randomState favours the ends of the ranges, so that states often agree in their first variables.
func randomState(random *rand.Rand, vars []*model.Var) model.State {
	s := model.State{}
	for _, v := range vars {
		s = append(s, []int64{v.Low, v.High, v.Low + random.Int64N(v.High-v.Low+1)}[random.IntN(3)])
	}
	return s
}

func TestKeysHoldTheirStatesAndSortAsTheyDo(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 500 {
		vars := randomVariables(random)
		l := NewLayout(vars)
		for range 20 {
			a, b := randomState(random, vars), randomState(random, vars)
			key := l.Pack(nil, a)
			require.Len(t, key, l.Width)
			require.Equal(t, a, l.Unpack(model.State{}, key))
			require.Equal(t, slices.Compare(a, b), slices.Compare(key, l.Pack(nil, b)), "%v and %v", a, b)

			placed := make([]uint64, l.Width)
			for i, v := range vars {
				require.Equal(t, a[i], l.Value(key, i))
				word, bits := l.Place(i, a[i]-v.Low)
				placed[word] |= bits
			}
			require.Equal(t, key, placed)
		}
	}
}

func TestStatesAreFoundAndOrdered(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	for range 100 {
		vars := randomVariables(random)
		l := NewLayout(vars)
		var listed []model.State
		var keys []uint64
		find := func(s model.State) int {
			return slices.IndexFunc(listed, func(other model.State) bool { return slices.Equal(s, other) })
		}
		for range 60 {
			if s := randomState(random, vars); find(s) < 0 {
				listed, keys = append(listed, s), l.Pack(keys, s)
			}
		}
		states := NewStates(l, keys)
		_, _, repeated := states.Index()
		require.False(t, repeated)
		for range 60 {
			s := randomState(random, vars)
			number, found := states.Number(s)
			require.Equal(t, find(s) >= 0, found)
			require.True(t, !found || int(number) == find(s))
		}
		sorted := slices.SortedFunc(slices.Values(listed), slices.Compare)
		for i, number := range states.Order() {
			require.Equal(t, sorted[i], listed[number])
		}
	}
}

func TestUpdatesLeaveTheNeighboursInAWordAlone(t *testing.T) {
	m := modeltest.Model(t, `dtmc
		module a x : int; b : bool; fixed : [-4..-4]; n : [-5..5];
			[s] true -> 0.5 : (x'=-x) & (n'=-n) + 0.5 : (b'=!b) & (fixed'=-4) & (n'=-5); endmodule
		module c wide : [-2000000000..2000000000]; y : int;
			[s] true -> (wide'=-wide) & (y'=x); endmodule`)
	x := New(m, Options{})
	for _, value := range []int64{0, -1, 1 << 40, model.MaxInt, model.MinInt} {
		moves, err := x.Moves(model.State{value, 1, -4, 5, -2e9, 77})
		require.NoError(t, err)
		require.Len(t, moves, 1)
		require.Equal(t, []Branch[float64]{
			{0.5, model.State{-value, 1, -4, -5, 2e9, value}},
			{0.5, model.State{value, 0, -4, -5, 2e9, value}},
		}, moves[0].Branches)
	}
}
