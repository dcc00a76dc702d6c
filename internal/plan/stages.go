package plan

import (
	"fmt"
	"math"
)

// Engine names a way to store the matrix and the vectors.
type Engine string

// The engines.
const (
	AutoEngine Engine = ""
	Sparse     Engine = "sparse"
	Hybrid     Engine = "hybrid"
	MTBDD      Engine = "mtbdd"
)

// Choice is a setting that may be left to the planner.
type Choice uint8

// The choices.
const (
	Auto Choice = iota
	Always
	Never
)

// Settings are what the user has decided.
type Settings struct {
	Engine       Engine
	Bisimulation Choice
	Timed        TimedMethod
	// Factors on the work allowed to the graph analysis on diagrams, and to an attempt at bisimulation; 1 if zero.
	PreBudget, BisimBudget float64
}

// Features describe what is left of a query for an engine.
type Features struct {
	Size
	Nodes     int     // of the diagram of its states; 0 where there are no diagrams
	Extent    float64 // the most values that one variable has
	FreeBytes int64

	Chain, Continuous, Irreducible bool
	Unbounded, LongRun             bool
	Qualitative                    bool // only the graph is needed
	FromOneState                   bool // with a time bound
}

// Stage is one attempt at a query. If it gives up, the next stage follows.
type Stage struct {
	Lump   bool // the stage is an attempt at bisimulation, after which the sparse engine takes the quotient
	Engine Engine
	Reason string // for the log

	Tentative bool  // the log mentions it only if it succeeds
	Steps     int64 // it gives up after this work on diagrams, unless that is zero
	Patience  int   // or after so many sweeps on one system
	OnlyFront bool  // or rather than take every step in every state
}

const (
	// From hugeStates on, extraction takes seconds. If wellShared states share each node, the vectors may be small diagrams too.
	hugeStates = 1e7
	wellShared = 500
	// A trial of the mtbdd engine may cost about as much as the extraction that it could save, and a second at most.
	entriesPerTrialStep = 12
	maxTrialSteps       = 3e7
	trialSweeps         = 100

	// From regularStates on, a matrix leaves the cache, unless blocks of regularShare states repeat.
	regularStates = 1e5
	regularShare  = 100
	// A chain of this width at most is a strip. Sweeps need its length to cross it, and elimination the square of its width.
	stripWidth = 32

	// An engine that cannot eliminate states gets the sweeps that the sparse engine would give iteration.
	basePatience     = 200
	patiencePerState = 20
	maxPatience      = 1000
	// The mtbdd engine also gives up once it has cost as much as thousands of sweeps over arrays.
	baseDiagramSteps = 1e7
	stepsPerEntry    = 20

	// SquaredStates is the size of a chain up to which squaring its matrix always pays, and rounds less than many steps do.
	SquaredStates = 200
)

// Stages returns the attempts at a query, in order. The last one does not give up.
func Stages(f Features, s Settings) (stages []Stage) {
	automatic := s.Engine == AutoEngine && f.Nodes > 0
	if automatic && s.Bisimulation != Always && f.Unbounded && !f.LongRun && f.States >= hugeStates && f.shares(wellShared) {
		stages = append(stages, Stage{
			Engine: MTBDD, Reason: "the vectors are small as diagrams", Tentative: true,
			Steps: int64(min(f.Entries/entriesPerTrialStep, maxTrialSteps)), Patience: trialSweeps,
		})
	}
	// Only on diagrams can lumping cost less than one pass over the matrix.
	if s.Bisimulation == Always || automatic && f.MayLump(s) {
		stages = append(stages, Stage{Lump: true})
	}
	stage := f.engine(s)
	if stage.Engine == Sparse || !f.Fits(Sparse, f.FreeBytes) {
		return append(stages, stage)
	}

	if automatic && f.FromOneState {
		stages = append(stages, Stage{Engine: Sparse, Reason: "few of them are likely at any one time", Tentative: true, OnlyFront: true})
	}
	stage.Patience = int(min(basePatience+patiencePerState*f.States, maxPatience))
	if f.Chain { // for an MDP, the sparse engine has policy iteration too
		stage.Patience = max(stage.Patience, Crossing(int(f.States)))
	}
	if stage.Engine == MTBDD {
		stage.Steps = int64(baseDiagramSteps + stepsPerEntry*f.Entries)
	}
	return append(stages, stage, Stage{Engine: Sparse, Reason: "iteration is too slow, and the other methods need the explicit matrix"})
}

