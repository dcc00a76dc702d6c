package refract

import (
	"context"
	"errors"
	"fmt"

	"github.com/refract-mc/refract/internal/check"
	"github.com/refract-mc/refract/internal/format"
	"github.com/refract-mc/refract/internal/run"
	"github.com/refract-mc/refract/internal/syntax"
)

// Errors to match with errors.Is.
var (
	// ErrClosed is the error of a Checker that has been closed, or was never built.
	ErrClosed = errors.New("the Checker is not open")
	// ErrOutOfMemory matches the error of decision diagrams that have outgrown Options.MaxMemory.
	ErrOutOfMemory = errors.New("out of memory")
	// ErrInternal matches a fault in refract itself, which is returned in place of a panic.
	ErrInternal = run.ErrInternal
)

// Position is a place in a text. Lines and columns count from 1, and columns count characters.
// Each is zero if it is not known.
type Position struct{ Line, Column int }

// Diagnostic is an error or a warning about an input.
type Diagnostic struct {
	File string // "" for a warning that has no place
	// The range is that of the name, number or operator at fault, and End is just after it.
	// It is empty at the end of a text, and in an imported file.
	Start, End Position
	Message    string
}

func (d *Diagnostic) Error() string { return d.String() }

// String returns "file:line:column: message", without the parts that are not known.
func (d Diagnostic) String() string {
	if d.File == "" && d.Start.Line == 0 {
		return d.Message
	}
	return (&format.Error{File: d.File, Line: d.Start.Line, Column: d.Start.Column, Cause: d.Message}).Error()
}

// UnprovedError says that a number could not be proved to the accuracy asked for, or on which side of
// a threshold it lies. The number is the property's value, or the one that it compares with its threshold, unless Inner.
type UnprovedError struct {
	Low, High float64 // the bounds that are proved
	Cause     error   // such as context.DeadlineExceeded
	Inner     bool    // the number is one within the property
}

func (e *UnprovedError) Error() string {
	return (&check.UnprovedError{Low: e.Low, High: e.High, Cause: e.Cause, Inner: e.Inner}).Error()
}

// Unwrap returns the Cause.
func (e *UnprovedError) Unwrap() error { return e.Cause }

// guarded returns what f does, with a panic as an error, and the error in this package's types.
func guarded[T any](f func() (T, error)) (T, error) {
	var value, none T
	err := run.Guard(func() (err error) {
		value, err = f()
		return err
	})
	if err != nil {
		return none, translate(err)
	}
	return value, nil
}

// under is guarded for work that a context may stop.
func under[T any](ctx context.Context, f func() (T, error)) (none T, _ error) {
	if ctx == nil {
		return none, errors.New("the context is nil")
	}
	if err := ctx.Err(); err != nil {
		return none, err
	}
	value, err := guarded(f)
	if run.Stopped(ctx, err) && !errors.Is(err, ctx.Err()) { // it names only the context's cause
		err = fmt.Errorf("%w: %w", ctx.Err(), err)
	}
	return value, err
}

// translated is an error with its text as it was, and its public counterparts among its causes.
type translated struct {
	error
	public []error
}

func (t *translated) Unwrap() []error { return append([]error{t.error}, t.public...) }

func translate(err error) error {
	var public []error
	if unproved, ok := errors.AsType[*check.UnprovedError](err); ok {
		public = append(public, &UnprovedError{unproved.Low, unproved.High, unproved.Cause, unproved.Inner})
	}
	if diagnostic := diagnose(err); diagnostic != nil {
		public = append(public, diagnostic)
	}
	if run.OutOfMemory(err) {
		public = append(public, ErrOutOfMemory)
	}
	if public == nil {
		return err
	}
	return &translated{err, public}
}

// diagnose returns nil for an error that has no place.
func diagnose(err error) *Diagnostic {
	if e, ok := errors.AsType[*format.Error](err); ok {
		place := Position{e.Line, e.Column}
		return &Diagnostic{e.File, place, place, e.Cause}
	}
	if e, ok := errors.AsType[*syntax.Error](err); ok && e.Pos.Source != nil {
		return &Diagnostic{e.Pos.Source.Name, position(e.Pos), position(e.Pos.TokenEnd()), e.Cause}
	}
	return nil
}

func position(p syntax.Pos) Position {
	line, column := p.LineColumn()
	return Position{line, column}
}
