package explore

import (
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/refract-mc/refract/internal/model"
)

// Walker follows one path through a model at random. It keeps the weight of every event, and after
// a step evaluates again only the guards and weights that read a variable which has changed.
// An event is taken in proportion to its weight, so the choices of an MDP are equally likely.
// Of the updates, only those that are taken are checked. After an error it must not be used.
type Walker struct {
	*Explorer
	state   model.State
	events  []*walkerEvent
	readers [][]*walkerPart // for each variable
	sums    []float64       // a binary tree: node i is the sum of 2i and 2i+1, and the events are the leaves

	staleParts  []*walkerPart
	staleEvents []*walkerEvent
	chosen      *walkerEvent
	absorbing   bool
	examined    bool // absorbing is known for this state
}

type walkerEvent struct {
	source *model.Event
	parts  []*walkerPart
	leaf   int
	stale  bool
}

type walkerPart struct {
	*part[float64]
	dispatcher *dispatcher
	events     []*walkerEvent
	stale      bool
	weighed    bool
	total      float64
	outcome    *branch[float64] // of the transition that has been chosen
}

// Step describes a transition.
type Step struct {
	Event  *model.Event
	Weight float64 // of the branch taken
}

// NewWalker returns a walker that is nowhere until Jump is called.
func NewWalker(m *model.Model, options Options) *Walker {
	options.NoProbChecks = false // a path cannot show where missing probability goes
	w := &Walker{Explorer: New(m, options), state: make(model.State, len(m.Vars)), readers: make([][]*walkerPart, len(m.Vars))}
	w.Compile()
	known := map[*part[float64]]*walkerPart{}
	for i, e := range w.Explorer.events {
		if len(e.parts) > 1 || w.isStateMachine(e.parts[0]) {
			w.addEvent(m.Events[i], e.parts, known)
			continue
		}
		for _, c := range e.parts[0].commands {
			w.addEvent(m.Events[i], []*part[float64]{{commands: []*command[float64]{c}}}, known)
		}
	}
	leaves := max(len(w.events), 1)
	w.sums = make([]float64, 2*leaves)
	for i, e := range w.events {
		e.leaf = leaves + i
	}
	return w
}

// isStateMachine reports whether most commands of a part test one variable. Tracking them
// singly would not pay, since a change of that variable concerns them all.
func (w *Walker) isStateMachine(p *part[float64]) bool {
	testers := map[int]int{}
	for _, c := range p.commands {
		for _, condition := range c.conditions {
			if testers[condition.Var]++; testers[condition.Var] > max(len(p.commands)/2, 3) {
				return true
			}
		}
	}
	return false
}

func (w *Walker) addEvent(source *model.Event, parts []*part[float64], known map[*part[float64]]*walkerPart) {
	e := &walkerEvent{source: source}
	w.events = append(w.events, e)
	for _, compiled := range parts {
		p := known[compiled]
		if p == nil {
			p = w.addPart(compiled)
			known[compiled] = p
		}
		p.events, e.parts = append(p.events, e), append(e.parts, p)
	}
}

func (w *Walker) addPart(compiled *part[float64]) *walkerPart {
	p := &walkerPart{part: compiled, dispatcher: w.dispatcherOf(compiled.commands), stale: true}
	w.staleParts = append(w.staleParts, p)
	var read []*model.Expr
	for _, c := range p.commands {
		read = append(read, c.source.Guard)
		for _, b := range c.source.Branches {
			read = append(read, b.Weight)
		}
	}
	model.Walk(func(e *model.Expr) {
		if e.Op != model.OpVar {
			return
		}
		if readers := w.readers[e.Var]; len(readers) == 0 || readers[len(readers)-1] != p {
			w.readers[e.Var] = append(readers, p)
		}
	}, read...)
	return p
}

// State returns the current state, which the next step changes in place.
func (w *Walker) State() model.State { return w.state }

// Total returns the sum of the weights that leave the current state: 0 in a deadlock.
func (w *Walker) Total() float64 { return w.sums[1] }

// Jump moves to a state.
func (w *Walker) Jump(s model.State) error {
	w.absorbing, w.examined = false, false // so that a path does not depend on the one before
	for v, value := range s {
		w.set(v, value)
	}
	return w.refresh()
}

func (w *Walker) set(v int, value int64) {
	if w.state[v] == value {
		return
	}
	w.state[v], w.absorbing, w.examined = value, false, false
	for _, p := range w.readers[v] {
		if !p.stale {
			p.stale = true
			w.staleParts = append(w.staleParts, p)
		}
	}
}

