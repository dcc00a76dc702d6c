package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/refract-mc/refract/internal/run"
)

// exports holds what the switches for exports have in common.
type exports struct {
	*config
	steadyState   bool
	distributions run.Distributions
}

func exportSwitches(c *config) switchGroup {
	x := &exports{config: c}
	return switchGroup{
		title:    "Exports, distributions and strategies",
		switches: slices.Concat(x.modelSwitches(), x.graphSwitches(), x.distributionSwitches(), x.resultSwitches()),
		finish: func() error {
			if c.Simulation != nil && len(c.OnResult) > 0 {
				return errors.New("-sim finds no vectors, targets or strategies to export")
			}
			return x.planDistributions()
		},
	}
}

// whenBuilt makes a switch write its one file once the model is built.
func (x *exports) whenBuilt(write func(ctx context.Context, s *run.Session, path string) error) setter {
	return func(args []string) error {
		x.outputs = append(x.outputs, args[0])
		x.OnBuilt = append(x.OnBuilt, func(ctx context.Context, s *run.Session) error { return write(ctx, s, args[0]) })
		return nil
	}
}

// setOptions reads "NAME,NAME=VALUE,...". A name alone stands for NAME=true.
func setOptions(text string, setters map[string]setter) error {
	for item := range strings.SplitSeq(text, ",") {
		name, value, given := strings.Cut(item, "=")
		if !given {
			value = "true"
		}
		if item == "" {
			continue
		} else if _, err := oneOf(slices.Sorted(maps.Keys(setters))...)(name); err != nil {
			return fmt.Errorf("the option %w", err)
		} else if err := setters[name]([]string{value}); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// boolean makes an option store whether its value is the given one of true and false.
func boolean(field *bool, meaning string) setter {
	return parsed(field, func(text string) (bool, error) {
		word, err := oneOf("true", "false")(text)
		return word == meaning, err
	})
}
