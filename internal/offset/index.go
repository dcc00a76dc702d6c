// Package offset connects diagrams with arrays.
//
// An Index numbers a set of states in the order of their bits: each node of the
// set's diagram knows how many states lie below it, so a state's number is the
// sum of the counts that its path leaves on its low side.
//
// A Matrix pairs the diagram of each move with the Index, once for rows and once
// for columns. A node of that product is a block of the matrix, which is stored
// once and placed by offsets. Paths without a branch are cut out, equal weights
// down a diagonal become one run, and the smallest blocks are listed flat, as
// tiles. The sparse engine copies the tiles into rows; the hybrid engine
// multiplies by them where they are.
package offset

import (
	"fmt"
	"math"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/memo"
	"github.com/refract-mc/refract/internal/symbolic"
)

// MaxStates is the size of the largest Index.
const MaxStates = math.MaxInt32

// SizeError reports that a model is too large for arrays with 32-bit positions.
type SizeError struct {
	What  string
	Limit uint64
}

func (e *SizeError) Error() string {
	return fmt.Sprintf("the model has more than %d %s, too many for arrays", e.Limit, e.What)
}

// Index numbers a set of states from 0. It holds no reference to a diagram.
// Methods that take or return a diagram serve one goroutine, as its manager does.
type Index struct {
	manager *dd.Manager
	bits    int
	root    uint32
	// nodes is a diagram that skips no level, so a node's number implies its bit.
	// It is free of duplicates, and also holds the subsets that limit a Matrix.
	nodes  []node
	unique memo.Table[uint32]
}

type node struct {
	child [2]uint32
	low   uint32 // how many states lie below child[0]
	count uint32 // and below both; at most MaxStates+1
}

// The terminal nodes.
const (
	empty = 0
	full  = 1
)

// NewIndex numbers a set of states. It fails with a *SizeError if there are too many.
func NewIndex(sys *symbolic.System, states dd.DD) (*Index, error) {
	x := &Index{manager: sys.Manager, bits: sys.Bits, nodes: []node{empty: {}, full: {count: 1}}}
	all := uint32(full)
	for range x.bits {
		all = x.node(all, all)
	}
	x.root = x.intersect(all, states)
	if x.nodes[x.root].count > MaxStates {
		return nil, &SizeError{"states", MaxStates}
	}
	return x, nil
}

// Len returns the number of states.
func (x *Index) Len() int { return int(x.nodes[x.root].count) }

// Assignment returns the bits of state i.
func (x *Index) Assignment(i int) []bool {
	bits := make([]bool, x.bits)
	at, rest := x.root, uint32(i)
	for bit := range bits {
		n := &x.nodes[at]
		at = n.child[0]
		if rest >= n.low {
			bits[bit], at, rest = true, n.child[1], rest-n.low
		}
	}
	return bits
}

// Number returns the number of the state with the given bits, if the index holds it.
func (x *Index) Number(bits []bool) (i int, ok bool) {
	at := x.root
	for _, set := range bits {
		n := &x.nodes[at]
		at = n.child[0]
		if set {
			at, i = n.child[1], i+int(n.low)
		}
	}
	return i, at == full
}

func (x *Index) node(low, high uint32) uint32 {
	if low == empty && high == empty {
		return empty
	}
	k := memo.Key{A: 1, B: low, C: high}
	id, ok := x.unique.Get(k)
	if !ok {
		id = uint32(len(x.nodes))
		below := x.nodes[low].count
		count := min(uint64(below)+uint64(x.nodes[high].count), MaxStates+1)
		x.nodes = append(x.nodes, node{[2]uint32{low, high}, below, uint32(count)})
		x.unique.Put(k, id)
	}
	return id
}

// intersect returns the node for the states below root at which f is not zero.
func (x *Index) intersect(root uint32, f dd.DD) uint32 {
	var seen memo.Table[uint32]
	var walk func(bit int, at uint32, f dd.NodeID) uint32
	walk = func(bit int, at uint32, f dd.NodeID) uint32 {
		if at == empty || f == dd.ZeroNode {
			return empty
		}
		if x.manager.Level(f) == dd.TerminalLevel {
			return at
		}
		k := memo.Key{A: at, B: uint32(f)}
		result, ok := seen.Get(k)
		if !ok {
			child, sub := x.nodes[at].child, split(x.manager, f, 2*bit)
			result = x.node(walk(bit+1, child[0], sub[0]), walk(bit+1, child[1], sub[1]))
			seen.Put(k, result)
		}
		return result
	}
	return walk(0, root, f.Root())
}

// split returns f where the variable at a level is false, and where it is true.
func split(m *dd.Manager, f dd.NodeID, level int) (sub [2]dd.NodeID) {
	sub[0], sub[1] = m.Cofactors(f, level)
	return sub
}
