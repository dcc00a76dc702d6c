package experiment

import (
	"context"

	"github.com/refract-mc/refract/internal/kernel"
)

// InOrder computes work(0) to work(n-1) on several goroutines, and hands the values to emit in
// that order, on the caller's. No more work starts once ctx is done or emit has returned false.
// Work that has started is awaited; its values are still emitted unless emit has returned false.
// A panic in work is repeated on the caller's goroutine, after the values before it.
func InOrder[T any](ctx context.Context, n, workers int, work func(context.Context, int) T, emit func(T) bool) {
	// The queue is long enough that one slow point does not idle the other workers at once.
	queue := make(chan chan T, 64*workers)
	var running kernel.Group
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	running.Go(func() {
		defer close(queue)
		busy := make(chan struct{}, workers)
		for i := range n {
			if busy <- struct{}{}; ctx.Err() != nil {
				return
			}
			value := make(chan T, 1)
			select {
			case queue <- value:
			case <-ctx.Done():
				return
			}
			running.Go(func() {
				defer func() { close(value); <-busy }()
				value <- work(ctx, i)
			})
		}
	})
	for value := range queue {
		if v, ok := <-value; !ok || !emit(v) {
			return
		}
	}
}
