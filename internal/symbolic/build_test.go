package symbolic

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/dd/ddtest"
	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/model/modeltest"
)

// own opens a scope for the rest of a test, and checks for leaks at its end.
func own(t *testing.T, s *System) *System {
	scope := s.Manager.Scope()
	t.Cleanup(func() {
		scope.Close()
		require.NoError(t, s.Close())
	})
	return s
}

func build(t *testing.T, text string) *System {
	t.Helper()
	s, err := Build(t.Context(), modeltest.Model(t, text), Options{})
	require.NoError(t, err)
	return own(t, s)
}

func states(t *testing.T, s *System, condition string) dd.DD {
	t.Helper()
	set, err := s.Eval(modeltest.Property(t, s.Model, condition).Expr, s.Reach)
	require.NoError(t, err)
	return set
}

// row holds the weights of one choice, or of a chain's state, by printed successor.
type row map[string]float64

// choices holds the rows of one state.
type choices []row

// add starts a row, or in a chain continues the only one.
func (c *choices) add(kind model.Kind) row {
	if len(*c) == 0 || kind.Nondeterministic() {
		*c = append(*c, row{})
	}
	return (*c)[len(*c)-1]
}

// enumerate is the oracle: the rows of the reachable states, one state at a time.
func enumerate(m *model.Model) (reached []model.State, rows map[string]choices, err error) {
	x := explore.New(m, explore.Options{})
	rows = map[string]choices{}
	visit := func(state model.State) string {
		key := fmt.Sprint(state)
		if _, ok := rows[key]; !ok {
			rows[key], reached = nil, append(reached, slices.Clone(state))
		}
		return key
	}
	for state := range x.Initial() {
		visit(state)
	}
	for i := 0; i < len(reached); i++ {
		moves, err := x.Moves(reached[i])
		if err != nil {
			return nil, nil, err
		}
		var c choices
		for _, move := range moves {
			r := c.add(m.Kind)
			for _, b := range move.Branches {
				r[visit(b.Next)] += b.Weight
			}
		}
		if c == nil {
			c.add(m.Kind)[visit(reached[i])] = 1
		}
		rows[visit(reached[i])] = c
	}
	slices.SortFunc(reached, slices.Compare)
	return reached, rows, nil
}

func rowsOf(s *System, state model.State) (c choices) {
	defer s.Manager.Scope().Close()
	source := s.Singleton(state)
	for _, move := range s.Moves {
		if s.ValueAt(move.Enabled, state) != 0 {
			r, weights := c.add(s.Model.Kind), source.MultiplyTransposed(move.Weights, move.Relation.Writes)
			for _, next := range s.States(weights) {
				r[fmt.Sprint(next)] += s.ValueAt(weights, next)
			}
		}
	}
	return c
}

func requireAsExplored(t *testing.T, s *System) {
	t.Helper()
	reached, rows, err := enumerate(s.Model)
	require.NoError(t, err)
	require.Equal(t, reached, s.States(s.Reach))
	require.Equal(t, reached[0], s.First(s.Reach))
	var transitions, choiceCount int
	for _, state := range reached {
		want := rows[fmt.Sprint(state)]
		require.ElementsMatch(t, want, rowsOf(s, state), "state %v", state)
		for _, r := range want {
			transitions, choiceCount = transitions+len(r), choiceCount+1
		}
	}
	stateCount, _, gotTransitions, gotChoices, _ := s.Counts()
	require.Equal(t, fmt.Sprint(len(reached), transitions, choiceCount), fmt.Sprint(stateCount, gotTransitions, gotChoices))
}

func TestRandomModelsAgreeWithExploration(t *testing.T) {
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			m, err := modeltest.Resolve(randomModel(seed), model.Settings{})
			if err != nil {
				t.Skip(err) // a constant expression with a fault
			}
			options := Options{Image: []Image{Saturation, Saturation, Early, Monolithic}[seed%4]}
			if seed%10 == 0 {
				options.DD = ddtest.Options()
			}
			s, err := Build(t.Context(), m, options)
			if _, _, fault := enumerate(m); fault != nil {
				require.ErrorContains(t, err, " in state (")
				require.NotContains(t, err.Error(), "internal")
				require.NotContains(t, err.Error(), "reference")
				return
			}
			require.NoError(t, err)
			requireAsExplored(t, own(t, s))
		})
	}
}

func TestEveryOrderGivesTheSameSystem(t *testing.T) {
	m := modeltest.Model(t, `mdp
		global turn : [0..200];
		module a x : [0..3]; y : [0..300];
			[] x<3 & turn<2 -> 0.5:(x'=x+1) + 0.5:(turn'=turn+1);
			[go] x>0 -> (y'=x*x) & (x'=0);
		endmodule
		module b z : [0..400]; [go] z<3 -> (z'=z+1); [go] y>z -> (z'=y); endmodule`)
	options, err := Options{DD: dd.Options{CollectAlways: true}}.complete(m)
	require.NoError(t, err)
	rivals := newPlanner(m, newShapes(m.Vars)).rivals()
	require.NotEmpty(t, rivals)
	for _, o := range rivals {
		s := newToolkit(m, options).newSearch(o)
		require.NoError(t, s.try(t.Context(), s.run))
		require.NoError(t, s.try(t.Context(), s.finish))
		s.scaffold.release()
		requireAsExplored(t, own(t, s.System))
	}
}

