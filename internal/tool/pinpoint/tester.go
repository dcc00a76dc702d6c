package pinpoint

import (
	"context"
	"crypto/sha256"
	"fmt"
	"sync"

	"github.com/refract-mc/refract/internal/kernel"
)

// Trial makes one run with a set of parts, and reports whether it fails.
// It is called from several goroutines, and should return soon after ctx is cancelled.
type Trial func(ctx context.Context, s Set, run int) (failed bool, err error)

// Tester gives verdicts on sets, and remembers them. A set fails if any of its runs does.
type Tester struct {
	trial         Trial
	runs, workers int
	verdicts      map[setKey]bool
}

type setKey [sha256.Size]byte

func (s Set) key() setKey { return sha256.Sum256(fmt.Append(nil, s)) }

// NewTester returns a tester that makes up to runs runs of a set, and up to workers runs at a time.
func NewTester(trial Trial, runs, workers int) *Tester {
	return &Tester{trial, runs, workers, map[setKey]bool{}}
}

// Tested returns the number of sets that have a verdict.
func (t *Tester) Tested() int { return len(t.verdicts) }

// Fails returns the verdict on a set.
func (t *Tester) Fails(ctx context.Context, s Set) (bool, error) {
	i, err := t.firstFailing(ctx, 1, func(int) Set { return s })
	return i == 0, err
}

// attempt is a run of a candidate.
type attempt struct {
	candidate int
	cancel    context.CancelFunc
}

// race is the state that the workers of firstFailing share.
type race struct {
	sync.Mutex
	first   int   // the least candidate known to fail or to end in an error
	err     error // of that candidate
	started []attempt
}

// settle records that a candidate did not pass, and stops the runs that no longer matter.
func (r *race) settle(candidate int, err error) {
	r.Lock()
	defer r.Unlock()
	if candidate >= r.first {
		return
	}
	r.first, r.err = candidate, err
	for _, a := range r.started {
		if a.candidate >= candidate {
			a.cancel()
		}
	}
}

// start returns the context for a run, or nil if an earlier result makes it needless.
func (r *race) start(ctx context.Context, candidate int) (context.Context, context.CancelFunc) {
	r.Lock()
	defer r.Unlock()
	if candidate >= r.first {
		return nil, nil
	}
	ctx, cancel := context.WithCancel(ctx)
	r.started = append(r.started, attempt{candidate, cancel})
	return ctx, cancel
}

// firstFailing returns the first of n candidates that fails, or -1. Idle workers go ahead to later
// candidates, but only the verdicts up to the answer are kept, as if there were one worker.
func (t *Tester) firstFailing(ctx context.Context, n int, candidate func(i int) Set) (int, error) {
	r := &race{first: n}
	slots := make(chan struct{}, t.workers)
	var running kernel.Group
	var keys []setKey
launch:
	for i := range n {
		s := candidate(i)
		keys = append(keys, s.key())
		if failed, known := t.verdicts[keys[i]]; known && failed {
			r.settle(i, nil)
			break
		} else if known {
			continue
		}
		for run := range t.runs {
			slots <- struct{}{}
			ctx, cancel := r.start(ctx, i)
			if ctx == nil {
				break launch
			}
			running.Go(func() {
				defer func() { cancel(); <-slots }()
				if failed, err := t.trial(ctx, s, run); failed || err != nil {
					r.settle(i, err)
				}
			})
		}
	}
	running.Wait()
	if ctx.Err() != nil {
		return -1, context.Cause(ctx)
	}
	if r.err != nil {
		return -1, r.err
	}
	for i, key := range keys[:min(r.first+1, n)] {
		t.verdicts[key] = i == r.first
	}
	if r.first == n {
		return -1, nil
	}
	return r.first, nil
}
