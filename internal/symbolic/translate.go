package symbolic

import (
	"slices"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/model"
)

const (
	// maxTableCost bounds the combinations of values that one operator is evaluated on. Beyond
	// it, the variables under the operator are tabulated only on their domains, like wide ones.
	maxTableCost = 1 << 12
	// maxPairs bounds the combinations even of those. Beyond it, an operator is evaluated only on
	// the values that occur together, which for x*y with x+y constant are few.
	maxPairs = 1 << 19
	// tinyRange is the size of a range that is not worth restricting.
	tinyRange = 4
	// maxSumSpan bounds the values of a sum of variables that is tabulated directly.
	maxSumSpan = 1 << 13
)

// outcome is an expression's value in every state. Where fault holds the value means nothing:
// evaluation fails there, or reads a variable outside its domain.
type outcome struct{ value, fault dd.DD }

// translator turns expressions into diagrams. All that it returns and remembers
// belongs to the scope in which it was made, so it must not be used in an inner one.
type translator struct {
	*encoding
	shapes     *shapes
	scalars    *scalars
	domains    *domains
	optimistic bool // take a branch whose weight is unknown
	zero, one  dd.DD
	tables     map[tableKey]outcome
	variables  map[variableKey]outcome
	forms      map[*model.Expr]form
	adders     map[string]*adder
}

type tableKey struct {
	expr     *model.Expr
	restrict bool
	named    bool // the terminals are the names of real numbers: see scalars
}

type variableKey struct {
	variable int
	restrict bool
}

func (s *System) newTranslator(d *domains) *translator {
	return &translator{
		encoding: s.encoding, shapes: s.shapes, scalars: s.scalars, domains: d,
		zero: s.Manager.Zero(), one: s.Manager.One(),
		tables: map[tableKey]outcome{}, variables: map[variableKey]outcome{},
		forms: map[*model.Expr]form{}, adders: map[string]*adder{},
	}
}

// table returns a diagram with the expression's values as terminals, as its model.Func gives them.
// With restrict, narrow variables too are tabulated only on their domains.
func (t *translator) table(e *model.Expr, restrict bool) outcome {
	if e.Op == model.OpConst {
		value, _ := model.Round(e.Value.Real) // folding has rounded it once
		return outcome{t.manager.Constant(value), t.zero}
	}
	key := tableKey{expr: e, restrict: restrict && e.Type != model.Bool}
	result, ok := t.tables[key]
	if ok {
		return result
	}
	switch {
	case e.Type == model.Bool:
		result = t.predicate(e)
	case e.Op == model.OpIf && !t.shapes.InDoubles(e):
		result = t.scalars.round.apply(t.names(e, restrict), outcome{t.zero, t.zero})
	default:
		result = t.number(e, restrict)
	}
	t.tables[key] = result
	return result
}

// names is table without any rounding: its terminals name real numbers.
func (t *translator) names(e *model.Expr, restrict bool) outcome {
	switch {
	case e.Op == model.OpConst:
		return outcome{t.manager.Constant(t.scalars.name(e.Value.Real)), t.zero}
	case e.Type != model.Double:
		return t.table(e, restrict)
	}
	key := tableKey{e, restrict, true}
	result, ok := t.tables[key]
	if ok {
		return result
	}
	if e.Op == model.OpIf {
		result = t.conditional(e, restrict, t.names)
	} else {
		result = t.operator(e, restrict, onNames)
	}
	t.tables[key] = result
	return result
}

func (t *translator) predicate(e *model.Expr) outcome {
	if e.Op == model.OpVar {
		return outcome{t.manager.Var(rowLevel(t.bits[e.Var][0])), t.zero}
	}
	if isComparison(e.Op) && e.Args[0].Type != model.Bool {
		return t.comparison(e)
	}
	if e.Op == model.OpIf {
		return t.conditional(e, false, t.table)
	}
	if e.Op == model.OpAnd || e.Op == model.OpOr {
		return t.chain(e)
	}
	a := t.table(e.Args[0], false)
	if e.Op == model.OpNot {
		return outcome{a.value.Not(), a.fault}
	}
	b := t.table(e.Args[1], false)
	if e.Op == model.OpImplies {
		return outcome{a.value.Diff(b.value).Not(), a.fault.Or(b.fault.And(a.value))}
	}
	return t.scalars.operator(e, onDoubles).apply(a, b)
}

// chain translates a run of & or of |, in a balanced tree: taken from the left, a long one is quadratic.
func (t *translator) chain(e *model.Expr) outcome {
	operands := []*model.Expr{e.Args[1]}
	first := e.Args[0]
	for ; first.Op == e.Op && t.tables[tableKey{expr: first}].value.IsNil(); first = first.Args[0] {
		operands = append(operands, first.Args[1])
	}
	outcomes := []outcome{t.table(first, false)}
	for _, operand := range slices.Backward(operands) {
		outcomes = append(outcomes, t.table(operand, false))
	}
	return fold(outcomes, func(a, b outcome) outcome {
		if e.Op == model.OpAnd {
			return outcome{a.value.And(b.value), a.fault.Or(b.fault.And(a.value))}
		}
		return outcome{a.value.Or(b.value), a.fault.Or(b.fault.Diff(a.value))}
	})
}

