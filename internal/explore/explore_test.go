package explore

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/model/modeltest"
)

const ring = `ctmc
module a x : [0..5];
	[] x=0 -> 0.1 : (x'=1) + 0 : (x'=9);
	[] x=1 & y<2 -> y+1 : (x'=2) + 2 : (x'=0);
	[] x>=2 & x<5 -> x : (x'=x+1);
	[] y=2 -> 1/3 : (x'=0);
	[s] x<2 -> 0.2 : (x'=y) + 3 : true;
	[s] x=0 | x=5 -> (x'=3);
endmodule
module b y : [0..2];
	[s] true -> 0.1 : (y'=mod(x+y+1,3));
	[] y>0 -> y : (y'=y-1);
endmodule
rewards x=0 : 0.1; y=0 : 0.2; [s] true : x+1; endrewards`

func list[W any](t *testing.T, x *Of[W], s model.State) (lines []string) {
	moves, err := x.Moves(s)
	require.NoError(t, err)
	for _, move := range moves {
		lines = append(lines, fmt.Sprint(move.Action, move.Branches))
	}
	return lines
}

func TestMovesMultiplyAndReadTheOldState(t *testing.T) {
	m := modeltest.Model(t, ring)
	assert.Equal(t, []string{"[{1/10 [1 0]}]", "s[{1/50 [0 1]} {3/10 [0 1]}]", "s[{1/10 [3 1]}]"}, list(t, NewExact(m, Options{}), model.State{0, 0}))
	assert.Equal(t, []string{"[{3 [4 2]}]", "[{0.3333333333333333 [0 2]}]", "[{2 [3 1]}]"}, list(t, New(m, Options{}), model.State{3, 2}))
}

// Guards that are alike but for their numbers make a deep dispatcher, and the others make tables and tests.
func TestDispatchFindsTheEnabledCommands(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	terms := []string{"x=%d", "x>=%d", "x<%d", "y=mod(%d,7)", "y!=mod(%d,7)", "(y<2|y=mod(%d,7))", "b|%d<0", "z=%d", "x+y<%d", "!b&%d>=0"}
	for _, commands := range []int{1, 5, 70, 300, 1500} {
		var text strings.Builder
		for i := range commands {
			guard := fmt.Sprint("x=", random.IntN(200))
			if i%8 == 0 {
				guard = "true"
			}
			for range random.IntN(3) {
				guard += " & (" + fmt.Sprintf(terms[random.IntN(len(terms))], random.IntN(200)) + ")"
			}
			fmt.Fprintf(&text, "[] %s -> %d:true;\n", guard, i+1)
		}
		m := modeltest.Model(t, "ctmc module m x:[0..199]; y:[0..6]; b:bool; z:int;\n"+text.String()+"endmodule")
		x := New(m, Options{})
		for range 300 {
			s := model.State{random.Int64N(200), random.Int64N(7), random.Int64N(2), random.Int64N(300) - 50}
			var want, got []float64
			for i, c := range m.Events[0].Parts[0].Commands {
				if holds, _ := model.Eval(c.Guard, s); holds != 0 {
					want = append(want, float64(i+1))
				}
			}
			moves, err := x.Moves(s)
			require.NoError(t, err)
			for _, move := range moves {
				got = append(got, move.Branches[0].Weight)
			}
			require.Equal(t, want, got)
		}
	}
}

func TestAStepAllocatesNothing(t *testing.T) {
	x, s := New(modeltest.Model(t, ring), Options{}), model.State{1, 1}
	assert.Zero(t, testing.AllocsPerRun(10, func() { _, _ = x.Moves(s) }))
}

func TestRewardsAddUp(t *testing.T) {
	m := modeltest.Model(t, ring)
	x := NewExact(m, Options{})
	state, err := x.StateReward(m.Rewards[0], model.State{0, 0})
	require.NoError(t, err)
	assert.Equal(t, "3/10", state.String())
	for action, want := range map[string]string{"s": "5", "": "0"} {
		earned, err := x.TransitionReward(m.Rewards[0], model.State{4, 0}, action)
		require.NoError(t, err)
		assert.Equal(t, want, earned.RatString())
	}
	m = modeltest.Model(t, ring+" rewards true : 1; true : -x; endrewards")
	_, err = New(m, Options{}).StateReward(m.Rewards[1], model.State{3, 0})
	assert.ErrorContains(t, err, "the reward is negative (-2) in state (x=3,y=0)")
}

