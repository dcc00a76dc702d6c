package model

import (
	"github.com/refract-mc/refract/internal/real"
	"github.com/refract-mc/refract/internal/syntax"
)

// Type is the type of an expression.
type Type uint8

// The types. Path is that of a formula with a temporal operator outside any P, R, A or E.
const (
	Bool Type = iota
	Int
	Double
	Path
)

// String returns the type's name in the language.
func (t Type) String() string { return [...]string{"bool", "int", "double", "path formula"}[t] }

// Numeric reports whether t is Int or Double.
func (t Type) Numeric() bool { return t == Int || t == Double }

// Op says what an Expr computes.
type Op uint8

// The operators. Those from OpNeg to OpIf are scalar: they work state by state.
const (
	OpConst Op = iota // Value
	OpVar             // Var

	OpNeg
	OpNot
	OpSin
	OpAtan
	OpFloor
	OpCeil
	OpRound

	OpAdd
	OpSub
	OpMul
	OpDiv
	OpPow
	OpMod
	OpLog
	OpMin // two arguments, like every binary operator
	OpMax
	OpEq
	OpNe
	OpLt
	OpLe
	OpGt
	OpGe
	OpIff
	OpAnd // these four short-circuit: a fault in an unused argument is none
	OpOr
	OpImplies
	OpIf

	OpInit     // the label "init"
	OpDeadlock // the label "deadlock"
	OpListed   // a label of an imported model, whose index is in Var
	OpProb     // Query; Args[0] is a path formula
	OpReward   // Query; Args[0] is a path formula or a reward objective
	OpSteady   // Query; Args[0] is a state formula
	OpExists   // Args[0] is a path formula
	OpForAll
	OpGiven    // Query; P, or R if it has Rewards, of the path formula Args[0], given Args[1]
	OpQuantile // Args[0] is P with a threshold over F or U, whose upper bound is sought; Bound says only what that counts
	OpFilter   // Filter; Args[0] is the value and Args[1] the states, which are true if left out

	OpNext // the temporal operators; all but X may have a Bound
	OpFinally
	OpGlobally
	OpUntil
	OpWeakUntil
	OpRelease

	OpCumulative // C<=t, with t in Bound.High
	OpInstant    // I=t, with t in Bound.High
	OpTotal      // C
	OpLongRun    // S
)

// Expr is a typed, immutable expression. Formulas, labels and named properties are
// substituted by pointer, so an expression is a DAG: walk it with a memo.
type Expr struct {
	Op   Op
	Type Type
	Args []*Expr
	Pos  syntax.Pos

	// Plain says that the value depends on one state's variables only:
	// every operator in the expression is at most OpIf.
	Plain bool

	Value  Value
	Var    int // index into Model.Vars
	Query  *Query
	Bound  *Bound
	Filter FilterOp
	Among  *syntax.Expr  // the states of a filter as they were written; nil if they were left out
	Noise  *Perturbation // if set, the operation is done in doubles: evaluate it with Expr.ApplyReal

	failure *string // of NewFailure: what to report in place of the fault

	size, depth int32 // of the expression written out as a tree, not counting this node
	closed      bool  // no variable occurs: it is a constant, or would be one but for a fault
	inexact     bool  // a Double occurs, or a constant that drifts
	drifts      bool  // a constant occurs that plain doubles compute otherwise than by rounding it
}

// NewExpr returns the operator op applied to args, with no check of types and no folding.
func NewExpr(op Op, t Type, pos syntax.Pos, args ...*Expr) *Expr {
	e := &Expr{Op: op, Type: t, Args: args, Pos: pos, Plain: op <= OpIf, closed: op <= OpIf && op != OpVar, inexact: t == Double}
	for _, arg := range args {
		e.Plain = e.Plain && arg.Plain
		e.closed = e.closed && arg.closed
		e.inexact, e.drifts = e.inexact || arg.inexact, e.drifts || arg.drifts
		e.size = min(e.size+arg.size+1, MaxExpansion+1)
		e.depth = max(e.depth, arg.depth+1)
	}
	return e
}

