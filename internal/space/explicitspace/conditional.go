package explicitspace

import (
	"errors"
	"math"

	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/sparse"
)

// Remembering is a product that knows which of some sets a path has visited, its current state included.
type Remembering struct {
	product
	Visited []sparse.Bits // by set
}

// visits is the memory of such a product. Its registers hold the past, and so leave out the current state.
type visits []sparse.Bits

func (v visits) has(set int, state uint32, register int64) bool {
	return register == 1 || v[set].Has(state)
}

// memory returns registers for the sets. No row is taken once the first so many have been visited.
func (v visits) memory(enough int) explicit.Memory {
	m := explicit.Memory{Step: func(state, _ uint32, registers []int64) bool {
		goes := false
		for i := range v {
			if v.has(i, state, registers[i]) {
				registers[i] = 1
			} else if i < enough {
				goes = true
			}
		}
		return goes
	}}
	for range v {
		m.Registers = append(m.Registers, &model.Var{Name: "visited#", Type: model.Int, High: 1})
	}
	return m
}

func (v visits) remembering(p *explicit.Product, wrapped product) *Remembering {
	r := &Remembering{product: wrapped}
	for i := range v {
		r.Visited = append(r.Visited, sparse.Filter(wrapped.All(), func(state uint32) bool { return v.has(i, p.BaseStates[state], p.Register(state, i)) }))
	}
	return r
}

// Product returns the product itself.
func (r *Remembering) Product() *space.Product[sparse.Bits, Function] { return &r.product }

// Restarting returns the product of an MDP, from one state, with the visits to a goal and to a condition.
// Until the condition has been visited, the states of a third set have one more choice: to start afresh.
func (x *Space) Restarting(s *space.Solver, from, goal, condition, restarts sparse.Bits) (*Remembering, error) {
	v := visits{goal, condition}
	memory := v.memory(len(v))
	memory.Restarts = func(state uint32, registers []int64) bool {
		return restarts.Has(state) && !v.has(1, state, registers[1])
	}
	p, wrapped, err := x.with(s, memory, from)
	if err != nil {
		return nil, err
	}
	return v.remembering(p, wrapped), nil
}

// ErrUnderflow says that a reward, weighted by a probability, is too small to have a relative error.
var ErrUnderflow = errors.New("the probability of the condition is too small for floating point")

// Weighted returns the product of a chain with the visits to a goal, where it stops, and to a condition. Its rewards are
// the chain's, times the chance that a path which earns them visits the condition, before or after. chance gives
// that of a path from each state. The rewards have so much more relative error than the chances.
func (x *Space) Weighted(s *space.Solver, from, goal, condition sparse.Bits, structure *model.Rewards, chance func(state uint32) explicit.Number) (_ *Remembering, relative float64, err error) {
	v := visits{goal, condition}
	p, wrapped, err := x.with(s, v.memory(1), from)
	if err != nil {
		return nil, 0, err
	}
	plain, err := x.Rewards(structure)
	if err != nil {
		return nil, 0, err
	}
	r, rewards := v.remembering(p, wrapped), p.Lift(plain)
	tooSmall := false
	times := func(a, b explicit.Number) explicit.Number {
		product := a.Mul(b)
		tooSmall = tooSmall || !p.Exact() && (model.Suspect(a.Float) || model.Suspect(product.Float))
		return product
	}
	chanceIn := func(state uint32) explicit.Number {
		if r.Visited[1].Has(state) {
			return p.One()
		}
		return chance(p.BaseStates[state])
	}
	longest := uint32(0)
	for state := range uint32(p.Len()) {
		if reward := rewards.States.At(state); reward.Float != 0 {
			rewards.States.Set(state, times(reward, chanceIn(state)))
		}
		for row, end := p.RowsOf(state); row < end; row++ {
			reward := rewards.Rows.At(row)
			if reward.Float == 0 {
				continue
			}
			first, last := p.Rows[row], p.Rows[row+1]
			var after explicit.Number
			total := p.Sum(first, last)
			for entry := first; entry < last; entry++ {
				tooSmall = tooSmall || !p.Exact() && (model.Suspect(p.Weight(entry)) || math.IsInf(total.Float, 1))
				after = after.Add(times(p.Number(entry).Div(total), chanceIn(p.Cols[entry])))
			}
			rewards.Rows.Set(row, times(reward, after))
			longest = max(longest, last-first)
		}
	}
	if tooSmall {
		return nil, 0, ErrUnderflow
	}
	wrapped.System.(*system).rewards = func(*model.Rewards) (explicit.Rewards, error) { return rewards, nil }
	return r, 2 * solve.Rounding(int(longest)+2, p.WeightError), nil
}
