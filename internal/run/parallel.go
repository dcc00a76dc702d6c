package run

import (
	"cmp"
	"context"
	"runtime"
	"sync"

	"github.com/refract-mc/refract/internal/experiment"
	"github.com/refract-mc/refract/internal/space"
)

// transcript is all that a session yields, kept until it is that session's turn to be shown.
type transcript[T any] struct {
	Output      T
	Proceed     bool
	outOfMemory bool
}

// Locally runs the sessions of a job on this machine, on all cores if they are independent.
func Locally[T any](ctx context.Context, j *Job, r Recorder[T]) {
	points := j.Grid.Len()
	workers := min(points, runtime.GOMAXPROCS(0))
	if workers == 1 || !j.Independent() {
		for i := range points {
			if !j.Open(i, r).run(ctx) {
				break
			}
		}
		return
	}

	// The workers divide the memory. A point for which its share is too little is run again, alone.
	var machine sync.RWMutex
	memory := cmp.Or(j.Options.MaxMemory, space.AvailableMemory())
	work := func(ctx context.Context, i int) *transcript[T] {
		machine.RLock()
		t := transcribe(ctx, j, i, memory/int64(workers), r)
		machine.RUnlock()
		if t.outOfMemory && ctx.Err() == nil {
			machine.Lock()
			defer machine.Unlock()
			t = transcribe(ctx, j, i, memory, r)
		}
		return t
	}
	finished := 0
	experiment.InOrder(ctx, points, workers, work, func(t *transcript[T]) bool {
		r.Replay(t.Output)
		finished++
		r.Progressf("%d of %d points done", finished, points)
		return t.Proceed || ctx.Err() != nil // after a stop, later points may still have finished
	})
}

// transcribe runs the session at one point, with an observer of its own and a limit on its memory.
func transcribe[T any](ctx context.Context, j *Job, index int, memory int64, r Recorder[T]) *transcript[T] {
	var t transcript[T]
	o, end := r.Record(index, j.Grid.Len())
	err := Guard(func() error {
		s := j.Open(index, o)
		s.options.MaxMemory = memory
		t.Proceed = s.run(ctx)
		t.outOfMemory = s.outOfMemory
		return nil
	})
	if err != nil {
		o.Observe(Failed{err})
	}
	t.Output = end()
	return &t
}
