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
	domains           *domains
	overApproximation dd.DD // the states if no weight were zero; nil until needed
	round             int
	events            []event
	faults            []dd.DD // by event
	faulty            dd.DD   // the reachable states that fail, once the search is complete
	scaffold          holder  // what only the search needs
}

func (w *toolkit) newSearch(groups order) *search {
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

	s.events, s.faults, s.relations = s.newTranslator(s.domains).events(s.Model, s.checks), nil, nil
	for _, ev := range s.events {
		ev.holdIn(&s.scaffold)
		s.faults = append(s.faults, s.scaffold.hold(ev.faults(s.Manager)))
	}
	for _, r := range s.relationsOf(s.events) {
		s.relations = append(s.relations, s.scaffold.holdRelation(r))
	}
}

// relationsOf returns the transitions of some events, divided as the image method wants them.
func (s *search) relationsOf(events []event) []dd.Relation {
	var all []relation
	for _, ev := range events {
		all = append(all, ev.relations(s.encoding)...)
	}
	all = unite(s.encoding, all, byWrites)
	if s.options.Image == Monolithic {
		all = []relation{s.encoding.merge(all, dd.DD.Or)}
	}
	relations := make([]dd.Relation, len(all))
	for i, r := range all {
		relations[i] = s.encoding.export(r)
	}
	return relations
}

// finish reports a reachable fault, or completes the system.
func (s *search) finish() error {
	s.held.hold(s.Reach)
	for _, r := range s.relations {
		s.held.holdRelation(r)
	}
	s.WeightError = 0
	refused := make([]dd.DD, len(s.events))
	for i, ev := range s.events {
		refused[i] = s.addEvent(s.Model.Events[i].Action, ev)
	}
	if !s.faulty.IsZero() {
		return s.explain(s.faulty, s.explore().Fault)
	}
	for i, states := range refused {
		if !states.IsZero() {
			return s.explainRefusal(s.Model.Events[i], states)
		}
	}
	if err := s.checkTotalRates(); err != nil {
		return err
	}
	if err := s.closeDeadlocks(); err != nil {
		return err
	}
	s.Counts()
	return nil
}
