package cli

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPanicInTheBackgroundStopsTheRunWithOneLine(t *testing.T) {
	ctx, stop := context.WithCancelCause(t.Context())
	inBackground(stop, func() { panic("broken") })
	<-ctx.Done()
	require.Regexp(t, `^Error: internal error, please report it: broken \(in cli\.TestPanic\S+, line \d+\)\n$`, describe(context.Cause(ctx)))
	require.Equal(t, exitError, exitCode(context.Cause(ctx)))
}
