package ltl

type operator uint8

const (
	opTrue operator = iota
	opFalse
	opAtom
	opNotAtom
	opAnd
	opOr
	opNext
	opUntil
	opWeakUntil
)

// traits are facts that the shape of a formula shows.
type traits uint8

const (
	coSafe     traits = 1 << iota // there is no W
	safe                          // there is no U
	persistent                    // no U lies below a W
	recurrent                     // no W lies below a U
	eventual                      // f is equivalent to F f
	universal                     // f is equivalent to G f

	classes = coSafe | safe | persistent | recurrent
)

// Formula is a formula in negation normal form. A Builder makes each one once, so pointers compare them.
type Formula struct {
	shape
	traits   traits
	id       int
	depth    int // the deepest nesting of X
	negation *Formula
}

type shape struct {
	op          operator
	atom        int
	left, right *Formula // X has only a left operand
}

// CoSafe reports whether the formula needs no W or G, so that it holds only if a finite prefix shows it.
func (f *Formula) CoSafe() bool { return f.is(coSafe) }

func (f *Formula) is(t traits) bool { return f.traits&t == t }
func (f *Formula) boolean() bool    { return f.op == opAnd || f.op == opOr }
func (f *Formula) finally() bool    { return f.op == opUntil && f.left.op == opTrue }
func (f *Formula) globally() bool   { return f.op == opWeakUntil && f.right.op == opFalse }

// limit reports whether f is G F or F G of something, which no finite prefix bears on.
func (f *Formula) limit() bool {
	return f.globally() && f.left.finally() || f.finally() && f.right.globally()
}

func (f *Formula) operands() []*Formula {
	switch {
	case f.left == nil:
		return nil
	case f.right == nil:
		return []*Formula{f.left}
	}
	return []*Formula{f.left, f.right}
}

// Builder makes formulas, and simplifies them where that takes constant time.
type Builder struct {
	True, False *Formula
	made        map[shape]*Formula
	atoms       int
}

// NewBuilder returns a builder that has made only the constants.
func NewBuilder() *Builder {
	b := &Builder{made: map[shape]*Formula{}}
	b.True, b.False = b.make(shape{op: opTrue}), b.make(shape{op: opFalse})
	return b
}

func (b *Builder) make(s shape) *Formula {
	if f, ok := b.made[s]; ok {
		return f
	}
	f := &Formula{shape: s, id: len(b.made), traits: classes | eventual | universal}
	for _, operand := range f.operands() {
		f.traits &= operand.traits
		f.depth = max(f.depth, operand.depth)
	}
	switch s.op {
	case opAtom, opNotAtom:
		f.traits = classes
	case opNext:
		f.depth++
	case opUntil:
		f.traits = f.traits&(coSafe|persistent) | when(f.is(coSafe), recurrent) |
			when(f.finally(), eventual|s.right.traits&universal)
	case opWeakUntil:
		f.traits = f.traits&(safe|recurrent) | when(f.is(safe), persistent) |
			when(f.globally(), universal|s.left.traits&eventual)
	}
	b.made[s] = f
	return f
}

func when(condition bool, t traits) traits {
	if condition {
		return t
	}
	return 0
}

// Atom returns the proposition with the given number, which must not be negative.
func (b *Builder) Atom(number int) *Formula {
	b.atoms = max(b.atoms, number+1)
	return b.make(shape{op: opAtom, atom: number})
}

// And returns f & g.
func (b *Builder) And(f, g *Formula) *Formula { return b.junction(opAnd, b.True, b.False, f, g) }

// Or returns f | g.
func (b *Builder) Or(f, g *Formula) *Formula { return b.junction(opOr, b.False, b.True, f, g) }

func (b *Builder) junction(op operator, neutral, absorbing, f, g *Formula) *Formula {
	if f.id > g.id {
		f, g = g, f
	}
	switch {
	case f == absorbing || g == absorbing:
		return absorbing
	case f == neutral || f == g:
		return g
	case g.boolean() && (g.left == f || g.right == f):
		if g.op == op {
			return g
		}
		return f
	}
	return b.make(shape{op: op, left: f, right: g})
}

