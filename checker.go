package refract

import (
	"context"
	"errors"
	"fmt"

	"github.com/refract-mc/refract/internal/format"
	"github.com/refract-mc/refract/internal/run"
	"github.com/refract-mc/refract/internal/space"
)

// Checker checks properties of one model, at one setting of its constants. Close releases its memory.
//
// It is safe for concurrent use, but checks take turns. To check side by side, build several.
type Checker struct {
	size     space.Stats
	observer *observer

	turn    chan struct{} // holds a token while the fields below are in use
	session *run.Session  // nil once closed
	crash   error         // the internal error after which the session cannot be trusted
}

// Build explores the reachable states of the model. The context is for that alone, not for later checks.
// A timed automaton has an MDP for each property, and so is explored by Check.
func (m *Model) Build(ctx context.Context, options Options) (*Checker, error) {
	if m == nil || m.file == nil {
		return nil, errors.New("the Model is not from ParseModel or ReadModel")
	}
	return open(ctx, options, func(spec *run.Spec, _ run.Observer) error {
		spec.Model = m.file
		return nil
	})
}

// Import is Build for a model in explicit files. Each path is a file such as "m.tra", "m.lab.gz", "m.pexp", "m.umb"
// or "m.drn", or names several, as "m.tra,sta,lab" and "m.all" do.
func Import(ctx context.Context, options Options, paths ...string) (*Checker, error) {
	if len(paths) == 0 {
		return nil, errors.New("there is no file to import")
	}
	return open(ctx, options, func(spec *run.Spec, o run.Observer) error {
		var files []format.File
		for _, path := range paths {
			if err := run.ValidateList(path); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			files = append(files, run.ExpandList(path, "")...)
		}
		return spec.Import(ctx, files, o)
	})
}

// open returns a Checker for the model that load puts into a spec.
func open(ctx context.Context, options Options, load func(*run.Spec, run.Observer) error) (*Checker, error) {
	return under(ctx, func() (*Checker, error) {
		spec, err := options.spec()
		if err != nil {
			return nil, err
		}
		c := &Checker{observer: &observer{log: options.Log}, turn: make(chan struct{}, 1)}
		if err := load(&spec, c.observer); err != nil {
			return nil, err
		}
		if unknown := spec.UnknownConstants(); unknown != nil {
			return nil, errors.Join(unknown...)
		}
		job, err := run.NewJob(spec, c.observer)
		if err != nil {
			return nil, err
		}
		c.session = job.Open(0, c.observer)
		c.size, err = c.session.Prepare(ctx) // which holds nothing if it fails
		return c, err
	})
}

// Check returns the value of a property in the initial states.
//
// If ctx ends first, the error matches ctx.Err(), and is an *UnprovedError if there were bounds by then.
// The Checker can still be used after any error but ErrInternal.
func (c *Checker) Check(ctx context.Context, p Property) (Result, error) {
	if c == nil || c.turn == nil {
		return Result{}, ErrClosed
	}
	if p.file == nil {
		return Result{}, errors.New("the Property is not from ParseProperty, ParseProperties or ReadProperties")
	}
	return under(ctx, func() (Result, error) {
		select {
		case c.turn <- struct{}{}:
			defer func() { <-c.turn }()
		case <-ctx.Done():
			return Result{}, ctx.Err()
		}
		if c.session == nil {
			return Result{}, ErrClosed
		}
		if c.crash != nil {
			return Result{}, c.crash
		}
		answer := c.session.Ask(ctx, p.file, p.index, axes(p.constants), "Property.With")
		if errors.Is(answer.Err, ErrInternal) {
			c.crash = answer.Err
		}
		if answer.Err != nil {
			return Result{}, answer.Err
		}
		return newResult(answer, c.session.Job().Options.Exact), nil
	})
}

// Size returns the size of the model. For a timed automaton it is all zeros; see Result.Size.
func (c *Checker) Size() Size {
	if c == nil {
		return newSize(space.Stats{})
	}
	return newSize(c.size)
}

// Warnings returns the warnings so far, each once, such as that deadlocks were given self-loops.
func (c *Checker) Warnings() []Diagnostic {
	if c == nil || c.observer == nil {
		return nil
	}
	return c.observer.collected()
}

// Close waits for a check that is under way, and releases the model. Results, Size and Warnings stay valid.
// A second Close does nothing.
func (c *Checker) Close() error {
	if c == nil || c.turn == nil {
		return nil
	}
	c.turn <- struct{}{}
	defer func() { <-c.turn }()
	session := c.session
	if session == nil {
		return nil
	}
	c.session = nil
	return session.Close()
}