// NewConst returns a constant.
func NewConst(t Type, value Value, pos syntax.Pos) *Expr {
	e := NewExpr(OpConst, t, pos)
	e.Value, e.drifts = value, value.drifts()
	e.inexact = e.inexact || e.drifts
	return e
}

// NewInt returns an integer constant.
func NewInt(n int64, pos syntax.Pos) *Expr {
	return NewConst(Int, ValueOf(real.Int(n)), pos)
}

// NewBool returns the constant true or false.
func NewBool(b bool, pos syntax.Pos) *Expr {
	return NewConst(Bool, ValueOf(realTruth(b)), pos)
}

// NewVar returns a reference to the variable with the given index.
func NewVar(index int, t Type, pos syntax.Pos) *Expr {
	e := NewExpr(OpVar, t, pos)
	e.Var = index
	return e
}

// Conjunction joins Boolean terms by OpAnd, in order, in a tree of logarithmic depth.
func Conjunction(terms ...*Expr) *Expr {
	switch len(terms) {
	case 0:
		return NewBool(true, syntax.Pos{})
	case 1:
		return terms[0]
	}
	half := len(terms) / 2
	return NewExpr(OpAnd, Bool, terms[half].Pos, Conjunction(terms[:half]...), Conjunction(terms[half:]...))
}

// Conjuncts returns, in order, the terms that e joins by OpAnd; just e if it is no conjunction.
func (e *Expr) Conjuncts() []*Expr { return e.appendTerms(nil, OpAnd) }

func (e *Expr) appendTerms(terms []*Expr, op Op) []*Expr {
	if e.Op != op {
		return append(terms, e)
	}
	return e.Args[1].appendTerms(e.Args[0].appendTerms(terms, op), op)
}

// Walk calls visit once for each distinct node of the expressions, arguments first.
func Walk(visit func(*Expr), roots ...*Expr) {
	seen := map[*Expr]bool{}
	var walk func(*Expr)
	walk = func(e *Expr) {
		if seen[e] {
			return
		}
		seen[e] = true
		for _, arg := range e.Args {
			walk(arg)
		}
		visit(e)
	}
	for _, root := range roots {
		walk(root)
	}
}

// Optimum says which strategy of an MDP a query is about.
type Optimum uint8

// The optima.
const (
	NoOptimum Optimum = iota
	Minimum
	Maximum
)

// Query holds the parameters of a P, R or S operator.
type Query struct {
	// Optimum is NoOptimum for chains. On an MDP a threshold implies it, unless one is given: >= tests the minimum.
	Optimum   Optimum
	Threshold *Value   // nil for =?
	Relation  Op       // OpLt, OpLe, OpGt or OpGe, with a Threshold
	Rewards   *Rewards // of an R operator
}

// Bound limits a temporal operator to an interval. Low and High are its ends, rounded and closed.
// Step bounds are whole numbers, with strict bounds already moved by one. A strict bound
// on a reward, or on the time of a PTA, is moved to the next floating-point number.
type Bound struct {
	Low, High float64  // High is +Inf where there is no upper bound
	Rewards   *Rewards // if set, what is bounded is this reward, not steps or time

	// The bound as it is written. Most is +Inf where there is no upper bound.
	Least, Most       real.Number
	OpenLow, OpenHigh bool // that end is excluded

	drifts bool // it is a number of steps that plain doubles compute otherwise
}

// FilterOp is the operator of a filter.
type FilterOp uint8

// The filters.
const (
	FilterMin FilterOp = iota
	FilterMax
	FilterArgMin
	FilterArgMax
	FilterCount
	FilterSum
	FilterAvg
	FilterFirst
	FilterRange
	FilterForAll
	FilterExists
	FilterState
	FilterPrint
	FilterPrintAll
	FilterStore
)

// Property is a resolved property.
type Property struct {
	Name string // may be ""
	Text string // as the log shows it
	Expr *Expr

	Constants []Constant // those of the property file that the property uses
}
