// Package sim estimates properties from random paths, and prints such paths. It builds no state space.
//
// A query turns one path into one number. Path i draws from a generator seeded with the
// seed and i, and the statistics read the numbers in that order, so a result depends on
// the seed but not on how many cores drew the paths.
package sim

import (
	"cmp"
	"context"
	"errors"

	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

// Method is a way to conclude from samples.
type Method string

// The methods.
const (
	AutoMethod Method = ""     // SPRT for a threshold on a probability, else CI
	CI         Method = "ci"   // Clopper-Pearson's interval for a probability, Student's for a reward
	ACI        Method = "aci"  // the normal approximation
	APMC       Method = "apmc" // Hoeffding's bound; for probabilities
	SPRT       Method = "sprt" // Wald's sequential test; for thresholds
)

// Options configure a simulation. Of Samples, Alpha and Width, an interval method takes at most two and
// works out the third. Where fewer are given, the defaults fill in, first Alpha and then Samples.
type Options struct {
	Method  Method
	Samples int64
	Alpha   float64 // the probability of a wrong answer
	Width   float64 // half that of the interval, or of SPRT's region of indifference

	MaxSteps int64 // of a path that has no bound of its own
	Seed     uint64
	Explore  explore.Options
}

// The defaults of the options.
const (
	DefaultSamples  = 1000
	DefaultAlpha    = 0.01
	DefaultWidth    = 0.05 // for SPRT; less if the threshold is near 0 or 1
	DefaultMaxSteps = 10_000
)

// Result is what a simulation found.
type Result struct {
	Method    Method
	Estimate  float64
	Low, High float64 // the interval; for SPRT, the region of indifference
	Alpha     float64
	Normal    bool  // Alpha holds only as far as the mean of the samples is normally distributed
	Verdict   *bool // set if the property has a threshold
	Paths     PathStats
}

// PathStats describes the paths that were used.
type PathStats struct{ Count, Steps, Shortest, Longest int64 }

// Check estimates a P or R property in the model's one initial state.
func Check(ctx context.Context, m *model.Model, property *model.Property, options Options) (*Result, error) {
	options.MaxSteps = cmp.Or(options.MaxSteps, DefaultMaxSteps)
	e := property.Expr
	if e.Op == model.OpGiven {
		return nil, syntax.Errorf(e.Pos, "simulation cannot check conditional probabilities or rewards")
	}
	if e.Op != model.OpProb && e.Op != model.OpReward {
		return nil, syntax.Errorf(e.Pos, "simulation can check only a property that is one P or R operator")
	}
	s, err := newSampler(ctx, m, e, options)
	if err != nil {
		return nil, err
	}
	probability, threshold := e.Op == model.OpProb, e.Query.Threshold
	if options.Method == AutoMethod {
		options.Method = CI
		if probability && threshold != nil && threshold.Float > 0 && threshold.Float < 1 && options.Samples == 0 {
			options.Method = SPRT
		}
	}
	var result *Result
	switch {
	case options.Method == SPRT && threshold == nil:
		return nil, errors.New("the method sprt needs a property with a threshold")
	case options.Method == SPRT:
		result, err = test(s, probability, newThreshold(m, e.Query), options)
	case options.Method == APMC && !probability:
		return nil, errors.New("the method apmc cannot estimate rewards; use ci")
	default:
		if result, err = estimate(s, intervalOf(options.Method, probability), options); err == nil && threshold != nil {
			result.Verdict, err = newThreshold(m, e.Query).decide(result.Low, result.High, s.stats)
		}
	}
	if err != nil {
		return nil, err
	}
	result.Method, result.Paths = options.Method, s.stats
	result.Normal = result.Alpha > 0 && (options.Method == ACI || !probability)
	return result, nil
}