// copies declares a row of variables and then their copies, for which that order is exponential.
func copies(n int) string {
	var b strings.Builder
	b.WriteString("mdp module m\n")
	for _, name := range []string{"x", "y"} {
		for i := range n {
			fmt.Fprintf(&b, "%s%d : bool;\n", name, i)
		}
	}
	for i := range n {
		fmt.Fprintf(&b, "[] !x%d -> (x%[1]d'=true) & (y%[1]d'=true);\n", i)
	}
	return b.String() + "endmodule"
}

func TestRaceEscapesABadOrder(t *testing.T) {
	s := build(t, copies(70))
	require.Equal(t, "1180591620717411303424", s.Count(s.Reach).String())
	require.Less(t, s.Reach.NodeCount(), 300)
	require.Equal(t, s.encoding.order, build(t, copies(70)).encoding.order)
}

func TestBuildStopsWhenToldOrOutOfMemory(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Build(ctx, modeltest.Model(t, copies(3)), Options{})
	require.ErrorIs(t, err, context.Canceled)

	_, err = Build(t.Context(), modeltest.Model(t, copies(400)), Options{DD: dd.Options{MaxBytes: 1}})
	require.IsType(t, &dd.MemoryError{}, err)
}

func TestWideRangesCostWhatTheirStructureCosts(t *testing.T) {
	const wide = "[0..1000000000]"
	for _, c := range []struct{ name, module, states string }{
		{"counter", "x : W; [] x<1000000000 -> (x'=x+1);", "1000000001"},
		{"chase", "x : W; y : W; [] x<1000000000 -> (x'=x+1); [] y<x -> (y'=y+1);", "500000001500000001"},
		{"copy", "x : W; y : W; [] x<1000000000 -> (x'=x+1) & (y'=x);", "1000000001"},
		{"clamped", "x : W; b : bool; [] true -> (x'=min(1000000000, x+(b ? 0 : 4))); [] x=0 -> (b'=true);", "250000002"},
		{"real bound", "x : W; [] x<0.25*2001 -> (x'=x+1);", "502"},
		{"product", "x : W init 1; y : W init 1; [] x*y<1000 -> (x'=10*x); [] x*y<1000 -> (y'=10*y);", "10"},
		{"square", "x : W; [] x*x<4000000 -> (x'=x+1);", "2001"},
		{"orbit", "x : W; [] true -> (x'=mod(21*x+7, 2048));", "2048"},
		{"conserved", "x : W init 5000; y : W; [] x*y<6000000 -> (x'=x-1) & (y'=y+1);", "2001"},
		{"epidemic", "x : W init 200; y : W init 1; [] x>0 & y>0 -> x*y/1e6:(x'=x-1)&(y'=y+1) + 1-x*y/1e6:(y'=y-1);", "20500"},
		{"weight as guard", "x : W; [] x<1000000000 -> max(0,1-x/64):(x'=x+1) + min(1,x/64):true;", "65"},
		{"guarded", "x : W; [] x<1000000000 -> (x'=x+1); [] x<9 & x*x=4 -> (x'=0);", "1000000001"},
		{"huge", "x : [0..4503599627370496] init 1; [] x<4503599627370496 -> (x'=2*x);", "53"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := build(t, "mdp module m "+strings.ReplaceAll(c.module, "W", wide)+" endmodule")
			require.Equal(t, c.states, s.Count(s.Reach).String())
			require.Less(t, s.Manager.Work(), int64(3_000_000))
		})
	}
}

func TestManyCommandsTakeNearLinearWork(t *testing.T) {
	work := func(n int) int64 {
		var b strings.Builder
		fmt.Fprintf(&b, "mdp module m x : [0..%d];\n", n)
		for i := range n {
			fmt.Fprintf(&b, "[] x=%d -> 0.5:(x'=%d) + 0.5:(x'=%d);\n", i, i+1, i*i%n)
		}
		s := build(t, b.String()+"endmodule")
		require.EqualValues(t, n+1, s.Count(s.Reach).Int64())
		return s.Manager.Work()
	}
	require.Less(t, work(2000), 20*work(250))
}

