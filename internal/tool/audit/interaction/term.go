// Package interaction reads sequence-diagram models (.hsf files) and runs them for an audit.
//
// A model is a term, and so is each state: the term that remains after some actions.
// Terms are shared, so that equal ones have equal numbers and what is computed about
// one is computed once. Their constructors normalise: the empty term disappears,
// sequences nest to the right and parallel operands form a multiset. Long sequences
// are kept balanced instead, so that a step takes logarithmic time however many
// messages are pending.
package interaction

import (
	"math"
	"math/bits"

	"github.com/refract-mc/refract/internal/tool/audit"
	"github.com/refract-mc/refract/internal/tool/audit/intern"
)

// term is the number of a term.
type term uint32

// empty is the term whose only run has no actions.
const empty term = 0

// operator is the root of a term, which has the operands x and y.
type operator uint32

const (
	opEmpty  operator = iota
	opAction          // x is an audit.Action
	opAlt
	opPar    // a node of a radix tree over the operands' numbers
	opCopies // x in parallel with itself; y is the number of copies
	opLoopS  // the loops have only x
	opLoopH
	opLoopW
	opLoopP
	opStrict
	opSeq // opSeq+i leaves the lifelines of regions[i] unordered; regions[0] is empty
)

func (op operator) isLoop() bool { return opLoopS <= op && op <= opLoopP }

// facts are what is known about a term from its operands.
type facts struct {
	involves audit.Set // the lifelines that act in some run
	needs    audit.Set // those that act in every run
	size     uint32
	key      term  // of opPar and opCopies: one of the operands
	nullable bool  // the empty run is complete
	length   uint8 // of a sequence that nests to the right
	height   uint8 // of a balanced sequence; 0 for one that nests to the right
}

// terms is a store of terms.
type terms struct {
	alphabet audit.Alphabet // an action and its label have the same index
	regions  []audit.Set
	table    *intern.Table[uint32]
	facts    []facts
}

func newTerms() terms {
	ts := terms{alphabet: audit.Alphabet{Directed: true}, regions: []audit.Set{0}, table: intern.New[uint32](3)}
	ts.make(opEmpty, 0, 0)
	return ts
}

func (ts *terms) split(t term) (op operator, x, y term) {
	v := ts.table.At(uint32(t))
	return operator(v[0]), term(v[1]), term(v[2])
}

// make returns a term as it is given, without normalising.
func (ts *terms) make(op operator, x, y term) term {
	id, fresh := ts.table.Add([]uint32{uint32(op), uint32(x), uint32(y)})
	if fresh {
		ts.facts = append(ts.facts, ts.derive(op, x, y))
	}
	return term(id)
}

func (ts *terms) derive(op operator, x, y term) facts {
	saturate := func(n uint64) uint32 { return uint32(min(n, math.MaxUint32)) }
	switch {
	case op == opEmpty:
		return facts{nullable: true}
	case op == opAction:
		actor := ts.alphabet.Labels[x].Actors
		return facts{involves: actor, needs: actor, size: 1}
	case op == opCopies:
		f := ts.facts[x]
		return facts{involves: f.involves, needs: f.needs, nullable: f.nullable, size: saturate(uint64(f.size) * uint64(y)), key: x}
	case op.isLoop():
		return facts{involves: ts.facts[x].involves, nullable: true, size: ts.facts[x].size}
	}
	a, b := ts.facts[x], ts.facts[y]
	f := facts{
		involves: a.involves | b.involves,
		needs:    a.needs | b.needs,
		nullable: a.nullable && b.nullable,
		size:     saturate(uint64(a.size) + uint64(b.size)),
	}
	switch op {
	case opAlt:
		f.needs, f.nullable = a.needs&b.needs, a.nullable || b.nullable
	case opPar:
		f.key, _ = ts.radix(x)
	default:
		lengthX, heightX := ts.shape(op, x)
		lengthY, heightY := ts.shape(op, y)
		if heightX+heightY == 0 && lengthX == 1 && lengthY < maxChain {
			f.length = uint8(lengthY + 1)
		} else {
			f.height = uint8(max(heightX, heightY) + 1)
		}
	}
	return f
}

// combine applies an operator to normal operands, and returns a normal term.
func (ts *terms) combine(op operator, x, y term) term {
	switch {
	case op == opAlt && x == y:
		return x
	case op == opAlt:
		return ts.make(opAlt, x, y)
	case x == empty:
		return y
	case y == empty:
		return x
	case op == opPar:
		return ts.par(x, y)
	}
	return ts.join(op, x, y)
}

func (ts *terms) loop(op operator, body term) term {
	if inner, _, _ := ts.split(body); body == empty || inner == op && op != opLoopH {
		return body
	}
	return ts.make(op, body, 0)
}

