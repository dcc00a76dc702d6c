package sparse

import (
	"cmp"
	"math"
	"slices"

	"github.com/refract-mc/refract/internal/graph"
	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/pages"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/solve"
)

// outside is the local number of a state that is not in the component at hand.
const outside = math.MaxUint32

// builder copies components out of the engine's matrix, as systems.
type builder struct {
	*Engine
	aim     graph.Aim
	live    Bits
	rewards *[]float64
	local   []uint32 // each state's number in the system being built

	known, errs []float64 // the values of the states outside, and their errors
	classes     []uint32  // if not nil, the label of each state's collapsed component, or 0
	mayStay     bool
	timed       bool // keep each row's duration
	keepLoops   bool
}

func newBuilder(e *Engine, aim graph.Aim, live Bits, rewards *[]float64) *builder {
	local := pages.Make[uint32](e.States())
	for s := range local {
		local[s] = outside
	}
	return &builder{Engine: e, aim: aim, live: live, rewards: rewards, local: local}
}

func (b *builder) release(members []uint32) {
	for _, s := range members {
		b.local[s] = outside
	}
}

// number gives the members their local numbers, and returns where each number's states
// start in members, which it reorders. A collapsed component has one number.
func (b *builder) number(members []uint32) (starts []uint32) {
	starts = make([]uint32, 0, len(members)+1)
	if b.classes == nil {
		for i, s := range members {
			b.local[s] = uint32(i)
			starts = append(starts, uint32(i))
		}
		return append(starts, uint32(len(members)))
	}
	numbers, count := map[uint32]uint32{}, uint32(0)
	for _, s := range members {
		number, seen := numbers[b.classes[s]]
		if !seen {
			number, count = count, count+1
			if b.classes[s] != 0 {
				numbers[b.classes[s]] = number
			}
		}
		b.local[s] = number
	}
	slices.SortFunc(members, func(s, t uint32) int { return cmp.Compare(b.local[s], b.local[t]) })
	for i, s := range members {
		if int(b.local[s]) == len(starts) {
			starts = append(starts, uint32(i))
		}
	}
	return append(starts, uint32(len(members)))
}

// size counts what a range of a system holds.
type size struct {
	rows, entries, terms uint32
}

// intake is what the rows of a system take in beside their own rounding.
type intake struct {
	inherited float64 // the greatest error in the values that went into rhs
	lost      float64 // bounds the absolute error that underflow in those terms causes in the solution
	subnormal bool    // a weight, a reward or a duration has lost digits in being scaled
}

func (a intake) or(b intake) intake {
	return intake{max(a.inherited, b.inherited), max(a.lost, b.lost), a.subnormal || b.subnormal}
}

// build returns the system of a component. If searched, members are in the order of Components.
func (b *builder) build(members []uint32, searched bool) *system {
	var relays []relay
	if !b.timed && len(members) > plan.SmallSystem {
		members, relays = b.bypass(members)
	}
	b.arrange(members, relays, searched)
	sys := b.copyOut(members, relays)
	sys.partition()
	return sys
}

// copyOut returns the system of some states, in their given order.
func (b *builder) copyOut(members []uint32, relays []relay) *system {
	starts := b.number(members)
	b.follow(relays)
	n := len(starts) - 1
	group := func(i int) []uint32 { return members[starts[i]:starts[i+1]] }

	const grain = 1 << 13
	offsets := make([]size, (n+grain-1)/grain+1)
	kernel.For(n, grain, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			if i%warmBatch == 0 {
				warm(b.Matrix, members[starts[i]:], b.local)
			}
			b.measure(&offsets[lo/grain+1], uint32(i), group(i))
		}
	})
	for i := 1; i < len(offsets); i++ {
		sum, before := &offsets[i], offsets[i-1]
		*sum = size{sum.rows + before.rows, sum.entries + before.entries, max(sum.terms, before.terms)}
	}

	total := offsets[len(offsets)-1]
	sys := &system{Arrays: new(solve.Arrays), aim: b.aim, rounding: solve.Rounding(int(total.terms), b.WeightError)}
	sys.mayLoop = b.aim == graph.Min && b.rewards != nil
	sys.Matrix = b.blank(n, total.rows, total.entries, b.aim != graph.Chain)
	sys.scales, sys.rhs = pages.Make[float64](int(total.rows)), pages.Make[float64](int(total.rows))
	if b.timed {
		sys.times = pages.Make[float64](int(total.rows))
	} else {
		sys.exits = pages.Make[float64](int(total.rows))
	}
	sys.intake = kernel.Reduce(n, grain, func(lo, hi int) (in intake) {
		at := offsets[lo/grain]
		for i := lo; i < hi; i++ {
			if i%warmBatch == 0 {
				warm(b.Matrix, members[starts[i]:], b.local)
			}
			b.fill(sys, &at, &in, uint32(i), group(i))
		}
		return in
	}, intake.or)
	return sys
}

