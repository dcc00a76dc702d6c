package explore

import (
	"math"
	"slices"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/solve"
)

type event[W any] struct {
	parts  []*part[W]
	action uint32 // an index into Actions
}

// part is a compiled model.Part, with what is known of it in the current state.
type part[W any] struct {
	commands []*command[W]
	leads    []int // the events whose first part it is
	mayFault bool  // one of the guards may
	simple   bool  // the conditions are the whole guards

	visit     uint64        // the latest in which the conditions of one of its commands held
	enabled   []*command[W] // those commands, or once confirmed those whose guards hold
	confirmed bool
	chosen    *command[W]
}

// command is a compiled model.Command, with its values in the state for which it was last evaluated.
type command[W any] struct {
	source     *model.Command
	part       *part[W]
	conditions []condition
	rest       model.Func // of the guard; nil if there is none
	branches   []branch[W]
	constant   bool    // the weights are
	updates    bool    // some new values are not
	roundings  float64 // in a weight, before it is normalised

	visit    uint64
	weighed  bool
	outcomes []*branch[W] // those with a weight other than zero
	total    float64      // of the weights
}

type branch[W any] struct {
	source  *model.Branch
	compute func(model.State) (W, model.Fault)
	weight  W
	certain bool // the weight is 1

	assigns  []assign
	computed []*assign // those whose values are not constants within range
	patches  []patch
}

type assign struct {
	source    *model.Assign
	field     field
	patch     *patch
	low, high float64
	compute   model.Func // nil for a constant within range
	value     int64
}

// patch is what a branch does to one word of a key.
type patch struct {
	word       int
	keep, bits uint64
}

func (x *Of[W]) compileEvents() {
	// A system block may put one part into many events; its first command identifies it.
	parts := map[*model.Command]*part[W]{}
	guards := guardSplitter{x.model.Vars, x.compiler, map[*model.Expr]int{}, make(model.State, len(x.model.Vars))}
	actions := map[string]uint32{"": 0}
	x.Actions, x.events = []string{""}, make([]event[W], len(x.model.Events))
	for i, e := range x.model.Events {
		if _, known := actions[e.Action]; !known {
			actions[e.Action], x.Actions = uint32(len(x.Actions)), append(x.Actions, e.Action)
		}
		x.events[i].action = actions[e.Action]
		for _, source := range e.Parts {
			var key *model.Command
			if len(source.Commands) > 0 {
				key = source.Commands[0]
			}
			p := parts[key]
			if p == nil || len(p.commands) != len(source.Commands) {
				p = &part[W]{simple: true}
				for _, c := range source.Commands {
					x.compileCommand(c, p, &guards)
				}
				parts[key] = p
			}
			x.events[i].parts = append(x.events[i].parts, p)
		}
		first := x.events[i].parts[0]
		first.leads = append(first.leads, i)
	}
}

func (x *Of[W]) compileCommand(source *model.Command, p *part[W], guards *guardSplitter) {
	c := &command[W]{source: source, part: p, constant: true, branches: make([]branch[W], len(source.Branches))}
	p.commands, x.commands = append(p.commands, c), append(x.commands, c)
	var rest *model.Expr
	if c.conditions, rest = guards.split(source.Guard); rest != nil {
		c.rest, p.simple, p.mayFault = x.discrete(rest), false, p.mayFault || x.compiler.MayFault(rest)
	}
	for i := range c.branches {
		b := &c.branches[i]
		b.source = &source.Branches[i]
		weight := b.source.Weight
		b.compute, b.certain = x.arithmetic.Number(weight), weight.Op == model.OpConst && weight.Type == model.Int && weight.Value.Float == 1
		if c.constant = c.constant && weight.Op == model.OpConst; !b.certain || len(c.branches) > 1 {
			b.certain, c.roundings = false, max(c.roundings, float64(x.compiler.Roundings(weight)))
		}
		x.compileAssigns(b)
		c.updates = c.updates || b.computed != nil
	}
}

func (x *Of[W]) compileAssigns(b *branch[W]) {
	// Neither list may move once it is pointed into.
	b.assigns, b.patches = make([]assign, len(b.source.Assigns)), make([]patch, 0, min(len(b.source.Assigns), x.Width))
	for i := range b.assigns {
		a, source := &b.assigns[i], &b.source.Assigns[i]
		v, f := x.model.Vars[source.Var], x.fields[source.Var]
		at := slices.IndexFunc(b.patches, func(p patch) bool { return p.word == f.word })
		if at < 0 {
			at, b.patches = len(b.patches), append(b.patches, patch{word: f.word, keep: ^uint64(0)})
		}
		*a = assign{source: source, field: f, patch: &b.patches[at], low: float64(v.Low), high: float64(v.High)}
		a.patch.keep &^= f.mask << f.shift
		if value := source.Value.Value.Float; source.Value.Op == model.OpConst && a.low <= value && value <= a.high {
			a.set(value)
		} else {
			a.compute, b.computed = x.discrete(source.Value), append(b.computed, a)
		}
	}
}

func (a *assign) set(value float64) {
	a.value = int64(value)
	a.patch.bits = a.patch.bits&^(a.field.mask<<(a.field.shift%64)) | a.field.encode(a.value)
}