// maxChain is the length up to which a sequence has only one form.
const maxChain = 16

// shape returns the length and height of t as an operand of the sequence operator op.
func (ts *terms) shape(op operator, t term) (length, height int) {
	if root, _, _ := ts.split(t); root != op {
		return 1, 0
	}
	return int(ts.facts[t].length), int(ts.facts[t].height)
}

func (ts *terms) height(op operator, t term) int {
	_, height := ts.shape(op, t)
	return height
}

// join concatenates two sequences, as AVL trees whose leaves are short chains.
func (ts *terms) join(op operator, x, y term) term {
	lengthX, heightX := ts.shape(op, x)
	lengthY, heightY := ts.shape(op, y)
	rootX, xLeft, xRight := ts.split(x)
	_, yLeft, yRight := ts.split(y)
	switch {
	case heightX > heightY+1 || heightX == 1 && heightY == 0:
		return ts.balance(op, xLeft, ts.join(op, xRight, y))
	case heightY > heightX+1 || heightY == 1 && heightX == 0:
		return ts.balance(op, ts.join(op, x, yLeft), yRight)
	case heightX+heightY > 0 || lengthX+lengthY > maxChain:
		return ts.make(op, x, y)
	case lengthX > 1:
		return ts.join(op, xLeft, ts.join(op, xRight, y))
	case (op == opStrict && rootX == opLoopS || op == opSeq && rootX == opLoopW) && (x == y || lengthY > 1 && x == yLeft):
		return y // such a loop twice in a row allows no more than once
	}
	return ts.make(op, x, y)
}

// balance concatenates two sequences whose heights differ by at most two.
func (ts *terms) balance(op operator, x, y term) term {
	switch difference := ts.height(op, x) - ts.height(op, y); {
	case difference > 1:
		_, left, right := ts.split(x)
		if ts.height(op, right) > ts.height(op, left) {
			_, inner, outer := ts.split(right)
			return ts.make(op, ts.make(op, left, inner), ts.make(op, outer, y))
		}
		return ts.make(op, left, ts.make(op, right, y))
	case difference < -1:
		_, left, right := ts.split(y)
		if ts.height(op, left) > ts.height(op, right) {
			_, outer, inner := ts.split(left)
			return ts.make(op, ts.make(op, x, outer), ts.make(op, inner, right))
		}
		return ts.make(op, ts.make(op, x, left), right)
	}
	return ts.make(op, x, y)
}

// radix returns one operand of a parallel term, and the number of low bits in which
// its operands' numbers differ.
func (ts *terms) radix(t term) (key term, width int) {
	switch op, _, y := ts.split(t); op {
	case opPar:
		other := y
		if right, _, _ := ts.split(y); right == opPar || right == opCopies {
			other = ts.facts[y].key
		}
		return ts.facts[t].key, bits.Len32(uint32(ts.facts[t].key ^ other))
	case opCopies:
		return ts.facts[t].key, 0
	}
	return t, 0
}

// par unites two multisets of operands. A multiset has only one radix tree.
func (ts *terms) par(x, y term) term {
	keyX, widthX := ts.radix(x)
	keyY, widthY := ts.radix(y)
	_, xLeft, xRight := ts.split(x)
	_, yLeft, yRight := ts.split(y)
	switch {
	case bits.Len32(uint32(keyX^keyY)) > max(widthX, widthY):
		if keyX > keyY {
			x, y = y, x
		}
		return ts.make(opPar, x, y)
	case widthX < widthY:
		return ts.par(y, x)
	case widthX == 0:
		return ts.copies(keyX, ts.multiplicity(x)+ts.multiplicity(y))
	case widthX == widthY:
		return ts.make(opPar, ts.par(xLeft, yLeft), ts.par(xRight, yRight))
	case keyY>>(widthX-1)&1 == 0:
		return ts.make(opPar, ts.par(xLeft, y), xRight)
	}
	return ts.make(opPar, xLeft, ts.par(xRight, y))
}

func (ts *terms) multiplicity(t term) uint32 {
	if op, _, n := ts.split(t); op == opCopies {
		return uint32(n)
	}
	return 1
}

// copies returns n copies of t in parallel.
func (ts *terms) copies(t term, n uint32) term {
	switch op, x, y := ts.split(t); {
	case n == 1 || op == opEmpty || op == opLoopP:
		return t
	case op == opPar:
		return ts.make(opPar, ts.copies(x, n), ts.copies(y, n))
	case op == opCopies:
		return ts.make(opCopies, x, y*term(n))
	}
	return ts.make(opCopies, t, term(n))
}
