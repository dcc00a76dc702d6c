package model

import (
	"maps"
	"slices"
	"strings"

	"github.com/refract-mc/refract/internal/syntax"
)

// resolver turns syntax into expressions. Definitions are resolved when first used, so their
// order does not matter. Its methods raise a *syntax.Error by panic, which the entry points catch.
type resolver struct {
	properties []*syntax.Property // declared on demand

	model    *Model
	settings Settings
	names    map[string]*symbol // constants, formulas and variables
	quoted   map[string]*symbol // labels and named properties
	actions  map[string]bool    // of the modules, and those that a system block introduces

	renaming  *renaming     // of the module being resolved; nil outside a copy
	undefined []string      // the constants that have no value
	missing   *syntax.Error // the error being raised, if it is that one of them is needed
	discrete  discreteScope
	drifting  []syntax.Pos // see Model
	depth     int
	copied    int // expression nodes made for renamed modules
}

// symbol is something with a name.
type symbol struct {
	name     syntax.Name
	constant *syntax.Constant // set for a constant
	body     *syntax.Expr     // set for a formula, label or property
	isLabel  bool
	isVar    bool
	variable int           // its index, if isVar
	value    *Expr         // once resolved
	open     bool          // being resolved
	missing  *syntax.Error // set once it is known to rest on a constant that has no value
}

// renaming is the substitution that makes a copy of a module.
type renaming struct {
	names    map[string]string
	formulas map[*symbol]*Expr // formulas are expanded first, so each copy has its own
}

func (n *renaming) of(name string) string {
	if n != nil {
		if renamed, ok := n.names[name]; ok {
			return renamed
		}
	}
	return name
}

func newResolver(m *Model, settings Settings) *resolver {
	r := &resolver{model: m, settings: settings, names: map[string]*symbol{}, quoted: map[string]*symbol{}}
	if m.File != nil && m.scope == nil {
		r.declareConstants(m.File.Constants)
		for _, f := range m.File.Formulas {
			declare(r.names, &symbol{name: f.Name, body: f.Value})
		}
	}
	return r
}

func declare(table map[string]*symbol, s *symbol) {
	if earlier := table[s.name.Text]; earlier != nil {
		if earlier.name.Pos.Source == nil {
			panic(syntax.Errorf(s.name.Pos, "the name %q is already in use", s.name.Text))
		}
		panic(syntax.Errorf(s.name.Pos, "the name %q is already declared at %v", s.name.Text, earlier.name.Pos))
	}
	table[s.name.Text] = s
}

func (r *resolver) declareConstants(constants []*syntax.Constant) {
	for _, c := range constants {
		declare(r.names, &symbol{name: c.Name, constant: c})
		if _, given := r.settings.Constants[c.Name.Text]; c.Value == nil && !given {
			r.undefined = append(r.undefined, c.Name.Text)
		}
	}
}

func (r *resolver) declareVar(index int) {
	v := r.model.Vars[index]
	declare(r.names, &symbol{name: syntax.Name{Text: v.Name, Pos: v.Pos}, variable: index, isVar: true})
}

func (r *resolver) declareBuiltInLabels() {
	for name, op := range map[string]Op{"init": OpInit, "deadlock": OpDeadlock} {
		declare(r.quoted, &symbol{name: syntax.Name{Text: name}, value: NewExpr(op, Bool, syntax.Pos{})})
	}
}

func lookUp(table map[string]*symbol, name string, pos syntax.Pos, what string) *symbol {
	s := table[name]
	if s == nil {
		panic(unknown(what, syntax.Name{Text: name, Pos: pos}, slices.Collect(maps.Keys(table))))
	}
	return s
}

func unknown(what string, name syntax.Name, candidates []string) *syntax.Error {
	return syntax.Errorf(name.Pos, "unknown %s %q%s", what, name.Text, syntax.DidYouMean(name.Text, candidates))
}

