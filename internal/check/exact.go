package check

import (
	"context"
	"errors"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/model"
)

// exactModel is what a Checker needs beside its diagrams to compute with rationals.
type exactModel interface {
	// evaluate is evaluation.evaluate for a plain expression.
	evaluate(ev *evaluation, e *model.Expr, where dd.DD) (dd.DD, error)
	// measure is evaluation.measure.
	measure(ev *evaluation, r *request) (dd.DD, error)
}

func buildExact(context.Context, *model.Model, Options) (*Checker, error) {
	return nil, errors.New("exact arithmetic is not supported")
}

// exactTwin returns a Checker and a property with rational semantics, or the reason why there are none.
func (c *Checker) exactTwin(ctx context.Context, p *model.Property) (*Checker, *model.Property, error) {
	if p.Exact == nil {
		return nil, nil, errors.New("the property has no exact form")
	}
	m, p, err := p.Exact()
	if err != nil {
		return nil, nil, err
	}
	options := c.options
	options.Exact = true
	twin, err := buildExact(ctx, m, options)
	return twin, p, err
}
