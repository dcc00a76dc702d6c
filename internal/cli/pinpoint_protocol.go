package cli

import (
	"errors"

	"github.com/refract-mc/refract/internal/tool/pinpoint"
	"github.com/refract-mc/refract/noise"
)

// joinSearch gives a run the noise that its environment asks for, as it does under
// refract pinpoint --run. finish lists the run's sites, if that is asked for too.
func (c *config) joinSearch(log *logger) (finish func() error, err error) {
	environment, err := noise.ReadEnvironment()
	if environment == nil || err != nil {
		return func() error { return nil }, err
	}
	if c.Options.Exact {
		return nil, errors.New("-exact has no floating-point operations to perturb; unset " + noise.BackendsVariable)
	}
	if environment.Backend.Kind != "" {
		log.Warnf("%s adds noise to the model's arithmetic, so results are those of a perturbed model", noise.BackendsVariable)
		c.Options.NoProbChecks = true
	} else {
		log.Printf("\nConstants are computed in floating point, as the reference for runs with noise.")
	}
	c.Noise = pinpoint.EnvironmentNoise(environment)
	return environment.Close, nil
}
