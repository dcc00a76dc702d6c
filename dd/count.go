package dd

import (
	"math/big"
	"math/bits"
	"slices"
)

// Count returns at how many assignments to the cube's variables a is not zero.
// a must depend on no other variable.
func (a DD) Count(cube DD) *big.Int {
	m := a.m
	m.checkWithCube("Count", anyDiagram, a, cube)
	levels := cube.Support()
	nodes := m.flatten(a.node)
	counts := make([]tally, len(nodes)) // over the levels from the node's own down
	positions := make([]int, len(nodes))
	from := func(position int, i NodeID) tally { return counts[i].shifted(uint(positions[i] - position)) }
	for i, n := range nodes {
		position, found := slices.BinarySearch(levels, int(n.level))
		positions[i] = position
		switch {
		case n.level == TerminalLevel:
			counts[i].small = uint64(indicator(n.value() != 0))
		case found:
			counts[i] = from(position+1, n.low).plus(from(position+1, n.high))
		default:
			m.misuse("Count: the diagram depends on %s, which is not in the cube", m.Name(int(n.level)))
		}
	}
	return from(0, NodeID(len(nodes)-1)).big()
}

// flatten copies a diagram into a list whose edges are positions in it, children before parents.
// The originals' reference counts hold their positions meanwhile, which saves a map.
func (m *Manager) flatten(root NodeID) []node {
	ids := m.descendants(root)
	list := make([]node, len(ids))
	for i, id := range ids {
		n := m.nodes[id]
		if n.level != TerminalLevel {
			n.low, n.high = NodeID(m.nodes[n.low].refs), NodeID(m.nodes[n.high].refs)
		}
		list[i], m.nodes[id].refs = n, uint32(i)
	}
	for i, id := range ids {
		m.nodes[id].refs = list[i].refs
	}
	return list
}

// A tally is an immutable natural number that allocates only past 64 bits.
type tally struct {
	small uint64
	large *big.Int
}

func (t tally) big() *big.Int {
	if t.large != nil {
		return t.large
	}
	return new(big.Int).SetUint64(t.small)
}

func (t tally) shifted(n uint) tally {
	if n == 0 || t.large == nil && t.small<<n>>n == t.small {
		return tally{t.small << n, t.large}
	}
	return tally{large: new(big.Int).Lsh(t.big(), n)}
}

func (t tally) plus(u tally) tally {
	if sum, carry := bits.Add64(t.small, u.small, 0); carry == 0 && t.large == nil && u.large == nil {
		return tally{small: sum}
	}
	return tally{large: new(big.Int).Add(t.big(), u.big())}
}