// Next returns X f.
func (b *Builder) Next(f *Formula) *Formula {
	if f.is(eventual | universal) {
		return f
	}
	return b.make(shape{op: opNext, left: f})
}

// Until returns f U g.
func (b *Builder) Until(f, g *Formula) *Formula {
	switch {
	case g.is(eventual) || f == b.False || f == g:
		return g
	case f == b.True && g.op == opUntil:
		return b.Until(f, g.right)
	}
	return b.make(shape{op: opUntil, left: f, right: g})
}

// WeakUntil returns f W g.
func (b *Builder) WeakUntil(f, g *Formula) *Formula {
	switch {
	case f.is(universal) || g == b.True || f == g:
		return b.Or(f, g)
	case g == b.False && f.op == opWeakUntil:
		return b.WeakUntil(b.Or(f.left, f.right), g)
	}
	return b.make(shape{op: opWeakUntil, left: f, right: g})
}

// Finally returns F f.
func (b *Builder) Finally(f *Formula) *Formula { return b.Until(b.True, f) }

// Globally returns G f.
func (b *Builder) Globally(f *Formula) *Formula { return b.WeakUntil(f, b.False) }

// NoBound is the upper bound of an interval that has none.
const NoBound = -1

// UntilBetween returns f U g, where g must hold after low to high steps. Its size grows with the bounds.
func (b *Builder) UntilBetween(f, g *Formula, low, high int) *Formula {
	result := g
	if high == NoBound {
		result = b.Until(f, g)
	}
	for range high - low {
		result = b.Or(g, b.And(f, b.Next(result)))
	}
	for range low {
		result = b.And(f, b.Next(result))
	}
	return result
}

// Not returns !f.
func (b *Builder) Not(f *Formula) *Formula {
	if f.negation == nil {
		f.negation = b.negate(f)
		if f.negation.negation == nil {
			f.negation.negation = f
		}
	}
	return f.negation
}

func (b *Builder) negate(f *Formula) *Formula {
	switch f.op {
	case opTrue:
		return b.False
	case opFalse:
		return b.True
	case opAtom:
		return b.make(shape{op: opNotAtom, atom: f.atom})
	case opNotAtom:
		return b.Atom(f.atom)
	case opNext:
		return b.Next(b.Not(f.left))
	}
	left, right := b.Not(f.left), b.Not(f.right)
	switch f.op {
	case opAnd:
		return b.Or(left, right)
	case opOr:
		return b.And(left, right)
	case opUntil:
		return b.WeakUntil(right, b.And(left, right))
	}
	return b.Until(right, b.And(left, right))
}

// replace returns f with another formula wherever old occurs.
func (b *Builder) replace(f, old, other *Formula) *Formula {
	done := map[*Formula]*Formula{old: other}
	var visit func(*Formula) *Formula
	visit = func(f *Formula) *Formula {
		if result, ok := done[f]; ok {
			return result
		}
		result := f
		switch f.op {
		case opAnd:
			result = b.And(visit(f.left), visit(f.right))
		case opOr:
			result = b.Or(visit(f.left), visit(f.right))
		case opNext:
			result = b.Next(visit(f.left))
		case opUntil:
			result = b.Until(visit(f.left), visit(f.right))
		case opWeakUntil:
			result = b.WeakUntil(visit(f.left), visit(f.right))
		}
		done[f] = result
		return result
	}
	return visit(f)
}

// subformulas lists f and the distinct formulas in it, each before those that it was the first to mention.
func subformulas(f *Formula) []*Formula {
	all, seen := []*Formula{f}, map[*Formula]bool{f: true}
	for i := 0; i < len(all); i++ {
		for _, operand := range all[i].operands() {
			if !seen[operand] {
				all, seen[operand] = append(all, operand), true
			}
		}
	}
	return all
}
