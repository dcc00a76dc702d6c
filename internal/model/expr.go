package model

import (
	"math/big"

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

// Op says what an Expr computes.
type Op uint8

// The operators. Those from OpNeg to OpIf are scalar: they work state by state.
const (
	OpConst Op = iota // Value
	OpVar             // Var

	OpNeg
	OpNot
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
	OpProb     // Query; Args[0] is a path formula
	OpReward   // Query; Args[0] is a path formula or a reward objective
	OpSteady   // Query; Args[0] is a state formula
	OpExists   // Args[0] is a path formula
	OpForAll
	OpFilter // Filter; Args[0] is the value and Args[1] the states, which are true if left out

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
}

// Value is a constant. Booleans are 0 and 1, and integers are exact below 2^53.
type Value struct {
	Float float64
	Exact *big.Rat // what Float is the rounding of; nil if it is not known to be rational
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
	// Optimum is NoOptimum for chains. On an MDP a threshold implies it: >= tests the minimum.
	Optimum   Optimum
	Threshold *Value   // nil for =?
	Relation  Op       // OpLt, OpLe, OpGt or OpGe, with a Threshold
	Rewards   *Rewards // of an R operator
}

// Bound limits a temporal operator to the closed interval from Low to High.
// Step bounds are whole numbers, with strict bounds already moved by one.
type Bound struct {
	Low, High float64  // High is +Inf where there is no upper bound
	Rewards   *Rewards // if set, what is bounded is this reward, not steps or time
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

	// Exact resolves the property and its model again with rational semantics.
	// It serves where floating point cannot decide, as for a threshold that is met exactly.
	Exact func() (*Model, *Property, error)
}
