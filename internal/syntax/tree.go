package syntax

// Form says what kind of expression an Expr is, and so what its fields hold.
type Form uint8

// The forms.
const (
	IntLiteral    Form = iota // Text is the literal
	DoubleLiteral             // Text is the literal
	BoolLiteral               // Text is "true" or "false"
	Identifier                // Text is the name
	Quoted                    // Text names a label or a property
	Parentheses               // one argument
	Unary                     // Text is "-" or "!"
	Binary                    // Text is the operator
	Conditional               // Args[0] ? Args[1] : Args[2]
	Call                      // Text names the function
	Temporal                  // Text is X, F, G, U, W or R; Bound may be set
	Objective                 // within R: Text is C, I or S; Bound may be set
	Operator                  // Text is P, R, S or T, with Query and perhaps a condition in Args[1]; or A or E
	Filter                    // Text is the filter's operator; Args are the value and perhaps the states
	Embedded                  // an expression of another language, which its front end resolves; Text spells it
	Sought                    // a variable of a quantile: Text is "", "min" or "max", and Args[0] its Identifier
)

// Expr is an expression of a model or a property.
type Expr struct {
	Form  Form
	depth int32 // levels below this one
	Text  string
	Args  []*Expr
	Pos   Pos // of the operator, if there is one
	Bound *Bound
	Query *Query
}

// Bound limits a temporal operator or a reward objective.
type Bound struct {
	Relation  string   // "<", "<=", ">", ">=" or "="; "" for the interval [Low,High]
	Low, High *Expr    // nil where there is no limit; the same for "="
	Rewards   *Expr    // if set, the reward structure whose sum is bounded: Quoted, or an index
	Unit      string   // "steps", "time" or "rew", if it is given and Rewards is not
	Others    []*Bound // those that follow it on the same operator
}

// all lists a bound and those that follow it. b may be nil.
func (b *Bound) all() []*Bound {
	if b == nil {
		return nil
	}
	return append([]*Bound{b}, b.Others...)
}

// Query holds the parameters of a P, R, S or T operator.
type Query struct {
	Optimum   string // "", "min" or "max"
	Relation  string // "<", "<=", ">" or ">=", with Threshold; "" for =?
	Threshold *Expr
	Rewards   *Expr // Quoted, or an index; nil if left out

	Strategies string // "<<>>", "<<*>>", "[[]]" or "[[*]]", if one stands before the operator

	// The old filter syntax: {States}{min}{max}.
	States   *Expr
	Min, Max bool
}

// Name is an identifier where it is declared or listed.
type Name struct {
	Text string
	Pos  Pos
}

// ModelFile is a parsed model.
type ModelFile struct {
	Source    *Source
	Kind      string // "dtmc", "ctmc", "mdp", "pta" or "lts"; "" if the file does not say
	Constants []*Constant
	Formulas  []*Definition
	Labels    []*Definition
	Globals   []*Variable
	Modules   []*Module
	Rewards   []*Rewards
	Init      *Expr // may be nil
	Systems   []*System

	// A model in another language has, beside these two, only a Source, a Kind and Constants.
	FrontEnd   any           // a model.FrontEnd
	Properties *PropertyFile // those that the file holds itself
}

// Constant declares a constant.
type Constant struct {
	Name  Name
	Type  string // "int", "double" or "bool"
	Value *Expr  // nil if the constant is undefined
}

// Definition declares a formula or a label.
type Definition struct {
	Name  Name
	Value *Expr
}

// Variable declares a state variable.
type Variable struct {
	Name      Name
	Type      string // "bool", "int" or "clock"; "" for the range from Low to High
	Low, High *Expr
	Init      *Expr // may be nil
}

// Module is a module: written out, or a renamed copy of Base.
type Module struct {
	Name      Name
	Variables []*Variable
	Invariant *Expr // may be nil
	Commands  []*Command

	Base    Name
	Renames []Rename // empty unless the module is a copy
}

// Rename replaces one name by another.
type Rename struct{ From, To Name }

// Command is a guarded command.
type Command struct {
	Action  string // "" if unlabelled
	Guard   *Expr
	Updates []Update
	Pos     Pos
}

// Update is one branch of a command.
type Update struct {
	Weight  *Expr // nil if left out
	Assigns []Assign
}

// Assign is (Variable'=Value).
type Assign struct {
	Variable Name
	Value    *Expr
}

// Rewards is a reward structure.
type Rewards struct {
	Name  Name // Text may be ""
	Items []Reward
}

// Reward is one item of a reward structure.
type Reward struct {
	Action       *Name // nil for a state reward; Text is "" for []
	Guard, Value *Expr
	Pos          Pos
}

// System is a system...endsystem block.
type System struct {
	Name    Name // Text may be ""
	Process *Process
}

// Composition is an operator of the process algebra in a system block.
type Composition uint8

// The compositions.
const (
	ModuleProcess Composition = iota // Name
	SystemProcess                    // Name is that of another system block
	FullParallel                     // a || b || ...
	Interleaved                      // a ||| b ||| ...
	Parallel                         // a |[Actions]| b
	Hidden                           // a / {Actions}
	Renamed                          // a {Renames}
)

// Process is a term in a system block.
type Process struct {
	Op      Composition
	Name    Name // Pos is always set
	Args    []*Process
	Actions []Name
	Renames []Rename
}

// PropertyFile is a parsed list of properties.
type PropertyFile struct {
	Source     *Source
	Constants  []*Constant
	Labels     []*Definition
	Properties []*Property
}

// Property is one property of a PropertyFile.
type Property struct {
	Name     string // may be ""
	Expr     *Expr
	Comments []string // the block of comment lines just before it, without "//" and outer blanks
	Pos      Pos
}

// Walk calls visit for e and for every expression within it. e may be nil.
func (e *Expr) Walk(visit func(*Expr)) {
	if e == nil {
		return
	}
	visit(e)
	if q := e.Query; q != nil {
		q.Rewards.Walk(visit)
		q.Threshold.Walk(visit)
		q.States.Walk(visit)
	}
	for _, b := range e.Bound.all() {
		b.Rewards.Walk(visit)
		b.Low.Walk(visit)
		if b.High != b.Low {
			b.High.Walk(visit)
		}
	}
	for _, arg := range e.Args {
		arg.Walk(visit)
	}
}