func (a *assign) evaluate(s model.State) (float64, model.Fault) {
	if a.compute == nil {
		return float64(a.value), model.NoFault
	}
	return a.compute(s)
}

func (x *Of[W]) dispatcherOf(commands []*command[W]) *dispatcher {
	conditions := make([][]condition, len(commands))
	for i, c := range commands {
		conditions[i] = c.conditions
	}
	return newDispatcher(x.model.Vars, conditions)
}

// confirm drops the enabled commands of a part whose guards fail beyond their conditions.
func (x *Of[W]) confirm(p *part[W], s model.State) error {
	p.confirmed = true
	if p.simple {
		return nil
	}
	kept := p.enabled[:0]
	for _, c := range p.enabled {
		if c.rest != nil {
			x.work += plan.WorkPerGuard
			if holds, fault := c.rest(s); fault != model.NoFault {
				return x.explain(c.source.Guard, s)
			} else if holds == 0 {
				continue
			}
		}
		kept = append(kept, c)
	}
	p.enabled = kept
	return nil
}

// evaluate computes the weights of c, and the new values of its outcomes.
func (x *Of[W]) evaluate(c *command[W], s model.State) error {
	c.visit = x.visit
	if err := x.weigh(c, s); err != nil {
		return err
	}
	for _, b := range c.outcomes {
		if err := x.update(b, s); err != nil {
			return err
		}
	}
	return nil
}

// weigh computes and checks the weights of c. Probabilities that sum to nearly 1 are divided
// by their sum in a DTMC, where the command may share its row with others. Under NoProbChecks so are
// all that do not lack probability, so that a row falls short of 1 only by what its commands lack.
func (x *Of[W]) weigh(c *command[W], s model.State) error {
	if c.weighed && c.constant {
		return nil
	}
	c.outcomes, c.total = c.outcomes[:0], 0
	noun := "probability"
	if x.model.Kind == model.CTMC {
		noun = "rate"
	}
	for i := range c.branches {
		b := &c.branches[i]
		var fault model.Fault
		if b.weight, fault = b.compute(s); fault != model.NoFault {
			return x.explain(b.source.Weight, s)
		}
		weight := x.arithmetic.Approximate(b.weight)
		if !valid(weight) {
			return x.faultAt(c.source.Pos, s, "a %s is %s", noun, describe(weight))
		}
		if weight > 0 {
			c.outcomes = append(c.outcomes, b)
			c.total += weight
		}
	}
	if !c.constant { // else each thread would count it once
		x.work += len(c.branches)
	}
	switch proper := math.Abs(c.total-1) <= x.options.SumRoundOff+2*c.sumError(); {
	case x.model.Kind == model.CTMC:
	case !proper && !x.options.NoProbChecks:
		return x.faultAt(c.source.Pos, s, "the probabilities sum to %.12g, not 1,", c.total)
	case (proper || c.total > 1) && x.normalises() && !x.arithmetic.SumsToOne(c.outcomes, c.total, c.sumError()):
		x.normalise(c)
	}
	c.weighed = true
	return nil
}

func (x *Of[W]) normalises() bool {
	return x.model.Kind == model.DTMC || x.model.Kind != model.CTMC && x.options.NoProbChecks
}

// sumError bounds the relative error of the sum of a command's weights in floating point.
func (c *command[W]) sumError() float64 {
	return (c.roundings + float64(len(c.branches)-1)) * solve.Ulp
}

func (x *Of[W]) normalise(c *command[W]) {
	total := c.outcomes[0].weight
	for _, b := range c.outcomes[1:] {
		total = x.arithmetic.Add(total, b.weight)
	}
	for _, b := range c.outcomes {
		b.weight = x.arithmetic.Divide(b.weight, total)
	}
	c.total = 1
}

// update computes and checks the new values that b assigns.
func (x *Of[W]) update(b *branch[W], s model.State) error {
	for _, a := range b.computed {
		value, fault := a.compute(s)
		if fault != model.NoFault {
			return x.explain(a.source.Value, s)
		}
		if value < a.low || value > a.high {
			return x.faultAt(a.source.Pos, s, "the update sets %s to %.0f, which is out of range [%.0f..%.0f],",
				x.model.Vars[a.source.Var].Name, value, a.low, a.high)
		}
		a.set(value)
	}
	x.work += len(b.computed)
	return nil
}

// WeightError bounds the relative error of the weights that Expand computes in floating point.
func (x *Of[W]) WeightError() float64 {
	x.Compile()
	worst := 0.0
	byPart := map[*part[W]]float64{}
	for _, c := range x.commands {
		own := c.roundings * solve.Ulp
		if x.normalises() {
			// A sum that passes for 1 may be twice its error from it.
			own += 2 * c.sumError()
		}
		if own > 0 {
			byPart[c.part] = max(byPart[c.part], own+solve.Ulp) // for one product or quotient
		}
	}
	for _, e := range x.events {
		total := solve.Ulp
		for _, p := range e.parts {
			total += byPart[p]
		}
		worst = max(worst, total)
	}
	return math.Expm1(worst)
}
