package symbolic

import (
	"slices"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

// search finds the reachable states in one order of the variables.
type search struct {
	*System
	domains  *domains
	round    int
	events   []event
	faults   []dd.DD // by event
	faulty   dd.DD   // the reachable states that fail, once the search is complete
	scaffold holder  // what only the search needs
}

func (w *workshop) newSearch(groups order) *search {
	return &search{System: w.newSystem(groups), domains: newDomains(w.manager)}
}

// run alternates between closing the states under the transitions known so far, and growing the
// domains to the states that this finds.
func (s *search) run() error {
	if err := s.start(); err != nil {
		return err
	}
	for {
		scope := s.Manager.Scope()
		s.translate()
		s.Reach = s.scaffold.hold(s.closure(s.Reach, s.Manager.One(), dd.Forward))
		s.reportStates("round", s.round+1, s.Reach)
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
	t := s.newTranslator(newDomains(s.Manager))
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
