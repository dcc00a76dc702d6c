package lump

import (
	"fmt"
	"maps"
	"math/big"
	"math/rand/v2"
	"slices"

	"github.com/refract-mc/refract/sparse"
)

// example is a request together with the fractions that its numbers round.
type example struct {
	Request
	weights, values, rewards []*big.Rat
}

type entry struct {
	col    int
	weight *big.Rat
}

type row struct {
	entries []entry
	reward  *big.Rat
}

func rounded(xs []*big.Rat) (floats []float64) {
	for _, x := range xs {
		f, _ := x.Float64()
		floats = append(floats, f)
	}
	return floats
}

// newExample makes all states active.
func newExample(states [][]row, mdp bool) *example {
	m := &sparse.Matrix{Choices: []uint32{0}, Rows: []uint32{0}, WeightError: 0x1p-53}
	x := &example{Request: Request{Matrix: m, States: sparse.FullBits(len(states)), Active: sparse.FullBits(len(states))}}
	for _, rows := range states {
		for i, r := range rows {
			for _, e := range r.entries {
				m.Cols, x.weights = append(m.Cols, uint32(e.col)), append(x.weights, e.weight)
			}
			m.Rows, m.Moves = append(m.Rows, uint32(len(m.Cols))), append(m.Moves, uint32(i))
			if r.reward != nil {
				x.rewards = append(x.rewards, r.reward)
			}
		}
		m.Choices = append(m.Choices, uint32(len(m.Rows)-1))
	}
	if !mdp {
		m.Choices, m.Moves = nil, nil
	}
	m.Weights, x.Rewards = rounded(x.weights), rounded(x.rewards)
	return x
}

// randomExample unfolds a small model into copies of its states. A copy spreads each weight over
// copies of the target, and shuffles, repeats and scales its rows. A few are then disturbed.
// Transitions are mostly local, so that differences take many rounds to spread.
func randomExample(seed uint64) *example {
	r := rand.New(rand.NewPCG(seed, 1))
	mdp, rates, rewarded := seed%2 == 0, seed%3 != 0, r.IntN(2) == 0
	kinds, copies, reach := 1+r.IntN(40), 1+r.IntN(4), 1+r.IntN(2)
	fraction := func() *big.Rat { return big.NewRat(1+r.Int64N(3), []int64{3, 7, 10}[r.IntN(3)]) }
	shape := func() (rows []row) {
		for len(rows) == 0 || mdp && r.IntN(2) == 0 {
			rows = append(rows, row{})
			last := &rows[len(rows)-1]
			for range 1 + r.IntN(3) {
				last.entries = append(last.entries, entry{r.IntN(2*reach+1) - reach, fraction()})
			}
			if rewarded {
				last.reward = big.NewRat(r.Int64N(2), 10)
			}
		}
		return rows
	}
	n, usual := kinds*copies+2, shape()
	place, states, kindOf := r.Perm(n), make([][]row, n), make([]int, n)
	for kind := range kinds {
		pattern := usual
		if r.IntN(20) == 0 {
			pattern = shape()
		}
		for c := range copies {
			s, rows := place[kind*copies+c], slices.Clone(pattern)
			if r.IntN(60) == 0 {
				rows = shape()
			}
			for mdp && r.IntN(3) == 0 {
				rows = append(rows, rows[r.IntN(len(rows))])
			}
			r.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
			for _, original := range rows {
				unfolded, scale := row{reward: original.reward}, big.NewRat(1, 1)
				if !rates && r.IntN(2) == 0 {
					scale = fraction()
				}
				for _, e := range original.entries {
					target, parts := min(max(kind+e.col, 0), kinds-1), 1+r.Int64N(3)
					weight := new(big.Rat).Mul(e.weight, scale)
					weight.Quo(weight, big.NewRat(parts, 1))
					for range parts {
						unfolded.entries = append(unfolded.entries, entry{place[target*copies+r.IntN(copies)], weight})
					}
				}
				if seed%3 == 2 && r.IntN(2) == 0 {
					unfolded.entries = append(unfolded.entries, entry{place[kind*copies+r.IntN(copies)], fraction()})
				}
				states[s] = append(states[s], unfolded)
			}
			kindOf[s] = kind
		}
	}
	outside := place[n-2:]
	for _, s := range outside {
		states[s] = []row{{[]entry{{r.IntN(n), fraction()}}, usual[0].reward}}
	}
	x := newExample(states, mdp)
	x.Rates, x.Timed = rates, seed%3 == 2
	absorbing, marked, valued := r.IntN(kinds+1), r.IntN(kinds), r.IntN(kinds)
	x.Sets = []sparse.Bits{sparse.NewBits(n)}
	for s, kind := range kindOf {
		if slices.Contains(outside, s) {
			x.States.Remove(uint32(s))
		} else if kind == marked {
			x.Sets[0].Add(uint32(s))
		}
		if kind == absorbing || !x.States.Has(uint32(s)) {
			x.Active.Remove(uint32(s))
		}
		if seed%5 < 2 {
			x.values = append(x.values, big.NewRat(int64(1+min(kind/(valued+1), 1)), 10))
		}
	}
	x.Values = rounded(x.values)
	if r.IntN(2) == 0 {
		x.Matrix.Compress()
	}
	return x
}

// flows returns the exact weights from a row of a state into the blocks.
func (x *example) flows(state, row uint32, blocks []uint32) map[uint32]*big.Rat {
	flows, total := map[uint32]*big.Rat{}, new(big.Rat)
	for e := x.Matrix.Rows[row]; e < x.Matrix.Rows[row+1]; e++ {
		b := blocks[x.Matrix.Cols[e]]
		if flows[b] == nil {
			flows[b] = new(big.Rat)
		}
		flows[b].Add(flows[b], x.weights[e])
		total.Add(total, x.weights[e])
	}
	if x.Timed {
		delete(flows, blocks[state])
	}
	if !x.Rates {
		for _, flow := range flows {
			flow.Quo(flow, total)
		}
	}
	return flows
}

// describe spells what a row of a state does, up to the blocks.
func (x *example) describe(state, row uint32, blocks []uint32) string {
	text := fmt.Sprint(x.flows(state, row, blocks)) // in the order of the keys
	if x.rewards != nil {
		text += x.rewards[row].String()
	}
	return text
}

// offers returns the distinct rows of a state, sorted.
func (x *example) offers(state uint32, blocks []uint32) []string {
	set := map[string]bool{}
	for row, end := x.Matrix.RowsOf(state); row < end && x.Active.Has(state); row++ {
		set[x.describe(state, row, blocks)] = true
	}
	return slices.Sorted(maps.Keys(set))
}

// naive is the definition of bisimilarity, applied until nothing changes.
func (x *example) naive() []uint32 {
	blocks := make([]uint32, x.Matrix.States())
	number := func(describe func(s uint32) string) int {
		numbers, next := map[string]uint32{}, make([]uint32, len(blocks))
		for s := range x.States.All() {
			text := fmt.Sprint(blocks[s], " ", describe(s))
			if _, seen := numbers[text]; !seen {
				numbers[text] = uint32(len(numbers))
			}
			next[s] = numbers[text]
		}
		blocks = next
		return len(numbers)
	}
	for _, set := range append([]sparse.Bits{x.Active}, x.Sets...) {
		number(func(s uint32) string { return fmt.Sprint(set.Has(s)) })
	}
	if x.values != nil {
		number(func(s uint32) string { return x.values[s].String() })
	}
	for before, count := -1, 0; count != before; {
		before, count = count, number(func(s uint32) string { return fmt.Sprint(x.offers(s, blocks)) })
	}
	return blocks
}
