package plan

import "math"

// Between iteration and state elimination, which race under growing budgets.
const (
	// SmallSystem is the number of states up to which elimination is always quicker.
	SmallSystem = 64
	// FirstPatience and LastPatience are the sweeps that iteration gets in a race's first and last round.
	FirstPatience = 600
	LastPatience  = FirstPatience << 12
	// ShortPatience is what iteration gets where elimination is likely to win.
	ShortPatience = FirstPatience / 4
	// EliminationCost is about how many sweeps the elimination of a small system is worth.
	EliminationCost = 200
	// ValueSweeps is how long value iteration runs before policy iteration takes over.
	ValueSweeps = 40
	// WarmSweeps is the number of sweeps that look for a frequent state of a closed component.
	WarmSweeps = 24
	// MaxRegenerationPoints limits those of a stiff chain, each of which costs one equation system.
	MaxRegenerationPoints = 16
)

// Between the ways to meet a time bound.
const (
	// FewSteps is the number of steps up to which no preparation pays.
	FewSteps = 32
	// ForwardSteps is the number of full steps whose work a forward pass may take at most.
	// Beyond it, the backward pass's chance of ending early is worth more.
	ForwardSteps = 20_000
	// WidestFront is how many times quicker the backward pass handles an entry, on all cores and without branches.
	WidestFront = 16
	// ManySteps is where a small chain is left to an engine that can square its matrix, if one can take over.
	ManySteps = 1e5
	// A trial of another numbering of the states costs about as much as a hundred steps, and a few milliseconds.
	RenumberingSteps = 1000
	RenumberingWork  = 1e8 // steps times states
)

// SquaringPays reports whether squaring a dense matrix of so many states, for each of some time bounds, beats taking steps.
func SquaringPays(states, bounds, steps float64, entries int) bool {
	const lanes, perElement, perBound, perStep = 8, 200, 1e5, 100
	squaring := states*states*(states*math.Log2(steps+1)/lanes+perElement) + perBound
	return bounds*squaring < steps*float64(perStep+entries)
}

// SettlingSteps returns the steps in which a chain of so many entries may come to rest, if squaring rounds too much. They take about a second at most.
func SettlingSteps(entries int) float64 { return min(ManySteps, 1e9/float64(entries)) }

// Between orders of the variables, in steps on diagrams.
const (
	// HeadStart is the work that the favourite order may take, after translation, before it gets rivals.
	HeadStart = 200_000
	// OpenRace is the work after which only that order and the most promising rival go on.
	OpenRace = 3_000_000
	// Handicap is how many times a rival's work counts. The favourite tends to give the smaller
	// diagrams, and a rival that is no better should cost little.
	Handicap = 2
	// StepsPerBranch and StepsPerTableEntry are generous estimates of the work of translation.
	StepsPerBranch     = 100
	StepsPerTableEntry = 32
	// ApproximationSteps bounds the search for an over-approximation of the states, which can be far larger than the truth.
	ApproximationSteps = 1 << 20
)

// What exact arithmetic tries before it solves.
const (
	// HintedStates is the size of a component from which floating point is asked for hints, for at most HintSweeps.
	HintedStates = 24
	HintSweeps   = 5000
	// ExactLumpedStates is the size of a system from which lumping is tried, for at most ExactLumpSweeps readings of it.
	ExactLumpedStates = 64
	ExactLumpSweeps   = 64
)
