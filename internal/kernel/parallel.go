// Package kernel holds the loops that every engine shares: vector arithmetic
// and a parallel for.
//
// Work is cut into chunks whose size the caller fixes, and partial results are
// combined in chunk order, so no result depends on the number of threads. A
// sweep may take microseconds and be repeated a million times, so helpers poll
// briefly for the next job instead of sleeping, and a caller never waits for a
// helper that has not started.
package kernel

import (
	"runtime"
	"sync/atomic"
)

// Grain is a chunk size that suits loops doing a few operations per element:
// shorter vectors gain nothing from a second thread.
const Grain = 1 << 14

// polls is how often an idle thread looks for news before it gives up its core.
const polls = 1 << 17

var (
	posted  atomic.Pointer[job] // the job that helpers may join
	helpers atomic.Int32        // how many are running
)

type job struct {
	body    func(worker, task int)
	shares  []share
	joined  atomic.Int32
	pending atomic.Int64
	done    chan struct{} // closed when no task is pending
	failure relay
}

// A share is the range of tasks that one worker starts with. Repeated jobs thus
// find their data in the same core's cache.
type share struct {
	next atomic.Int64
	end  int64
	_    [48]byte // a cache line each
}

// Workers bounds the worker numbers that Tasks passes to its body.
func Workers() int { return runtime.GOMAXPROCS(0) }

// Tasks calls body once for each task in [0, n), on all cores, and returns when
// all are done. Calls that overlap in time have different worker numbers, which
// may thus index scratch space. Tasks may be nested and called concurrently.
//
// If tasks panic, the panic of the lowest is repeated on the caller's goroutine,
// once no task is running. Later tasks may have run.
func Tasks(n int, body func(worker, task int)) {
	if n > 1 && posted.Load() == nil {
		if workers := min(Workers(), n); workers > 1 && newJob(n, workers, body).run() {
			return
		}
	}
	for task := range n {
		body(0, task)
	}
}

// For calls body on the chunks [0, grain), [grain, 2*grain)... of [0, n), on all cores.
func For(n, grain int, body func(lo, hi int)) {
	if n <= grain {
		if n > 0 {
			body(0, n)
		}
		return
	}
	Tasks((n+grain-1)/grain, func(_, chunk int) {
		body(chunk*grain, min(n, (chunk+1)*grain))
	})
}

// Reduce is For with a result for each chunk, folded from left to right.
// For n = 0 it returns body(0, 0).
func Reduce[T any](n, grain int, body func(lo, hi int) T, combine func(a, b T) T) T {
	if n <= grain {
		return body(0, n)
	}
	parts := make([]T, (n+grain-1)/grain)
	For(n, grain, func(lo, hi int) { parts[lo/grain] = body(lo, hi) })
	total := parts[0]
	for _, part := range parts[1:] {
		total = combine(total, part)
	}
	return total
}

func newJob(n, workers int, body func(worker, task int)) *job {
	j := &job{body: body, shares: make([]share, workers), done: make(chan struct{})}
	j.pending.Store(int64(n))
	for w := range j.shares {
		j.shares[w].next.Store(int64(w * n / workers))
		j.shares[w].end = int64((w + 1) * n / workers)
	}
	return j
}

// run completes the job, unless another job holds the helpers.
func (j *job) run() bool {
	if !posted.CompareAndSwap(nil, j) {
		return false
	}
	defer posted.Store(nil)
	for int(helpers.Load()) < len(j.shares)-1 {
		helpers.Add(1)
		go help()
	}
	j.work(0)
	j.wait()
	j.failure.raise()
	return true
}

func (j *job) wait() {
	for range polls {
		if j.pending.Load() == 0 {
			return
		}
	}
	<-j.done
}

// work does the worker's own share, then what is left of the others'.
func (j *job) work(worker int) {
	done := int64(0)
	for i := range j.shares {
		s := &j.shares[(worker+i)%len(j.shares)]
		for task := s.next.Add(1) - 1; task < s.end; task = s.next.Add(1) - 1 {
			j.call(worker, int(task))
			done++
		}
	}
	if done > 0 && j.pending.Add(-done) == 0 {
		close(j.done)
	}
}

func (j *job) call(worker, task int) {
	defer j.failure.catch(task)
	j.body(worker, task)
}

func help() {
	defer helpers.Add(-1)
	var last *job
	for idle := 0; idle < polls; idle++ {
		if j := posted.Load(); j != nil && j != last {
			if worker := int(j.joined.Add(1)); worker < len(j.shares) {
				j.work(worker)
			}
			last, idle = j, 0
		}
	}
}
