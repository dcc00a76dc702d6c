package jani

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

// edge is an edge of one automaton, or several that are taken together. Its assignments are not evaluated yet.
type edge struct {
	guard        *model.Expr
	destinations []destination
	pos          syntax.Pos
}

type destination struct {
	weight      *model.Expr    // the probability, times the rate
	moves       []model.Assign // to other locations
	assignments []assignment   // by level
}

type assignment struct {
	owner      *automaton
	ref, value node
	level      int
	pos        syntax.Pos
	samples    []node // within the value, inner ones first
	selection  node   // if the value is one
}

func byLevel(x, y assignment) int { return cmp.Compare(x.level, y.level) }

// readEdges lists the edges of an automaton by action.
func (b *builder) readEdges(a *automaton) {
	for _, n := range a.declaration.need("edges").items() {
		action := n.only("location", "action", "rate", "guard", "destinations", "assignments").get("action")
		if action.exists() {
			lookUp(b.actions, action, "action")
		}
		if e := b.context(a, b.ofState).edge(n); e != nil {
			a.edges[action.text()] = append(a.edges[action.text()], e)
		}
	}
	for _, action := range a.element.get("input-enable").items() {
		lookUp(b.actions, action, "action")
		guards := []*model.Expr{model.NewBool(false, action.pos())}
		for _, e := range a.edges[action.text()] {
			guards = append(guards, e.guard)
		}
		stay := &edge{b.apply(model.OpNot, action.pos(), b.reduced(model.OpOr, guards)), []destination{{weight: model.NewInt(1, action.pos())}}, action.pos()}
		a.edges[action.text()] = append(a.edges[action.text()], stay)
	}
}

// edge returns nil for one whose guard is false.
func (c context) edge(n node) *edge {
	source := lookUp(c.owner.locations, n.need("location"), "location")
	e := &edge{guard: c.owner.at(source, n.pos()), pos: n.pos()}
	if guard := n.wrapped("guard"); guard.exists() {
		condition := c.typed(guard, model.Bool, "a guard")
		if isFalse(condition) {
			return nil
		}
		e.guard = c.and(e.guard, condition)
	}
	destinations := n.need("destinations").items()
	if len(destinations) == 0 || len(destinations) > 1 && c.model.Kind == model.LTS {
		panic(n.need("destinations").errorf("an edge needs a destination, and that of an LTS has just one"))
	}
	for _, given := range destinations {
		c.spend(1, given.pos())
		name := given.only("location", "probability", "assignments").need("location")
		var d destination
		if probability := given.wrapped("probability"); probability.exists() {
			d.weight = c.typed(probability, model.Double, "a probability")
		} else {
			d.weight = model.NewInt(1, given.pos())
		}
		if target := lookUp(c.owner.locations, name, "location"); target != source {
			d.moves = []model.Assign{{Var: c.owner.location, Value: model.NewInt(int64(target), name.pos()), Pos: name.pos()}}
		}
		for _, item := range slices.Concat(n.get("assignments").items(), given.get("assignments").items()) {
			d.assignments = append(d.assignments, c.assignment(item))
		}
		slices.SortStableFunc(d.assignments, byLevel)
		e.destinations = append(e.destinations, d)
	}
	c.applyRate(e, n)
	return e
}

func (c context) assignment(n node) assignment {
	c.spend(1, n.pos())
	a := assignment{owner: c.owner, ref: n.only("ref", "value", "index").need("ref"), value: n.need("value"), pos: n.pos()}
	if index := n.get("index"); index.exists() {
		var err error
		if a.level, err = strconv.Atoi(index.raw()); err != nil {
			panic(index.errorf("the index of an assignment must be an integer"))
		}
	}
	c.firstLevel = min(c.firstLevel, a.level)
	if a.selection = selectionIn(a.value); !a.selection.exists() {
		a.samples = appendSamples(nil, a.value)
	}
	return a
}

// The probabilities of a CTMC's edge must sum to 1 within one part in sumParts. The builders see only rates.
const sumParts = 100_000

// applyRate turns the probabilities of a CTMC's edge into rates.
func (c context) applyRate(e *edge, n node) {
	given, a := n.wrapped("rate"), arithmetic{c.builder, n.pos()}
	switch {
	case c.model.Kind != model.CTMC && given.exists():
		panic(given.errorf("rates are supported only on the edges of a CTMC"))
	case c.model.Kind != model.CTMC:
		return
	case !given.exists():
		panic(n.errorf("an edge of a CTMC needs a rate"))
	}
	rate := c.typed(given, model.Double, "a rate")
	var probabilities []*model.Expr
	for _, d := range e.destinations {
		probabilities = append(probabilities, d.weight)
	}
	excess := a.do(model.OpSub, c.reduced(model.OpAdd, probabilities), a.int(1))
	sumsToOne := a.do(model.OpLe, a.abs(excess), a.inverse(a.int(sumParts)))
	for i, p := range probabilities {
		weight := c.times(rate, p)
		switch {
		case p.Op == model.OpDiv && c.shapes.of(p.Args[1]) == c.shapes.of(rate):
			weight = p.Args[0] // as converters write a command's rates, which may all be 0
		case !isTrue(sumsToOne):
			weight = a.do(model.OpIf, sumsToOne, weight, model.NewFailure(model.Double, n.pos(), "the probabilities do not sum to 1"))
			weight = a.do(model.OpIf, a.do(model.OpEq, rate, a.int(0)), a.int(0), weight)
		}
		e.destinations[i].weight = weight
	}
}

// joined returns the edge that takes two together.
func (b *builder) joined(x, y *edge) *edge {
	e := &edge{guard: b.and(x.guard, y.guard), pos: x.pos}
	for _, p := range x.destinations {
		for _, q := range y.destinations {
			b.spend(1+len(p.assignments)+len(q.assignments), x.pos)
			d := destination{b.times(p.weight, q.weight), slices.Concat(p.moves, q.moves), slices.Concat(p.assignments, q.assignments)}
			slices.SortStableFunc(d.assignments, byLevel)
			e.destinations = append(e.destinations, d)
		}
	}
	return e
}
