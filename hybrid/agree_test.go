package hybrid_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/dd/ddtest"
	"github.com/refract-mc/refract/hybrid"
	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/offset"
	"github.com/refract-mc/refract/internal/quantity"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/internal/symbolic"
	"github.com/refract-mc/refract/internal/symbolic/symbolictest"
	"github.com/refract-mc/refract/mtbdd"
	"github.com/refract-mc/refract/sparse"
)

type query = quantity.Query[dd.DD, mtbdd.Choices]

// A trial puts queries to the two symbolic engines, and to the sparse one, which shares no
// graph search, set-up or kernel with them.
type trial struct {
	*testing.T
	sys     *symbolic.System
	index   *offset.Index
	matrix  *sparse.Matrix
	state   dd.DD
	perMove []dd.DD
}

func newTrial(t *testing.T, sys *symbolic.System, state dd.DD, perMove []dd.DD) trial {
	index, err := offset.NewIndex(sys, sys.Reach)
	require.NoError(t, err)
	matrix, err := index.Extract(t.Context(), sys, sys.Reach)
	require.NoError(t, err)
	return trial{t, sys, index, matrix, state, perMove}
}

func (t trial) run() *solve.Run {
	return &solve.Run{Context: t.Context(), Epsilon: 1e-6, MaxSweeps: 1e5}
}

func (t trial) sparse(q query) (quantity.Classes[sparse.Bits], []float64) {
	engine := sparse.New(t.matrix, t.sys.Model.Kind == model.CTMC)
	var rewards []float64
	for s, reward := range t.index.Vector(t.state) {
		for row, end := t.matrix.RowsOf(uint32(s)); row < end; row++ {
			rewards = append(rewards, reward)
			if t.perMove != nil {
				rewards[row] += t.sys.ValueAt(t.perMove[t.matrix.Moves[row]], t.sys.Decode(t.index.Assignment(s)))
			}
		}
	}
	own := &quantity.Query[sparse.Bits, sparse.Bits]{
		Kind: q.Kind, Aim: q.Aim, Safe: t.index.Bits(q.Safe), Goal: t.index.Bits(q.Goal), Low: q.Low, High: q.High,
		Continuous: q.Continuous, Complement: q.Complement, Earning: sparse.Positive(rewards),
	}
	classes := quantity.Classify(engine, own)
	if engine.IsEmpty(classes.Unknown) {
		return classes, nil
	}
	x, _, err := quantity.Compute(t.run(), engine, own, classes, quantity.Inputs[sparse.Bits, []float64]{Rewards: &rewards, Focus: engine.Universe()})
	require.NoError(t, err)
	return classes, x
}

func (t trial) compare(q query, engine *mtbdd.Engine) {
	scope := t.sys.Manager.Scope()
	defer scope.Close()
	defer engine.Close()
	q.Continuous, q.Earning = t.sys.Model.Kind == model.CTMC, engine.Earning(t.state, t.perMove)
	about := fmt.Sprintf("kind %d, aim %d, [%v, %v], complement %v", q.Kind, q.Aim, q.Low, q.High, q.Complement)
	wantClasses, want := t.sparse(q)
	classes := quantity.Classify(engine, &q)
	require.Equal(t, wantClasses, quantity.Classes[sparse.Bits]{
		Unknown: t.index.Bits(classes.Unknown), One: t.index.Bits(classes.One), Infinite: t.index.Bits(classes.Infinite),
	}, about)
	if want == nil {
		return
	}
	rewards := engine.RowVector(t.state, t.perMove)
	x, accuracy, err := quantity.Compute(t.run(), engine, &q, classes, quantity.Inputs[dd.DD, *mtbdd.Vector]{Rewards: &rewards, Focus: t.sys.Reach})
	require.NoError(t, err, about)
	require.LessOrEqual(t, accuracy.Rel, 1.01e-6, about)
	got := t.index.Vector(engine.Diagram(x, classes.Unknown))
	for s := range wantClasses.Unknown.All() {
		require.InDelta(t, want[s], got[s], 2e-6*want[s], about)
	}
}

func queries(kind model.Kind, safe, goal dd.DD) (all []query) {
	aims, never := []graph.Aim{graph.Chain}, math.Inf(1)
	if kind == model.MDP {
		aims = []graph.Aim{graph.Min, graph.Max}
	}
	for _, aim := range aims {
		for _, q := range []query{
			{High: never}, {High: never, Complement: true}, {High: 3}, {Low: 1, High: 3}, {Low: 2, High: never},
			{Kind: quantity.Reach}, {Kind: quantity.Cumulative, High: 3}, {Kind: quantity.Total}, {Kind: quantity.LongRun},
		} {
			q.Aim, q.Safe, q.Goal = aim, safe, goal
			all = append(all, q)
		}
	}
	return all
}

func TestEnginesAgreeOnRandomModels(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			sys := symbolictest.Build(t, symbolictest.Random(random, []string{"dtmc", "ctmc", "mdp", "mdp"}[seed%4]), ddtest.Options())
			state, perMove, err := sys.Rewards(sys.Model.Rewards[0])
			require.NoError(t, err)
			if sys.Model.Kind != model.MDP {
				perMove = nil
			}
			trial := newTrial(t, sys, state, perMove)
			for _, q := range queries(sys.Model.Kind, symbolictest.Subset(sys, random, 0.9), symbolictest.Subset(sys, random, 0.1)) {
				trial.compare(q, hybrid.New(sys, sys.Reach, sys.Reach))
				trial.compare(q, mtbdd.New(sys, sys.Reach, sys.Reach))
			}
		})
	}
}

func TestHybridAgreesAcrossRangesAndStripes(t *testing.T) {
	for _, kind := range []string{"ctmc", "mdp"} {
		sys := symbolictest.Build(t, symbolictest.Queues(kind, 9, 2), dd.Options{})
		m := sys.Manager
		goal := sys.Reach.And(m.Var(0)).And(m.Var(2*sys.Bits - 2))
		trial := newTrial(t, sys, sys.Reach.And(m.Var(4)), nil)
		for _, q := range queries(sys.Model.Kind, sys.Reach.Diff(m.Var(8).And(m.Var(12))), goal)[:9] {
			trial.compare(q, hybrid.New(sys, sys.Reach, sys.Reach))
		}
	}
}
