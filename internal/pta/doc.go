// Package pta turns a probabilistic timed automaton and a property into a finite MDP and a property
// that has the same value as in dense time. There are two methods, and package plan chooses.
//
// Zones (zones.go) are exact for probabilities under any constraints on a clock or on the difference of two.
// The locations are listed (locations.go), and a forward search finds their reachable valuations and the
// model's faults (forward.go). A backward search from the goal then yields an MDP for the greatest probability
// (backward.go). The least is one minus the greatest probability of failing, which includes letting time
// diverge without the goal (divergence.go). No step depends on a weight, so the MDP serves exact arithmetic too.
//
// Digital clocks (digital.go) are exact for rewards as well, but only under closed constraints on single
// clocks. Clocks become integer variables that one event advances together, and that stop just above the
// greatest number they are compared with. Time moves in units of the greatest common divisor of all such
// numbers (grid.go). Rounding every instant of a run down, or every instant up, preserves those constraints;
// so the MDP has the same least and greatest values (Kwiatkowska, Norman, Parker and Sproston). An invariant
// and the left side of an until must also hold between two instants, where each constraint has the value
// that it has halfway.
package pta

import "errors"

// The faults of a PTA.
var (
	ErrTimelock = errors.New("the PTA has a timelock, where no command is enabled and time cannot pass")
	ErrZeno     = errors.New("a least probability is over the strategies under which time diverges, and the PTA can reach a state that has none")

	errInvariant = errors.New("the PTA can reach a state in which this invariant is false")
)
