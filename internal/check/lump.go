package check

import (
	"errors"
	"slices"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/quantity"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/internal/symbolic"
	"github.com/refract-mc/refract/sparse"
)

// lump returns the task's states up to bisimulation, or nil if that is not worth its cost.
// It may spend at least the given work.
func (ev *evaluation) lump(t *task, s size, work int64) (quotient *symbolic.Quotient, err error) {
	defer ev.options.Log.Phase("bisimulation")()
	request := symbolic.LumpRequest{States: t.states, Active: t.active, MoveRewards: t.moveRewards, Timed: t.Continuous}
	observed := []dd.DD{t.Safe, t.Goal, t.rewards, t.final}
	if t.classes != nil {
		if t.Unbounded() {
			observed = observed[2:]
		}
		observed = append(observed, t.classes.One, t.classes.Infinite)
	}
	for _, f := range observed {
		if !f.IsNil() {
			request.Observed = append(request.Observed, f.Times(t.states))
		}
	}
	var budget int64
	if ev.options.Bisimulation == Auto {
		if s.entries < 50_000 {
			return nil, nil
		}
		request.Trial, request.Budget = ev.lumpingWork(t, s)
		request.Trial = max(request.Trial, work)
		budget, request.MaxBlocks = 2*(request.Trial+request.Budget), int(min(s.states/4, 1e7))
	}
	_, err = ev.within(budget, func() { quotient = t.sys.Lump(request) })
	return quotient, err
}

// lumpingWork returns the steps that lumping may take on trust, and those it may take in all.
// One step costs about as much as extracting ten entries.
func (ev *evaluation) lumpingWork(t *task, s size) (trial, budget int64) {
	first, all := min(s.entries/4, float64(60_000+16*t.active.NodeCount()))+s.entries/32, s.entries
	switch engine, _ := ev.choose(t, s); {
	case !ev.fits(s, Sparse): // the other engines cost far more
		first = s.entries / 16
	case s.entries > 100*s.states: // with such long rows, a round is much cheaper than extraction
		first = s.entries / 4
	case t.Aim != graph.Chain && t.Unbounded(): // these tend to need the most sweeps
		all *= 4
	case engine == Hybrid && t.Unbounded(): // it extracts nothing, and its sweeps are cheap
		all /= 4
	}
	return 1 + int64(ev.options.BisimBudget*min(first, 2e7)), 1 + int64(ev.options.BisimBudget*min(all, 2e8))
}

// sweptPerStep is the number of entries that sweeps must have read to earn lumping one more step.
// Such attempts then take about a quarter of the time.
const sweptPerStep = 300

var errLumped = errors.New("the states have been lumped")

// runOrLump runs the sparse engine. The longer that takes, the more lumping would save,
// so it gets another try whenever the sweeps have become four times as costly.
func (ev *evaluation) runOrLump(t *task, s size) (*outcome, error) {
	var quotient *symbolic.Quotient
	var stop error
	swept, next := 0.0, max(100*s.entries, 1e8)
	run := ev.newRun()
	run.Watch = func(run *solve.Run) error {
		if swept += float64(run.Entries); swept >= next && stop == nil {
			next *= 4
			if quotient, stop = ev.lump(t, s, int64(ev.options.BisimBudget*swept/sweptPerStep)); quotient != nil {
				stop = errLumped
			}
		}
		return stop
	}
	o, err := ev.runSparse(t, run)
	if quotient != nil {
		return ev.runQuotient(t, quotient)
	}
	return o, err
}

func (ev *evaluation) runQuotient(t *task, q *symbolic.Quotient) (*outcome, error) {
	ev.options.Log.Printf("Bisimulation: %.0f states form %d blocks", approximate(t.sys.Count(t.states)), q.Size)
	covered := *t
	covered.focus = blocks{q}.cover(t.focus)
	t = &covered
	if ev.options.Engine == Hybrid || ev.options.Engine == MTBDD {
		return ev.runRebuilt(t, q)
	}
	ev.announce(Sparse, float64(q.Size), "the quotient is explicit")
	rows := q.Rows
	matrix := &sparse.Matrix{Choices: rows.Choices, Moves: rows.Moves, Rows: rows.Starts, Cols: rows.Cols, Weights: rows.Weights, WeightError: t.sys.WeightError}
	if t.Aim == graph.Chain {
		matrix.MergeChoices()
	}
	matrix.Compress()
	return ev.runMatrix(t, matrix, blocks{q}, ev.newRun())
}

// blocks is the numbering of a quotient. It takes only functions that are constant on each block.
type blocks struct{ *symbolic.Quotient }

func (b blocks) Vector(f dd.DD) []float64 { return b.Values(f) }
func (b blocks) Bits(set dd.DD) []uint64  { return sparse.Positive(b.Values(set)) }

// cover returns the union of the blocks that meet a set.
func (b blocks) cover(set dd.DD) dd.DD {
	bits := sparse.NewBits(b.Size)
	for _, block := range b.Blocks.Times(set).Terminals() {
		if block != 0 {
			bits.Add(uint32(block) - 1)
		}
	}
	return b.Set(bits)
}

func (b blocks) Set(bits []uint64) dd.DD {
	return b.Lift(func(block int) float64 { return truth(sparse.Bits(bits).Has(uint32(block))).Float })
}

func (b blocks) Diagram(subset dd.DD, value func(i int) float64) dd.DD {
	part := *b.Quotient
	part.Blocks = b.Blocks.Times(subset)
	return part.Lift(value)
}

// runRebuilt turns a quotient into diagrams again, for an engine that wants them.
func (ev *evaluation) runRebuilt(t *task, q *symbolic.Quotient) (o *outcome, err error) {
	sys, err := q.System(ev.ctx, ev.options.Symbolic())
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, sys.Close()) }()
	numbers := make([]model.State, q.Size)
	for i := range numbers {
		numbers[i] = model.State{int64(i)}
	}
	original := blocks{q}
	down := func(f dd.DD) dd.DD {
		if f.IsNil() {
			return f
		}
		values := q.Values(f)
		return sys.Vector(numbers, func(i int) float64 { return values[i] })
	}
	up := func(f dd.DD) dd.DD {
		return original.Diagram(t.focus, func(i int) float64 { return sys.ValueAt(f, numbers[i]) })
	}

	abort := sys.Manager.Try(ev.ctx, 0, func() {
		defer sys.Manager.Scope().Close()
		lumped := *t
		focus := sparse.Bits(original.Bits(t.focus))
		lumped.focus = sys.Vector(numbers, func(i int) float64 { return truth(focus.Has(uint32(i))).Float })
		lumped.sys, lumped.states, lumped.moveRewards = sys, sys.Reach, nil
		for _, f := range []*dd.DD{&lumped.Safe, &lumped.Goal, &lumped.rewards, &lumped.final, &lumped.active} {
			*f = down(*f)
		}
		if t.moveRewards != nil {
			lumped.moveRewards = slices.Repeat([]dd.DD{sys.Manager.Zero()}, len(sys.Moves))
			for i, f := range t.moveRewards {
				lumped.moveRewards[i] = down(f)
			}
		}
		if t.classes != nil {
			lumped.classes = &quantity.Classes[dd.DD]{Unknown: lumped.active, One: down(t.classes.One), Infinite: down(t.classes.Infinite)}
		}
		if o, err = ev.run(&lumped, lumped.size()); o != nil {
			for _, f := range []*dd.DD{&o.values, &o.classes.Unknown, &o.classes.One, &o.classes.Infinite} {
				*f = up(*f)
			}
		}
	})
	if abort != nil {
		return nil, abort
	}
	return o, err
}
