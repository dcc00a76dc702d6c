package plan

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// forEachQuery draws queries of every size, from a few states to far more than any memory holds.
func forEachQuery(test func(Features, Settings)) {
	random := rand.New(rand.NewPCG(3, 5))
	upTo := func(most float64) float64 { return math.Floor(math.Pow(most, random.Float64())) }
	coin := func() bool { return random.IntN(2) == 0 }
	for range 20_000 {
		f := Features{
			FreeBytes: int64(upTo(1e12)), Chain: coin(), Continuous: coin(), Irreducible: coin(),
			Unbounded: coin(), LongRun: coin(), Qualitative: coin(), FromOneState: coin(),
		}
		f.States = upTo(1e13)
		f.Rows, f.Extent = f.States*upTo(4), upTo(f.States)
		f.Entries = f.Rows * upTo(1000)
		if random.IntN(4) > 0 {
			f.Nodes = int(upTo(1e6))
		}
		test(f, Settings{
			Engine:       []Engine{AutoEngine, AutoEngine, Sparse, Hybrid, MTBDD}[random.IntN(5)],
			Bisimulation: []Choice{Auto, Always, Never}[random.IntN(3)],
		})
	}
}

func mayGiveUp(s Stage) bool {
	return s.Lump || s.Tentative || s.Steps != 0 || s.Patience != 0 || s.OnlyFront
}

func TestOnlyTheLastStageNeverGivesUp(t *testing.T) {
	forEachQuery(func(f Features, s Settings) {
		stages := Stages(f, s)
		require.NotEmpty(t, stages)
		for i, stage := range stages {
			require.Equal(t, i < len(stages)-1, mayGiveUp(stage), "stage %d of %+v", i, stages)
			require.True(t, stage.Steps >= 0 && stage.Patience >= 0, "%+v", stage)
			require.True(t, stage.Lump || stage.Engine != AutoEngine && stage.Reason != "", "%+v", stage)
		}
	})
}

func TestListedStatesGoToTheSparseEngine(t *testing.T) {
	forEachQuery(func(f Features, s Settings) {
		f.Nodes = 0
		for _, stage := range Stages(f, s) {
			require.True(t, stage.Lump || stage.Engine == Sparse, "%+v", stage)
		}
	})
}

func TestNoStageTurnsDiagramsIntoArraysThatDoNotFit(t *testing.T) {
	forEachQuery(func(f Features, s Settings) {
		for _, stage := range Stages(f, s) {
			if f.Nodes > 0 && !stage.Lump && stage.Engine != MTBDD {
				require.True(t, f.Fits(stage.Engine, f.FreeBytes), "%+v for %+v", stage, f)
			}
		}
	})
}

func TestTheRequestedEngineComesFirstIfItFits(t *testing.T) {
	forEachQuery(func(f Features, s Settings) {
		if f.Nodes > 0 && s.Engine != AutoEngine && (s.Engine == MTBDD || f.Fits(s.Engine, f.FreeBytes)) {
			engines := slices.DeleteFunc(Stages(f, s), func(stage Stage) bool { return stage.Lump })
			require.Equal(t, s.Engine, engines[0].Engine, "%+v", f)
		}
	})
}

func TestBisimulationIsAsRequested(t *testing.T) {
	forEachQuery(func(f Features, s Settings) {
		stages := Stages(f, s)
		switch s.Bisimulation {
		case Always:
			require.True(t, stages[0].Lump)
			require.Zero(t, f.Lumping(s, 0), "it has no limit")
		case Never:
			require.False(t, f.MayLump(s) || slices.ContainsFunc(stages, func(stage Stage) bool { return stage.Lump }))
		}
	})
}

// A limit of zero would be none at all.
func TestUnaskedLumpingHasLimitsThatGrowWithTheCostOfSolving(t *testing.T) {
	forEachQuery(func(f Features, s Settings) {
		s.Bisimulation = Auto
		first, later := f.Lumping(s, 0), f.Lumping(s, f.FirstRetry())
		require.True(t, first.Trial > 0 && first.MaxBlocks > 0 && (first.Budget > 0 || f.Nodes == 0), "%+v for %+v", first, f)
		require.GreaterOrEqual(t, later.Trial, first.Trial)
	})
}

func TestAGraphAnalysisHasABudgetOnlyIfArraysCanTakeOver(t *testing.T) {
	forEachQuery(func(f Features, s Settings) {
		arrays := f.Fits(Sparse, f.FreeBytes) && (s.Engine == AutoEngine || s.Engine == Sparse)
		require.Equal(t, arrays, SearchSteps(f.Size, f.FreeBytes, s) > 0, "%+v", f)
	})
}

func TestEveryRoundExpandsAState(t *testing.T) {
	for _, expanded := range []int{0, 1, 2, 1000, math.MaxInt32} {
		for _, work := range []int64{0, 1, 1e5, 1e9, 1e18} {
			states, chunks := Round(expanded, work)
			require.True(t, states >= 1 && chunks >= 1, "%d chunks of %d states after %d states and the work %d", chunks, states, expanded, work)
		}
	}
}
