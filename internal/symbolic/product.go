package symbolic

import (
	"slices"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/model"
)

// Product is a system with registers: further variables that watch a path without influencing it,
// such as the state of an automaton or the reward so far. They start at 0, and their next values
// depend only on the present state and the move.
//
// The registers lie below the model's variables, so a diagram of the base system means the same in
// the product. A product's diagrams belong to the scope in which it was made: it is never closed.
type Product struct {
	*System // has only its variables until Explore is called
	base    *System
}

// Register is a variable of a product, with the values 0 to Max.
type Register struct {
	Name string
	Max  int64
}

// Extend begins the product with some registers, which the other methods refer to by their index.
func (s *System) Extend(registers []Register) *Product {
	extended := *s.Model
	extended.Vars = slices.Clone(s.Model.Vars)
	groups := slices.Clone(s.encoding.order)
	for _, r := range registers {
		groups = append(groups, varSet{len(extended.Vars)})
		extended.Vars = append(extended.Vars, &model.Var{Name: r.Name, Type: model.Int, High: r.Max, Module: -1})
	}
	e := newEncoding(s.Manager, extended.Vars, groups)
	s.Manager.SetNames(e.levelName)
	return &Product{base: s, System: &System{
		Manager: s.Manager, Model: &extended, Bits: len(e.digits), Rows: e.cube(e.allVars(), rowLevel),
		WeightError: s.WeightError, toolkit: s.toolkit, encoding: e,
	}}
}

// Condition returns a set that agrees with a plain Boolean expression in the reachable states.
// Unlike the result of Eval it mentions only the expression's variables, so a move that reads it stays small.
func (s *System) Condition(e *model.Expr) (dd.DD, error) {
	scope := s.Manager.Scope()
	defer scope.Close()
	value, err := s.tabulate(e, s.Reach)
	if err != nil {
		return dd.DD{}, err
	}
	return scope.Keep(value.NonZero()), nil
}

func (p *Product) registers() varSet { return p.encoding.allVars()[len(p.base.Model.Vars):] }

func (p *Product) bitsOf(register int) []int { return p.encoding.bits[p.registers()[register]] }

// Becomes returns the steps that give a register a value.
func (p *Product) Becomes(register int, value int64) dd.DD {
	return p.Manager.Build(func(b dd.Builder) dd.NodeID {
		n := dd.OneNode
		for _, bit := range slices.Backward(p.bitsOf(register)) {
			if value&p.encoding.digits[bit].weight != 0 {
				n = b.Node(columnLevel(bit), dd.ZeroNode, n)
			} else {
				n = b.Node(columnLevel(bit), n, dd.ZeroNode)
			}
		}
		return n
	})
}

// Select returns the diagram that is cases[i] where a register has the value i.
func (p *Product) Select(register int, cases []dd.DD) dd.DD {
	scope := p.Manager.Scope()
	defer scope.Close()
	for _, bit := range slices.Backward(p.bitsOf(register)) {
		var halved []dd.DD
		for pair := range slices.Chunk(cases, 2) {
			halved = append(halved, p.Manager.Var(rowLevel(bit)).Ite(pair[len(pair)-1], pair[0]))
		}
		cases = halved
	}
	return scope.Keep(cases[0])
}

// AtLeast returns the states in which a register has reached a value, which must be in its range.
func (p *Product) AtLeast(register int, value int64) dd.DD {
	return p.Manager.Build(func(b dd.Builder) dd.NodeID {
		n := dd.OneNode
		for _, bit := range slices.Backward(p.bitsOf(register)) {
			if value&p.encoding.digits[bit].weight != 0 {
				n = b.Node(rowLevel(bit), dd.ZeroNode, n)
			} else {
				n = b.Node(rowLevel(bit), n, dd.OneNode)
			}
		}
		return n
	})
}

// Adds returns the steps that add an amount to a register, which stops at its greatest value.
func (p *Product) Adds(register int, amount int64) dd.DD {
	m := p.Manager
	scope := m.Scope()
	defer scope.Close()
	sum, carry := m.One(), m.Zero()
	for _, bit := range slices.Backward(p.bitsOf(register)) {
		old := m.Var(rowLevel(bit))
		digit := old.Xor(carry)
		if amount&p.encoding.digits[bit].weight != 0 {
			digit, carry = digit.Not(), old.Or(carry)
		} else {
			carry = old.And(carry)
		}
		sum = sum.Diff(digit.Xor(m.Var(columnLevel(bit))))
	}
	top := p.Model.Vars[p.registers()[register]].High
	return scope.Keep(p.AtLeast(register, max(top-amount, 0)).Ite(p.Becomes(register, top), sum))
}

// Explore completes the product, with some reachable states of the base system as its initial states.
// updates gives the steps of all registers: one set for every move alike, or one for each.
// The states in stop are the product's deadlocks. The moves keep their indices, and the loop follows them.
func (p *Product) Explore(from, stop dd.DD, updates []dd.DD) {
	e, base, registers := p.encoding, p.base, p.registers()
	rows, columns := e.cube(registers, rowLevel), e.cube(registers, columnLevel)
	going := make([]dd.DD, len(updates))
	for i, update := range updates {
		going[i] = update.Diff(stop)
	}
	extend := func(r dd.Relation, update dd.DD) dd.Relation {
		return dd.Relation{Pairs: r.Pairs.And(update), Writes: r.Writes.And(rows)}
	}
	alike := len(updates) == 1
	for i, move := range base.Moves {
		update := going[min(i, len(going)-1)]
		extended := Move{
			Action: move.Action, Weights: move.Weights.Times(update), Relation: extend(move.Relation, update),
			Enabled: move.Enabled.And(update.Exists(columns)), writes: move.writes.union(registers),
		}
		p.Moves = append(p.Moves, extended)
		// The registers go on where the base system has a deadlock.
		if !alike || move.Loop {
			p.relations = append(p.relations, extended.Relation)
		}
	}
	if alike {
		for _, r := range base.relations {
			p.relations = append(p.relations, extend(r, going[0]))
		}
	}

	p.Init = from.And(p.start())
	p.Reach = p.closure(p.Init, p.Manager.One(), dd.Forward)
	p.Deadlocks = p.Reach.And(stop)
	if stuck := p.Deadlocks; !stuck.IsZero() {
		p.Moves = append(p.Moves, Move{Loop: true, Weights: stuck, Relation: e.export(relation{pairs: stuck}), Enabled: stuck})
	}
}

// start returns the states in which all registers are 0.
func (p *Product) start() dd.DD {
	return p.Manager.Minterm(p.encoding.cube(p.registers(), rowLevel).Support(), nil)
}

// Project returns a diagram's values in the initial states of the product, as one of the base system.
func (p *Product) Project(f dd.DD) dd.DD {
	scope := p.Manager.Scope()
	defer scope.Close()
	return scope.Keep(f.Times(p.Init).Restrict(p.start()))
}

// LiftRewards turns the results of the base system's Rewards into those of the product.
func (p *Product) LiftRewards(state dd.DD, perMove []dd.DD) (dd.DD, []dd.DD) {
	if perMove == nil {
		return state.Times(p.Reach), nil
	}
	lifted, moving := slices.Repeat([]dd.DD{p.Manager.Zero()}, len(p.Moves)), p.Reach.Diff(p.Deadlocks)
	for i, reward := range perMove {
		lifted[i] = reward.Times(moving)
	}
	return state.Times(p.Reach), lifted
}
