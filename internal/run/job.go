package run

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/refract-mc/refract/internal/experiment"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

// Job is a Spec with its work laid out. Sessions share it, and do not change it.
type Job struct {
	Spec
	Grid      experiment.Grid // the model's constants: one session for each point
	Questions []Question

	First    *model.Model // at the first point, which describes them all; nil if it cannot be resolved
	firstErr error
}

// Question is a property to check, with the values of the property file's constants that it uses.
type Question struct {
	Index int // into the file's properties
	Grid  experiment.Grid
}

// ErrNoProperty starts the error for a Selection that names no property.
var ErrNoProperty = errors.New("there is no property")

// NewJob selects the properties, and hands each of them and the model their constants.
// A model that cannot be resolved is left for its sessions to report, since a test may expect that.
func NewJob(spec Spec, o Observer) (*Job, error) {
	j := &Job{Spec: spec}
	if err := j.refuseRedefinitions(j.declared()); err != nil {
		return nil, err
	}
	indices, err := j.selected()
	if err != nil {
		return nil, err
	}
	j.Grid = j.axes(model.Undefined(j.Model))
	results := 0
	for _, index := range indices {
		grid := j.axes(model.UndefinedInProperty(j.Properties, index))
		j.Questions = append(j.Questions, Question{index, grid})
		results += grid.Len()
	}
	if j.Grid.Len()*max(results, 1) > experiment.MaxPoints {
		return nil, experiment.ErrTooLarge
	}
	if first, err := j.resolve(j.Grid.At(0), o); err != nil {
		j.firstErr = err
	} else {
		j.First = first
	}
	return j, nil
}

// selected lists the properties that the Selection picks, or all of them.
func (j *Job) selected() ([]int, error) {
	var indices []int
	var names []string
	for i, p := range j.Properties.Properties {
		indices, names = append(indices, i), append(names, p.Name)
	}
	if j.Selection == nil {
		return indices, nil
	}
	indices = nil
	for _, word := range j.Selection {
		word = strings.Trim(word, ` "`)
		number, err := strconv.Atoi(word)
		if err != nil {
			if number = 1 + slices.Index(names, word); number == 0 || word == "" {
				return nil, fmt.Errorf("%w %q%s", ErrNoProperty, word, syntax.DidYouMean(word, names))
			}
		}
		if number < 1 || number > len(names) {
			return nil, fmt.Errorf("%w %d among the %d given", ErrNoProperty, number, len(names))
		}
		indices = append(indices, number-1)
	}
	return indices, nil
}

func (s *Spec) declared() []*syntax.Constant {
	return slices.Concat(s.Model.Constants, s.Properties.Constants)
}

// axes picks the values of some constants, in the order of their declarations.
func (s *Spec) axes(declared []*syntax.Constant) experiment.Grid {
	var grid experiment.Grid
	for _, constant := range declared {
		for _, axis := range s.Constants {
			if axis.Name == constant.Name.Text {
				grid = append(grid, axis)
			}
		}
	}
	return grid
}

// refuseRedefinitions finds a value for a constant that has one, since the results would not be for the one given.
func (s *Spec) refuseRedefinitions(declared []*syntax.Constant) error {
	for _, constant := range declared {
		if given := s.axes([]*syntax.Constant{constant}); constant.Value != nil && len(given) > 0 {
			return syntax.Errorf(constant.Name.Pos, `%s cannot set %s, which is defined here; remove "= %s" to leave it open`,
				s.ConstantsOrigin, constant.Name.Text, constant.Value)
		}
	}
	return nil
}

// UnknownConstants returns an error for each of the Constants that neither file declares.
func (s *Spec) UnknownConstants() (unknown []error) {
	var names []string
	for _, constant := range s.declared() {
		names = append(names, constant.Name.Text)
	}
	for _, axis := range s.Constants {
		if !slices.Contains(names, axis.Name) {
			unknown = append(unknown, fmt.Errorf("%s: there is no constant %q%s", s.ConstantsOrigin, axis.Name, syntax.DidYouMean(axis.Name, names)))
		}
	}
	return unknown
}

// resolve gives the model its meaning at one point of its constants.
func (j *Job) resolve(point experiment.Point, o Observer) (*model.Model, error) {
	defer o.Phase("resolve")()
	settings := model.Settings{Constants: point.Map(), Kind: j.Kind, Exact: j.Options.Exact, RandomChoice: j.Simulation != nil, Noise: j.Noise}
	if j.Imported != nil {
		return j.Imported.Declarations(settings), nil
	}
	return model.Resolve(j.Model, settings)
}

// OnlyNumbers reports whether every question is known to ask for a number.
// One that cannot be resolved is left to report its own error.
func (j *Job) OnlyNumbers() bool {
	if j.firstErr != nil {
		return false
	}
	for _, q := range j.Questions {
		p, err := model.ResolveProperty(j.First, j.Properties, q.Index, q.Grid.At(0).Map())
		if err != nil || p.Expr.Type == model.Bool {
			return false
		}
	}
	return true
}

// Tables returns an empty table for each question.
func (j *Job) Tables() []experiment.Table {
	var tables []experiment.Table
	for _, q := range j.Questions {
		p := j.Properties.Properties[q.Index]
		tables = append(tables, experiment.Table{Name: p.Name, Property: p.String(), Ranging: slices.Concat(j.Grid, q.Grid).Ranging()})
	}
	return tables
}
