package jani

import (
	"slices"
	"strings"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

// constantValue evaluates a constant when it is first used, so one that is not needed may stay undefined.
func (b *builder) constantValue(s *symbol, use syntax.Pos) value {
	if s.resolved {
		return s.value
	}
	defer s.enter(use)()
	what, pos := "the value of "+s.name, s.declaration.pos()
	var v value
	if given := s.declaration.get("value"); given.exists() {
		v, pos = b.context(nil, b.ofConstants).loaded(given), given.pos()
	} else {
		v.scalar = model.NewConst(s.typ.base, b.given(s, use), pos)
	}
	s.value = b.mapped(b.converted(v, s.typ, pos, what), pos, func(e *model.Expr) *model.Expr {
		e = model.NewConst(s.typ.base, b.folder.Value(e, pos, what), pos)
		for i, bound := range []node{s.typ.low, s.typ.high} {
			beyond := []model.Op{model.OpLt, model.OpGt}[i]
			if bound.exists() && isTrue(b.apply(beyond, pos, e, b.context(nil, b.ofConstants).typed(bound, model.Double, "a bound"))) {
				panic(bound.errorf("%s, %v, is beyond this bound", what, e.Value.Float))
			}
		}
		return e
	})
	s.resolved = true
	return s.value
}

// given returns the value that the settings give to an open constant.
func (b *builder) given(s *symbol, use syntax.Pos) model.Value {
	settings := b.model.Settings
	text, given := settings.Constants[s.name]
	if !given {
		const listed = 20
		wanted := []string{s.name}
		for _, c := range model.Undefined(b.model.File) {
			if _, given := settings.Constants[c.Name.Text]; !given && len(wanted) < listed && !slices.Contains(wanted, c.Name.Text) {
				wanted = append(wanted, c.Name.Text)
			}
		}
		b.undefined = true
		panic(syntax.Errorf(use, "the constant %s is undefined; give a value with -const %s=...", s.name, strings.Join(wanted, "=...,")))
	}
	v, err := model.ParseValue(&syntax.Source{Name: "-const " + s.name, Text: text}, s.typ.base, settings.Exact)
	if err != nil {
		panic(err)
	}
	return v
}

// listConstants checks the constants that the model has not used, and lists those that have a single value.
func (b *builder) listConstants() {
	for _, s := range b.constants {
		var err error
		b.undefined, b.calls, b.depth = false, 0, 0
		func() {
			defer syntax.Catch(&err)
			if v := b.constantValue(s, s.declaration.pos()); !v.isArray() {
				b.model.Constants = append(b.model.Constants, model.Constant{Name: s.name, Type: s.typ.base, Value: v.scalar.Value})
			}
		}()
		if err != nil && !b.undefined {
			panic(err)
		}
	}
}

// integer evaluates a constant expression that a variable could hold.
func (c context) integer(n node, what string) int64 {
	v := c.folder.Value(c.typed(n, model.Int, what), n.pos(), what)
	if v.Float < model.MinInt || v.Float > model.MaxInt {
		panic(n.errorf("%v", model.Overflow))
	}
	return int64(v.Float)
}
