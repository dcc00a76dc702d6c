package explicit

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/offset"
	"github.com/refract-mc/refract/internal/pages"
	"github.com/refract-mc/refract/sparse"
)

// blockSize is the number of states in one task: a multiple of 64, so that tasks share no word of a set.
const blockSize = 4096

// Explore lists the moves of all the reachable states of a model.
func Explore(ctx context.Context, source *model.Model, states *States, options explore.Options) (*Model, error) {
	m := &Model{
		Kind: source.Kind, States: states, Numbers: newNumbers(source.Settings.Exact),
		Names: []string{""}, Deadlocks: sparse.NewBits(states.Len()),
	}
	known, actions := map[string]uint32{"": 0}, make([]uint32, len(source.Events))
	for i, event := range source.Events {
		if _, ok := known[event.Action]; !ok {
			known[event.Action], m.Names = uint32(len(m.Names)), append(m.Names, event.Action)
		}
		actions[i] = known[event.Action]
	}
	blocks := make([]*Model, (states.Len()+blockSize-1)/blockSize)
	err := m.eachBlock(ctx, source, options, func(x explorer, lo, hi int) (err error) {
		blocks[lo/blockSize], err = x.list(actions, lo, hi)
		return err
	})
	if err != nil {
		return nil, err
	}
	return m, m.join(blocks)
}

// Evaluate computes a reward structure of the model from which m was explored.
func (m *Model) Evaluate(ctx context.Context, source *model.Model, structure *model.Rewards) (Rewards, error) {
	r := Rewards{Name: structure.Name}
	if len(structure.States) > 0 {
		r.States = make([]float64, m.Len())
	}
	if len(structure.Transitions) > 0 {
		r.Rows = make([]float64, len(m.Actions))
	}
	return r, m.eachBlock(ctx, source, explore.Options{}, func(x explorer, lo, hi int) error { return x.evaluate(structure, r, lo, hi) })
}

// eachBlock works on all cores, and returns the error of the first block that has one.
func (m *Model) eachBlock(ctx context.Context, source *model.Model, options explore.Options, work func(x explorer, lo, hi int) error) error {
	n := m.States.Len()
	explorers, failures := make([]explorer, kernel.Workers()), make([]error, (n+blockSize-1)/blockSize)
	kernel.Tasks(len(failures), func(worker, block int) {
		if failures[block] = context.Cause(ctx); failures[block] != nil {
			return
		}
		if explorers[worker] == nil {
			explorers[worker] = m.newExplorer(source, options)
		}
		failures[block] = work(explorers[worker], block*blockSize, min(n, (block+1)*blockSize))
	})
	return cmp.Or(failures...)
}

// join makes the rows of some blocks those of m.
func (m *Model) join(blocks []*Model) error {
	rows, entries := 0, 0
	for _, b := range blocks {
		rows, entries = rows+len(b.Actions), entries+len(b.Cols)
	}
	if uint64(entries) >= math.MaxUint32 {
		return &offset.SizeError{What: "transitions", Limit: math.MaxUint32 - 1}
	}
	m.Choices, m.Starts = pages.Make[uint32](m.States.Len() + 1)[:1], pages.Make[uint32](rows + 1)[:1]
	m.Actions, m.Cols, m.Weights = pages.Make[uint32](rows)[:0], pages.Make[uint32](entries)[:0], pages.Make[float64](entries)[:0]
	for i, b := range blocks {
		for _, row := range b.Choices[1:] {
			m.Choices = append(m.Choices, row+uint32(len(m.Actions)))
		}
		for _, entry := range b.Starts[1:] {
			m.Starts = append(m.Starts, entry+uint32(len(m.Cols)))
		}
		m.Actions, m.Cols, m.Weights = append(m.Actions, b.Actions...), append(m.Cols, b.Cols...), append(m.Weights, b.Weights...)
		blocks[i] = nil
	}
	return nil
}

// explorer works on ranges of states, in either arithmetic. It serves one goroutine.
type explorer interface {
	list(actions []uint32, lo, hi int) (*Model, error)
	evaluate(structure *model.Rewards, into Rewards, lo, hi int) error
}

func (m *Model) newExplorer(source *model.Model, options explore.Options) explorer {
	if m.Numbers != nil {
		return explorerOf(m, source, explore.NewExact(source, options), m.Numbers.name)
	}
	return explorerOf(m, source, explore.New(source, options), func(x float64) float64 { return x })
}

func explorerOf[W any](m *Model, source *model.Model, x *explore.Of[W], number func(W) float64) explorer {
	return &typedExplorer[W]{Of: x, m: m, source: source, number: number}
}

type typedExplorer[W any] struct {
	*explore.Of[W]
	m      *Model
	source *model.Model
	number func(W) float64

	state         model.State
	branches      []branch
	rows, entries int // in the latest block, as a guess for the next

	// latest has the last successor by each event and branch, hashed. Neighbours tend to lead to neighbours.
	latest [256]uint32
}

func (x *typedExplorer[W]) list(actions []uint32, lo, hi int) (*Model, error) {
	m := x.m
	block := &Model{
		Numbers: m.Numbers, Choices: make([]uint32, 1, hi-lo+1), Actions: make([]uint32, 0, x.rows), Starts: make([]uint32, 1, x.rows+1),
		Cols: make([]uint32, 0, x.entries), Weights: make([]float64, 0, x.entries),
	}
	for s := lo; s < hi; s++ {
		x.state = m.States.At(s, x.state)
		moves, err := x.Moves(x.state)
		if err != nil {
			return nil, err
		}
		for _, move := range moves {
			x.branches = x.branches[:0]
			for i, b := range move.Branches {
				weight := x.number(b.Weight)
				if weight == 0 { // a product has underflowed
					continue
				}
				if m.Kind == model.DTMC && len(moves) > 1 {
					weight = m.Numbers.Div(weight, m.Numbers.whole(len(moves)))
				}
				latest := &x.latest[uint8(move.Event*7+i)]
				col, found := m.States.number(b.Next, *latest)
				if !found {
					return nil, fmt.Errorf("internal error: %s is reached, but is not among the states", x.source.Format(b.Next))
				}
				x.branches, *latest = append(x.branches, branch{col, weight}), col
			}
			if len(x.branches) > 0 {
				block.addRow(actions[move.Event], x.branches)
			}
		}
		if block.endState(uint32(s)) {
			m.Deadlocks.Add(uint32(s))
		}
	}
	x.rows, x.entries = len(block.Actions)*9/8, len(block.Cols)*9/8
	return block, nil
}

func (x *typedExplorer[W]) evaluate(structure *model.Rewards, into Rewards, lo, hi int) error {
	m := x.m
	for s := lo; s < hi; s++ {
		x.state = m.States.At(s, x.state)
		if into.States != nil {
			reward, err := x.StateReward(structure, x.state)
			if err != nil {
				return err
			}
			into.States[s] = x.number(reward)
		}
		if into.Rows == nil || m.Deadlocks.Has(uint32(s)) {
			continue
		}
		for r := m.Choices[s]; r < m.Choices[s+1]; r++ {
			reward, err := x.TransitionReward(structure, x.state, m.Action(r))
			if err != nil {
				return err
			}
			into.Rows[r] = x.number(reward)
		}
	}
	return nil
}