func (r *resolver) identifier(e *syntax.Expr) *Expr {
	if s := r.names[e.Text]; s != nil && s.body != nil && r.renaming != nil {
		if r.discrete.open {
			return r.discreteValue(s, e.Pos, r.renaming)
		}
		if r.renaming.formulas[s] == nil {
			r.renaming.formulas[s] = r.define(s, e.Pos, r.renaming)
		}
		return r.renaming.formulas[s]
	}
	if r.model.scope != nil && r.names[e.Text] == nil {
		return r.model.scope.Name(e, slices.Collect(maps.Keys(r.names)))
	}
	s := lookUp(r.names, r.renaming.of(e.Text), e.Pos, "name")
	switch {
	case s.isVar:
		return NewVar(s.variable, r.model.Vars[s.variable].Type, e.Pos)
	case s.constant != nil:
		c := r.valueOf(s, e.Pos)
		return NewConst(c.Type, c.Value, e.Pos)
	}
	return r.valueOf(s, e.Pos)
}

// valueOf returns what a symbol other than a variable stands for, where it is used at pos.
func (r *resolver) valueOf(s *symbol, pos syntax.Pos) *Expr {
	if r.discrete.open && (s.constant != nil || s.body != nil) {
		return r.discreteValue(s, pos, nil)
	}
	if s.value == nil {
		s.value = r.define(s, pos, nil)
	}
	return s.value
}

func (r *resolver) define(s *symbol, pos syntax.Pos, renaming *renaming) *Expr {
	if s.open {
		panic(syntax.Errorf(pos, "%q is defined in terms of itself", s.name.Text))
	}
	if s.missing != nil {
		r.missing = s.missing
		panic(r.missing)
	}
	outer := r.renaming
	s.open, r.renaming = true, renaming
	defer func() { s.open, s.missing, r.renaming = false, r.missing, outer }()
	switch {
	case s.constant != nil:
		return r.constant(s.constant, pos)
	case s.isLabel:
		return r.typed(s.body, Bool, "a label")
	}
	return r.expr(s.body)
}

// TypeOf returns the type of a declared constant.
func TypeOf(c *syntax.Constant) Type {
	switch c.Type {
	case "bool":
		return Bool
	case "double":
		return Double
	}
	return Int
}

func (r *resolver) constant(c *syntax.Constant, use syntax.Pos) *Expr {
	name, t := c.Name.Text, TypeOf(c)
	text, given := r.settings.Constants[name]
	switch {
	case c.Value != nil:
		return NewConst(t, r.constantOf(c.Value, t, "the value of "+name), c.Name.Pos)
	case !given:
		const listed = 20
		wanted := r.undefined[:min(len(r.undefined), listed)]
		if !slices.Contains(wanted, name) {
			wanted = append([]string{name}, wanted...)
		}
		r.missing = syntax.Errorf(use, "the constant %s is undefined; give a value with -const %s=...", name, strings.Join(wanted, "=...,"))
		panic(r.missing)
	}
	value, err := ParseValue(&syntax.Source{Name: "-const " + name, Text: text}, t, r.settings.Exact)
	if err != nil {
		panic(err)
	}
	return NewConst(t, value, c.Name.Pos)
}

// ParseValue evaluates a source that is an expression of type t without any names, such as 1/3.
func ParseValue(source *syntax.Source, t Type, exact bool) (value Value, err error) {
	e, err := syntax.ParseExpression(source)
	if err != nil {
		return Value{}, err
	}
	defer syntax.Catch(&err)
	return newResolver(&Model{}, Settings{Exact: exact}).constantOf(e, t, "the value"), nil
}

// checkUnused resolves a definition that may not be needed, in which case
// it may rest on constants that have no value.
func (r *resolver) checkUnused(s *symbol) {
	depth := r.depth
	var err error
	func() {
		defer syntax.Catch(&err)
		r.valueOf(s, s.name.Pos)
	}()
	if err != nil && r.missing == nil {
		panic(err)
	}
	r.missing, r.depth = nil, depth
}

// resolvedConstants returns those of the declared constants that have been given their value.
func (r *resolver) resolvedConstants(declared []*syntax.Constant) []Constant {
	var constants []Constant
	for _, c := range declared {
		if e := r.names[c.Name.Text].value; e != nil {
			constants = append(constants, Constant{c.Name.Text, e.Type, e.Value})
		}
	}
	return constants
}
