package explicitspace

import (
	"context"

	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/space"
)

// attempt is the current Try, which a space shares with its products.
type attempt struct {
	ctx  context.Context
	left int64 // the entries that searches may still read; unlimited if zero
}

// abort unwinds to Try.
type abort struct{ cause error }

// Try implements space.Space.
func (x *Space) Try(ctx context.Context, steps int64, work func()) (err error) {
	outer := *x.attempt
	defer func() {
		if x.attempt.ctx = outer.ctx; steps > 0 {
			x.attempt.left = outer.left
		}
		switch r := recover().(type) {
		case nil:
		case abort:
			err = r.cause
		default:
			panic(r)
		}
	}()
	if x.attempt.ctx = ctx; steps > 0 {
		x.attempt.left = plan.SearchedEntries(steps, len(x.Cols))
	}
	x.attempt.spend(0)
	work()
	return nil
}

// spend counts the entries that a search may read, and aborts if there are too many or the context has ended.
func (a *attempt) spend(entries int) {
	if cause := context.Cause(a.ctx); cause != nil {
		panic(abort{cause})
	} else if a.left == 0 {
		return
	} else if a.left <= int64(entries) {
		panic(abort{space.ErrBudget})
	}
	a.left -= int64(entries)
}
