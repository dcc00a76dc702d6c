package jani

import (
	"maps"
	"slices"
	"strings"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

// view says what the variables hold where an expression is evaluated.
type view struct {
	read    func(slot int, pos syntax.Pos) *model.Expr
	results map[*function]value // of the functions without parameters
}

// context is what the names in an expression refer to.
type context struct {
	*builder
	owner *automaton // nil outside all automata
	view  *view
	bound *binding
}

// binding is a list of the values of parameters and indices, by name, and of the samples and selections of automata.
type binding struct {
	name  string
	owner *automaton
	draw  node
	value value
	outer *binding
}

func (b *binding) find(owner *automaton, draw node) *model.Expr {
	for ; b != nil; b = b.outer {
		if b.draw == draw && b.owner == owner {
			return b.value.scalar
		}
	}
	return nil
}

func (b *builder) context(owner *automaton, v *view) context {
	return context{builder: b, owner: owner, view: v}
}

func (c context) with(name string, v value) context {
	c.bound = &binding{name: name, value: v, outer: c.bound}
	return c
}

// loaded evaluates an expression.
func (c context) loaded(n node) value { return c.load(c.evaluate(n), n.pos()) }

func (c context) load(v value, pos syntax.Pos) value {
	if !v.stored {
		return v
	}
	return c.mapped(v, pos, func(slot *model.Expr) *model.Expr { return c.view.read(slot.Var, pos) })
}

func (c context) scalar(n node) *model.Expr {
	v := c.loaded(n)
	if v.isArray() {
		panic(n.errorf("an array stands where a single value is needed"))
	}
	return v.scalar
}

// typed evaluates an expression that must serve as a t. what names it in errors.
func (c context) typed(n node, t model.Type, what string) *model.Expr {
	e := c.scalar(n)
	if t == model.Double && e.Type == model.Int {
		return e
	}
	return c.as(e, t, n.pos(), what)
}

// evaluate is loaded, but leaves a variable unread.
func (c context) evaluate(n node) value {
	c.spend(1, n.pos())
	switch {
	case n.isBool():
		return value{scalar: model.NewBool(n.truth(), n.pos())}
	case n.isNull(), n.isArray():
		panic(n.errorf("expected an expression"))
	case !n.isObject() && !n.isString():
		return value{scalar: c.number(n)}
	}
	if c.depth++; c.depth > syntax.MaxDepth {
		panic(n.errorf("with its constants and functions written out, the expression is deeper than the limit of %d levels", syntax.MaxDepth))
	}
	v := c.compound(n)
	c.depth--
	return v
}

func (c context) compound(n node) value {
	if n.isString() {
		return c.identifier(n)
	}
	switch op := n.op(); op {
	case "":
		return value{scalar: c.special(n)}
	case "ite":
		return c.conditional(n.only("op", "if", "then", "else"))
	case "call":
		return c.call(n.only("op", "function", "args"))
	case "aa":
		n.only("op", "exp", "index")
		return c.element(c.evaluate(n.need("exp")), c.typed(n.need("index"), model.Int, "an index"), n.pos())
	case "av", "ac":
		return c.array(n)
	case "nondet":
		panic(n.errorf("a selection is supported only as the value of an assignment, alone or rounded"))
	default:
		return value{scalar: c.operator(op, n)}
	}
}

// special evaluates an object without an operator.
func (c context) special(n node) *model.Expr {
	if name := n.get("constant"); name.exists() {
		n.only("constant")
		return arithmetic{c.builder, n.pos()}.constant(lookUp(namedConstants, name, "constant"))
	}
	if !n.get("distribution").exists() {
		panic(n.errorf(`the member "op" is missing`))
	}
	if drawn := c.bound.find(c.owner, n); drawn != nil {
		return drawn
	}
	panic(n.errorf("a sample is supported only in the value of an assignment, outside functions and array constructors"))
}

func (c context) symbol(name string) *symbol {
	if c.owner != nil && c.owner.locals[name] != nil {
		return c.owner.locals[name]
	}
	return c.globals[name]
}

func (c context) unknownName(n node) *syntax.Error {
	known := slices.Collect(maps.Keys(c.globals))
	if c.owner != nil {
		known = slices.AppendSeq(known, maps.Keys(c.owner.locals))
	}
	return unknown("name", n, known)
}

func (c context) identifier(n node) value {
	name := n.text()
	for b := c.bound; b != nil; b = b.outer {
		if b.name == name && !b.draw.exists() {
			return b.value
		}
	}
	s := c.symbol(name)
	if s == nil {
		panic(c.unknownName(n))
	}
	return c.valueOf(s, n.pos())
}

func (c context) valueOf(s *symbol, use syntax.Pos) value {
	switch {
	case !s.constant && c.view == c.ofConstants:
		panic(syntax.Errorf(use, "the variable %s cannot be used here: the value must be constant", s.name))
	case !s.constant:
		return s.value
	}
	v := c.constantValue(s, use)
	if !v.isArray() {
		v.scalar = model.NewConst(v.scalar.Type, v.scalar.Value, use)
	}
	return v
}

// number returns the decimal that is written. JSON has one type of number, so digits alone are an integer if they fit one.
func (b *builder) number(n node) *model.Expr {
	known := b.literals[n.raw()]
	if known == nil {
		const integerDigits = len("9007199254740991")
		digits, negative := strings.CutPrefix(n.raw(), "-")
		t := model.Int
		if strings.ContainsAny(digits, ".eE") || len(digits) > integerDigits || len(digits) == integerDigits && digits > "9007199254740991" {
			t = model.Double
		}
		if known = b.folder.Literal(digits, t, n.pos()); negative {
			known = b.apply(model.OpNeg, n.pos(), known)
		}
		b.literals[n.raw()] = known
	}
	if known.Type == model.Int {
		return known // no error is at an integer, so it needs no place of its own
	}
	e := *known
	e.Pos = n.pos()
	return &e
}

// conditional evaluates only the branch that a constant condition takes, which lets a recursion end.
func (c context) conditional(n node) value {
	condition := c.typed(n.need("if"), model.Bool, "the condition")
	then, otherwise := n.need("then"), n.need("else")
	switch {
	case isTrue(condition):
		return c.evaluate(then)
	case isFalse(condition):
		return c.evaluate(otherwise)
	}
	return c.choice(condition, c.loaded(then), c.loaded(otherwise), n.pos())
}

func (b *builder) choice(condition *model.Expr, then, otherwise value, pos syntax.Pos) value {
	return b.zipped(then, otherwise, pos, func(x, y *model.Expr) *model.Expr { return b.apply(model.OpIf, pos, condition, x, y) })
}
