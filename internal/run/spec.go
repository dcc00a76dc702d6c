package run

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/refract-mc/refract/internal/experiment"
	"github.com/refract-mc/refract/internal/format"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/sim"
	"github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/internal/syntax"
)

// Spec says what to check, and how.
type Spec struct {
	Model      *syntax.ModelFile
	Imported   *format.Import       // set by Import, which leaves only a name in Model
	Properties *syntax.PropertyFile // empty if there are none
	Selection  []string             // the properties to check, by number or name; all if nil

	Constants []experiment.Axis
	// ConstantsOrigin is what messages call the place where the user gave the Constants.
	ConstantsOrigin string

	Kind       *model.Kind // if set, it overrides the type that the model gives
	Noise      model.Noise
	Options    space.Options
	Simulation *sim.Options // if set, results are estimated, and no model is built for them
	NoBuild    bool         // a job without properties builds no model, unless a step needs it
	Verbose    bool         // a result is followed by the values in all states

	Export format.Options // the defaults of all exports
	Inputs []string       // the files that no export may replace

	// An error from a step is reported, and the session goes on.
	OnModel  []Step // the model is resolved
	OnBuilt  []Step // the model is built, before any property
	OnResult []ResultStep
}

// Step is extra work in a session, such as an export.
type Step func(ctx context.Context, s *Session) error

// ResultStep is extra work for each property that has a result.
type ResultStep func(ctx context.Context, s *Session, p *model.Property) error

// Independent reports whether sessions yield nothing but what they tell their observers.
// Only then may they run side by side.
func (s *Spec) Independent() bool { return len(s.OnModel)+len(s.OnBuilt)+len(s.OnResult) == 0 }

// ReadSource reads a file of text.
func ReadSource(path string) (*syntax.Source, error) {
	return readWith(syntax.ReadFile, path)
}

func readWith(read func(string) (*syntax.Source, error), path string) (*syntax.Source, error) {
	source, err := read(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot read %s: %w", path, pathErr.Err)
	}
	return source, err
}
