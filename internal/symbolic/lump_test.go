package symbolic

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/model/modeltest"
	"github.com/refract-mc/refract/internal/prime"
)

// signature describes a state's moves over blocks, in exact arithmetic. Block -1 takes the reward.
func signature(s *System, request LumpRequest, state model.State, blocks map[string]int) string {
	defer s.Manager.Scope().Close()
	var rows []map[int]*big.Rat
	total := new(big.Rat)
	for i, move := range s.Moves {
		weights := s.Singleton(state).MultiplyTransposed(move.Weights, move.Relation.Writes)
		if weights.IsZero() {
			continue
		}
		if rows == nil || s.Model.Kind.Nondeterministic() {
			rows = append(rows, map[int]*big.Rat{})
		}
		add := func(block int, x float64) {
			r := rows[len(rows)-1]
			if r[block] == nil {
				r[block] = new(big.Rat)
			}
			r[block].Add(r[block], new(big.Rat).SetFloat64(x))
		}
		for _, next := range s.States(weights) {
			w := s.ValueAt(weights, next)
			add(blocks[fmt.Sprint(next)], w)
			add(-1, w*s.ValueAt(request.MoveRewards[i], state))
			total.Add(total, new(big.Rat).SetFloat64(w))
		}
	}
	var printed []string
	for _, r := range rows {
		for _, w := range r {
			if s.Model.Kind == model.DTMC {
				w.Quo(w, total)
			}
		}
		printed = append(printed, fmt.Sprint(r))
	}
	slices.Sort(printed)
	return strings.Join(slices.Compact(printed), "")
}

// naiveBlocks refines state by state. Blocks are numbered in the order of their first states.
func naiveBlocks(s *System, request LumpRequest, all []model.State) []int {
	blocks := map[string]int{}
	for before := 0; ; {
		var result []int
		numbers, next := map[string]int{}, map[string]int{}
		for _, state := range all {
			key := fmt.Sprint(blocks[fmt.Sprint(state)], ";")
			for _, f := range request.Observed {
				key += fmt.Sprint(s.ValueAt(f, state), ";")
			}
			if s.ValueAt(request.Active, state) != 0 {
				key += signature(s, request, state, blocks)
			}
			if _, ok := numbers[key]; !ok {
				numbers[key] = len(numbers)
			}
			next[fmt.Sprint(state)], result = numbers[key], append(result, numbers[key])
		}
		if len(numbers) == before {
			return result
		}
		blocks, before = next, len(numbers)
	}
}

func TestLumpFindsTheCoarsestBisimulation(t *testing.T) {
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			m, err := modeltest.Resolve(randomModel(seed), model.Settings{})
			if err != nil {
				t.Skip(err)
			}
			s, err := Build(t.Context(), m, Options{})
			if err != nil {
				t.Skip(err)
			}
			goal := states(t, own(t, s), `"goal"`)
			stateRewards, moveRewards, err := s.Rewards(m.Rewards[0])
			require.NoError(t, err)
			request := LumpRequest{States: s.Reach, Active: s.Reach.Diff(goal), Observed: []dd.DD{stateRewards}, MoveRewards: moveRewards}
			q := s.Lump(request)

			all := s.States(s.Reach)
			var got []int
			numbers := map[float64]int{}
			for _, state := range all {
				b := s.ValueAt(q.Blocks, state)
				if _, ok := numbers[b]; !ok {
					numbers[b] = len(numbers)
				}
				got = append(got, numbers[b])
			}
			require.Equal(t, naiveBlocks(s, request, all), got)
			require.Len(t, numbers, q.Size)
			requireRowsOfRepresentatives(t, s, q, request.Active)
		})
	}
}

func requireRowsOfRepresentatives(t *testing.T, s *System, q *Quotient, active dd.DD) {
	t.Helper()
	blockOf := map[string]string{}
	for _, state := range s.States(s.Reach) {
		blockOf[fmt.Sprint(state)] = fmt.Sprint(model.State{int64(s.ValueAt(q.Blocks, state)) - 1})
	}
	for b, state := range q.States {
		require.EqualValues(t, b+1, s.ValueAt(q.Blocks, state))
		var want, got choices
		for row, end := q.Matrix.RowsOf(uint32(b)); row < end; row++ {
			r := got.add(s.Model.Kind)
			for i, col := range q.Matrix.Successors(row) {
				r[fmt.Sprint(model.State{int64(col)})] += q.Matrix.Weights[int(q.Matrix.Rows[row])+i]
			}
		}
		if s.ValueAt(active, state) != 0 {
			for _, original := range rowsOf(s, state) {
				r := want.add(s.Model.Kind)
				for next, weight := range original {
					r[blockOf[next]] += weight
				}
			}
		}
		require.ElementsMatch(t, want, got)
	}
}

