package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// tuneCollector paces Go's collector by what a collection costs, unless GOGC is set.
//
// By default the heap may double between collections. But ours is mostly arrays without pointers,
// which cost nothing to mark, so a large heap is collected after it grows by a tenth, or by as much
// as must be scanned. A small one is left alone, and a short run never collects at all.
func tuneCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	const (
		leastGrowth = 24 << 20
		mostPercent = 100 * leastGrowth / (4 << 20) // Go's smallest goal is 4 MiB, scaled by the percentage
	)
	type sentinel struct{ _ *int } // with a pointer, so that it is allocated on its own
	var retune func(struct{})
	retune = func(struct{}) {
		samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
		metrics.Read(samples)
		live, scanned := samples[0].Value.Uint64()+1, samples[1].Value.Uint64()
		growth := max(leastGrowth, live/10, min(scanned, live))
		debug.SetGCPercent(int(min(100*growth/live, mostPercent)))
		runtime.AddCleanup(new(sentinel), retune, struct{}{})
	}
	debug.SetGCPercent(mostPercent)
	runtime.AddCleanup(new(sentinel), retune, struct{}{})
}
