package jani

import (
	"fmt"
	"maps"
	"slices"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

// symbol is a constant or a variable.
//
// Each scalar of a variable has a slot: the index of a variable of the model, or
// the complement of an index into the transients.
type symbol struct {
	name        string
	declaration node
	typ         declaredType
	owner       *automaton // nil for a global
	constant    bool
	transient   bool

	value     value // of a constant; of a variable, its slots as model.OpVar
	initial   value // of a variable that has an initial value
	low, high int64

	inLocations []locationValue // of a transient variable
	resolved    bool            // a constant has its value; a transient variable has its values in states
	open        bool            // it is being resolved
}

// enter marks s as being resolved, until the result is called.
func (s *symbol) enter(use syntax.Pos) (leave func()) {
	if s.open {
		panic(syntax.Errorf(use, "%q is defined in terms of itself", s.name))
	}
	s.open = true
	return func() { s.open = false }
}

// automaton is an element of the system. Two elements of one declaration share nothing.
type automaton struct {
	declaration node
	element     node
	index       int
	name        string
	locals      map[string]*symbol
	functions   map[string]*function
	locations   map[string]int
	location    int // the variable, or -1 if there is one location only
	edges       map[string][]*edge
	groups      map[string]*group
}

func unknown(what string, name node, known []string) *syntax.Error {
	return name.errorf("unknown %s %q%s", what, name.text(), syntax.DidYouMean(name.text(), known))
}

func lookUp[T any](table map[string]T, name node, what string) T {
	found, ok := table[name.text()]
	if !ok {
		panic(unknown(what, name, slices.Collect(maps.Keys(table))))
	}
	return found
}

// enter puts something into a table under the name that a declaration gives.
func enter[T any](table map[string]T, declaration node, what string, item T) string {
	name := declaration.need("name")
	if _, twice := table[name.text()]; twice || name.text() == "" {
		panic(name.errorf("the %s %q needs a name of its own", what, name.text()))
	}
	table[name.text()] = item
	return name.text()
}

// declare enters all names, and makes the model's modules and variables.
func (b *builder) declare() {
	for _, n := range b.root.get("actions").items() {
		enter(b.actions, n.only("name"), "action", true)
	}
	for _, n := range b.root.get("constants").items() {
		s := &symbol{declaration: n, typ: typeOf(n.need("type")), constant: true}
		s.name, b.constants = enter(b.globals, n, "constant", s), append(b.constants, s)
	}
	b.functions = declareFunctions(b.root, nil)
	b.declareVariables(b.root, nil, b.globals)
	b.declareAutomata()

	// A local variable keeps its name unless another has it too.
	uses, taken := map[string]int{}, map[string]bool{}
	for _, s := range slices.Concat(b.constants, b.variables) {
		uses[s.name]++
		taken[s.name] = true
	}
	b.names = taken
	layOutAll := func(owner *automaton) {
		for _, s := range b.variables {
			switch {
			case s.owner != owner:
			case owner != nil && uses[s.name] > 1:
				b.layOut(s, fresh(taken, owner.name+"_"+s.name), taken)
			default:
				b.layOut(s, s.name, taken)
			}
		}
	}
	layOutAll(nil)
	for _, a := range b.automata {
		if len(a.locations) > 1 {
			a.location = b.addVar(&model.Var{
				Name: fresh(taken, a.name+"_location"), Type: model.Int, High: int64(len(a.locations) - 1),
				Module: a.index, Pos: a.declaration.need("locations").pos(),
			})
		}
		layOutAll(a)
	}
}

// fresh takes a name that is not taken: the wanted one, or that with a number.
func fresh(taken map[string]bool, wanted string) string {
	name := wanted
	for n := 2; taken[name]; n++ {
		name = fmt.Sprintf("%s_%d", wanted, n)
	}
	taken[name] = true
	return name
}

func (b *builder) declareVariables(parent node, owner *automaton, table map[string]*symbol) {
	for _, n := range parent.get("variables").items() {
		b.spend(1, n.pos())
		n.only("name", "type", "transient", "initial-value")
		s := &symbol{declaration: n, typ: typeOf(n.need("type")), owner: owner, transient: n.get("transient").truth()}
		s.name, b.variables = enter(table, n, "variable", s), append(b.variables, s)
	}
}

func (b *builder) declareAutomata() {
	declarations, names := map[string]node{}, map[string]bool{}
	for _, n := range b.root.need("automata").items() {
		enter(declarations, n.only("name", "variables", "functions", "restrict-initial", "locations", "initial-locations", "edges"), "automaton", n)
	}
	elements := b.root.need("system").only("elements", "syncs").need("elements")
	if count := len(elements.items()); count == 0 || count > MaxAutomata {
		panic(elements.errorf("the system must have from 1 to the limit of %d elements", MaxAutomata))
	}
	for i, element := range elements.items() {
		name := element.only("automaton", "input-enable").need("automaton")
		n := lookUp(declarations, name, "automaton")
		a := &automaton{
			declaration: n, element: element, index: i, name: fresh(names, name.text()), location: -1,
			locals: map[string]*symbol{}, locations: map[string]int{}, edges: map[string][]*edge{}, groups: map[string]*group{},
		}
		a.functions = declareFunctions(n, a)
		b.declareVariables(n, a, a.locals)
		for j, location := range n.need("locations").items() {
			b.spend(1, location.pos())
			enter(a.locations, location.only("name", "time-progress", "transient-values"), "location", j)
		}
		b.automata, b.model.Modules = append(b.automata, a), append(b.model.Modules, a.name)
	}
}

func (b *builder) addVar(v *model.Var) int {
	if len(b.model.Vars) == model.MaxVars {
		panic(syntax.Errorf(v.Pos, "the model has more than the limit of %d variables", model.MaxVars))
	}
	b.references = append(b.references, model.NewVar(len(b.model.Vars), v.Type, v.Pos))
	b.model.Vars = append(b.model.Vars, v)
	return len(b.model.Vars) - 1
}

// layOut gives a variable its slots. An array has the shape of its initial value.
func (b *builder) layOut(s *symbol, name string, taken map[string]bool) {
	n, c := s.declaration, b.context(s.owner, b.ofConstants)
	switch initial := n.get("initial-value"); {
	case s.typ.base == model.Double && !s.transient:
		panic(n.errorf("real variables that are not transient are not supported"))
	case s.typ.clock && (s.transient || b.model.Kind != model.PTA):
		panic(n.errorf("only a PTA can have clocks, and they cannot be transient"))
	case initial.exists():
		what := "the initial value of " + s.name
		s.initial = b.mapped(b.converted(c.loaded(initial), s.typ, initial.pos(), what), initial.pos(), func(e *model.Expr) *model.Expr {
			return model.NewConst(e.Type, b.folder.Value(e, initial.pos(), what), initial.pos())
		})
	case s.transient || s.typ.dimensions > 0:
		panic(n.errorf("a transient variable or an array needs an initial value"))
	}
	c.bounds(s)
	var slots func(name string, initial value, dimensions int) value
	slots = func(name string, initial value, dimensions int) value {
		if dimensions == 0 {
			return value{scalar: model.NewVar(b.addSlot(s, name, initial.scalar), s.typ.base, n.pos()), stored: true}
		}
		array := value{stored: true}
		for i, element := range initial.elements {
			if element.isArray() != (dimensions > 1) {
				panic(n.errorf("the initial value of %s mixes arrays and single values", s.name))
			}
			array.elements = append(array.elements, slots(fresh(taken, fmt.Sprintf("%s_%d", name, i)), element, dimensions-1))
		}
		return array
	}
	s.value = slots(name, s.initial, s.typ.dimensions)
}

// bounds finds the range of a variable.
func (c context) bounds(s *symbol) {
	switch s.low, s.high = model.MinInt, model.MaxInt; {
	case s.typ.base == model.Bool:
		s.low, s.high = 0, 1
	case s.typ.clock:
		s.low = 0
	case s.typ.base == model.Int:
		if s.typ.low.exists() {
			s.low = c.integer(s.typ.low, "the lower bound of "+s.name)
		}
		if s.typ.high.exists() {
			s.high = c.integer(s.typ.high, "the upper bound of "+s.name)
		}
	}
	if s.low > s.high {
		panic(s.declaration.errorf("the range [%d..%d] of %s is empty", s.low, s.high, s.name))
	}
}

func (s *symbol) unbounded() bool { return s.low == model.MinInt || s.high == model.MaxInt }

func (b *builder) addSlot(s *symbol, name string, initial *model.Expr) int {
	if s.transient {
		b.transients = append(b.transients, &transient{name: name, variable: s, initial: initial})
		return ^(len(b.transients) - 1)
	}
	if initial != nil && (initial.Value.Float < float64(s.low) || initial.Value.Float > float64(s.high)) {
		panic(syntax.Errorf(initial.Pos, "the initial value %v of %s is outside its range [%d..%d]", initial.Value.Float, name, s.low, s.high))
	}
	v := &model.Var{Name: name, Type: s.typ.base, Low: s.low, High: s.high, Unbounded: s.unbounded(), Clock: s.typ.clock, Module: -1, Pos: s.declaration.pos()}
	if s.owner != nil {
		v.Module = s.owner.index
	}
	return b.addVar(v)
}

func (b *builder) slotName(slot int) string {
	if slot < 0 {
		return b.transients[^slot].name
	}
	return b.model.Vars[slot].Name
}
