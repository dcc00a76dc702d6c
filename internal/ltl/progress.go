package ltl

import "github.com/refract-mc/refract/dd"

// obligation says that a literal, a U or a W must hold after some steps.
type obligation struct {
	formula *Formula
	delay   int
}

// progression computes what remains of a formula after a letter. What remains is a monotone
// diagram over obligations, and the levels above those of the obligations are the letter's atoms.
//
// X is pushed down to the obligations, so that of two deadlines for one event the earlier absorbs
// the later. All diagrams stay in the open scope, which keeps their node numbers valid.
type progression struct {
	m        *dd.Manager
	atoms    int
	depth    int
	leaves   []*Formula
	place    map[*Formula]int // in leaves
	encoded  map[obligation]dd.DD
	advanced map[dd.NodeID]dd.DD
	checked  map[dd.NodeID]dd.DD
}

func newProgression(m *dd.Manager, atoms int, f *Formula) *progression {
	p := &progression{
		m: m, atoms: atoms, depth: f.depth, place: map[*Formula]int{},
		encoded: map[obligation]dd.DD{}, advanced: map[dd.NodeID]dd.DD{}, checked: map[dd.NodeID]dd.DD{},
	}
	for _, sub := range subformulas(f) {
		if !sub.boolean() && sub.op != opNext {
			p.place[sub], p.leaves = len(p.leaves), append(p.leaves, sub)
		}
	}
	// Each obligation may need a level, so paying for them all keeps the levels in range.
	m.Charge(int64(p.depth+1) * int64(len(p.leaves)))
	return p
}

// variable puts the later obligations on top: the stages of a countdown then share their nodes.
func (p *progression) variable(o obligation) dd.DD {
	return p.m.Var(p.atoms + (p.depth-o.delay)*len(p.leaves) + p.place[o.formula])
}

func (p *progression) obligationAt(level int) obligation {
	level -= p.atoms
	return obligation{p.leaves[level%len(p.leaves)], p.depth - level/len(p.leaves)}
}

// encode returns the demand that f hold after a delay.
func (p *progression) encode(f *Formula, delay int) dd.DD {
	key := obligation{f, delay}
	result, ok := p.encoded[key]
	if ok {
		return result
	}
	p.m.Charge(lookupCost)
	switch f.op {
	case opTrue:
		result = p.m.One()
	case opFalse:
		result = p.m.Zero()
	case opAnd:
		result = p.encode(f.left, delay).And(p.encode(f.right, delay))
	case opOr:
		result = p.encode(f.left, delay).Or(p.encode(f.right, delay))
	case opNext:
		result = p.encode(f.left, delay+1)
	default:
		result = p.variable(key)
	}
	p.encoded[key] = result
	return result
}

// advance returns, for each letter, what remains of a demand after it.
func (p *progression) advance(demand dd.NodeID) dd.DD {
	return p.substitute(demand, p.advanced, func(o obligation) dd.DD {
		f := o.formula
		switch {
		case o.delay > 0:
			return p.variable(obligation{f, o.delay - 1})
		case f.op == opAtom:
			return p.m.Var(f.atom)
		case f.op == opNotAtom:
			return p.m.Var(f.atom).Not()
		}
		left, right := p.advance(p.encode(f.left, 0).Root()), p.advance(p.encode(f.right, 0).Root())
		return right.Or(left.And(p.variable(o)))
	})
}

// safePart returns the ways to meet a demand by safety properties alone.
func (p *progression) safePart(demand dd.NodeID) dd.NodeID {
	return p.substitute(demand, p.checked, func(o obligation) dd.DD {
		if o.formula.is(safe) {
			return p.variable(o)
		}
		return p.m.Zero()
	}).Root()
}

func (p *progression) substitute(n dd.NodeID, done map[dd.NodeID]dd.DD, meaning func(obligation) dd.DD) dd.DD {
	result, ok := done[n]
	if ok {
		return result
	}
	p.m.Charge(lookupCost)
	if level := p.m.Level(n); level == dd.TerminalLevel {
		result = p.m.Handle(n)
	} else {
		low, high := p.m.Children(n)
		result = meaning(p.obligationAt(level)).Ite(p.substitute(high, done, meaning), p.substitute(low, done, meaning))
	}
	done[n] = result
	return result
}
