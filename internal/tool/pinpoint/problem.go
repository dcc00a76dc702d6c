package pinpoint

import (
	"context"
	"errors"

	"github.com/refract-mc/refract/internal/build"
	"github.com/refract-mc/refract/internal/check"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/internal/syntax"
)

// Problem is a model with some of its properties.
type Problem struct {
	Model      *syntax.ModelFile
	Properties *syntax.PropertyFile
	Selected   []int // into Properties
	Constants  map[string]string
	MaxMemory  int64 // in bytes, for each of the runs that are made side by side; all there is if zero
}

func (p Problem) resolve(noise model.Noise) (*model.Model, []*model.Property, error) {
	m, err := model.Resolve(p.Model, model.Settings{Constants: p.Constants, Noise: noise})
	if err != nil {
		return nil, nil, err
	}
	if m.Kind == model.PTA {
		return nil, nil, errors.New("a timed automaton can only be searched through --run and --cmp")
	}
	properties := make([]*model.Property, len(p.Selected))
	for i, index := range p.Selected {
		if properties[i], err = model.ResolveProperty(m, p.Properties, index, p.Constants); err != nil {
			return nil, nil, err
		}
	}
	return m, properties, nil
}

// answer builds a model and checks its properties.
func (p Problem) answer(ctx context.Context, m *model.Model, properties []*model.Property, options space.Options) (_ []*check.Result, err error) {
	options.MaxMemory = p.MaxMemory
	checker, err := build.Model(ctx, m, options)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, checker.Close()) }()
	checker.Anticipate(properties)
	results := make([]*check.Result, len(properties))
	for i, property := range properties {
		if results[i], err = checker.Check(ctx, property); err != nil {
			return nil, err
		}
	}
	return results, nil
}