func TestFaults(t *testing.T) {
	for commands, want := range map[string]string{
		"[] true -> (x'=x-1);":                  "m:2:13: the update sets x to -1, which is out of range [0..1], in state (x=0)",
		"[] true -> 0.5 : true + 0.499 : true;": "sum to 0.999",
		"[] true -> 2 : true + x-1 : true;":     "negative",
		"[] true -> x/x : true;":                "NaN",
		"[] mod(1,x)=0 -> true;":                "m:2:4: mod by",
		"[blocked] mod(1,x)=0 -> true;":         "mod by",
		"[blocked] true -> 1/x : (x'=2);":       "",
		"[] x>0 & mod(1,x)=0 -> true;":          "",
		"[] true -> x : (x'=2) + 1-x : true;":   "",
		"[] true -> 0.99999999 : (x'=1);":       "",
	} {
		m := modeltest.Model(t, "dtmc module n [blocked] false -> true; endmodule module m x : [0..1];\n"+commands+" endmodule")
		err, exactErr := New(m, Options{}).Fault(model.State{0}), NewExact(m, Options{}).Fault(model.State{0})
		assert.Equal(t, err == nil, exactErr == nil, commands)
		if want == "" {
			assert.NoError(t, err, commands)
		} else {
			assert.ErrorContains(t, err, want, commands)
		}
	}
}

func initial(t *testing.T, m *model.Model) (states []model.State) {
	for s, err := range New(m, Options{}).Initial() {
		require.NoError(t, err)
		states = append(states, s)
	}
	return states
}

func TestInitialStatesOfWideRanges(t *testing.T) {
	m := modeltest.Model(t, `module m x : [-1000000000..1000000000]; y : int; b : bool; endmodule
		init (x=-7 | x-1=999999998) & y>=-1000000000 & y<1000000000 & (y=x | false) & (b => x<0) endinit`)
	assert.Equal(t, []model.State{{-7, -7, 0}, {-7, -7, 1}, {999999999, 999999999, 0}}, initial(t, m))
}

func TestInitialStatesAgainstEnumeration(t *testing.T) {
	for _, condition := range []string{"true", "x=9", "x*y<-3", "x!=y & !(x>0)", "mod(x,3)=1 <=> y^2>3", "(x>0 ? y : -y)>=max(x,1)", "x/2=y | floor(y/3)=x"} {
		m := modeltest.Model(t, "module m x : [-4..4]; y : [-4..4]; endmodule init "+condition+" endinit")
		var want []model.State
		for i := range int64(81) {
			if holds, _ := model.Eval(m.Init, model.State{i/9 - 4, i%9 - 4}); holds != 0 {
				want = append(want, model.State{i/9 - 4, i%9 - 4})
			}
		}
		assert.Equal(t, want, initial(t, m), condition)
	}
}

func TestTheWalkerFollowsTheMoves(t *testing.T) {
	m, random := modeltest.Model(t, ring), rand.New(rand.NewPCG(1, 2))
	x, w := New(m, Options{}), NewWalker(m, Options{})
	require.NoError(t, w.Jump(model.State{0, 0}))
	expected, observed := map[[2]int64]float64{}, map[[2]int64]float64{}
	for range 50_000 {
		moves, err := x.Moves(slices.Clone(w.State()))
		require.NoError(t, err)
		total := 0.0
		for _, move := range moves {
			for _, b := range move.Branches {
				total += b.Weight
				expected[[2]int64(b.Next)] += b.Weight / w.Total()
			}
		}
		require.InEpsilon(t, total, w.Total(), 1e-12)
		w.Choose(random)
		require.NoError(t, w.Advance())
		observed[[2]int64(w.State())]++
	}
	for s, want := range expected {
		assert.InDelta(t, want, observed[s], 50+want/20, s)
	}
}

func BenchmarkMoves(b *testing.B) {
	x, s := New(modeltest.Model(b, ring), Options{}), model.State{1, 1}
	for b.Loop() {
		_, _ = x.Moves(s)
	}
}