func (w *Walker) refresh() error {
	for _, p := range w.staleParts {
		wasEnabled := len(p.enabled) > 0
		p.stale, p.weighed = false, false
		w.found, _ = p.dispatcher.candidates(w.found[:0], w.state)
		p.enabled = p.enabled[:0]
		for _, i := range w.found {
			p.enabled = append(p.enabled, p.commands[i])
		}
		if err := w.confirm(p.part, w.state); err != nil {
			return err
		}
		if !wasEnabled && len(p.enabled) == 0 {
			continue
		}
		for _, e := range p.events {
			if !e.stale {
				e.stale = true
				w.staleEvents = append(w.staleEvents, e)
			}
		}
	}
	for _, e := range w.staleEvents {
		e.stale = false
		weight, err := w.weighEvent(e)
		if err != nil {
			return err
		}
		if w.sums[e.leaf] == weight {
			continue
		}
		w.sums[e.leaf] = weight
		for node := e.leaf / 2; node > 0; node /= 2 {
			w.sums[node] = w.sums[2*node] + w.sums[2*node+1]
		}
		if math.IsInf(w.Total(), 0) {
			return w.faultAt(e.parts[0].enabled[0].source.Pos, w.state, "the total rate is infinite")
		}
	}
	w.staleParts, w.staleEvents = w.staleParts[:0], w.staleEvents[:0]
	return nil
}

func (w *Walker) weighEvent(e *walkerEvent) (float64, error) {
	for _, p := range e.parts {
		if len(p.enabled) == 0 {
			return 0, nil
		}
	}
	weight := 1.0
	for _, p := range e.parts {
		if !p.weighed {
			p.weighed, p.total = true, 0
			for _, c := range p.enabled {
				if err := w.weigh(c, w.state); err != nil {
					return 0, err
				}
				p.total += c.total
			}
		}
		var ok bool
		if weight, ok = model.MultiplyWeights(weight, p.total); !ok && w.model.Kind == model.CTMC {
			return 0, w.faultAt(p.enabled[0].source.Pos, w.state, ratesOutOfRange)
		}
	}
	return weight, nil
}

// Choose picks the next transition without taking it. The state must not be a deadlock.
func (w *Walker) Choose(random *rand.Rand) Step {
	node, rest := 1, random.Float64()*w.Total()
	for node < len(w.events) {
		node *= 2
		if rest >= w.sums[node] && w.sums[node+1] > 0 {
			rest -= w.sums[node]
			node++
		}
	}
	w.chosen = w.events[node-len(w.events)]
	step := Step{w.chosen.source, 1}
	for _, p := range w.chosen.parts {
		p.chooseOutcome(random)
		step.Weight *= p.outcome.weight
	}
	return step
}

func (p *walkerPart) chooseOutcome(random *rand.Rand) {
	var rest float64
	if len(p.enabled) > 1 || len(p.enabled[0].outcomes) > 1 {
		rest = random.Float64() * p.total
	}
	for _, c := range p.enabled {
		for _, b := range c.outcomes {
			p.outcome = b // if rounding leaves a rest, the last one gets it
			if rest -= b.weight; rest < 0 {
				return
			}
		}
	}
}

// Advance takes the transition that Choose picked.
func (w *Walker) Advance() error {
	for _, p := range w.chosen.parts {
		if err := w.update(p.outcome, w.state); err != nil {
			return err
		}
	}
	examined := w.examined
	w.examined = true // unless set finds a change
	for _, p := range w.chosen.parts {
		for i := range p.outcome.assigns {
			a := &p.outcome.assigns[i]
			w.set(a.source.Var, a.value)
		}
	}
	if w.examined && !examined {
		w.absorbing = !slices.ContainsFunc(w.events, w.mayLeave)
	}
	return w.refresh()
}

// Absorbing reports whether the path is known to stay in the current state for ever.
// For a state with self-loops, that is known once one of them has been taken.
func (w *Walker) Absorbing() bool { return w.absorbing || w.Total() == 0 }

func (w *Walker) mayLeave(e *walkerEvent) bool {
	if w.sums[e.leaf] == 0 {
		return false
	}
	for _, p := range e.parts {
		for _, c := range p.enabled {
			for _, b := range c.outcomes {
				for _, a := range b.assigns {
					if value, fault := a.evaluate(w.state); fault != model.NoFault || value != float64(w.state[a.source.Var]) {
						return true
					}
				}
			}
		}
	}
	return false
}

// Enabled yields the events that can be taken, with their weights. An event may come in several shares.
func (w *Walker) Enabled() iter.Seq2[*model.Event, float64] {
	return func(yield func(*model.Event, float64) bool) {
		for _, e := range w.events {
			if weight := w.sums[e.leaf]; weight > 0 && !yield(e.source, weight) {
				return
			}
		}
	}
}
