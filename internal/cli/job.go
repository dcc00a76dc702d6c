package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/refract-mc/refract/internal/experiment"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

// job is the parsed input of a run. Sessions share it, and do not change it.
type job struct {
	config     *config
	model      *syntax.ModelFile
	properties *syntax.PropertyFile // empty if there are none
	grid       experiment.Grid      // the model's constants: one session for each point
	questions  []question

	first    *model.Model // at the first point, which describes them all
	firstErr error
}

// question is a property to check, with the values of the property file's constants that it uses.
type question struct {
	index int // into job.properties
	grid  experiment.Grid
}

// loadJob reads and describes the input files.
func loadJob(ctx context.Context, c *config, log *logger) (*job, error) {
	defer log.Phase("read")()
	j := &job{config: c}
	files, err := j.readModel(ctx, log)
	if err != nil {
		return nil, err
	}
	if err := j.readProperties(files, log); err != nil {
		return nil, err
	}
	if err := j.refuseRedefinitions(); err != nil {
		return nil, err
	}
	if err := j.plan(); err != nil {
		return nil, err
	}
	j.first, j.firstErr = j.resolve(j.grid.At(0), log)
	j.describe(log)
	j.warnOfIdleConstants(log)
	return j, j.checkGates()
}

// readModel returns the files that remain.
func (j *job) readModel(ctx context.Context, log *logger) (rest []string, err error) {
	c := j.config
	if c.readModel != nil {
		j.model, err = c.readModel(ctx, log)
		return c.files, err
	}
	if len(c.files) == 0 {
		return nil, errNoModel
	}
	source, err := readSource(c.files[0])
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
	log.Printf("\nParsing PRISM model file %q...", source.Name)
	j.model, err = syntax.ParseModel(source)
	return c.files[1:], err
}

func (j *job) readProperties(files []string, log *logger) (err error) {
	source := &syntax.Source{Name: "-pf"}
	switch formula := j.config.formula; {
	case len(files) > 1:
		return fmt.Errorf("too many files: %s follows the model and its properties", files[1])
	case len(files) == 1:
		if source, err = readSource(files[0]); err != nil {
			return err
		}
		if formula != nil {
			log.Warnf("-pf is ignored, because there is a properties file")
		}
		log.Printf("\nParsing properties file %q...", source.Name)
	case formula != nil:
		source.Text = *formula
	}
	j.properties, err = syntax.ParseProperties(source)
	return err
}

func readSource(path string) (*syntax.Source, error) {
	source, err := syntax.ReadFile(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot read %s: %w", path, pathErr.Err)
	}
	return source, err
}

// plan selects the properties, and hands each of them and the model their constants.
func (j *job) plan() error {
	indices, err := j.selected()
	if err != nil {
		return err
	}
	j.grid = j.axes(model.Undefined(j.model))
	results := 0
	for _, index := range indices {
		grid := j.axes(model.UndefinedInProperty(j.properties, index))
		j.questions = append(j.questions, question{index, grid})
		results += grid.Len()
	}
	if j.grid.Len()*max(results, 1) > experiment.MaxPoints {
		return experiment.ErrTooLarge
	}
	return nil
}

// selected lists the properties that -prop picks, or all of them.
func (j *job) selected() ([]int, error) {
	var indices []int
	var names []string
	for i, p := range j.properties.Properties {
		indices, names = append(indices, i), append(names, p.Name)
	}
	if j.config.selection == nil {
		return indices, nil
	}
	indices = nil
	for _, word := range j.config.selection {
		word = strings.Trim(word, ` "`)
		number, err := strconv.Atoi(word)
		if err != nil {
			if number = 1 + slices.Index(names, word); number == 0 || word == "" {
				return nil, fmt.Errorf("-prop: there is no property %q%s", word, syntax.DidYouMean(word, names))
			}
		}
		if number < 1 || number > len(names) {
			return nil, fmt.Errorf("-prop: there is no property %d among the %d given", number, len(names))
		}
		indices = append(indices, number-1)
	}
	return indices, nil
}

// axes picks the values of some constants from -const, in the order of their declarations.
func (j *job) axes(declared []*syntax.Constant) experiment.Grid {
	var grid experiment.Grid
	for _, constant := range declared {
		for _, axis := range j.config.constants {
			if axis.Name == constant.Name.Text {
				grid = append(grid, axis)
			}
		}
	}
	return grid
}

// refuseRedefinitions finds a -const for a constant that has a value, since the results would not be for the one given.
func (j *job) refuseRedefinitions() error {
	for _, constant := range slices.Concat(j.model.Constants, j.properties.Constants) {
		if given := j.axes([]*syntax.Constant{constant}); constant.Value != nil && len(given) > 0 {
			return syntax.Errorf(constant.Name.Pos, `-const cannot set %s, which is defined here; remove "= %s" to leave it open`, constant.Name.Text, constant.Value)
		}
	}
	return nil
}

func (j *job) warnOfIdleConstants(log *logger) {
	var names []string
	for _, constant := range slices.Concat(j.model.Constants, j.properties.Constants) {
		names = append(names, constant.Name.Text)
	}
	for _, axis := range j.config.constants {
		if !slices.Contains(names, axis.Name) {
			log.Warnf("-const: there is no constant %q%s", axis.Name, syntax.DidYouMean(axis.Name, names))
		}
	}
}

// resolve gives the model its meaning at one point of its constants.
func (j *job) resolve(point experiment.Point, log *logger) (m *model.Model, err error) {
	defer log.Phase("resolve")()
	c := j.config
	settings := model.Settings{Constants: point.Map(), Kind: c.kind, Exact: c.options.Exact, RandomChoice: c.estimate != nil, Noise: c.noise}
	if c.resolve != nil {
		return c.resolve(j.model, settings)
	}
	return model.Resolve(j.model, settings)
}

func (j *job) describe(log *logger) {
	if m := j.first; j.firstErr == nil {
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
	if properties := j.properties.Properties; len(properties) == 1 {
		log.Printf("\n1 property:")
	} else if len(properties) > 1 {
		log.Printf("\n%d properties:", len(properties))
	}
	for i, p := range j.properties.Properties {
		log.Printf("(%d) %s", i+1, p)
	}
}
