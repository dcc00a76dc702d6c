package sparse

import "slices"

const (
	// cachedStates is the size up to which a vector stays in the cache, in whatever order it is read.
	cachedStates = 1 << 15
	orderSamples = 2048
)

// arrange puts a large component into the order in which it is swept.
//
// A Gauss-Seidel sweep converges the faster, the less weight reads a value from the sweep before.
// The order of the search is best where cycles are rare, but scatters the reads over memory;
// the order of the diagram, in one direction or the other, keeps them close together.
func (b *builder) arrange(members []uint32, relays []relay, searched bool) {
	if searched && len(members) <= cachedStates {
		return
	}
	for i, s := range members {
		b.local[s] = uint32(i)
	}
	b.follow(relays)
	var staleSearched, staleUp, staleDown float64
	for i := 0; i < len(members); i += len(members)/orderSamples + 1 {
		s := members[i]
		first, end := b.RowsOf(s)
		var total, later, up, down float64
		for e := b.Rows[first]; e < b.Rows[end]; e++ {
			t, w := b.Cols[e], b.Weight(e)
			if t == s {
				continue
			}
			total += w
			if b.local[t] == outside {
				continue
			}
			if b.local[t] > b.local[s] {
				later += w
			}
			if members[b.local[t]] > s {
				up += w
			} else {
				down += w
			}
		}
		if total > 0 {
			staleSearched, staleUp, staleDown = staleSearched+later/total, staleUp+up/total, staleDown+down/total
		}
	}
	if searched {
		if staleSearched < min(staleUp, staleDown)/2 {
			return
		}
		set := NewBits(b.States())
		for _, s := range members {
			set.Add(s)
		}
		copy(members, set.List())
	}
	if staleDown < staleUp {
		slices.Reverse(members)
	}
}
