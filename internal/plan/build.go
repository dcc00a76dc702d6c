package plan

// Road is a way from a model's text to its state space.
type Road uint8

// The roads.
const (
	EitherRoad Road = iota // whichever gets there first
	SymbolicRoad
	ExplicitRoad
)

// The work of building. A unit is one look-up in a small table, which takes a few nanoseconds.
const (
	// WorkPerEntry is for making a successor, finding it in the hash table and storing the entry.
	WorkPerEntry = 30
	// WorkPerInitialState is for one step of the search for initial states.
	WorkPerInitialState = 100
	// WorkPerGuard is for the part of a guard that no dispatcher takes.
	WorkPerGuard = 4
	// WorkPerLook is the work between two looks at the rival, the memory and the context.
	WorkPerLook = 100_000
)

// TranslationWork returns the least that the symbolic builder takes for a model with so many variables
// and branches, before its first step. The explicit builder does that much alone.
func TranslationWork(variables, branches int) int64 {
	const tables, perVariable, perBranch = 300_000, 1200, 500
	return int64(tables + perVariable*variables + perBranch*branches)
}

// DiagramWork returns the work of some steps on diagrams. A step takes as long as an entry does while the tables fit
// in the cache. Later it misses that, and other orders of the variables are tried beside it. With these rates the
// builders count at about the same speed, so the winner seldom waits for the loser to catch up.
func DiagramWork(steps int64) int64 {
	const cachedSteps, perStep, perLaterStep = 2_000_000, 30, 90
	return perStep*min(steps, cachedSteps) + perLaterStep*max(steps-cachedSteps, 0)
}

// LeastWork returns what the explicit builder takes at least for a model of this size.
func (s Size) LeastWork(variables int) float64 {
	return s.Entries*WorkPerEntry + s.States*float64(variables)
}

// The rounds of a search.
const (
	// chunkWork makes a chunk's successors fit in the second-level cache.
	chunkWork = 100_000
	// roundChunks is enough to balance the cores. More would let more new states be met twice in one round.
	roundChunks = 32
	// MaxChunkEntries ends a chunk early where states have far more successors than those before them.
	MaxChunkEntries = 1 << 16
)

// Round returns how many states a chunk of the next round has, and how many chunks
// the round has at most, after some states have been expanded with some work.
func Round(expanded int, work int64) (states, chunks int) {
	each := work/int64(max(expanded, 1)) + 1
	states = int(min(max(chunkWork/each, 1), int64(expanded)+1))
	return states, int(min(max(roundChunks*chunkWork/each, 2), roundChunks, int64(expanded)+1))
}

// The shape of the dispatcher that finds the enabled commands.
const (
	// LeafGuards is the number of guards that two machine words test at once, which is quicker than a search.
	LeafGuards = 128
	// DispatchGrowth bounds how often a guard is copied into the leaves, on average.
	DispatchGrowth = 8
	// TableValuesPerTest is the length of a table that takes as much room in the cache as is saved with one test.
	TableValuesPerTest = 32
)

// What exact arithmetic may cost where it has not been asked for. Each is some tens of seconds at most.
const (
	UnaskedExactBytes = 2 << 30
	UnaskedExactWork  = 20e9 // operations on machine words
)

// TraceSteps is the work on diagrams that finding a path to show may take.
// Saturation can decide in no time that there is a path of a billion steps.
const TraceSteps = 20_000_000
