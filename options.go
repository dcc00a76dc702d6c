package refract

import (
	"fmt"
	"io"
	"math"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/run"
	"github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/internal/syntax"
)

// Options configure a Checker. The zero value of every field is its default.
type Options struct {
	Constants Constants // for those that the model leaves open; a property's own are set by Property.With
	Type      ModelType // overrides the type that the model gives, or that imported files suggest

	Epsilon  float64 // the error to prove; 1e-6 if zero
	Absolute bool    // Epsilon is absolute, not relative
	Exact    bool    // compute with rational numbers
	Fair     bool    // consider only the fair strategies of an MDP

	Engine Engine
	// MaxMemory is the number of bytes within which the Checker plans its work, from estimates.
	// If zero, it is most of what the machine allows, so set it for Checkers that are open together.
	MaxMemory int64

	Log io.Writer // receives the checker's notes, such as the lines of filter(print, ...); may be nil
}

// ModelType is a type of model.
type ModelType string

// The types that Options can impose.
const (
	DTMC ModelType = "dtmc"
	CTMC ModelType = "ctmc"
	MDP  ModelType = "mdp"
)

var kinds = map[ModelType]*model.Kind{"": nil, DTMC: new(model.DTMC), CTMC: new(model.CTMC), MDP: new(model.MDP)}

// Engine names a way to store a model. It changes the time and memory of a check, and never its guarantee.
type Engine string

// The engines.
const (
	Auto     Engine = ""         // chosen for each query
	Explicit Engine = "explicit" // the states are listed one by one, with no decision diagrams
	Sparse   Engine = "sparse"   // the matrix and the vectors are arrays, extracted from decision diagrams
	Hybrid   Engine = "hybrid"   // the matrix is a decision diagram, and the vectors are arrays
	MTBDD    Engine = "mtbdd"    // both are decision diagrams
)

var engines = map[Engine]plan.Engine{Auto: plan.AutoEngine, Sparse: plan.Sparse, Hybrid: plan.Hybrid, MTBDD: plan.MTBDD, Explicit: plan.Sparse}

// spec returns a run.Spec that lacks only its model.
func (o Options) spec() (run.Spec, error) {
	kind, knownKind := kinds[o.Type]
	engine, knownEngine := engines[o.Engine]
	switch {
	case !knownKind:
		return run.Spec{}, fmt.Errorf("Options.Type: there is no type %q", o.Type)
	case !knownEngine:
		return run.Spec{}, fmt.Errorf("Options.Engine: there is no engine %q", o.Engine)
	case o.Epsilon < 0 || math.IsNaN(o.Epsilon) || math.IsInf(o.Epsilon, 0):
		return run.Spec{}, fmt.Errorf("Options.Epsilon: %v is not a number above 0", o.Epsilon)
	case o.MaxMemory < 0:
		return run.Spec{}, fmt.Errorf("Options.MaxMemory: %d is not a number of bytes", o.MaxMemory)
	}
	road := plan.EitherRoad
	if o.Engine == Explicit {
		road = plan.ExplicitRoad
	}
	return run.Spec{
		Properties: new(syntax.PropertyFile), Kind: kind,
		Constants: axes(o.Constants.spelled()), ConstantsOrigin: "Options.Constants",
		Options: space.Options{Epsilon: o.Epsilon, Absolute: o.Absolute, Exact: o.Exact, Fair: o.Fair, Road: road, Settings: plan.Settings{Engine: engine}, MaxMemory: o.MaxMemory},
	}, nil
}
