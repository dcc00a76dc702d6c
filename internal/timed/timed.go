// Package timed runs one separate process and measures its wall time, CPU time and peak memory.
//
// The process and whatever it starts form a group (a job on Windows) that is killed
// as a whole, so that a wrapper script cannot leave its program behind to disturb the
// next measurement. Such a group does not get the terminal's interrupt: pass a context
// that the signal cancels.
package timed

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// Command is a program to run.
type Command struct {
	Args    []string      // the program and its arguments
	Dir     string        // the current directory if empty
	Env     []string      // NAME=value, added to this process's environment
	Unset   []string      // the names of variables to leave out of it
	Stdin   io.Reader     // empty if nil
	Timeout time.Duration // none if zero
	// Stdout and Stderr receive the output, which is dropped where they are nil.
	Stdout, Stderr io.Writer
}

// Usage says how a process ended and what it cost.
type Usage struct {
	Wall time.Duration
	// CPU is the user and system time of the process. Except on Windows, it includes the children it waited for.
	CPU time.Duration
	// PeakBytes is the peak resident memory of the process, or of the largest of the
	// children it waited for. On Linux it is never below the caller's own.
	PeakBytes int64
	ExitCode  int // -1 if a signal ended it
	TimedOut  bool
}

// pipeGrace is how long to wait for output from processes that outlive their parent.
const pipeGrace = time.Second

// Run runs a command to its end. A timeout or a non-zero exit is reported in the Usage;
// the error says that the program could not be started, or that ctx was cancelled.
func Run(ctx context.Context, c Command) (Usage, error) {
	if len(c.Args) == 0 {
		return Usage{}, errors.New("the command is empty")
	}
	cmd := exec.Command(c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = c.Dir, c.Stdout, c.Stderr, pipeGrace
	inherited := slices.DeleteFunc(cmd.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(c.Unset, name)
	})
	cmd.Stdin, cmd.Env = c.Stdin, append(inherited, c.Env...)
	if ctx.Err() != nil {
		return Usage{}, context.Cause(ctx)
	}
	limited := ctx
	if c.Timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, c.Timeout)
		defer cancel()
	}

	begin := time.Now()
	group, err := start(cmd)
	if err != nil {
		return Usage{}, err
	}
	defer group.close()
	stop := context.AfterFunc(limited, group.kill)
	err = cmd.Wait()
	wall, killed := time.Since(begin), !stop()

	var exit *exec.ExitError
	switch {
	case ctx.Err() != nil:
		return Usage{}, context.Cause(ctx)
	case err != nil && !errors.As(err, &exit) && !errors.Is(err, exec.ErrWaitDelay):
		return Usage{}, err
	}
	state := cmd.ProcessState
	return Usage{
		Wall: wall, CPU: state.UserTime() + state.SystemTime(),
		PeakBytes: group.peakBytes(state), ExitCode: state.ExitCode(), TimedOut: killed,
	}, nil
}
