package jani

import (
	"fmt"
	"strings"
	"sync"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

// builder lowers a file at one setting of its constants. Afterwards it is the model's Scope.
type builder struct {
	*file
	model    *model.Model
	folder   model.Folder
	analysis *model.Analysis

	globals    map[string]*symbol // constants and variables
	functions  map[string]*function
	constants  []*symbol
	variables  []*symbol
	references []*model.Expr // to the variables of the model
	transients []*transient
	automata   []*automaton // one for each element of the system
	actions    map[string]bool
	steps      []step

	// The views that have nothing assigned.
	ofConstants, ofState, ofStep *view
	names                        map[string]bool // of the constants and the slots
	firstLevel                   int

	always    *model.Expr // true
	literals  map[string]*model.Expr
	shapes    shapes
	budget    int
	calls     int
	depth     int
	undefined bool // the error being raised is that a constant has no value

	lock    sync.Mutex // guards all of this once the model is filled
	rewards map[*syntax.Expr]*model.Rewards
}

// Fill implements model.FrontEnd.
func (f *file) Fill(m *model.Model) model.Scope {
	if !strings.EqualFold(m.Kind.String(), f.kind) {
		panic(f.root.need("type").errorf("the type of a JANI model cannot be overridden"))
	}
	if m.Settings.Noise != nil {
		panic(f.root.errorf("the operations of a JANI model cannot be perturbed"))
	}
	b := &builder{
		file: f, model: m, folder: model.NewFolder(m.Settings), analysis: model.NewAnalysis(nil),
		globals: map[string]*symbol{}, actions: map[string]bool{}, literals: map[string]*model.Expr{},
		rewards: map[*syntax.Expr]*model.Rewards{},
	}
	b.always = model.NewBool(true, f.root.pos())
	b.refill()
	b.ofConstants = &view{} // it reads nothing: see valueOf
	b.ofState, b.ofStep = &view{read: b.readInState}, b.after(nil, nil, 0)
	b.declare()
	b.analysis = model.NewAnalysis(m.Vars)
	b.initialStates()
	b.compose()
	b.allowUrgency()
	b.nameTransients()
	b.listConstants()
	return b
}

func (b *builder) refill() { b.budget, b.calls, b.depth = MaxGrowth+2*len(b.root.doc.tokens), 0, 0 }

// spend accounts for n things that lowering makes.
func (b *builder) spend(n int, pos syntax.Pos) {
	if b.budget -= n; b.budget < 0 {
		panic(syntax.Errorf(pos, "with its functions, arrays, samples and synchronisations written out, the model grows by more than the limit of %d operators", MaxGrowth))
	}
}

// apply makes an operator whose arguments are known to suit it.
func (b *builder) apply(op model.Op, pos syntax.Pos, args ...*model.Expr) *model.Expr {
	b.spend(1, pos)
	return b.folder.Apply(op, "ite", pos, args...) // only the branches of a choice come unchecked
}

func isTrue(e *model.Expr) bool {
	return e.Op == model.OpConst && e.Value.Float == 1 && e.Type == model.Bool
}
func isFalse(e *model.Expr) bool {
	return e.Op == model.OpConst && e.Value.Float == 0 && e.Type == model.Bool
}

func (b *builder) and(x, y *model.Expr) *model.Expr {
	switch {
	case isTrue(x):
		return y
	case isTrue(y):
		return x
	}
	return b.apply(model.OpAnd, y.Pos, x, y)
}

func (b *builder) times(x, y *model.Expr) *model.Expr {
	isOne := func(e *model.Expr) bool {
		num, den, small := e.Value.Real.Fraction()
		return e.Op == model.OpConst && small && num == den
	}
	switch {
	case isOne(x):
		return y
	case isOne(y):
		return x
	}
	return b.apply(model.OpMul, y.Pos, x, y)
}

// reduced joins one or more terms by an operator, in a tree of logarithmic depth.
func (b *builder) reduced(op model.Op, terms []*model.Expr) *model.Expr {
	if len(terms) == 1 {
		return terms[0]
	}
	half := len(terms) / 2
	return b.apply(op, terms[half].Pos, b.reduced(op, terms[:half]), b.reduced(op, terms[half:]))
}

// shapes numbers expressions, so that those which are written alike have one number.
type shapes struct {
	known   map[*model.Expr]int
	numbers map[string]int
}

func (s *shapes) of(e *model.Expr) int {
	if s.known == nil {
		s.known, s.numbers = map[*model.Expr]int{}, map[string]int{}
	}
	if s.known[e] == 0 {
		key := fmt.Append(nil, e.Op, e.Type == model.Bool, e.Var, e.Value.Real.Key())
		for _, arg := range e.Args {
			key = fmt.Append(key, " ", s.of(arg))
		}
		if s.numbers[string(key)] == 0 {
			s.numbers[string(key)] = len(s.numbers) + 1
		}
		s.known[e] = s.numbers[string(key)]
	}
	return s.known[e]
}
