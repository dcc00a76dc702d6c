package plan

// TimedMethod is a way from a timed automaton to an MDP.
type TimedMethod uint8

// The methods.
const (
	EitherTimedMethod TimedMethod = iota // zones, until they have cost what digital clocks would
	Zones
	DigitalClocks
)

// ChooseTimedMethod returns the method for a property, given the one that was asked for and those that are exact for it.
//
// Zones come first: their cost does not depend on the unit of time, while that of digital clocks is a power of it.
// But zones are intersected in pairs and listed one by one, so digital clocks win where a long time is filled with
// short delays, or where the locations are so many that they need diagrams.
func ChooseTimedMethod(asked TimedMethod, zonesApply, digitalApplies bool) TimedMethod {
	switch {
	case asked == DigitalClocks, !zonesApply:
		return DigitalClocks
	case asked == Zones, !digitalApplies:
		return Zones
	}
	return EitherTimedMethod
}

// The work of zones, in the units of build.go.
const (
	// ZoneSurveyWork is for listing the locations and their reachable zones, before which nothing is known of what
	// digital clocks would cost. It is a guess: some seconds, in which diagrams build most models that they can build.
	ZoneSurveyWork = 5e9
	// UntimedLocations are listed without regard to time, which spares most models a second search for their zones.
	// It takes some milliseconds.
	UntimedLocations = 4096
	// OperationsPerStoredZone is for allocating and hashing a zone, and for the collector's visits.
	OperationsPerStoredZone = 20
	// workPerDigitalState is for making a state's few successors and solving for it. It is a guess, and a low one, since the states are overestimated.
	workPerDigitalState = 10 * WorkPerEntry
	// leastZoneWork is too little to be worth a second attempt.
	leastZoneWork = 5e7
)

// WorkPerZoneOperation is for comparing or intersecting two zones over so many clocks: a miss of the cache, and a pass over a matrix.
func WorkPerZoneOperation(clocks int) int64 { return int64(50 + (clocks+1)*(clocks+1)) }

// ZoneBytes is for a zone's matrix, its key in a table, and its state of the MDP.
func ZoneBytes(clocks int) int64 { return int64(400 + 20*(clocks+1)*(clocks+1)) }

// ZoneBudget returns the work after which zones give way to digital clocks, whose MDP would have about so many states.
func ZoneBudget(digitalStates float64) float64 {
	return leastZoneWork + workPerDigitalState*digitalStates
}