// blank returns a matrix of a given size, with the same dictionary of weights.
func (m *Matrix) blank(states int, rows, entries uint32, choices bool) Matrix {
	blank := Matrix{Rows: pages.Make[uint32](int(rows + 1)), Cols: pages.Make[uint32](int(entries)), Weights: m.Weights, WeightError: m.WeightError}
	if choices {
		blank.Choices = pages.Make[uint32](states + 1)
	}
	if m.Codes != nil {
		blank.Codes = pages.Make[uint16](int(entries))
	} else {
		blank.Weights = pages.Make[float64](int(entries))
	}
	return blank
}

// copyWeight gives an entry the weight of one in the matrix from which m was made by blank.
func (m *Matrix) copyWeight(entry uint32, from *Matrix, source uint32) {
	if m.Codes != nil {
		m.Codes[entry] = from.Codes[source]
	} else {
		m.Weights[entry] = from.Weights[source]
	}
}

// moves reports whether a row belongs in the system: one that only loops can never be the best.
func (b *builder) moves(row, self uint32) bool {
	return b.live.Has(row) && (b.keepLoops || slices.ContainsFunc(b.Successors(row), func(t uint32) bool { return b.local[t] != self }))
}

func (b *builder) stays(group []uint32) bool { return b.mayStay && b.classes[group[0]] != 0 }

func (b *builder) measure(sum *size, self uint32, group []uint32) {
	if b.stays(group) {
		sum.rows++
	}
	for _, s := range group {
		for r, end := b.RowsOf(s); r < end; r++ {
			if !b.moves(r, self) {
				continue
			}
			sum.rows++
			sum.terms = max(sum.terms, b.Rows[r+1]-b.Rows[r])
			for _, t := range b.Successors(r) {
				if col := b.local[t]; col != outside && (col != self || b.keepLoops) {
					sum.entries++
				}
			}
		}
	}
}

func (b *builder) fill(sys *system, at *size, in *intake, self uint32, group []uint32) {
	endRow := func(scale, exit, rhs, time float64) {
		sys.scales[at.rows], sys.rhs[at.rows] = scale, rhs*scale
		if b.timed {
			sys.times[at.rows] = time * scale
		} else {
			sys.exits[at.rows] = exit * scale
		}
		at.rows++
		sys.Rows[at.rows] = at.entries
	}
	if b.stays(group) {
		endRow(1, 1, b.known[group[0]], 0)
	}
	for _, s := range group {
		for r, end := b.RowsOf(s); r < end; r++ {
			if !b.moves(r, self) {
				continue
			}
			var inside, exit, loop, rhs float64
			least := math.Inf(1)
			for i := b.Rows[r]; i < b.Rows[r+1]; i++ {
				t, w := b.Cols[i], b.Weight(i)
				if w < least {
					least = w
				}
				switch col := b.local[t]; {
				case col == outside:
					exit += w
					rhs += w * b.known[t]
				case col == self && !b.keepLoops:
					loop += w
				default:
					inside += w
					sys.Cols[at.entries] = col
					sys.copyWeight(at.entries, b.Matrix, i)
					at.entries++
				}
			}
			time, scale := b.duration(inside+exit+loop), 1/(inside+exit)
			if b.rewards != nil && (*b.rewards)[r] > 0 {
				earned := (*b.rewards)[r] * time
				rhs, least = rhs+earned, min(least, earned)
			}
			if solve.Subnormal(min(least, time) * min(scale, 1)) {
				in.subnormal = true
			}
			if exit > 0 && b.errs != nil {
				b.inherit(in, r, scale)
			}
			endRow(scale, exit, rhs, time)
		}
	}
	if sys.Choices != nil {
		sys.Choices[self+1] = at.rows
	}
}

// inherit notes the errors of the values that a row reads outside its system.
func (b *builder) inherit(in *intake, row uint32, scale float64) {
	for i := b.Rows[row]; i < b.Rows[row+1]; i++ {
		if t := b.Cols[i]; b.local[t] == outside {
			in.inherited = max(in.inherited, b.errs[t])
			in.lost = max(in.lost, solve.Underflow(b.Weight(i)*min(scale, 1), b.known[t]))
		}
	}
}
