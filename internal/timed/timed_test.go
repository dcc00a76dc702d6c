package timed

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const ballast = 64 << 20

// TestMain lets the test binary play the measured program.
func TestMain(m *testing.M) {
	switch os.Getenv("TIMED_ROLE") {
	case "allocate":
		fmt.Print(len(bytes.Repeat([]byte{1}, ballast)))
		os.Exit(3)
	case "hang":
		time.Sleep(time.Hour)
	}
	os.Exit(m.Run())
}

func role(name string) Command {
	return Command{Args: os.Args[:1], Env: []string{"TIMED_ROLE=" + name}}
}

func TestUsage(t *testing.T) {
	var out strings.Builder
	c := role("allocate")
	c.Stdout = &out
	usage, err := Run(t.Context(), c)
	require.NoError(t, err)
	require.Equal(t, fmt.Sprint(ballast), out.String())
	require.Equal(t, 3, usage.ExitCode)
	require.False(t, usage.TimedOut)
	require.InDelta(t, 4*ballast, usage.PeakBytes, 3*ballast)
}

func TestTimeoutIsAnOutcomeAndCancellationAnError(t *testing.T) {
	c := role("hang")
	c.Timeout = 20 * time.Millisecond
	usage, err := Run(t.Context(), c)
	require.NoError(t, err)
	require.True(t, usage.TimedOut)

	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err = Run(ctx, role("hang"))
	require.ErrorIs(t, err, context.DeadlineExceeded)

	_, err = Run(t.Context(), Command{Args: []string{"./no such program"}})
	require.Error(t, err)
}
