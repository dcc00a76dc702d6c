package plan

// Lumping limits an attempt at bisimulation: in steps on diagrams, or else in entries read. Zero is no limit.
type Lumping struct {
	Trial     int64 // the work that it may take on trust
	Budget    int64 // on diagrams, what more it may take in proportion to its progress
	MaxBlocks int
}

const (
	// minLumpedEntries is the size of a matrix below which no method takes long enough to be worth shrinking it.
	minLumpedEntries = 50_000
	// A quotient must have leastShrinkage times fewer states, and fit in a table.
	leastShrinkage = 4
	maxBlocks      = 1e7

	// One step of lumping costs about as much as extracting ten entries. A trial may take a few rounds,
	// whose cost follows the nodes, and a third of an extraction; but never more than a second or so.
	trialBase          = 60_000
	trialPerNode       = 16
	entriesPerLumpStep = 32
	maxTrial           = 2e7
	maxLumping         = 2e8
	// longRow is the length of a row from which a round on diagrams is much cheaper than extraction.
	longRow = 100

	// Sweeps must have read so many entries to earn a later attempt one more step on diagrams,
	// or one more entry on arrays. Such attempts then take about a quarter of the time.
	sweptPerStep  = 300
	sweptPerEntry = 40
	// The first of them comes after so many sweeps and some tenths of a second, and each next one after four times that.
	sweepsBeforeLumping = 100
	sweptBeforeLumping  = 4e8
	// LumpingBackoff is that factor.
	LumpingBackoff = 4
	// hybridSpeed is how many entries the hybrid engine sweeps in the time of one of the sparse engine's.
	hybridSpeed = 5
	// evolutionSpeed is the same for steps towards a time bound, which use vector instructions and skip unlikely states.
	evolutionSpeed = 8
)

// MayLump reports whether bisimulation is the planner's to try.
func (f Features) MayLump(s Settings) bool {
	return s.Bisimulation == Auto && !f.Qualitative && f.Entries >= minLumpedEntries
}

// FirstRetry returns the cost of solving after which bisimulation is tried, or tried again.
func (f Features) FirstRetry() float64 { return max(sweepsBeforeLumping*f.Entries, sweptBeforeLumping) }

// SolvingCost returns the cost of an engine's sweeps over some entries and of its steps on diagrams, in entries of the sparse engine.
func (f Features) SolvingCost(engine Engine, entries float64, steps int64) float64 {
	if !f.Unbounded {
		entries /= evolutionSpeed
	}
	if engine == Hybrid {
		entries /= hybridSpeed
	}
	return entries + sweptPerStep*float64(steps)
}

// Lumping returns the limits of an attempt that follows solving at some cost.
func (f Features) Lumping(s Settings, spent float64) Lumping {
	if s.Bisimulation == Always {
		return Lumping{}
	}
	scale, blocks := factor(s.BisimBudget), int(min(f.States/leastShrinkage, maxBlocks))+1
	if f.Nodes == 0 {
		return Lumping{Trial: 1 + int64(scale*spent/sweptPerEntry), MaxBlocks: blocks}
	}
	trial, all := min(f.Entries/4, float64(trialBase+trialPerNode*f.Nodes))+f.Entries/entriesPerLumpStep, f.Entries
	switch {
	case !f.Fits(Sparse, f.FreeBytes): // the other engines cost far more
		trial = 2 * f.Entries / entriesPerLumpStep
	case f.Entries > longRow*f.States:
		trial = f.Entries / 4
	case !f.Chain && f.Unbounded: // these tend to need the most sweeps
		all *= 4
	case f.engine(s).Engine == Hybrid && f.Unbounded: // it extracts nothing, and its sweeps are cheap
		all /= 4
	}
	return Lumping{1 + int64(scale*max(min(trial, maxTrial), spent/sweptPerStep)), 1 + int64(scale*min(all, maxLumping)), blocks}
}

// How a refinement on diagrams is judged as it goes.
const (
	// RestingRounds is how long a block must go without a split to count as settled.
	RestingRounds = 2
	// Blocks that still double in that time, when there are MinExplosion and one for
	// each TrialPerBlock steps of the trial, are taken to go on until little is left to gain.
	TrialPerBlock = 400
	MinExplosion  = 500
	// ElementsPerStep is how many array elements cost as much as one step on diagrams.
	ElementsPerStep = 48
)

// The costs of a refinement on arrays.
const (
	// FollowCost is how many entries a sweep reads in the time that following one backwards takes.
	FollowCost = 8
	// TransposeSweeps is the cost of transposing the matrix, in sweeps.
	TransposeSweeps = 3
	// ConversionWork is what mapping a number into the field costs, in entries read: a continued fraction and a power.
	ConversionWork = 64
)
