package plan

import "math"

// Size is that of a model, or of the part that a query needs. A row is a choice of an MDP or a state of a chain.
type Size struct{ States, Rows, Entries float64 }

// The memory that arrays take, in bytes. Each adds up what is live at the peak.
const (
	sparsePerEntry = 14 // the matrix, its copy for one component, and a part of the transpose
	sparsePerRow   = 50
	sparsePerState = 70
	hybridPerRow   = 24
	hybridPerState = 64

	exploredPerEntry = 16 // a column and a weight, with room to grow
	exploredPerRow   = 12
	exploredPerState = 32 // its slot in the hash table, while that doubles
	exploredPerWord  = 16

	listedPerState = 48 // for the vectors and the permutation of an export

	// FractionBytes is the factor by which exact arithmetic on small numbers takes more memory than exploring does.
	FractionBytes = 5
)

// Bytes estimates the memory that an engine on arrays takes.
func (s Size) Bytes(engine Engine) float64 {
	if engine == Sparse {
		return s.Entries*sparsePerEntry + s.Rows*sparsePerRow + s.States*sparsePerState
	}
	return s.Rows*hybridPerRow + s.States*hybridPerState
}

// Fits reports whether an engine on arrays can number a model's parts, and hold them in so many bytes.
func (s Size) Fits(engine Engine, bytes int64) bool {
	return s.States < math.MaxInt32 && (engine != Sparse || s.Entries < math.MaxInt32) && s.Bytes(engine) <= float64(bytes)
}

// ExploredBytes estimates the memory of a search whose keys have so many words. Some of the entries are pending: they still have their keys.
func (s Size) ExploredBytes(words int, pending float64) float64 {
	return s.Entries*exploredPerEntry + s.Rows*exploredPerRow + s.States*exploredPerState + (s.States+2*pending)*float64(words)*exploredPerWord
}

// ListedBytes estimates the memory that an export takes.
func (s Size) ListedBytes(words int) float64 {
	return 2*s.ExploredBytes(words, 0) + s.States*listedPerState
}
