package symbolic

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

// Options configure Build. The zero value of every field is its default.
type Options struct {
	DD            dd.Options
	Image         Image
	KeepDeadlocks bool    // a deadlock is an error
	NoProbChecks  bool    // the probabilities of a command need not sum to 1
	SumRoundOff   float64 // how far from 1 they may sum; 1e-5 if zero

	// Progress, unless nil, is told what a long build is doing.
	Progress func(format string, args ...any)
}

// Build computes the reachable states and the moves of a model. A fault in a reachable state is
// a *syntax.Error that shows the state and a shortest path to it.
func Build(ctx context.Context, m *model.Model, options Options) (*System, error) {
	w, err := newWorkshop(m, options)
	if err != nil {
		return nil, err
	}
	winner, err := w.race(ctx, newPlanner(m, w.shapes))
	if err != nil {
		return nil, w.abandon(err)
	}
	err = w.try(ctx, 0, winner.finish)
	winner.scaffold.release()
	if err != nil {
		winner.held.release()
		return nil, w.abandon(err)
	}
	return winner.System, nil
}

// workshop holds what does not depend on the order of the variables.
type workshop struct {
	manager  *dd.Manager
	model    *model.Model
	options  Options
	shapes   *shapes
	scalars  *scalars
	checks   weightChecks
	field    *field            // nil until needed
	explorer *explore.Explorer // likewise
}

func newWorkshop(m *model.Model, options Options) (*workshop, error) {
	for _, v := range m.Vars {
		if v.Unbounded {
			return nil, syntax.Errorf(v.Pos, "variable %s needs a range: only simulation can do without", v.Name)
		}
	}
	switch options.Image {
	case "":
		options.Image = Saturation
	case Saturation, Early, Monolithic:
	default:
		return nil, fmt.Errorf("unknown image method %q: use %s, %s or %s", options.Image, Saturation, Early, Monolithic)
	}
	if options.SumRoundOff == 0 {
		options.SumRoundOff = 1e-5
	}
	if options.Progress == nil {
		options.Progress = func(string, ...any) {}
	}
	manager := dd.New(options.DD)
	return &workshop{
		manager: manager, model: m, options: options, shapes: newShapes(m.Vars),
		scalars: newScalars(manager), checks: newWeightChecks(manager, m.Kind, options),
	}, nil
}

// try runs a step in a scope of its own, and returns its error or the reason why it was aborted.
func (w *workshop) try(ctx context.Context, budget int64, step func() error) (err error) {
	if abort := w.manager.Try(ctx, budget, func() {
		defer w.manager.Scope().Close()
		err = step()
	}); abort != nil {
		return abort
	}
	return err
}

// abandon adds any leak to the error that ends a build.
func (w *workshop) abandon(err error) error {
	if leak := w.manager.CheckLeaks(); leak != nil {
		return errors.Join(err, leak)
	}
	return err
}

func (w *workshop) explore() *explore.Explorer {
	if w.explorer == nil {
		w.explorer = explore.New(w.model, explore.Options{NoProbChecks: w.options.NoProbChecks, SumRoundOff: w.options.SumRoundOff})
	}
	return w.explorer
}

func (w *workshop) newSystem(groups order) *System {
	e := newEncoding(w.manager, w.model.Vars, groups)
	return &System{Manager: w.manager, Model: w.model, Bits: len(e.digits), workshop: w, encoding: e}
}

// holdRows makes the system's encoding the one that the manager speaks of.
func (s *System) holdRows() {
	s.Manager.SetNames(s.encoding.levelName)
	if s.Rows.IsNil() {
		s.Rows = s.held.hold(s.encoding.cube(s.encoding.allVars(), rowLevel))
	}
}

// search finds the reachable states in one order of the variables. It can resume after an abort.
type search struct {
	*System
	domains  *domains
	round    int
	events   []event // nil until translated with the present domains
	faults   []dd.DD // by event
	faulty   dd.DD   // the reachable states that fail, once the search is complete
	scaffold holder  // what only the search needs
}

func (w *workshop) newSearch(groups order) *search {
	return &search{System: w.newSystem(groups), domains: newDomains()}
}

// run alternates between closing the states under the transitions known so far, and growing the
// domains to the states that this finds.
func (s *search) run() error {
	if err := s.start(); err != nil {
		return err
	}
	for {
		scope := s.Manager.Scope()
		if s.events == nil {
			s.translate()
		}
		s.Reach = s.scaffold.hold(s.closure(s.Reach, s.Manager.One(), dd.Forward))
		var failing []dd.DD
		for _, fault := range s.faults {
			failing = append(failing, s.Reach.And(fault))
		}
		s.faulty = s.scaffold.hold(unionOf(s.Manager, failing))
		scope.Close()
		if s.faulty.IsZero() {
			return nil
		}
		if grown, err := s.growDomains(); !grown || err != nil {
			return err
		}
	}
}

func (s *search) start() error {
	s.holdRows()
	if !s.Init.IsNil() {
		return nil
	}
	t := s.newTranslator(newDomains())
	valid := s.Manager.One()
	for _, group := range slices.Backward(s.encoding.order) {
		for _, v := range group {
			valid = valid.And(t.holds(t.variableForm(v, false), model.OpLe, float64(s.Model.Vars[v].High)))
		}
	}
	initial, err := s.Eval(s.Model.Init, valid)
	if err != nil {
		return err
	}
	if initial.IsZero() {
		return syntax.Errorf(s.Model.Init.Pos, "no state satisfies the initial condition")
	}
	s.Init = s.held.hold(initial)
	s.Reach = s.Init
	return nil
}

// translate makes the events, their faults and their relations anew.
func (s *search) translate() {
	scope := s.Manager.Scope()
	defer scope.Close()
	s.Reach = scope.Keep(s.Reach)
	s.scaffold.release()
	s.scaffold.hold(s.Reach)

	t := s.newTranslator(s.domains)
	commands := map[*model.Command]command{}
	events := make([]event, len(s.Model.Events))
	var relations []relation
	s.faults, s.relations = nil, nil
	for i, source := range s.Model.Events {
		events[i] = make(event, len(source.Parts))
		for j, part := range source.Parts {
			for _, c := range part.Commands {
				if _, ok := commands[c]; !ok {
					commands[c] = t.command(c, s.checks).heldBy(&s.scaffold)
				}
				events[i][j] = append(events[i][j], commands[c])
			}
		}
		s.faults = append(s.faults, s.scaffold.hold(events[i].faults(s.Manager)))
		relations = append(relations, events[i].relations(s.encoding)...)
	}
	relations = unite(s.encoding, relations, byWrites)
	if s.options.Image == Monolithic {
		relations = []relation{s.encoding.merge(relations, dd.DD.Or)}
	}
	for _, r := range relations {
		s.relations = append(s.relations, s.scaffold.holdRelation(s.encoding.export(r)))
	}
	s.events = events
}

// finish reports a reachable fault, or completes the system.
func (s *search) finish() error {
	s.holdRows()
	s.held.hold(s.Reach)
	for _, r := range s.relations {
		s.held.holdRelation(r)
	}
	for i, ev := range s.events {
		s.addEvent(s.Model.Events[i].Action, ev)
	}
	if !s.faulty.IsZero() {
		return s.explain(s.faulty, s.explore().Fault)
	}
	return s.closeDeadlocks()
}
