package kernel

// RunningTotals turns counts into running totals, and returns the last.
func RunningTotals(counts []uint32) uint32 {
	total := uint32(0)
	for i, n := range counts {
		total += n
		counts[i] = total
	}
	return total
}
