package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/refract-mc/refract/internal/format"
	"github.com/refract-mc/refract/internal/run"
)

func (x *exports) modelSwitches() []option {
	single := func(template run.ModelExport) setter {
		return func(args []string) error {
			path, options := splitOptions(args[0])
			template.Name = run.SplitName(path)
			return x.add(template, options)
		}
	}
	stateRewards, transitionRewards := single(run.ModelExport{Part: ".srew"}), single(run.ModelExport{Part: ".trew"})
	return []option{
		{"exportmodel", "FILE[:OPTIONS]", "write the model: m.tra,sta,lab,srew,trew, m.all, m.pexp, m.dot, m.umb, m.drn or m.m", x.addAll},
		{"exporttrans", "FILE", "write the transitions", single(run.ModelExport{Part: ".tra"})},
		{"exportstates", "FILE", "write the states", single(run.ModelExport{Part: ".sta"})},
		{"exportlabels", "FILE", "write the model's labels", single(run.ModelExport{Part: ".lab"})},
		{"exportproplabels", "FILE", "write the labels of the properties file", single(run.ModelExport{Part: ".lab", PropertyLabels: true, NoModelLabels: true})},
		{"exportstaterewards", "FILE", "write the state rewards", stateRewards},
		{"exporttransrewards", "FILE", "write the transition rewards", transitionRewards},
		{"exportrewards", "FILE FILE", "write the state and the transition rewards", func(args []string) error {
			return errors.Join(stateRewards(args[:1]), transitionRewards(args[1:]))
		}},
		{"exporttransdot", "FILE", "write the transitions for Graphviz", single(run.ModelExport{Part: ".dot", NoStates: true})},
		{"exporttransdotstates", "FILE", "the same, with the values of the states", single(run.ModelExport{Part: ".dot"})},
		{"exportmatlab", "", "export in Matlab's format", assign(&x.Export.Layout, format.Matlab)},
		{"exportrows", "", "export a matrix with one line for each row", assign(&x.Export.Layout, format.Rows)},
		{"exportmodelprecision", "N", "significant digits in an exported model (default 16)", parsed(&x.Export.Precision, precision)},
		{"noexportheaders", "", "leave out the comments that head exported files", assign(&x.Export.NoHeaders, true)},
		{"exportunordered unordered", "", "", func([]string) error { return nil }},
		{"exportprism", "FILE", "write the model as it was parsed", x.source(false)},
		{"exportprismconst", "FILE", "the same, with the values from -const", x.source(true)},
		{"exportjani", "FILE", "write the model and its properties in JANI", x.jani},
	}
}

func precision(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > 17 {
		return 0, fmt.Errorf("%q is not a number of digits from 1 to 17", text)
	}
	return n, nil
}

func (x *exports) addAll(args []string) error {
	path, options := splitOptions(args[0])
	for _, name := range run.SplitName(path).Parts() {
		if err := x.add(run.ModelExport{Name: name, Part: name.Extension()}, options); err != nil {
			return err
		}
	}
	return nil
}

func (x *exports) add(e run.ModelExport, options string) error {
	if _, err := configured(e, format.Options{}, options); err != nil {
		return err
	}
	if !e.Name.Unnamed() {
		x.outputs = append(x.outputs, e.Name.String())
	}
	x.OnBuilt = append(x.OnBuilt, func(ctx context.Context, s *run.Session) error {
		e, err := configured(e, x.Export, options) // later switches may have changed the defaults
		if err != nil {
			return err
		}
		return e.Write(ctx, s)
	})
	return nil
}

// configured applies the options of an export on top of the defaults.
func configured(e run.ModelExport, defaults format.Options, options string) (run.ModelExport, error) {
	e.Options = defaults
	err := setOptions(options, map[string]setter{
		"format": parsed(&e.Format, oneOf("explicit", "matlab", "dot", "umb", "drn")), "matlab": boolean(&e.Matlab, "true"), "rows": boolean(&e.Rows, "true"),
		"actions": boolean(&e.NoActions, "false"), "headers": boolean(&e.NoHeaders, "false"), "precision": parsed(&e.Precision, precision),
		"states": boolean(&e.NoStates, "false"), "labels": boolean(&e.NoLabels, "false"), "rewards": boolean(&e.NoRewards, "false"),
		"proplabels": boolean(&e.PropertyLabels, "true"), "obs": boolean(new(bool), "true"),
		"zip": parsed(&e.Zip, oneOf("true", "false", "gzip", "gz", "xz")), "text": boolean(&e.Text, "true"),
	})
	return e, cmp.Or(err, e.Validate())
}

// source makes a switch write the model in the modelling language.
func (x *exports) source(withConstants bool) setter {
	return func(args []string) error {
		x.outputs = append(x.outputs, args[0])
		x.OnModel = append(x.OnModel, func(ctx context.Context, s *run.Session) error {
			return run.ExportSource(ctx, s, args[0], withConstants)
		})
		return nil
	}
}

func (x *exports) jani(args []string) error {
	x.outputs = append(x.outputs, args[0])
	x.OnModel = append(x.OnModel, func(ctx context.Context, s *run.Session) error { return run.ExportJANI(ctx, s, args[0]) })
	return nil
}
