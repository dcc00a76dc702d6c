package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/run"
	"github.com/refract-mc/refract/internal/syntax"
)

// loadJob reads and describes the input files.
func loadJob(ctx context.Context, o *observer) (*run.Job, error) {
	defer o.Phase("read")()
	c := o.config
	files, err := c.readModel(ctx, o)
	if err != nil {
		return nil, err
	}
	if err := c.readProperties(files, o.logger); err != nil {
		return nil, err
	}
	c.ConstantsOrigin, c.Inputs = "-const", c.inputFiles()
	j, err := run.NewJob(c.Spec, o)
	if errors.Is(err, run.ErrNoProperty) {
		return nil, fmt.Errorf("-prop: %w", err)
	} else if err != nil {
		return nil, err
	}
	describeJob(j, o.logger)
	warnOfUnknownConstants(j, o.logger)
	return j, c.checkGates(j)
}

// readModel returns the files that remain.
func (c *config) readModel(ctx context.Context, o *observer) (rest []string, err error) {
	if c.importModel != nil {
		return c.files, c.importModel(ctx, o)
	}
	if len(c.files) == 0 {
		return nil, errNoModel
	}
	source, err := run.ReadModelSource(c.files[0])
	if errors.Is(err, fs.ErrNotExist) {
		var commands []string
		for _, command := range visibleCommands() {
			commands = append(commands, command.Name())
		}
		if slices.Contains(commands, c.files[0]) {
			return nil, fmt.Errorf("the command %q must come first, before any switch", c.files[0])
		}
		return nil, fmt.Errorf("%w%s", err, syntax.DidYouMean(c.files[0], commands))
	} else if err != nil {
		return nil, err
	}
	o.Printf("\nParsing %s model file %q...", run.LanguageOf(source), source.Name)
	c.Model, err = run.ParseModel(source)
	return c.files[1:], err
}

func (c *config) readProperties(files []string, log *logger) (err error) {
	source := &syntax.Source{Name: "-pf"}
	switch formula := c.formula; {
	case len(files) > 1:
		return fmt.Errorf("too many files: %s follows the model and its properties", files[1])
	case len(files) == 1:
		if source, err = run.ReadSource(files[0]); err != nil {
			return err
		}
		if formula != nil {
			log.Warnf("-pf is ignored, because there is a properties file")
		}
		log.Printf("\nParsing properties file %q...", source.Name)
	case formula != nil:
		source.Text = *formula
	case c.Model.Properties != nil:
		c.Properties = c.Model.Properties
		return nil
	}
	c.Properties, err = syntax.ParseProperties(source)
	return err
}

func warnOfUnknownConstants(j *run.Job, log *logger) {
	for _, unknown := range j.UnknownConstants() {
		log.Warnf("%v", unknown)
	}
}

func describeJob(j *run.Job, log *logger) {
	if m := j.First; m != nil {
		var actions, variables []string
		if slices.ContainsFunc(m.Events, func(e *model.Event) bool { return e.Action == "" }) {
			actions = append(actions, "[]")
		}
		for _, action := range m.Actions {
			actions = append(actions, "["+action+"]")
		}
		for _, v := range m.Vars {
			variables = append(variables, v.Name)
		}
		log.Printf("\nType:        %s", m.Kind)
		log.Printf("Modules:     %s", strings.Join(m.Modules, " "))
		log.Printf("Actions:     %s", strings.Join(actions, " "))
		log.Printf("Variables:   %s", strings.Join(variables, " "))
	}
	if properties := j.Properties.Properties; len(properties) == 1 {
		log.Printf("\n1 property:")
	} else if len(properties) > 1 {
		log.Printf("\n%d properties:", len(properties))
	}
	for i, p := range j.Properties.Properties {
		log.Printf("(%d) %s", i+1, p)
	}
}
