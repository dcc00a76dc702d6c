package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/refract-mc/refract/internal/experiment"
	"github.com/refract-mc/refract/internal/run"
)

func (x *exports) graphSwitches() []option {
	return []option{
		{"exportsccs", "FILE", "write the strongly connected components", x.whenBuilt(run.SCCs.Export)},
		{"exportbsccs", "FILE", "write the bottom ones", x.whenBuilt(run.BSCCs.Export)},
		{"exportmecs", "FILE", "write the maximal end components", x.whenBuilt(run.MECs.Export)},
	}
}

func (x *exports) distributionSwitches() []option {
	d := &x.distributions
	return []option{
		{"ss steadystate", "", "compute the long-run probability of each state", assign(&x.steadyState, true)},
		{"tr transient", "TIME", "compute the probability of each state at a time, or at START:STEP:END", x.setTimes},
		{"exportss exportsteadystate", "FILE", "write the probabilities of -ss", x.output(&d.SteadyFile)},
		{"exporttr exporttransient", "FILE", "write the probabilities of -tr", x.output(&d.TransientFile)},
		{"importinitdist", "FILE", "start -ss and -tr in this distribution", verbatim(&d.InitialFile)},
	}
}

func (x *exports) setTimes(args []string) error {
	d := &x.distributions
	axes, err := experiment.ParseAxes(nil, "time="+args[0])
	if err != nil {
		return err
	}
	d.Spelled, d.Times = axes[0].Values, nil
	for _, text := range d.Spelled {
		exact := experiment.Rational(text)
		if exact == nil || exact.Sign() < 0 || len(axes) > 1 {
			return fmt.Errorf("%q is not a time", args[0])
		}
		time, _ := exact.Float64()
		d.Times = append(d.Times, time)
	}
	if !slices.IsSorted(d.Times) || d.Times[len(d.Times)-1] > 1e100 {
		return errors.New("the times must ascend, and stay below 1e100")
	}
	return nil
}

func (x *exports) planDistributions() error {
	d := &x.distributions
	switch {
	case d.TransientFile != "" && d.Times == nil:
		return errors.New("-exporttr needs -tr")
	case d.InitialFile != "" && d.Times == nil && !x.steadyState && d.SteadyFile == "":
		return errors.New("-importinitdist needs -ss or -tr")
	case d.InitialFile != "":
		x.inputs = append(x.inputs, d.InitialFile)
	}
	if x.steadyState || d.SteadyFile != "" {
		x.OnBuilt = append(x.OnBuilt, d.SteadyState)
	}
	if d.Times != nil {
		x.OnBuilt = append(x.OnBuilt, d.Transient)
	}
	return nil
}