func (t *translator) comparison(e *model.Expr) outcome {
	a, b := e.Args[0], e.Args[1]
	switch {
	case a.Type == model.Int && b.Type == model.Int:
		return t.compare(e.Op, a, b)
	case a.Type == model.Int && t.isWorthSolving(a, b):
		return t.compareWithReal(e.Op, a, b, t.shapes.InDoubles(e))
	case b.Type == model.Int && t.isWorthSolving(b, a):
		return t.compareWithReal(e.Op.Mirror(), b, a, t.shapes.InDoubles(e))
	}
	return t.operator(e, false, t.modeOf(e))
}

// isWorthSolving reports whether a constraint for each value of a bound is cheaper than a table.
func (t *translator) isWorthSolving(integer, bound *model.Expr) bool {
	return t.shapes.of(integer).values > t.shapes.of(bound).values
}

func (t *translator) number(e *model.Expr, restrict bool) outcome {
	switch e.Op {
	case model.OpVar:
		size := rangeSize(t.vars[e.Var])
		return t.variable(e.Var, size > wideRange || restrict && size > tinyRange)
	case model.OpIf:
		return t.conditional(e, restrict, t.table)
	case model.OpAdd, model.OpSub:
		if sum, ok := t.sumOfVariables(e); ok && !restrict {
			return outcome{sum.table(), t.zero}
		}
	}
	return t.operator(e, restrict, t.modeOf(e))
}

// sumOfVariables recognises x+y or x-y where that has far fewer values than there are pairs.
func (t *translator) sumOfVariables(e *model.Expr) (*adder, bool) {
	a, b := e.Args[0], e.Args[1]
	if s := t.shapes.of(e); a.Op != model.OpVar || b.Op != model.OpVar || s.overflows || s.cost <= maxTableCost {
		return nil, false
	}
	sign := int64(1)
	if e.Op == model.OpSub {
		sign = -1
	}
	sum := t.adderOf(addTerms([]term{{a.Var, false, 1}}, sign, []term{{b.Var, false, 1}}))
	return sum, sum.span() <= maxSumSpan
}

func (t *translator) conditional(e *model.Expr, restrict bool, table func(*model.Expr, bool) outcome) outcome {
	c, a, b := t.table(e.Args[0], false), table(e.Args[1], restrict), table(e.Args[2], restrict)
	return outcome{c.value.Ite(a.value, b.value), c.fault.Or(c.value.Ite(a.fault, b.fault))}
}

// modeOf returns how table applies the operator of e.
func (t *translator) modeOf(e *model.Expr) mode {
	if t.shapes.InDoubles(e) {
		return onDoubles
	}
	return namesToDoubles
}

func (t *translator) operator(e *model.Expr, restrict bool, mode mode) outcome {
	restrict = restrict || t.shapes.of(e).cost > maxTableCost
	table := t.table
	if mode != onDoubles {
		table = t.names
	}
	a, b := table(e.Args[0], restrict), outcome{t.zero, t.zero}
	if len(e.Args) > 1 {
		b = table(e.Args[1], restrict)
		if t.shapes.of(e).cost > maxPairs && len(a.value.Terminals())*len(b.value.Terminals()) > maxPairs {
			met := t.domains.useStates(t.encoding, t.shapes.of(e).reads)
			a, b = outcome{a.value.Times(met), a.fault.Or(met.Not())}, outcome{b.value.Times(met), b.fault}
		}
	}
	return t.scalars.operator(e, mode).apply(a, b)
}

// variable tabulates a variable on its range, or only on its domain.
func (t *translator) variable(v int, restrict bool) outcome {
	key := variableKey{v, restrict}
	if result, ok := t.variables[key]; ok {
		return result
	}
	var values []int64
	if restrict {
		values = t.domains.use(v)
	} else {
		for x := t.vars[v].Low; x <= t.vars[v].High; x++ {
			values = append(values, x)
		}
	}
	result := outcome{t.manager.Constant(float64(t.vars[v].Low)), t.one}
	if len(values) > 0 {
		var missing dd.NodeID
		result.value = t.manager.Build(func(b dd.Builder) (table dd.NodeID) {
			table, missing = t.tabulate(b, t.bits[v], t.vars[v].Low, values)
			return table
		})
		result.fault = t.manager.Handle(missing)
	}
	if !restrict {
		result.fault = t.zero // no state has a code beyond the range
	}
	t.variables[key] = result
	return result
}

// tabulate builds the table of some ascending values, which agree in the digits above these bits.
// Other codes get the value of a neighbour, which keeps the table small.
func (t *translator) tabulate(b dd.Builder, bits []int, base int64, values []int64) (table, missing dd.NodeID) {
	if len(bits) == 0 {
		return b.Constant(float64(base)), dd.ZeroNode
	}
	level, middle := rowLevel(bits[0]), base+t.digits[bits[0]].weight
	split, _ := slices.BinarySearch(values, middle)
	switch split {
	case 0:
		table, missing = t.tabulate(b, bits[1:], middle, values)
		return table, b.Node(level, dd.OneNode, missing)
	case len(values):
		table, missing = t.tabulate(b, bits[1:], base, values)
		return table, b.Node(level, missing, dd.OneNode)
	}
	low, missingLow := t.tabulate(b, bits[1:], base, values[:split])
	high, missingHigh := t.tabulate(b, bits[1:], middle, values[split:])
	return b.Node(level, low, high), b.Node(level, missingLow, missingHigh)
}
