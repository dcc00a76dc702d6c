package symbolic

import (
	"slices"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/model"
)

const (
	// maxPieces bounds the case distinctions of a form, which multiply in a sum.
	maxPieces = 32
	// maxSeparateRange bounds the second widest variable of a constraint whose variables are
	// not interleaved: the diagram must remember its whole value.
	maxSeparateRange = 1 << 12
	// maxMagnitude keeps a form clear of overflow, and its arithmetic exact.
	maxMagnitude = 1 << 50
)

// form is an integer expression as a piecewise linear function of the variables.
// Whatever is not linear is tabulated in the offsets.
type form struct {
	pieces    []piece // their conditions are disjoint and cover all states
	fault     dd.DD
	magnitude float64 // bounds the absolute values of a piece's terms and offset, added up
}

// piece says that the value is the sum of the terms and the offset where a condition holds.
type piece struct {
	when   dd.DD
	terms  []term
	offset dd.DD
}

// with adds a piece, joined with any that has the same terms.
func (f *form) with(p piece) {
	if p.when.IsZero() {
		return
	}
	for i, q := range f.pieces {
		if slices.Equal(p.terms, q.terms) {
			f.pieces[i] = piece{p.when.Or(q.when), p.terms, p.when.Ite(p.offset, q.offset)}
			return
		}
	}
	f.pieces = append(f.pieces, p)
}

// linear returns the form of an integer expression.
func (t *translator) linear(e *model.Expr) form {
	if f, ok := t.forms[e]; ok {
		return f
	}
	f, ok := t.decompose(e)
	if !ok || f.magnitude > maxMagnitude && e.Op != model.OpVar || !t.isTractable(f) {
		f = t.tabulated(e)
	}
	t.forms[e] = f
	return f
}

func (t *translator) tabulated(e *model.Expr) form {
	v := t.table(e, false)
	values := v.value.Terminals()
	return form{[]piece{{t.one, nil, v.value}}, v.fault, max(-values[0], values[len(values)-1])}
}

func (t *translator) variableForm(v int, next bool) form {
	magnitude := float64(max(-t.vars[v].Low, t.vars[v].High))
	return form{[]piece{{t.one, []term{{v, next, 1}}, t.zero}}, t.zero, magnitude}
}

func (t *translator) zeroForm() form { return form{[]piece{{t.one, nil, t.zero}}, t.zero, 0} }

func (t *translator) decompose(e *model.Expr) (form, bool) {
	if e.Op == model.OpVar {
		return t.variableForm(e.Var, false), true
	}
	if !isPiecewiseLinear(e) {
		return form{}, false
	}
	switch e.Op {
	case model.OpNeg:
		return t.add(t.zeroForm(), -1, t.linear(e.Args[0])), true
	case model.OpAdd:
		return t.add(t.linear(e.Args[0]), 1, t.linear(e.Args[1])), true
	case model.OpSub:
		return t.add(t.linear(e.Args[0]), -1, t.linear(e.Args[1])), true
	case model.OpMul:
		factor, other, _ := asMultiple(e)
		return t.add(t.zeroForm(), factor, t.linear(other)), true
	case model.OpIf:
		condition, a, b := t.table(e.Args[0], false), t.linear(e.Args[1]), t.linear(e.Args[2])
		return choose(condition.value, a, b, condition.fault.Or(condition.value.Ite(a.fault, b.fault))), true
	}
	op := model.OpLe
	if e.Op == model.OpMax {
		op = model.OpGe
	}
	first := t.compare(op, e.Args[0], e.Args[1])
	return choose(first.value, t.linear(e.Args[0]), t.linear(e.Args[1]), first.fault), true
}

// add returns a + factor*b.
func (t *translator) add(a form, factor int64, b form) form {
	sum := form{fault: a.fault.Or(b.fault), magnitude: a.magnitude + float64(max(factor, -factor))*b.magnitude}
	for _, q := range b.pieces {
		scaled := q.offset.Times(t.manager.Constant(float64(factor)))
		for _, p := range a.pieces {
			sum.with(piece{p.when.And(q.when), addTerms(p.terms, factor, q.terms), p.offset.Plus(scaled)})
		}
	}
	return sum
}

func choose(condition dd.DD, a, b form, fault dd.DD) form {
	result := form{fault: fault, magnitude: max(a.magnitude, b.magnitude)}
	for _, p := range a.pieces {
		result.with(piece{p.when.And(condition), p.terms, p.offset})
	}
	for _, p := range b.pieces {
		result.with(piece{p.when.Diff(condition), p.terms, p.offset})
	}
	return result
}

// isTractable reports whether constraints on a form have small diagrams.
func (t *translator) isTractable(f form) bool {
	for _, p := range f.pieces {
		group := -1
		for _, u := range p.terms {
			if max(u.coefficient, -u.coefficient) > maxCoefficient {
				return false
			}
			if rangeSize(t.vars[u.variable]) > maxSeparateRange {
				if group >= 0 && group != t.group[u.variable] {
					return false
				}
				group = t.group[u.variable]
			}
		}
	}
	return len(f.pieces) <= maxPieces
}

// holds returns where a form stands in a relation to a number.
func (t *translator) holds(f form, op model.Op, x float64) dd.DD {
	result := t.zero
	for _, p := range f.pieces {
		sum := t.adderOf(p.terms)
		satisfied := substitute(t.manager, p.offset, func(offset float64) dd.DD { return sum.compare(op, x-offset) })
		result = result.Or(p.when.And(satisfied))
	}
	return result
}

// compare compares two integer expressions.
func (t *translator) compare(op model.Op, a, b *model.Expr) outcome {
	difference := t.add(t.linear(a), -1, t.linear(b))
	if !t.isTractable(difference) {
		difference = t.add(t.linear(a), -1, t.tabulated(b))
	}
	return outcome{t.holds(difference, op, 0), difference.fault}
}

// compareWithReal compares an integer expression with one that is tabulated.
func (t *translator) compareWithReal(op model.Op, integer, other *model.Expr, inDoubles bool) outcome {
	f := t.linear(integer)
	var bound outcome
	if inDoubles {
		bound = t.table(other, false)
	} else {
		bound = t.scalars.sides.apply(t.names(other, false), outcome{t.zero, t.zero})
	}
	value := substitute(t.manager, bound.value, func(x float64) dd.DD { return t.holds(f, op, keepSides(x)) })
	return outcome{value, f.fault.Or(bound.fault)}
}

// assign relates a state to the next value of a variable. Leaving the range is a fault.
func (t *translator) assign(v int, e *model.Expr) outcome {
	info := t.vars[v]
	if info.Type == model.Bool {
		value := t.table(e, false)
		return outcome{t.manager.Var(columnLevel(t.bits[v][0])).Xor(value.value).Not(), value.fault}
	}
	f, s := t.linear(e), t.shapes.of(e)
	fault := f.fault
	if low := float64(info.Low); s.low < low {
		fault = fault.Or(t.holds(f, model.OpLt, low))
	}
	if high := float64(info.High); s.high > high {
		fault = fault.Or(t.holds(f, model.OpGt, high))
	}
	return outcome{t.holds(t.add(f, -1, t.variableForm(v, true)), model.OpEq, 0), fault}
}