// coins toss all at once, which makes the matrix dense.
func coins(n int) string {
	text := "dtmc module c0 x0 : [0..1]; [toss] x0=0 -> 0.5:(x0'=1) + 0.5:true; [toss] x0=1 -> true; endmodule\n"
	all := "x0=1"
	for i := 1; i < n; i++ {
		text += fmt.Sprintf("module c%d = c0 [x0=x%[1]d] endmodule\n", i)
		all += fmt.Sprintf("&x%d=1", i)
	}
	return text + `label "all" = ` + all + ";"
}

func TestLumpCountsSymmetricComponents(t *testing.T) {
	s := build(t, coins(12))
	request := LumpRequest{States: s.Reach, Active: s.Reach, Observed: []dd.DD{states(t, s, `"all"`)}}
	require.Equal(t, 13, s.Lump(request).Size)
	require.ErrorIs(t, s.Manager.Try(t.Context(), 10, func() { s.Lump(request) }), dd.ErrBudget)
	request.Trial, request.Budget = 100, 100
	require.Nil(t, s.Lump(request))
	request.Trial = 1e7
	require.Equal(t, 13, s.Lump(request).Size)
	request.MaxBlocks = 12
	require.Nil(t, s.Lump(request))
}

func TestTimedLumpIgnoresJumpsWithinBlocks(t *testing.T) {
	s := build(t, `ctmc module a x : [0..2]; [] x<2 -> 1:(x'=x+1); endmodule
		module b y : [0..9]; [] y<9 -> y+1:(y'=y+1); endmodule label "goal" = x=2;`)
	request := LumpRequest{States: s.Reach, Active: s.Reach, Observed: []dd.DD{states(t, s, `"goal"`)}}
	require.Greater(t, s.Lump(request).Size, 20)
	request.Timed = true
	require.Equal(t, 3, s.Lump(request).Size)
}

func TestDenseProductEqualsSymbolic(t *testing.T) {
	s := build(t, coins(5)+" module other y : [0..2]; [] y<2 & x3=1 -> 0.3:(y'=y+1) + 0.7:(y'=0); endmodule")
	s.field = newField(s.Manager, prime.Random())
	all := s.States(s.Reach)
	vector := s.Vector(all, func(int) float64 { return terminalOf(s.field.Draw()) })
	for _, move := range s.Moves {
		m := s.inField(move)
		want := vector.MultiplyIn(s.field.semiring, move.Weights.Map(s.field.residue), move.Relation.Writes)
		m.prefersDense = true
		require.True(t, want.Equal(m.multiply(vector)))
	}
}

func TestQuotientsOfVeryLongRowsStateTheirError(t *testing.T) {
	for n, tenths := range map[int]int64{20: 1, 70: 5} {
		text := fmt.Sprintf("dtmc const double p=0.%d; module c0 x0 : [0..1]; [toss] true -> p:(x0'=1) + 1-p:(x0'=0); endmodule", tenths)
		for i := 1; i < n; i++ {
			text += fmt.Sprintf(" module c%d = c0 [x0=x%[1]d] endmodule", i)
		}
		s := build(t, text)
		q := s.Lump(LumpRequest{States: s.Reach, Active: s.Reach, Observed: []dd.DD{states(t, s, "x7=1")}})
		require.Equal(t, []uint32{0, 1, 0, 1}, q.Matrix.Cols)
		require.Less(t, q.Matrix.WeightError, 1e-13)
		for i, weight := range q.Matrix.Weights {
			requireWithin(t, big.NewRat([]int64{10 - tenths, tenths}[i%2], 10), weight, q.Matrix.WeightError)
		}
	}
}

func TestLumpRepeatsWhateverIsDrawn(t *testing.T) {
	for _, kind := range []string{"dtmc", "mdp"} {
		var results []string
		for _, f := range []*prime.Field{prime.Random(), prime.Random(), prime.New(2177342782468422707)} {
			s := build(t, kind+coins(9)[len("dtmc"):]+" module other y : [0..5]; [] y<5 & x3=1 -> 0.3:(y'=y+1) + 0.7:(y'=0); endmodule")
			s.field = newField(s.Manager, f)
			q := s.Lump(LumpRequest{States: s.Reach, Active: s.Reach, Observed: []dd.DD{states(t, s, `"all" & y=5`)}})
			results = append(results, fmt.Sprint(s.Manager.Work(), q.States, q.Matrix))
		}
		require.Len(t, slices.Compact(results), 1)
	}
}
