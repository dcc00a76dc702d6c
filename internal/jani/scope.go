package jani

import (
	"maps"
	"slices"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

// embedded is a leaf of a property's syntax tree: an expression without queries, or a reward.
type embedded struct {
	node    node
	when    accumulation
	refusal error // if set, it stands for a whole property that cannot be checked
}

func (f *file) embed(n node, text string, e embedded) *syntax.Expr {
	leaf := &syntax.Expr{Form: syntax.Embedded, Text: text, Pos: n.pos()}
	e.node = n
	f.embedded[leaf] = e
	return leaf
}

// enter starts work on a property, which has limits of its own.
func (b *builder) enter() (leave func()) {
	b.lock.Lock()
	b.refill()
	return b.lock.Unlock
}

func (b *builder) leaf(e *syntax.Expr) embedded {
	leaf, known := b.embedded[e]
	if !known {
		panic(syntax.Errorf(e.Pos, "the property belongs to another model"))
	}
	if leaf.refusal != nil {
		panic(leaf.refusal)
	}
	return leaf
}

// Expr implements model.Scope.
func (b *builder) Expr(e *syntax.Expr) *model.Expr {
	defer b.enter()()
	return b.context(nil, b.ofState).scalar(b.leaf(e).node)
}

// Rewards implements model.Scope.
func (b *builder) Rewards(e *syntax.Expr) *model.Rewards {
	defer b.enter()()
	if b.rewards[e] == nil {
		leaf := b.leaf(e)
		b.rewards[e] = b.structure("", func(c context) *model.Expr { return c.typed(leaf.node, model.Double, "a reward") }, leaf.when, e.Pos)
	}
	return b.rewards[e]
}

// Name implements model.Scope, for constants, transient variables and functions without parameters.
func (b *builder) Name(e *syntax.Expr, known []string) *model.Expr {
	defer b.enter()()
	for i, t := range b.transients {
		if t.name == e.Text {
			return b.readInState(^i, e.Pos)
		}
	}
	c := b.context(nil, b.ofState)
	var v value
	if s := b.globals[e.Text]; s != nil {
		v = c.valueOf(s, e.Pos)
	} else if f := b.functions[e.Text]; f != nil {
		v = c.expand(f, nil, e.Pos)
	} else {
		known = slices.AppendSeq(slices.AppendSeq(known, maps.Keys(b.globals)), maps.Keys(b.functions))
		panic(syntax.Errorf(e.Pos, "unknown name %q%s", e.Text, syntax.DidYouMean(e.Text, known)))
	}
	if v.isArray() {
		panic(syntax.Errorf(e.Pos, "%s is an array; the elements of a variable are called %[1]s_0, %[1]s_1 and so on", e.Text))
	}
	return v.scalar
}
