package symbolic

import (
	"math"
	"slices"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/prime"
)

// LumpRequest says what a quotient must preserve.
type LumpRequest struct {
	States      dd.DD   // the reachable states to partition, with all successors of Active
	Active      dd.DD   // those of States whose moves count; the others absorb
	Observed    []dd.DD // sets or values that must be constant on each block
	MoveRewards []dd.DD // by move, as from Rewards; may be nil
	MaxBlocks   int     // give up beyond this many blocks; no limit if zero

	// Timed says that the system is a CTMC whose jumps are not counted. Those within a block then do not matter.
	Timed bool

	// Unless Trial is zero, refinement may take that much work, and a part of Budget
	// in proportion to the states whose blocks have stopped splitting.
	Trial, Budget int64
}

// Lump returns the coarsest strong bisimulation, or nil if the request's limits rule it out.
// Actions are ignored. States of an MDP must offer the same set of choices, with their rewards;
// those of a chain must have the same row, and the same expected transition reward.
// Under Timed, the rows are those of the generator.
//
// Each block has a random label in a prime field, and the partition is the diagram of the
// labels. Multiplying it by a move's weights gives a fingerprint of each state's weights into the
// blocks, and states with different fingerprints are separated. The product is linear, so a round
// multiplies only the change of the labels, and visits only the predecessors of what was split off.
//
// Once nothing splits, all blocks get new labels and one full round must confirm it. Two states that
// differ have fingerprints that differ as polynomials in the labels, of degree c if a state has up to c
// choices. So they pass that round with a probability below c^2/2^59 (Schwartz and Zippel), unless
// the prime divides the difference of their weights. It is drawn for each process, and divides a
// difference of n bits with a probability below n/2^59; one difference for each block could matter.
// Nothing but these chances depends on what is drawn: not the result, and not the work.
//
// Weights that differ only by the rounding of a simple fraction count as equal: see prime.WeightSlack.
func (s *System) Lump(request LumpRequest) *Quotient {
	scope := s.Manager.Scope()
	defer scope.Close()
	r := &refiner{System: s, request: request, byLabel: map[element]int{}, start: s.Manager.Work()}
	var partition dd.DD
	if !r.affords(func() { r.prepare(); partition = r.observe() }) {
		return nil
	}
	for confirmed := false; !confirmed; {
		before := len(r.blocks)
		if partition = r.refine(partition); partition.IsNil() {
			return nil
		}
		confirmed = r.passes > 1 && len(r.blocks) == before
	}
	q := s.quotient(r.numbered(partition), len(r.blocks), request)
	if slices.ContainsFunc(q.Matrix.Weights, math.IsNaN) { // a row has more entries than a float64 can count
		return nil
	}
	q.Blocks = scope.Keep(q.Blocks)
	return q
}

// refiner holds the state of a partition refinement.
type refiner struct {
	*System
	request LumpRequest
	moves   []*fieldMove
	totals  []dd.DD // if Timed, minus the row sums of each move: the diagonal of its generator
	scale   dd.DD   // normalises the rows of a DTMC
	overlay overlay

	blocks  []block
	byLabel map[element]int
	point   element // at which the polynomial of a set of choices is evaluated
	passes  int

	start int64 // the manager's work at the beginning
	progress
}

type block struct {
	label element
	share share // of all assignments, to tell when a round touches the whole block
}

// class holds the states of one block that have one fingerprint.
type class struct {
	block       int
	fingerprint element
}

// prepare maps the moves into the field.
func (r *refiner) prepare() {
	s, m, request := r.System, r.Manager, r.request
	if s.field == nil {
		s.field = newField(m, prime.Random())
	}
	f := s.field
	r.overlay = overlay{manager: m, field: f, fixed: 3, distinct: s.Model.Kind.Nondeterministic()}
	unit := m.Constant(terminalOf(f.One()))
	var sums []dd.DD
	for i, move := range s.Moves {
		if !s.intersects(move.Enabled, request.Active) {
			continue
		}
		fm := s.inField(move)
		sum := fm.multiply(unit)
		if request.MoveRewards != nil {
			fm.reward = f.times(sum, request.MoveRewards[i].Map(f.residue))
		}
		r.moves = append(r.moves, fm)
		if request.Timed {
			r.totals = append(r.totals, f.times(sum, m.Constant(terminalOf(f.Sub(0, f.One())))))
		}
		if s.Model.Kind == model.DTMC {
			sums = append(sums, sum.Times(request.Active))
		}
	}
	r.scale = unit
	if len(sums) > 0 {
		if total := fold(sums, f.plus); !total.Equal(unit.Times(request.Active)) {
			r.scale = total.Map(f.inverse)
		}
	}
}

// newLabel gives a block a label that no other has had.
func (r *refiner) newLabel(b int) element {
	for {
		label := r.field.Draw()
		if _, taken := r.byLabel[label]; !taken && label != 0 {
			r.byLabel[label], r.blocks[b].label = b, label
			return label
		}
	}
}

func (r *refiner) newBlock(share share) element {
	r.blocks = append(r.blocks, block{share: share})
	return r.newLabel(len(r.blocks) - 1)
}

// observe returns the partition by the observed values alone.
func (r *refiner) observe() dd.DD {
	request := r.request
	roots := []dd.NodeID{request.States.Root(), request.Active.Root()}
	for _, f := range request.Observed {
		roots = append(roots, f.Root())
	}
	var active []bool // by class
	o := overlay{manager: r.Manager, field: r.field, fixed: len(roots), classify: func(terminals []dd.NodeID) int {
		active = append(active, terminals[1] != dd.ZeroNode)
		return len(active) - 1
	}}
	root := o.walk(append(roots, dd.OneNode))
	labels := make([]element, len(active))
	for i, share := range o.shares(root, len(active)) {
		if active[i] {
			r.active += share.size
		}
		labels[i] = r.newBlock(share)
	}
	return o.diagram(root, labels)
}

