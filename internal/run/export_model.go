package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/format"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/outfile"
	"github.com/refract-mc/refract/internal/syntax"
)

// ModelExport writes a built model: one file, or one for each reward structure.
type ModelExport struct {
	Name FileName
	Part string // the extension that says what it holds

	Format       string // "explicit", "matlab", "dot", "umb" or "drn"; as the Part suggests if empty
	Matlab, Rows bool   // layouts that override that of the Options
	Zip          string // "true", "false", "gzip", "gz" or "xz"; as the Name and the format suggest if empty
	Text         bool   // asks for a binary format as text
	format.Options

	NoStates, NoLabels, NoRewards bool
	PropertyLabels, NoModelLabels bool
}

// Validate reports an export that no model could satisfy.
func (e ModelExport) Validate() error {
	_, err := e.settled()
	return err
}

// settled returns the export with the Layout and the Part that follow from its format.
func (e ModelExport) settled() (_ ModelExport, err error) {
	switch {
	case e.Rows:
		e.Layout = format.Rows
	case e.Matlab || e.Format == "matlab" || e.Format == "" && e.Part == ".m":
		e.Layout = format.Matlab
	case e.Format == "explicit" && e.Layout == format.Matlab:
		e.Layout = format.Plain
	}
	single := slices.Contains([]string{".tra", ".sta", ".lab", ".srew", ".trew"}, e.Part)
	switch {
	case e.Format == "" && (e.Part == ".umbt" || e.Part == ".obs"):
		err = fmt.Errorf("%s files are not supported", e.Part)
	case e.Format == "dot" || e.Format == "umb" || e.Format == "drn":
		e.Part = "." + e.Format
	case single || e.Format == "" && (e.Part == ".dot" || e.Part == ".umb" || e.Part == ".drn"):
	case e.Layout != format.Plain:
		e.Part = ".tra"
	case e.NoHeaders:
		err = errors.New("a file with several parts needs its headers")
	default:
		e.Part = ".pexp"
	}
	switch {
	case e.Part == ".umb" && e.Text:
		err = errors.New("the text form of UMB is not supported")
	case e.Name.String() == outfile.Stdout && (e.Part == ".umb" || e.Zip != "" && e.Zip != "false"):
		err = errors.New("a binary file cannot be written to the log")
	}
	return e, err
}

// compression returns the extension of the method by which a file is compressed, if it is. As in PRISM, UMB is by default.
func (e ModelExport) compression() string {
	switch {
	case e.Zip == "false":
		return ""
	case e.Zip == "xz":
		return ".xz"
	case e.Zip == "gzip" || e.Zip == "gz":
		return ".gz"
	case e.Zip == "true" || e.Part == ".umb":
		return cmp.Or(e.Name.method(), ".gz")
	}
	return e.Name.method()
}

// Write carries out the export.
func (e ModelExport) Write(ctx context.Context, s *Session) error {
	e, err := e.settled()
	if err != nil {
		return err
	}
	if e.Name.Unnamed() {
		e.Name = e.Name.namedAfter(s.job.Model.Source.Name)
	}
	states, err := s.checker.States()
	if err != nil {
		return err
	}
	whole := e.Part == ".pexp" || e.Part == ".umb" || e.Part == ".drn"
	var m *explicit.Model
	var labels []explicit.Label
	var rewards []explicit.Rewards
	if e.Part != ".sta" && e.Part != ".lab" {
		if m, err = s.explicit(ctx); err != nil {
			return err
		}
	}
	if e.Part == ".lab" || whole && !e.NoLabels {
		if labels, err = e.labels(ctx, s); err != nil {
			return err
		}
	}
	if e.Part == ".srew" || e.Part == ".trew" {
		return e.writeRewards(ctx, s, m)
	}
	for i := 0; whole && !e.NoRewards && i < len(s.model.Rewards); i++ {
		structure, err := s.checker.ExplicitRewards(ctx, i)
		if err != nil {
			return err
		}
		rewards = append(rewards, structure)
	}
	what := map[string]string{".tra": "transitions", ".sta": "states", ".lab": "labels", ".dot": "a graph of the model"}[e.Part]
	return s.exportAs(ctx, e.Name.String(), e.compression(), cmp.Or(what, "the model"), e.Options, func(w *format.Writer) error {
		switch e.Part {
		case ".tra":
			return w.Transitions(m)
		case ".sta":
			return w.States(states)
		case ".lab":
			return w.Labels(states.Len(), labels)
		case ".dot":
			return w.Dot(m, !e.NoStates)
		case ".umb":
			return w.UMB(m, !e.NoStates, labels, rewards)
		case ".drn":
			return w.DRN(m, !e.NoStates, labels, rewards)
		}
		return w.Combined(m, !e.NoStates, labels, rewards)
	})
}

func (e ModelExport) writeRewards(ctx context.Context, s *Session, m *explicit.Model) error {
	what, write := "state rewards", (*format.Writer).StateRewards
	if e.Part == ".trew" {
		what, write = "transition rewards", (*format.Writer).TransitionRewards
	}
	if len(s.model.Rewards) == 0 {
		s.observer.Observe(NothingToExport{what})
	}
	for i := range s.model.Rewards {
		rewards, err := s.checker.ExplicitRewards(ctx, i)
		if err != nil {
			return err
		}
		path := e.Name.String()
		if len(s.model.Rewards) > 1 {
			path = e.Name.oneOfSeveral(strconv.Itoa(i + 1))
		}
		if err := s.exportAs(ctx, path, e.compression(), what, e.Options, func(w *format.Writer) error { return write(w, m, rewards, i+1) }); err != nil {
			return err
		}
	}
	return nil
}

// explicit lists the model. As in PRISM's files, one that names neither its type nor any probability is an LTS.
func (s *Session) explicit(ctx context.Context) (*explicit.Model, error) {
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

func (e ModelExport) labels(ctx context.Context, s *Session) (labels []explicit.Label, err error) {
	var names []string
	if !e.NoModelLabels {
		names = []string{"init", "deadlock"}
		for _, label := range s.model.Labels {
			if label.Name != "deadlock" { // an imported model has its own
				names = append(names, label.Name)
			}
		}
	}
	if e.PropertyLabels {
		for _, label := range s.job.Properties.Labels {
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
func (s *Session) label(ctx context.Context, name string) (label explicit.Label, err error) {
	file := *s.job.Properties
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
