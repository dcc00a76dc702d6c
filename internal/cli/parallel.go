package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"
	"strings"
	"sync"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/check"
	"github.com/refract-mc/refract/internal/experiment"
)

// transcript is all that a session yields, kept until it is that session's turn to be shown.
type transcript struct {
	Log     string
	Tally   tally
	Entries []entry
	Proceed bool
	starved bool
}

// runHere runs the sessions of a job on this machine, on all cores if they are independent.
func (j *job) runHere(ctx context.Context, log *logger, results *resultSet) {
	points := j.grid.Len()
	workers := min(points, runtime.GOMAXPROCS(0))
	if workers == 1 || !j.config.independent() {
		for i := range points {
			if !j.newSession(i, log, results.add).run(ctx) {
				break
			}
		}
		return
	}

	// The workers divide the memory. A point for which its share is too little is run again, alone.
	var machine sync.RWMutex
	memory := cmp.Or(j.config.options.MaxMemory, check.AvailableMemory())
	work := func(ctx context.Context, i int) *transcript {
		machine.RLock()
		t := j.transcribe(ctx, i, memory/int64(workers), log)
		machine.RUnlock()
		if t.starved && ctx.Err() == nil {
			machine.Lock()
			defer machine.Unlock()
			t = j.transcribe(ctx, i, memory, log)
		}
		return t
	}
	finished := 0
	experiment.InOrder(ctx, points, workers, work, func(t *transcript) bool {
		t.replay(log, results)
		finished++
		log.Progressf("%d of %d points done", finished, points)
		return t.Proceed || ctx.Err() != nil // after a stop, later points may still have finished
	})
}

// transcribe runs the session at one point, with a log of its own and a limit on its memory.
func (j *job) transcribe(ctx context.Context, index int, memory int64, parent *logger) *transcript {
	var t transcript
	var text strings.Builder
	log := &logger{out: &text, phases: parent.phases, progress: func(format string, args ...any) {
		parent.Progressf("point %d of %d: "+format, append([]any{index + 1, j.grid.Len()}, args...)...)
	}}
	err := guard(func() error {
		s := j.newSession(index, log, func(e entry) { t.Entries = append(t.Entries, e) })
		s.options.MaxMemory = memory
		t.Proceed = s.run(ctx)
		t.starved = s.starved
		return nil
	})
	if err != nil {
		log.fail(err)
	}
	t.Tally, t.Log = log.mute(), text.String()
	return &t
}

func (t *transcript) replay(log *logger, results *resultSet) {
	_, _ = io.WriteString(log, t.Log) // a watchedWriter reports the failure
	log.count(t.Tally)
	for _, e := range t.Entries {
		results.add(e)
	}
}

func isOutOfMemory(err error) bool { return errors.As(err, new(*dd.MemoryError)) }