// refine relabels a partition, and splits its blocks until they are stable.
// It returns no diagram if it gives up.
func (r *refiner) refine(partition dd.DD) dd.DD {
	m, f := r.Manager, r.field
	scope := m.Scope()
	defer scope.Close()
	if r.passes++; r.passes > 1 {
		for b := range r.blocks {
			r.newLabel(b)
		}
		partition = r.mapBlocks(partition, func(b int) float64 { return terminalOf(r.blocks[b].label) })
	}
	// A chain needs only the change of each product: before it, the states of a block agreed.
	// In an MDP they agreed as sets, so the whole products are kept.
	products := make([]dd.DD, len(r.moves))
	rewardLabel := m.Constant(terminalOf(f.Draw()))
	r.point = f.Draw()
	for i, move := range r.moves {
		products[i] = f.times(move.reward, rewardLabel)
	}
	for change := partition; !change.IsZero(); {
		if !r.affords(func() { change = r.round(partition, change, products) }) {
			return dd.DD{}
		}
		partition = f.plus(partition, change)
		scope.Prune(append(products, partition, change)...)
	}
	return scope.Keep(partition)
}

// round follows a change of the labels one step backwards, and returns the change that this causes.
func (r *refiner) round(partition, change dd.DD, products []dd.DD) dd.DD {
	for i, move := range r.moves {
		products[i] = r.field.plus(products[i], move.multiply(change))
		if r.request.Timed {
			products[i] = r.field.plus(products[i], r.field.times(r.totals[i], change))
		}
	}
	if r.overlay.distinct {
		return r.split(partition, r.request.Active.And(r.predecessors(change.NonZero())), products)
	}
	change = r.split(partition, r.request.Active, products)
	for i := range products {
		products[i] = r.Manager.Zero()
	}
	return change
}

func (r *refiner) predecessors(states dd.DD) dd.DD {
	sources := make([]dd.DD, len(r.moves))
	for i, move := range r.moves {
		sources[i] = states.Preimage(move.relation)
	}
	return unionOf(r.Manager, sources)
}

// split separates the touched states by their fingerprints, and returns the change of the labels.
func (r *refiner) split(partition, touched dd.DD, products []dd.DD) dd.DD {
	var classes []class
	numbers := map[class]int{}
	r.overlay.classify = func(terminals []dd.NodeID) int {
		c := class{r.byLabel[r.elementAt(terminals[1])], r.fingerprint(terminals[2], terminals[3:])}
		n, ok := numbers[c]
		if !ok {
			n = len(classes)
			numbers[c], classes = n, append(classes, c)
		}
		return n
	}
	roots := []dd.NodeID{touched.Root(), partition.Root(), r.scale.Root()}
	for _, p := range products {
		roots = append(roots, p.Root())
	}
	root := r.overlay.walk(roots)
	return r.overlay.diagram(root, r.relabel(classes, r.overlay.shares(root, len(classes))))
}

func (r *refiner) elementAt(terminal dd.NodeID) element {
	return elementOf(r.Manager.Terminal(terminal))
}

// fingerprint adds up the products of a chain's state. The distinct ones of an MDP's are the roots of a polynomial.
func (r *refiner) fingerprint(scale dd.NodeID, products []dd.NodeID) element {
	f := r.field
	if r.overlay.distinct {
		value := f.One()
		for _, id := range products {
			value = f.Mul(value, f.Sub(r.point, r.elementAt(id)))
		}
		return value
	}
	var sum element
	for _, id := range products {
		sum = f.Add(sum, r.elementAt(id))
	}
	return f.Mul(sum, r.elementAt(scale))
}

// relabel makes each class a block, and returns how its label changes. The states that a round did
// not touch keep their block's label. If there are none, the largest class keeps it.
func (r *refiner) relabel(classes []class, shares []share) []element {
	type division struct {
		touched element
		largest int
	}
	divisions := map[int]division{}
	for i, c := range classes {
		d, ok := divisions[c.block]
		if !ok || shares[i].size > shares[d.largest].size {
			d.largest = i
		}
		d.touched = r.field.Add(d.touched, shares[i].exact)
		divisions[c.block] = d
	}
	keeps := make([]bool, len(classes))
	for b, d := range divisions {
		keeps[d.largest] = d.touched == r.blocks[b].share.exact
	}
	changes := make([]element, len(classes))
	var unsettled []int
	for i, c := range classes {
		if !keeps[i] {
			label := r.newBlock(shares[i])
			old := &r.blocks[c.block]
			old.share, changes[i] = r.field.subShares(old.share, shares[i]), r.field.Sub(label, old.label)
			unsettled = append(unsettled, c.block, len(r.blocks)-1)
		}
	}
	r.record(unsettled)
	return changes
}

// mapBlocks replaces the labels of a partition by values for their blocks.
func (r *refiner) mapBlocks(partition dd.DD, value func(block int) float64) dd.DD {
	return mapOnce(partition, func(label float64) float64 {
		if label == 0 {
			return 0
		}
		return value(r.byLabel[elementOf(label)])
	})
}

func (r *refiner) numbered(partition dd.DD) dd.DD {
	return r.mapBlocks(partition, func(b int) float64 { return float64(b + 1) })
}

// mapOnce applies a function to the terminals, without letting the manager keep it alive.
func mapOnce(f dd.DD, function func(float64) float64) dd.DD {
	defer func() { function = nil }()
	return f.Map(f.Manager().Unary(func(x float64) float64 { return function(x) }))
}
