package symbolic

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/model/modeltest"
	"github.com/refract-mc/refract/internal/solve"
)

func requireWithin(t *testing.T, want *big.Rat, got, relative float64, about ...any) {
	t.Helper()
	off := new(big.Rat).Sub(new(big.Rat).SetFloat64(got), want)
	allowed := new(big.Rat).Mul(want, new(big.Rat).SetFloat64(relative))
	require.LessOrEqual(t, off.Abs(off).Cmp(allowed.Abs(allowed)), 0, about...)
}

// Each module of the chain has two commands, which either set its bit or clear it. So an entry
// of the product is a product of sums of normalised weights, which fractions compute directly.
func TestWeightErrorHoldsForEveryEntry(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	weights := []struct {
		set, clear string
		exact      func(n int64) (set, clear *big.Rat)
	}{
		{"0.333333", "0.666666", func(int64) (_, _ *big.Rat) { return big.NewRat(1, 3), big.NewRat(2, 3) }},
		{"0.1", "0.9", func(int64) (_, _ *big.Rat) { return big.NewRat(1, 10), big.NewRat(9, 10) }},
		{"n/7", "1-n/7", func(n int64) (_, _ *big.Rat) { return big.NewRat(n, 7), big.NewRat(7-n, 7) }},
		{"n*0.1*0.3", "1-n*0.03", func(n int64) (_, _ *big.Rat) { return big.NewRat(3*n, 100), big.NewRat(100-3*n, 100) }},
		{"n*1e-6", "1", func(n int64) (_, _ *big.Rat) { return big.NewRat(n, 1e6+n), big.NewRat(1e6, 1e6+n) }},
		{"1-pow(1-1e-9,n)", "pow(1-1e-9,n)", func(n int64) (_, _ *big.Rat) {
			stay := big.NewRat(1, 1)
			for range n {
				stay.Mul(stay, big.NewRat(1e9-1, 1e9))
			}
			return new(big.Rat).Sub(big.NewRat(1, 1), stay), stay
		}},
	}
	for range 40 {
		text, n := "dtmc", 1+r.Int64N(7)
		picks := make([][2]int, 1+r.IntN(4))
		for i := range picks {
			picks[i] = [2]int{r.IntN(len(weights)), r.IntN(len(weights))}
			text += fmt.Sprintf(" module m%d b%[1]d : bool;", i)
			for _, pick := range picks[i] {
				text += fmt.Sprintf("[go] true -> %s : (b%d'=true) + %s : (b%[2]d'=false);", weights[pick].set, i, weights[pick].clear)
			}
			text += "endmodule"
		}
		s := build(t, fmt.Sprintf("%s module last n : [0..9] init %d; endmodule", text, n))
		require.Less(t, s.WeightError, float64(20*len(picks))*solve.Ulp)
		from := s.First(s.Init)
		for _, to := range s.States(s.Reach) {
			want := big.NewRat(1, 1)
			for i, pick := range picks {
				sum := new(big.Rat)
				for _, k := range pick {
					set, clear := weights[k].exact(n)
					sum.Add(sum, []*big.Rat{clear, set}[to[i]])
				}
				want.Mul(want, sum)
			}
			requireWithin(t, want, rowsOf(s, from)[0][fmt.Sprint(to)], s.WeightError, text)
		}
	}
}

func TestTablesHaveTheRealValues(t *testing.T) {
	s := build(t, `ctmc module m x : [0..10]; w : [0..100000]; [] x<10 -> (x'=x+1) & (w'=3*x+3); endmodule`)
	for text, want := range map[string]int64{
		"x*0.1<=0.3": 4, "1-x/10-0.3=0": 1, "w*0.1=x*0.3": 11, "w<=x*0.1*30": 11, "w<x*0.1*30": 0, "floor(x*0.1/0.1)=x": 11,
		"pow(0.5,200*x)>0": 11, "log(pow(10,x),10)=x": 11, "w>=pow(x,0.5)*pow(9*x,0.5)": 11,
	} {
		assert.Equal(t, want, s.Count(states(t, s, text)).Int64(), text)
	}
	e := modeltest.Property(t, s.Model, "(x-3)*0.1*pow(0.5,110*x)").Expr
	where := states(t, s, "x>1")
	ids, meaning, err := s.EvalReal(e, where)
	require.NoError(t, err)
	assert.True(t, ids.NonZero().Equal(where))
	rounded, err := s.Eval(e, where)
	require.NoError(t, err)
	for _, state := range s.States(where) {
		want := big.NewRat(state[0]-3, 10)
		want.Quo(want, new(big.Rat).SetInt(new(big.Int).Lsh(big.NewInt(1), uint(110*state[0]))))
		got, _ := meaning(s.ValueAt(ids, state)).Rat()
		assert.Equal(t, want.String(), got.String())
		if state[0] < 10 {
			requireWithin(t, want, s.ValueAt(rounded, state), solve.Ulp)
		} else {
			assert.Equal(t, model.LeastWeight, s.ValueAt(rounded, state))
		}
	}
}

func TestUnderflowRemovesNoTransition(t *testing.T) {
	const text = `%s module a x : [0..2]; [go] x=0 -> %s : (x'=1) + 1-1e-200 : (x'=2); endmodule
		module b y : [0..2]; [go] y=0 -> %s : (y'=1) + 1-1e-200 : (y'=2); endmodule`
	s := build(t, fmt.Sprintf(text, "mdp", "1e-200", "1e-200"))
	assert.Equal(t, model.LeastWeight, rowsOf(s, model.State{0, 0})[0]["[1 1]"])
	assert.True(t, s.Underflowing().Equal(s.Init))
	assert.True(t, build(t, "ctmc module m x : bool; [] x -> 1e-300 : true; endmodule").Underflowing().IsZero())

	_, err := Build(t.Context(), modeltest.Model(t, fmt.Sprintf(text, "ctmc", "1e-400", "1e200")), Options{})
	assert.ErrorContains(t, err, "synchronises with one above 1")
}

func TestImproperOnlyWhereReachable(t *testing.T) {
	for guard, want := range map[string]bool{"x=0": true, "x=2": false} {
		text := strings.ReplaceAll("mdp module m x : [0..2]; [] GUARD -> 0.5 : (x'=1); [] x=0 -> 0.999999 : true; endmodule", "GUARD", guard)
		s, err := Build(t.Context(), modeltest.Model(t, text), Options{NoProbChecks: true})
		require.NoError(t, err)
		assert.Equal(t, want, own(t, s).Improper)
	}
}
