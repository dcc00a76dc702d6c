package explicit

import (
	"context"
	"math"
	"slices"

	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/sparse"
)

// Memory is what runs beside a model in a product: registers that start at 0, and watch a path.
type Memory struct {
	Registers []*model.Var
	// Step reports whether a row is taken from a state with some values of the registers,
	// and sets them to their next ones. Goroutines share it.
	Step func(state, row uint32, registers []int64) bool
	// Restarts, if not nil, reports whether a state has one more row, which leads to the first state of the product.
	// That row has the action and the reward of the state's first.
	Restarts func(state uint32, registers []int64) bool
}

// Product is a model with a memory. Its States hold the number of a state of that model, then the registers.
// A state from which no row is taken is a deadlock.
type Product struct {
	*Model
	Base       *Model
	BaseStates []uint32 // by state
	BaseRows   []uint32 // by row; meaningless for the loop of a deadlock
}

// loop stands for the weight of a deadlock's loop or of a restart, among the entries of a model.
const loop = math.MaxUint32

// With returns the product of a model and a memory, as far as some states reach it. These come first, in their order.
func (m *Model) With(ctx context.Context, memory Memory, from sparse.Bits, maxBytes int64) (*Product, error) {
	layout := explore.NewLayout(append([]*model.Var{{Type: model.Int, High: int64(m.Len() - 1)}}, memory.Registers...))
	w := &weights{exact: m.Exact()}
	generator := &productGenerator{m: m, layout: layout, Memory: memory}
	for first := range from.All() {
		generator.start = layout.Pack(nil, append(model.State{int64(first)}, make(model.State, len(memory.Registers))...))
		break
	}
	search := explore.Search[uint32]{
		Layout: layout, Generator: generator, One: loop, MaxBytes: maxBytes,
		Initial: func(yield func([]uint64, error) bool) {
			state := make(model.State, len(layout.Vars))
			var key []uint64
			for s := range from.All() {
				state[0] = int64(s)
				if key = layout.Pack(key[:0], state); !yield(key, nil) {
					return
				}
			}
		},
		Collect: func(entries []uint32) {
			for _, entry := range entries {
				if entry == loop {
					w.add(m.One())
				} else {
					w.add(m.Number(entry))
				}
			}
		},
	}
	g, err := search.Run(ctx)
	if err != nil {
		return nil, err
	}
	p := &Product{Model: fromGraph(g, w), Base: m, BaseStates: make([]uint32, g.Len()), BaseRows: g.Moves}
	p.Kind, p.Names, p.WeightError, p.Moves = m.Kind, m.Names, m.WeightError, make([]uint32, len(g.Moves))
	kernel.For(g.Len(), kernel.Grain, func(lo, hi int) {
		for s := uint32(lo); s < uint32(hi); s++ {
			p.BaseStates[s] = uint32(layout.Value(g.Key(s), 0))
			for r, end := p.RowsOf(s); r < end && !p.Deadlocks.Has(s); r++ {
				p.Moves[r] = m.Moves[p.BaseRows[r]]
			}
		}
	})
	return p, nil
}

// productGenerator has the entries of its model for weights, and its rows for labels.
type productGenerator struct {
	Memory
	m            *Model
	layout       *explore.Layout
	start        []uint64 // the key of the first state
	before, next model.State
	key          []uint64
}

func (g *productGenerator) Fork() explore.Generator[uint32] {
	return &productGenerator{m: g.m, layout: g.layout, Memory: g.Memory, start: g.start}
}

func (g *productGenerator) Expand(key []uint64, into *explore.Batch[uint32]) error {
	g.before = g.layout.Unpack(g.before[:0], key)
	state := uint32(g.before[0])
	for row, end := g.m.RowsOf(state); row < end; row++ {
		g.next = append(g.next[:0], g.before...)
		if g.next[0] = 0; !g.Step(state, row, g.next[1:]) {
			continue
		}
		g.key = g.layout.Pack(g.key[:0], g.next)
		for entry := g.m.Rows[row]; entry < g.m.Rows[row+1]; entry++ {
			word, bits := g.layout.Place(0, int64(g.m.Cols[entry]))
			into.Keys, into.Weights = append(into.Keys, g.key...), append(into.Weights, entry)
			into.Keys[len(into.Keys)-len(key)+word] |= bits
		}
		into.EndRow(row)
	}
	if g.Restarts != nil && g.Restarts(state, g.before[1:]) {
		into.Keys, into.Weights = append(into.Keys, g.start...), append(into.Weights, loop)
		into.EndRow(g.m.Choices[state])
	}
	return nil
}

// Register returns the value of a register in a state.
func (p *Product) Register(state uint32, register int) int64 {
	return p.States.Value(p.States.Key(state), register+1)
}

// Valuations returns the states with the values of some that are numbered as the base model's, then those of the registers.
func (p *Product) Valuations(base *explore.States) *explore.States {
	layout := explore.NewLayout(slices.Concat(base.Vars, p.States.Vars[1:]))
	keys := make([]uint64, 0, p.Len()*layout.Width)
	var state, own model.State
	for s, origin := range p.BaseStates {
		own = p.States.At(uint32(s), own)
		state = append(base.At(origin, state), own[1:]...)
		keys = layout.Pack(keys, state)
	}
	return explore.NewStates(layout, keys)
}

// Lift returns the rewards of the product, given those of its model. A deadlock's loop earns nothing.
func (p *Product) Lift(r Rewards) Rewards {
	r.States, r.Rows = r.States.Pick(p.BaseStates), r.Rows.Pick(p.BaseRows)
	for s := range p.Deadlocks.All() {
		if !r.Rows.IsZero() {
			r.Rows.Set(p.Choices[s], Number{})
		}
	}
	return r
}

// Induced returns the DTMC that is left of an MDP under a strategy, which picks a row by the state
// and by the number of steps taken, counted up to horizon. With from, the chain has only the states
// that are reached from those, numbered as they are found. Without, its first states are those of m.
// Each state has the values of the one of m that it stands for.
func (m *Model) Induced(ctx context.Context, pick func(state uint32, step int) (row uint32, matters bool), horizon int, from sparse.Bits) (*Model, error) {
	if from == nil {
		from = sparse.FullBits(m.Len())
	}
	p, err := m.With(ctx, Memory{
		Registers: []*model.Var{{Type: model.Int, High: int64(horizon)}},
		Step: func(state, row uint32, steps []int64) bool {
			picked, _ := pick(state, int(steps[0]))
			steps[0] = min(steps[0]+1, int64(horizon))
			return row == picked
		},
	}, from, math.MaxInt64)
	if err != nil {
		return nil, err
	}
	p.Kind, p.States = model.DTMC, m.States.Pick(p.BaseStates)
	return p.Model, nil
}
