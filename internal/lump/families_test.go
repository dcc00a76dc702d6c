package lump

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/sparse"
)

type arc struct {
	to     int
	weight float64
}

// generate returns a request for all of n states.
// In a chain, the rows of a state are added up.
func generate(n int, mdp bool, rows func(s int, row func(...arc))) Request {
	m := &sparse.Matrix{Choices: []uint32{0}, Rows: []uint32{0}}
	for s := range n {
		rows(s, func(arcs ...arc) {
			for _, a := range arcs {
				m.Cols, m.Weights = append(m.Cols, uint32(a.to)), append(m.Weights, a.weight)
			}
			m.Rows = append(m.Rows, uint32(len(m.Cols)))
		})
		m.Choices = append(m.Choices, uint32(len(m.Rows)-1))
	}
	if !mdp {
		m.MergeChoices()
	}
	m.Compress()
	return Request{Matrix: m, States: sparse.FullBits(n), Active: sparse.FullBits(n)}
}

// towardsZero adds the set of the state 0.
func towardsZero(r Request) Request {
	r.Sets = []sparse.Bits{sparse.NewBits(r.Matrix.States())}
	r.Sets[0].Add(0)
	return r
}

// lines is two walks that meet in the state 0, and two states that can jump anywhere on one of them.
// Each round splits off one pair, and touches those two.
func lines(length int, mdp bool) Request {
	n := 2*length - 1
	return towardsZero(generate(n+2, mdp, func(s int, row func(...arc)) {
		if s < n {
			row(arc{max(s-2, 0), 0.3}, arc{min(s+2, n-1-s%2), 0.7})
			return
		}
		for t := 1 + s - n; t < n; t += 2 {
			row(arc{t, 1})
		}
	}))
}

// counters is some counters that are alike, of which one at a time goes up or down.
func counters(count, size int, mdp bool) Request {
	n := int(math.Pow(float64(size), float64(count)))
	return towardsZero(generate(n, mdp, func(s int, row func(...arc)) {
		for unit := 1; unit < n; unit *= size {
			value := s / unit % size
			row(arc{s - unit*min(value, 1), 0.3}, arc{s + unit*min(size-1-value, 1), 0.7})
		}
	}))
}

// tangle is a random chain, in which no states are bisimilar.
func tangle(n int, weight func(*rand.Rand) float64) Request {
	random := rand.New(rand.NewPCG(1, 2))
	r := generate(n, false, func(_ int, row func(...arc)) {
		for range 5 {
			row(arc{random.IntN(n), weight(random)})
		}
	})
	r.Sets, r.MaxBlocks = []sparse.Bits{sparse.NewBits(n)}, n/4
	for range n / 100 {
		r.Sets[0].Add(random.Uint32N(uint32(n)))
	}
	return r
}

func BenchmarkLump(b *testing.B) {
	for _, family := range []struct {
		name string
		make func() Request
	}{
		{"symmetric chain", func() Request { return counters(6, 10, false) }},
		{"symmetric MDP", func() Request { return counters(6, 10, true) }},
		{"line chain", func() Request { return lines(500_000, false) }},
		{"line MDP", func() Request { return lines(500_000, true) }},
		{"hopeless", func() Request { return tangle(1e6, func(*rand.Rand) float64 { return 0.2 }) }},
		{"hopeless weights", func() Request { return tangle(1e6, (*rand.Rand).Float64) }},
	} {
		b.Run(family.name, func(b *testing.B) {
			r := family.make()
			var q *Quotient
			for b.Loop() {
				var err error
				q, err = Lump(b.Context(), r)
				require.NoError(b, err)
			}
			entries := float64(len(r.Matrix.Cols))
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/entries, "ns/entry")
			if q != nil {
				b.ReportMetric(float64(q.Work)/entries, "work/entry")
			}
		})
	}
}
