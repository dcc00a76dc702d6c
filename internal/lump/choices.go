package lump

import (
	"cmp"
	"slices"
)

// choice is a row of an MDP.
type choice struct {
	fingerprint uint64
	row         uint32
}

// choices returns the rows of a state, sorted, in a buffer.
func (r *refiner) choices(state uint32, buffer []choice) []choice {
	buffer = buffer[:0]
	for row, end := r.Shape.RowsOf(state); row < end; row++ {
		buffer = append(buffer, choice{r.fingerprints[row], row})
	}
	sortChoices(buffer)
	return buffer
}

// sortChoices brings equal fingerprints together, with the first row of each in front.
func sortChoices(choices []choice) {
	slices.SortFunc(choices, func(a, b choice) int {
		if a.fingerprint != b.fingerprint {
			return cmp.Compare(a.fingerprint, b.fingerprint)
		}
		return cmp.Compare(a.row, b.row)
	})
}

// repeats reports whether one of some sorted choices is the same as the one before it.
func repeats(choices []choice, i int) bool {
	return i > 0 && choices[i].fingerprint == choices[i-1].fingerprint
}
