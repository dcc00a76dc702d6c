package jani

import (
	"fmt"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

// array evaluates a list of elements, or a constructor.
func (c context) array(n node) (v value) {
	if n.op() == "av" {
		for _, element := range n.only("op", "elements").need("elements").items() {
			v.elements = append(v.elements, c.loaded(element))
		}
		return v
	}
	n.only("op", "var", "length", "exp")
	length := c.integer(n.need("length"), "the length of an array")
	if length < 0 {
		panic(n.need("length").errorf("the length of an array is %d", length))
	}
	for i := range length {
		v.elements = append(v.elements, c.with(n.need("var").text(), value{scalar: model.NewInt(i, n.pos())}).loaded(n.need("exp")))
	}
	return v
}

// candidates returns the elements from first to last that an index may pick, and the condition that it picks one.
func (b *builder) candidates(array value, index *model.Expr, pos syntax.Pos) (first, last int, inRange *model.Expr) {
	if !array.isArray() {
		panic(syntax.Errorf(pos, "only an array has elements"))
	}
	if len(array.elements) == 0 {
		panic(syntax.Errorf(pos, "the array has no elements"))
	}
	a, bounds, end := arithmetic{b, pos}, b.analysis.Range(index), float64(len(array.elements)-1)
	inRange = model.NewBool(true, pos)
	if !(bounds.Low >= 0 && bounds.High <= end) || b.analysis.MayFault(index) {
		inRange = a.do(model.OpAnd, a.do(model.OpGe, index, a.int(0)), a.do(model.OpLe, index, a.int(int64(end))))
	}
	first = int(min(max(bounds.Low, 0), end))
	return first, max(first, int(min(max(bounds.High, 0), end))), inRange
}

func outOfRange(array value, t model.Type, pos syntax.Pos) *model.Expr {
	return model.NewFailure(t, pos, fmt.Sprintf("the index is outside the range [0..%d] of the array", len(array.elements)-1))
}

// element picks from an array by binary search.
func (c context) element(array value, index *model.Expr, pos syntax.Pos) value {
	first, last, inRange := c.candidates(array, index, pos)
	if first == last && isTrue(inRange) {
		return array.elements[first]
	}
	var search func(first, last int) value
	search = func(first, last int) value {
		if first == last {
			return c.load(array.elements[first], pos)
		}
		middle := (first + last) / 2
		return c.choice(c.apply(model.OpLe, pos, index, model.NewInt(int64(middle), pos)), search(first, middle), search(middle+1, last), pos)
	}
	return c.mapped(search(first, last), pos, func(e *model.Expr) *model.Expr {
		return c.apply(model.OpIf, pos, inRange, e, outOfRange(array, e.Type, pos))
	})
}