func (f Features) shares(states float64) bool { return f.States >= states*float64(f.Nodes) }

// engine returns the stage of the engine that suits a query, or has been asked for, or of the next that fits.
func (f Features) engine(s Settings) Stage {
	stage := Stage{Engine: Sparse, Reason: "the matrix fits in memory"}
	// Diagrams find bottom components one by one, so a chain that may have many goes to sparse.
	simple := f.Chain && (f.Continuous && !f.LongRun || f.Irreducible)
	strip := f.Unbounded && f.States <= stripWidth*f.Extent
	switch {
	case f.Nodes == 0:
		return Stage{Engine: Sparse, Reason: "the states are listed"}
	case s.Engine != AutoEngine:
		stage = Stage{Engine: s.Engine, Reason: "as requested"}
	case simple && !strip && f.States >= regularStates && f.shares(regularShare):
		stage = Stage{Engine: Hybrid, Reason: "a large chain whose matrix repeats itself"}
	}
	if stage.Engine == Sparse && !f.Fits(Sparse, f.FreeBytes) {
		stage = Stage{Engine: Hybrid, Reason: fmt.Sprintf("the sparse engine would need %.0f MiB", f.Bytes(Sparse)/(1<<20))}
	}
	if stage.Engine == Hybrid && !f.Fits(Hybrid, f.FreeBytes) {
		stage = Stage{Engine: MTBDD, Reason: fmt.Sprintf("arrays would need %.3g MiB", f.Bytes(Hybrid)/(1<<20))}
	}
	return stage
}

// Crossing returns the sweeps that a drift needs to cross a square grid of states several times.
// An iteration may show no progress for that long, and still be the best method.
func Crossing(states int) int { return int(8 * math.Sqrt(float64(states))) }

const (
	// A search on arrays reads about so many entries in the time of one step on diagrams.
	entriesPerSearchStep = 4
	// minSearchSteps is what preparing the arrays costs, however small they are.
	minSearchSteps = 20_000
)

// SearchSteps returns the work that a graph analysis of a whole model may take on diagrams
// before the sparse engine does it more quickly, or 0 if that engine will not be there to do it.
func SearchSteps(whole Size, freeBytes int64, s Settings) int64 {
	if s.Engine == Hybrid || s.Engine == MTBDD || !whole.Fits(Sparse, freeBytes) {
		return 0
	}
	return 1 + int64(factor(s.PreBudget)*(minSearchSteps+whole.Entries/entriesPerSearchStep))
}

// SearchedEntries returns how many entries searches on arrays may read in place of some steps on diagrams.
// That is enough for a few dozen passes over a matrix, however large it is.
func SearchedEntries(steps int64, entries int) int64 {
	const passes = 32
	return entriesPerSearchStep*steps + passes*int64(entries)
}

// ProductBytes returns the size of a product whose building takes as long as searching some entries does.
func ProductBytes(entries int64) int64 { return 2 * entries }

func factor(given float64) float64 {
	if given == 0 {
		return 1
	}
	return given
}

// BracketSteps is how many plain steps bound a value that could not be solved for.
const BracketSteps = 1000

// AffordableSteps returns the steps over so many entries that take a few hundredths of a second.
func AffordableSteps(entries float64) int { return int(2e7 / (entries + 1e3)) }
