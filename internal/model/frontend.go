package model

import "github.com/refract-mc/refract/internal/syntax"

// FrontEnd is a parsed model in another language. Its methods, and those of its Scope and of a
// Folder, raise a *syntax.Error by panic.
type FrontEnd interface {
	// Fill completes a model that has only a Kind, a File and Settings.
	Fill(*Model) Scope
}

// Scope resolves what properties take from a model in another language. It is safe for concurrent use.
type Scope interface {
	// Name resolves an identifier that is no variable. An error may suggest one of the known names.
	Name(identifier *syntax.Expr, known []string) *Expr
	Expr(embedded *syntax.Expr) *Expr
	Rewards(embedded *syntax.Expr) *Rewards
}

func (r *resolver) scopeOf(embedded *syntax.Expr) Scope {
	if r.model.scope == nil {
		panic(syntax.Errorf(embedded.Pos, "the property belongs to another model"))
	}
	return r.model.scope
}

// Folder makes expressions for a FrontEnd, with the types, the folding and the limits of Resolve.
type Folder struct{ r *resolver }

// NewFolder returns a Folder for a model with these settings.
func NewFolder(settings Settings) Folder { return Folder{&resolver{settings: settings}} }

// Literal returns the number that an unsigned decimal spells.
func (f Folder) Literal(text string, t Type, pos syntax.Pos) *Expr {
	form := syntax.DoubleLiteral
	if t == Int {
		form = syntax.IntLiteral
	}
	return f.r.literal(&syntax.Expr{Form: form, Text: text, Pos: pos})
}

// Apply returns a scalar operator, which errors call symbol, applied to args.
func (f Folder) Apply(op Op, symbol string, pos syntax.Pos, args ...*Expr) *Expr {
	return withinLimits(f.r.scalar(op, &syntax.Expr{Text: symbol, Pos: pos}, args...), pos)
}

// Value returns the value of e, which must be constant. what names it in errors.
func (f Folder) Value(e *Expr, pos syntax.Pos, what string) Value { return f.r.value(e, pos, what) }

// NewFailure returns an expression that is an error, with the given cause, wherever it is evaluated.
func NewFailure(t Type, pos syntax.Pos, cause string) *Expr {
	zero := NewInt(0, pos)
	e := NewExpr(OpMod, Int, pos, zero, zero)
	e.failure = &cause
	if t == Bool {
		return NewExpr(OpEq, Bool, pos, e, zero)
	}
	return widen(e, t)
}
