package kernel

import (
	"fmt"
	"path"
	"runtime"
	"strings"
	"sync"
)

// Group is a sync.WaitGroup that hands a goroutine's panic to the one that waits, where it can be
// recovered. Left alone, the panic would end the process with a trace.
type Group struct {
	running sync.WaitGroup
	failure relay
}

// Go calls f on a new goroutine.
func (g *Group) Go(f func()) {
	g.running.Go(func() {
		defer g.failure.catch(0)
		f()
	})
}

// Wait returns when all the calls have ended, or then repeats the first of their panics.
func (g *Group) Wait() {
	g.running.Wait()
	g.failure.raise()
}

// relay carries a panic from one goroutine to another.
type relay struct {
	mu    sync.Mutex
	cause any
	rank  int
}

// catch must be deferred. Of several panics, the earliest of the lowest rank is kept.
func (r *relay) catch(rank int) {
	cause := recover()
	switch cause.(type) {
	case nil:
		return
	case runtime.Error, string: // any other type unwinds on purpose, to a handler that looks for it
		cause = crash{cause, PanicSite(cause)}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.cause == nil || rank < r.rank {
		r.cause, r.rank = cause, rank
	}
}

// raise repeats the panic, if there was one. All calls of catch must have returned.
func (r *relay) raise() {
	if r.cause != nil {
		panic(r.cause)
	}
}

// crash is a panic that has left its goroutine, and so the stack that showed where it began.
type crash struct {
	cause any
	site  string
}

func (c crash) String() string { return fmt.Sprint(c.cause) }

// PanicSite names the code that raised the first of the panics under way. It is for the deferred
// function that has recovered cause.
func PanicSite(cause any) (site string) {
	if c, ok := cause.(crash); ok {
		return c.site
	}
	callers := make([]uintptr, 256)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	raising := false
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		if frame.Function == "runtime.gopanic" {
			raising = true
		} else if raising && !strings.HasPrefix(frame.Function, "runtime.") {
			site, raising = fmt.Sprintf("in %s, line %d", path.Base(frame.Function), frame.Line), false
		}
	}
	return site
}
