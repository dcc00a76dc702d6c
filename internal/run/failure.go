package run

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/kernel"
)

// ErrInternal marks the error that Guard makes of a panic.
var ErrInternal = errors.New("internal error, please report it")

// Guard turns a panic in f into an error that says where it happened.
func Guard(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			text, _, _ := strings.Cut(fmt.Sprint(cause), "\n")
			err = fmt.Errorf("%w: %s (%s)", ErrInternal, text, kernel.PanicSite(cause))
		}
	}()
	return f()
}

// Stopped reports whether err only says that ctx is done.
func Stopped(ctx context.Context, err error) bool {
	return ctx.Err() != nil && (errors.Is(err, ctx.Err()) || errors.Is(err, context.Cause(ctx)))
}

// OutOfMemory reports whether err says that the work outgrew its limit.
func OutOfMemory(err error) bool {
	return errors.As(err, new(*dd.MemoryError)) || errors.Is(err, explore.ErrTooLarge)
}
