package cli

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/refract-mc/refract/internal/pages"
	"github.com/refract-mc/refract/internal/space"
)

const (
	memoryInterval = 50 * time.Millisecond
	programBytes   = 32 << 20 // the code and the runtime, which no budget counts
)

// watchMemory stops the run if it outgrows its memory, before the system kills it with its results.
// The engines plan within the limit, but from estimates, so they may pass it by an eighth.
func watchMemory(ctx context.Context, limit int64, stop context.CancelCauseFunc) {
	ticker := time.NewTicker(memoryInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if limit == 0 {
			limit = space.AvailableMemory() // not before, since a short run has no need of it
		}
		exceeded := func() bool { return pages.Resident() > limit+limit/8+programBytes }
		if exceeded() {
			if debug.FreeOSMemory(); exceeded() {
				line := fmt.Sprintf("out of memory: the run needs more than its limit of %d MiB", limit>>20)
				stop(&stopReason{"the memory ran out", line, exitError, context.Canceled})
			}
		}
	}
}
