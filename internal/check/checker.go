// Package check evaluates properties, over any space.
//
// A formula is evaluated only in the states where its value is needed (evaluate.go). A number in
// each state is a function of the space, whose values index a table of intervals (numbers.go).
// P, R and S become requests (operators.go), which the space measures (measure.go).
//
// Nothing is decided by a number without its interval. Where an interval holds a threshold, or
// arithmetic has widened it too much, that part of the property is evaluated again with a smaller
// error (refine.go), and finally in exact arithmetic, on the states that it depends on (exact.go).
package check

import (
	"context"

	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/internal/space/explicitspace"
	"github.com/refract-mc/refract/internal/syntax"
	"github.com/refract-mc/refract/sparse"
)

// Checker checks properties of one model. It serves one goroutine.
type Checker struct {
	logic
	*common
	listing listing
}

// common is what does not depend on the space.
type common struct {
	source  *explicitspace.Source
	options *space.Options
	series  series
	warned  map[syntax.Pos]bool // the places that doubles decide otherwise
}

// logic hides the types of a space's sets and functions.
type logic interface {
	// Check returns the value of a property in the initial states.
	Check(context.Context, *model.Property) (*Result, error)
	// Stats returns the size of the model.
	Stats() space.Stats
	// Close releases the model, and reports any reference to a diagram that has leaked.
	Close() error
	// Space returns the model's space.Space.
	Space() any

	vector(context.Context, *model.Property) (*Vector, error)
	target(context.Context, *model.Property) ([]float64, error)
	numbered() (*explore.States, error)
	chain(context.Context) (matrix *sparse.Matrix, initial []float64, err error)
}

// over is the logic on one space.
type over[S, N any] struct {
	*common
	space space.Space[S, N]
}

// New returns a Checker for the space of a source's model. It owns the space.
func New[S, N any](ctx context.Context, x space.Space[S, N], source *explicitspace.Source) *Checker {
	c := &common{source: source, options: source.Options, warned: map[syntax.Pos]bool{}}
	o := &over[S, N]{c, x}
	if deadlocks := x.Stats().Deadlocks; deadlocks.Sign() > 0 {
		c.options.Log.Warnf("Deadlocks detected and fixed in %s states", deadlocks)
	}
	o.warnOfDoubles(ctx, model.Divergences(source.Model))
	return &Checker{logic: o, common: c}
}

func (o *over[S, N]) Stats() space.Stats                 { return o.space.Stats() }
func (o *over[S, N]) Close() error                       { return o.space.Close() }
func (o *over[S, N]) Space() any                         { return o.space }
func (o *over[S, N]) numbered() (*explore.States, error) { return o.space.Numbered() }

func (o *over[S, N]) Check(ctx context.Context, p *model.Property) (*Result, error) {
	return attempt(ctx, o, p, (*evaluation[S, N]).result)
}

// warnOfDoubles names the first of some places that doubles decide otherwise in a reachable state.
func (o *over[S, N]) warnOfDoubles(ctx context.Context, divergences []model.Divergence) {
	x := o.space
	_ = x.Try(ctx, 0, func() { // what aborts this aborts the next step too
		for _, d := range divergences {
			states, err := x.Holds(d.Where, x.All())
			if err != nil || x.IsEmpty(states) { // a fault is reported where the expression is needed
				continue
			}
			example := ""
			if d.Where.Op != model.OpConst {
				example = " in state " + o.source.Model.Format(x.First(states))
			}
			if !o.warned[d.Pos] {
				o.warned[d.Pos] = true
				o.options.Log.Warnf("%v: floating point would decide this otherwise%s, so PRISM's answer may differ; refract takes numbers as they are written", d.Pos, example)
			}
			return
		}
	})
}
