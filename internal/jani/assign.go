package jani

import (
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

// write is what simultaneous assignments do to one slot: under a condition, it gets a value.
type write struct {
	when, value *model.Expr
	pos         syntax.Pos
}

// over returns the value of a slot after a write.
func (b *builder) over(w write, before *model.Expr) *model.Expr {
	return b.apply(model.OpIf, w.pos, w.when, w.value, before)
}

// assigned returns the variable that the left side of an assignment is, or is an element of.
func (c context) assigned(ref node) *symbol {
	for ref.op() == "aa" {
		ref = ref.only("op", "exp", "index").need("exp")
	}
	s := c.symbol(ref.text())
	switch {
	case s == nil:
		panic(c.unknownName(ref))
	case s.constant:
		panic(ref.errorf("%s is not a variable", s.name))
	}
	return s
}

// target is some slots that a left side may stand for.
type target struct {
	slots   value
	when    *model.Expr
	failure value // if it has elements, when says that an index is out of the range of this array
}

func (c context) targets(ref node, when *model.Expr) (targets []target) {
	if ref.op() != "aa" {
		return []target{{slots: c.assigned(ref).value, when: when}}
	}
	a, index := arithmetic{c.builder, ref.pos()}, c.typed(ref.need("index"), model.Int, "an index")
	for _, outer := range c.targets(ref.need("exp"), when) {
		first, last, inRange := c.candidates(outer.slots, index, ref.pos())
		if outer.failure.elements != nil {
			targets = append(targets, target{outer.slots.elements[0], outer.when, outer.failure})
			continue
		}
		for i := first; i <= last; i++ {
			targets = append(targets, target{slots: outer.slots.elements[i], when: c.and(outer.when, a.do(model.OpEq, index, a.int(int64(i))))})
		}
		if !isTrue(inRange) {
			targets = append(targets, target{outer.slots.elements[first], c.and(outer.when, a.do(model.OpNot, inRange)), outer.slots})
		}
	}
	return targets
}

// assign adds an assignment, which happens under a condition, to simultaneous ones.
func (c context) assign(writes map[int]write, ref node, v value, when *model.Expr, pos syntax.Pos) {
	for _, t := range c.targets(ref, when) {
		if isFalse(t.when) {
			continue
		}
		c.zipped(t.slots, v, pos, func(slot, e *model.Expr) *model.Expr {
			w := write{t.when, e, pos}
			if e.Type != slot.Type {
				w.value = c.as(e, slot.Type, pos, "the new value of "+c.slotName(slot.Var))
			}
			if t.failure.elements != nil {
				w.value = outOfRange(t.failure, slot.Type, ref.pos())
			}
			if earlier, twice := writes[slot.Var]; twice {
				w = c.together(earlier, w, slot)
			}
			writes[slot.Var] = w
			return slot
		})
	}
}

// together joins two writes to a slot. Where both happen they must agree. Two values of a reward
// never do, since they might be meant to add up.
func (b *builder) together(earlier, later write, slot *model.Expr) write {
	a := arithmetic{b, later.pos}
	both := model.NewFailure(slot.Type, later.pos, b.slotName(slot.Var)+" is given two values at once")
	if slot.Var >= 0 || slot.Type == model.Bool {
		both = a.do(model.OpIf, a.do(model.OpEq, earlier.value, later.value), later.value, both)
	}
	value := a.do(model.OpIf, later.when, a.do(model.OpIf, earlier.when, both, later.value), earlier.value)
	if exclusive(earlier.when, later.when) {
		value = a.do(model.OpIf, later.when, later.value, earlier.value)
	}
	return write{a.do(model.OpOr, earlier.when, later.when), value, later.pos}
}

// exclusive recognises two conditions that ask for different values of one variable, as locations do.
func exclusive(earlier, later *model.Expr) bool {
	next, ok := later.AsTest()
	for ok {
		last := earlier
		if earlier.Op == model.OpOr {
			last = earlier.Args[1]
		}
		test, isTest := last.AsTest()
		ok = isTest && test.Var == next.Var && test.High < next.Low
		if last == earlier {
			break
		}
		earlier = earlier.Args[0]
	}
	return ok
}
