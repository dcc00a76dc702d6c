package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"

	"github.com/refract-mc/refract/internal/numfmt"
	"github.com/refract-mc/refract/internal/run"
	"github.com/refract-mc/refract/internal/syntax"
)

// The exit codes, as docs/command-line.md lists them.
const (
	exitError       = 1
	exitFailed      = 2 // a test or an assertion
	exitTimeout     = 124
	exitInterrupted = 130
)

// exitStatus is an error that has been reported already, and only sets the exit code.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// stopReason is the cause of a cancelled context. It is also the context's own kind of error.
type stopReason struct {
	text string // as a cause within another message
	line string // on its own
	code int
	kind error
}

func (r *stopReason) Error() string { return r.text }
func (r *stopReason) Unwrap() error { return r.kind }

var errInterrupted = &stopReason{"interrupted", "Interrupted.", exitInterrupted, context.Canceled}

func timeoutAfter(limit time.Duration) error {
	line := fmt.Sprintf("Timeout (after %s seconds).", numfmt.Plain(limit.Seconds()))
	return &stopReason{"the time ran out", line, exitTimeout, context.DeadlineExceeded}
}

func exitCode(err error) int {
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if reason, ok := errors.AsType[*stopReason](err); ok {
		return reason.code
	}
	return exitError
}

// describe spells an error for the log, with the source line and a caret if it has a place.
func describe(err error) string {
	if reason, ok := errors.AsType[*stopReason](err); ok && err.Error() == reason.text {
		return "Error: " + reason.line + "\n"
	}
	text := "Error: " + err.Error() + "\n"
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		for line := range strings.Lines(fault.Excerpt()) {
			// Scripts match the starts of lines, and must not meet the user's text there.
			text += "  | " + strings.TrimSuffix(line, "\n") + "\n"
		}
	}
	return text
}

// inBackground starts work that nothing waits for. If it panics, the run stops with an error.
func inBackground(stop context.CancelCauseFunc, work func()) {
	go func() {
		if err := run.Guard(func() error { work(); return nil }); err != nil {
			stop(&stopReason{"an internal error stopped the run", err.Error(), exitError, context.Canceled})
		}
	}()
}

// stopGrace is how long work may take to notice that it must stop, before it is left behind.
const stopGrace = 700 * time.Millisecond

// abandonIfStopped is run.Guard for work that may be slow to notice that ctx is done, such as parsing.
func abandonIfStopped(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- run.Guard(work) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return err
	case <-time.After(stopGrace):
		return context.Cause(ctx)
	}
}

// outputError reports that the log cannot be written, as on a closed pipe or a full disk.
type outputError struct{ cause error }

func (e *outputError) Error() string { return "cannot write the output: " + e.cause.Error() }

// watchedWriter ends the run when a write fails, so that those who print need not check.
type watchedWriter struct {
	to     io.Writer
	failed context.CancelCauseFunc
}

func (w *watchedWriter) Write(data []byte) (int, error) {
	n, err := w.to.Write(data)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		w.failed(&outputError{pathErr.Err})
	}
	return n, err
}
