package jani

import (
	"fmt"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

// declaredType is a scalar type, or arrays of one.
type declaredType struct {
	base       model.Type
	clock      bool
	low, high  node // either may be left out
	dimensions int
}

func typeOf(n node) (t declaredType) {
	if n.isObject() {
		switch kind := n.need("kind"); kind.text() {
		case "array":
			t = typeOf(n.only("kind", "base").need("base"))
			t.dimensions++
		case "bounded":
			base := n.only("kind", "base", "lower-bound", "upper-bound").need("base")
			if name := base.text(); name != "int" && name != "real" {
				panic(base.errorf(`only "int" and "real" can be bounded`))
			}
			t = typeOf(base)
			t.low, t.high = n.get("lower-bound"), n.get("upper-bound")
		default:
			panic(kind.errorf("types of the kind %q are not supported", kind.text()))
		}
		return t
	}
	switch name := n.text(); name {
	case "bool":
		t.base = model.Bool
	case "int", "clock":
		t.base, t.clock = model.Int, name == "clock"
	case "real":
		t.base = model.Double
	default:
		panic(n.errorf("the type %q is not supported", name))
	}
	return t
}

// value is a scalar, or else an array.
type value struct {
	scalar   *model.Expr
	elements []value

	// stored says that the scalars are slots, which have yet to be read. So an access to
	// one element of a variable neither costs nor depends on the others.
	stored bool
}

func (v value) isArray() bool { return v.scalar == nil }

// mapped applies f to each scalar of v.
func (b *builder) mapped(v value, pos syntax.Pos, f func(*model.Expr) *model.Expr) value {
	if !v.isArray() {
		return value{scalar: f(v.scalar)}
	}
	b.spend(len(v.elements), pos)
	elements := make([]value, len(v.elements))
	for i, element := range v.elements {
		elements[i] = b.mapped(element, pos, f)
	}
	return value{elements: elements}
}

// zipped applies f to the scalars of two values of one shape.
func (b *builder) zipped(v, w value, pos syntax.Pos, f func(x, y *model.Expr) *model.Expr) value {
	switch {
	case v.isArray() != w.isArray():
		panic(syntax.Errorf(pos, "an array stands where a single value is needed, or the reverse"))
	case !v.isArray():
		return value{scalar: f(v.scalar, w.scalar)}
	case len(v.elements) != len(w.elements):
		panic(syntax.Errorf(pos, "arrays that vary in length are not supported: these have %d and %d elements", len(v.elements), len(w.elements)))
	}
	b.spend(len(v.elements), pos)
	elements := make([]value, len(v.elements))
	for i := range elements {
		elements[i] = b.zipped(v.elements[i], w.elements[i], pos, f)
	}
	return value{elements: elements}
}

// converted returns v as a value of a declared type, whatever its bounds.
func (b *builder) converted(v value, t declaredType, pos syntax.Pos, what string) value {
	for inner, left := v, t.dimensions; ; inner, left = inner.elements[0], left-1 {
		if inner.isArray() != (left > 0) {
			panic(syntax.Errorf(pos, "%s must be %s", what, map[bool]string{true: "an array", false: "a single value"}[left > 0]))
		}
		if len(inner.elements) == 0 {
			break
		}
	}
	return b.mapped(v, pos, func(e *model.Expr) *model.Expr { return b.as(e, t.base, pos, what) })
}

// as checks that e serves as a t. Tools differ on which operators yield integers, so a real serves wherever it is whole.
func (b *builder) as(e *model.Expr, t model.Type, pos syntax.Pos, what string) *model.Expr {
	switch {
	case t == model.Bool && e.Type != model.Bool:
		panic(syntax.Errorf(pos, "%s must be a bool, but is a number", what))
	case t != model.Bool && e.Type == model.Bool:
		panic(syntax.Errorf(pos, "%s must be a number, but is a bool", what))
	case t == model.Int && e.Type == model.Double:
		whole := b.apply(model.OpFloor, pos, e)
		return b.apply(model.OpIf, pos, b.apply(model.OpEq, pos, whole, e), whole, model.NewFailure(t, pos, fmt.Sprintf("%s is not a whole number", what)))
	case t == model.Double && e.Type == model.Int && e.Op == model.OpConst:
		return model.NewConst(t, e.Value, e.Pos)
	}
	return e
}
