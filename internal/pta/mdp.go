package pta

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/internal/syntax"
	"github.com/refract-mc/refract/sparse"
)

// graph is the MDP without its weights: the nodes that the initial states lead to, in order.
type graph struct {
	*automaton
	nodes  []*node
	states *explore.States // the variables of each node's location, and its number
}

// number lists the nodes, with the roots first. It makes the choices of a gamble's node its successors, branch by branch.
func (a *automaton) number(roots, goals []*node) *graph {
	g, lost := &graph{automaton: a}, new(node)
	list := func(nodes []*node) {
		for _, n := range nodes {
			if n.number == 0 {
				g.nodes = append(g.nodes, n)
				n.number = uint32(len(g.nodes))
			}
		}
	}
	list(slices.Concat(roots, goals))
	for i := 0; i < len(g.nodes); i++ {
		n := g.nodes[i]
		if n.gamble != nil {
			for branch := range n.gamble.branches {
				n.choices = append(n.choices, cmp.Or(a.successor(n, branch), lost))
			}
		} else if len(n.choices) == 0 {
			n.choices = []*node{n}
		}
		list(n.choices)
	}
	layout := explore.NewLayout(append(slices.Clone(a.vars), &model.Var{Name: "(zone)", Type: model.Int, High: int64(len(g.nodes)), Module: -1}))
	var keys []uint64
	var state model.State
	for i, n := range g.nodes {
		values := cmp.Or(n.at, roots[0].at).state
		if i < len(roots) { // only these are ever shown
			values = a.starts[i].values
		}
		state = append(append(state[:0], values...), int64(n.number))
		keys = layout.Pack(keys, state)
	}
	g.states = explore.NewStates(layout, keys)
	return g
}

// is returns the condition that holds at one node.
func (g *graph) is(n *node, pos syntax.Pos) *model.Expr {
	return model.NewExpr(model.OpEq, model.Bool, pos, model.NewVar(len(g.vars), model.Int, pos), model.NewInt(int64(n.number), pos))
}

// weigh returns the MDP in one arithmetic.
func (g *graph) weigh(exact bool) (*explicit.Import, error) {
	b, one, worst := explicit.NewBuilder(len(g.nodes), exact), explicit.Number{Float: 1}, solve.Ulp
	if exact {
		one = explicit.Exactly(big.NewRat(1, 1))
	}
	known := map[*gamble][]explicit.Number{}
	for _, n := range g.nodes {
		if n.gamble != nil && known[n.gamble] == nil {
			add := func(_ model.State, w explicit.Number) { known[n.gamble] = append(known[n.gamble], w) }
			if err := g.outcomes(n.gamble.joint, n.at, exact, add); err != nil {
				return nil, err
			}
			if !exact {
				worst = max(worst, n.gamble.joint.floats.WeightError())
			}
		}
		for i, next := range n.choices {
			if n.gamble != nil {
				b.Add(next.number-1, known[n.gamble][i])
			} else {
				b.Add(next.number-1, one)
				b.EndRow(0)
			}
		}
		b.EndRow(0)
		b.EndState()
	}
	m := b.Model()
	m.Kind, m.Names, m.States, m.WeightError, m.Initial = model.MDP, []string{""}, g.states, worst, sparse.NewBits(len(g.nodes))
	copy(m.Initial, sparse.FullBits(len(g.starts)))
	return &explicit.Import{Model: m, Labels: []explicit.Label{{Name: "init", States: m.Initial}, {Name: "deadlock", States: m.Deadlocks}}}, nil
}
