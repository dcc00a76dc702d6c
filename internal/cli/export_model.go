package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/export"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

// modelExport is one file, or one for each reward structure.
type modelExport struct {
	name    fileName
	part    string // the extension that says what it holds
	options string

	export.Options
	noStates, noLabels, noRewards bool
	propertyLabels, onlyThose     bool
}

func (x *exports) modelSwitches() []option {
	single := func(template modelExport) setter {
		return func(args []string) error {
			path, options := splitOptions(args[0])
			template.name, template.options = splitName(path), options
			return x.add(template)
		}
	}
	stateRewards, transitionRewards := single(modelExport{part: ".srew"}), single(modelExport{part: ".trew"})
	return []option{
		{"exportmodel", "FILE[:OPTIONS]", "write the model: m.tra,sta,lab,srew,trew, m.all, m.pexp, m.dot, m.drn or m.m", x.addAll},
		{"exporttrans", "FILE", "write the transitions", single(modelExport{part: ".tra"})},
		{"exportstates", "FILE", "write the states", single(modelExport{part: ".sta"})},
		{"exportlabels", "FILE", "write the model's labels", single(modelExport{part: ".lab"})},
		{"exportproplabels", "FILE", "write the labels of the properties file", single(modelExport{part: ".lab", propertyLabels: true, onlyThose: true})},
		{"exportstaterewards", "FILE", "write the state rewards", stateRewards},
		{"exporttransrewards", "FILE", "write the transition rewards", transitionRewards},
		{"exportrewards", "FILE FILE", "write the state and the transition rewards", func(args []string) error {
			return errors.Join(stateRewards(args[:1]), transitionRewards(args[1:]))
		}},
		{"exporttransdot", "FILE", "write the transitions for Graphviz", single(modelExport{part: ".dot", noStates: true})},
		{"exporttransdotstates", "FILE", "the same, with the values of the states", single(modelExport{part: ".dot"})},
		{"exportmatlab", "", "export in Matlab's format", assign(&x.defaults.Layout, export.Matlab)},
		{"exportrows", "", "export a matrix with one line for each row", assign(&x.defaults.Layout, export.Rows)},
		{"exportmodelprecision", "N", "significant digits in an exported model (default 16)", parsed(&x.defaults.Precision, precision)},
		{"noexportheaders", "", "leave out the comments that head exported files", assign(&x.defaults.NoHeaders, true)},
		{"exportunordered unordered", "", "", func([]string) error { return nil }},
		{"exportprism", "FILE", "write the model as it was parsed", x.source(false)},
		{"exportprismconst", "FILE", "the same, with the values from -const", x.source(true)},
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
	for _, name := range splitName(path).parts() {
		if err := x.add(modelExport{name: name, part: name.extension, options: options}); err != nil {
			return err
		}
	}
	return nil
}

func (x *exports) add(e modelExport) error {
	if _, err := e.configured(export.Options{}); err != nil {
		return err
	}
	unnamed := e.name.extension != "" && (e.name.base == "" || os.IsPathSeparator(e.name.base[len(e.name.base)-1]))
	if !unnamed {
		x.outputs = append(x.outputs, e.name.with(""))
	}
	x.onBuilt = append(x.onBuilt, func(ctx context.Context, s *session) error {
		e, err := e.configured(x.defaults)
		if err != nil {
			return err
		}
		if unnamed {
			e.name.base += splitName(filepath.Base(s.job.model.Source.Name)).base
		}
		return e.write(ctx, s)
	})
	return nil
}

// configured applies the options of an export.
func (e modelExport) configured(defaults export.Options) (modelExport, error) {
	e.Options = defaults
	var format string
	var matlab, rows bool
	err := setOptions(e.options, map[string]setter{
		"format": parsed(&format, oneOf("explicit", "matlab", "dot", "drn")), "matlab": boolean(&matlab, "true"), "rows": boolean(&rows, "true"),
		"actions": boolean(&e.NoActions, "false"), "headers": boolean(&e.NoHeaders, "false"), "precision": parsed(&e.Precision, precision),
		"states": boolean(&e.noStates, "false"), "labels": boolean(&e.noLabels, "false"), "rewards": boolean(&e.noRewards, "false"),
		"proplabels": boolean(&e.propertyLabels, "true"), "obs": boolean(new(bool), "true"),
	})
	switch {
	case rows:
		e.Layout = export.Rows
	case matlab || format == "matlab" || format == "" && e.part == ".m":
		e.Layout = export.Matlab
	case format == "explicit" && e.Layout == export.Matlab:
		e.Layout = export.Plain
	}
	single := slices.Contains([]string{".tra", ".sta", ".lab", ".srew", ".trew"}, e.part)
	switch {
	case err != nil:
	case format == "" && (e.part == ".umb" || e.part == ".umbt" || e.part == ".obs"):
		err = fmt.Errorf("%s files are not supported", e.part)
	case format == "dot" || format == "drn":
		e.part = "." + format
	case single || format == "" && (e.part == ".dot" || e.part == ".drn"):
	case e.Layout != export.Plain:
		e.part = ".tra"
	case e.NoHeaders:
		err = errors.New("a file with several parts needs its headers")
	default:
		e.part = ".pexp"
	}
	return e, err
}

func (e modelExport) write(ctx context.Context, s *session) error {
	states, err := s.checker.States()
	if err != nil {
		return err
	}
	whole := e.part == ".pexp" || e.part == ".drn"
	var m *explicit.Model
	var labels []explicit.Label
	var rewards []explicit.Rewards
	if e.part != ".sta" && e.part != ".lab" {
		if m, err = s.explicit(ctx); err != nil {
			return err
		}
	}
	if e.part == ".lab" || whole && !e.noLabels {
		if labels, err = e.labels(ctx, s); err != nil {
			return err
		}
	}
	if e.part == ".srew" || e.part == ".trew" {
		return e.writeRewards(ctx, s, m)
	}
	for i := 0; whole && !e.noRewards && i < len(s.model.Rewards); i++ {
		structure, err := s.checker.ExplicitRewards(ctx, i)
		if err != nil {
			return err
		}
		rewards = append(rewards, structure)
	}
	what := map[string]string{".tra": "transitions", ".sta": "states", ".lab": "labels", ".dot": "a graph of the model"}[e.part]
	return s.export(ctx, e.name.with(""), cmp.Or(what, "the model"), e.Options, func(w *export.Writer) error {
		switch e.part {
		case ".tra":
			return w.Transitions(m)
		case ".sta":
			return w.States(states)
		case ".lab":
			return w.Labels(states.Len(), labels)
		case ".dot":
			return w.Dot(m, !e.noStates)
		case ".drn":
			return w.DRN(m, labels, rewards)
		}
		return w.Combined(m, !e.noStates, labels, rewards)
	})
}

func (e modelExport) writeRewards(ctx context.Context, s *session, m *explicit.Model) error {
	what, write := "state rewards", (*export.Writer).StateRewards
	if e.part == ".trew" {
		what, write = "transition rewards", (*export.Writer).TransitionRewards
	}
	if len(s.model.Rewards) == 0 {
		s.log.Printf("\nThe model has no %s to export.", what)
	}
	for i := range s.model.Rewards {
		rewards, err := s.checker.ExplicitRewards(ctx, i)
		if err != nil {
			return err
		}
		path := e.name.with("")
		if len(s.model.Rewards) > 1 {
			path = e.name.oneOfSeveral(strconv.Itoa(i + 1))
		}
		if err := s.export(ctx, path, what, e.Options, func(w *export.Writer) error { return write(w, m, rewards, i+1) }); err != nil {
			return err
		}
	}
	return nil
}

// explicit lists the model. As in PRISM's files, one that names neither its type nor any probability is an LTS.
func (s *session) explicit(ctx context.Context) (*explicit.Model, error) {
	m, err := s.checker.Explicit(ctx)
	file := s.model.File
	if err != nil || file == nil || file.Kind != "" || s.model.Settings.Kind != nil || m.Kind != model.MDP {
		return m, err
	}
	for _, module := range file.Modules {
		for _, command := range module.Commands {
			for _, update := range command.Updates {
				if update.Weight != nil {
					return m, nil
				}
			}
		}
	}
	lts := *m
	lts.Kind = model.LTS
	return &lts, nil
}

func (e modelExport) labels(ctx context.Context, s *session) (labels []explicit.Label, err error) {
	var names []string
	if !e.onlyThose {
		names = []string{"init", "deadlock"}
		for _, label := range s.model.Labels {
			if label.Name != "deadlock" { // an imported model has its own
				names = append(names, label.Name)
			}
		}
	}
	if e.propertyLabels {
		for _, label := range s.job.properties.Labels {
			names = append(names, label.Name.Text)
		}
	}
	for _, name := range names {
		label, err := s.label(ctx, name)
		if err != nil {
			return nil, err
		}
		labels = append(labels, label)
	}
	return labels, nil
}

// label evaluates a label of the model or of the properties file, as the property that only names it.
func (s *session) label(ctx context.Context, name string) (label explicit.Label, err error) {
	file := *s.job.properties
	file.Properties = []*syntax.Property{{Expr: &syntax.Expr{Form: syntax.Quoted, Text: name}}}
	constants := s.job.axes(model.UndefinedInProperty(&file, 0))
	if ranging := constants.Ranging(); len(ranging) > 0 {
		return label, fmt.Errorf("the label %q cannot be exported for a range of %s", name, strings.Join(ranging, ", "))
	}
	p, err := model.ResolveProperty(s.model, &file, 0, constants.At(0).Map())
	if err != nil {
		return label, err
	}
	label.Name = name
	label.States, err = s.checker.Satisfying(ctx, p)
	return label, err
}

// source makes a switch write the model in the modelling language.
func (x *exports) source(withConstants bool) setter {
	return func(args []string) error {
		x.outputs = append(x.outputs, args[0])
		x.onModel = append(x.onModel, func(ctx context.Context, s *session) error {
			if x.readModel != nil {
				return errors.New("an imported model has no commands to export")
			}
			file := *s.job.model
			file.Constants = slices.Clone(file.Constants)
			for i, constant := range file.Constants {
				if text := s.point.Value(constant.Name.Text); withConstants && text != "" {
					value, err := syntax.ParseProperties(&syntax.Source{Name: "-const", Text: text})
					if err != nil {
						return err
					}
					file.Constants[i] = &syntax.Constant{Name: constant.Name, Type: constant.Type, Value: value.Properties[0].Expr}
				}
			}
			return s.export(ctx, args[0], "the parsed model", x.defaults, func(w *export.Writer) error {
				_, err := w.Out.WriteString(file.String())
				return err
			})
		})
		return nil
	}
}