func TestFaultsShowAShortestPath(t *testing.T) {
	for _, c := range []struct{ commands, want string }{
		{"[up] true -> (x'=x+1); [jump] x=0 -> (x'=39);", "in state (x=40)\nA shortest path to that state:\n  0: (x=0)\n  1: [jump] (x=39)\n  2: [up] (x=40)"},
		{"[] true -> (x'=x+1);", "  9: [] (x=9)\n  ... 21 more steps\n  31: [] (x=31)"},
		{"[] x<3 -> (x<2 ? 1 : 0.9):(x'=x+1);", "sum to 0.9"},
		{"[] x<3 -> 2-x:(x'=x+1) + x-1:true;", "negative"},
		{"[] mod(5,2-x)<9 -> (x'=x+1);", "mod by"},
		{"[] x*9007199254740991>=0 -> (x'=x+1);", "overflow"},
	} {
		_, err := Build(t.Context(), modeltest.Model(t, "dtmc module m x : [0..40]; "+c.commands+" endmodule"), Options{})
		require.ErrorContains(t, err, c.want)
	}
}

func TestFaultsThatCannotHappenAreNone(t *testing.T) {
	requireAsExplored(t, build(t, `dtmc
		module m x : [0..5];
			[] x=0 | mod(4,x)=0 & x<4 -> (x'=x+2);
			[] x=1 -> 0.3:(x'=9);
			[] x=2 -> x-2:(x'=9) + 1:true;
			[blocked] true -> (x'=9);
		endmodule
		module n [blocked] false -> true; endmodule`))
}

func TestDeadlocks(t *testing.T) {
	const text = "ctmc module m x : [0..3]; [] x<3 -> 2-x:(x'=x+1); endmodule"
	s := build(t, text)
	require.Equal(t, []model.State{{2}}, s.States(s.Deadlocks))
	require.True(t, s.Moves[len(s.Moves)-1].Loop)
	require.True(t, s.Post(s.Deadlocks).Equal(s.Deadlocks))
	_, err := Build(t.Context(), modeltest.Model(t, text), Options{KeepDeadlocks: true})
	require.ErrorContains(t, err, "(x=2)")
}

func TestInitialBlocks(t *testing.T) {
	const module = "dtmc module m x : [0..1000000]; y : [0..1000000]; z : [0..2]; endmodule "
	s := build(t, module+"init x<9 & y<9 & x*y=6 endinit")
	require.EqualValues(t, 4*3, s.Count(s.Init).Int64())
	_, err := Build(t.Context(), modeltest.Model(t, module+"init z=3 endinit"), Options{})
	require.ErrorContains(t, err, "no state")
}

func TestPathsAndClosures(t *testing.T) {
	s := build(t, "mdp module m x : [0..9]; [step] x<9 -> (x'=x+1); [skip] x=1 -> (x'=6); endmodule")
	set := func(condition string) dd.DD { return states(t, s, condition) }
	require.True(t, s.Pre(set("x=6")).Equal(set("x=1|x=5")))
	require.True(t, s.Post(set("x=1|x=9")).Equal(set("x=2|x=6|x=9")))
	require.True(t, s.Forward(s.Init, set("x!=3 & x!=8")).Equal(set("x<3|x=6|x=7")))
	require.True(t, s.Backward(set("x=7"), set("x!=4")).Equal(set("x<2|x>4&x<8")))
	require.Equal(t, []explore.Arrival{{State: model.State{0}}, {Action: "step", State: model.State{1}}, {Action: "skip", State: model.State{6}}}, s.Path(s.Init, set("x>5"), s.Reach))
	require.Len(t, s.Path(set("x=2"), set("x=6"), set("x<6")), 5)
	require.Nil(t, s.Path(s.Init, set("x=6"), set("x!=1")))
}

func TestEvalAndRewards(t *testing.T) {
	s := build(t, `mdp module m x : [0..5000]; y : [0..5000];
			[a] x<70 -> (x'=x+1); [b] y<3 -> (y'=y+1);
		endmodule
		rewards "fine" true : x+y; y>0 : x/y; [a] true : 69-x; endrewards
		rewards "negative" [a] true : 68-x; endrewards
		rewards "infinite" x=1 : 1/y; endrewards`)
	require.EqualValues(t, 6, s.Count(states(t, s, "x<y")).Int64())
	_, err := s.Eval(modeltest.Property(t, s.Model, "mod(x,y)").Expr, s.Reach)
	require.ErrorContains(t, err, "(x=0,y=0)")

	state, perMove, err := s.Rewards(s.Model.Rewards[0])
	require.NoError(t, err)
	at := model.State{9, 2}
	require.Equal(t, 15.5, s.ValueAt(state, at))
	byAction := map[string]float64{}
	for i, move := range s.Moves {
		byAction[move.Action] = s.ValueAt(perMove[i], at)
	}
	require.Equal(t, map[string]float64{"a": 60, "b": 0, "": 0}, byAction)

	_, _, err = s.Rewards(s.Model.Rewards[1])
	require.ErrorContains(t, err, "negative (-1) in state (x=69,y=0)")
	_, _, err = s.Rewards(s.Model.Rewards[2])
	require.ErrorContains(t, err, "infinite")
}

const seeds = 100
