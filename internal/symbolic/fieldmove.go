package symbolic

import (
	"context"
	"slices"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/prime"
)

const (
	// maxDenseBits and maxDenseElements bound the arrays of a dense product.
	maxDenseBits     = 22
	maxDenseElements = 1 << 24
)

// fieldMove is a move with its weights in the field.
type fieldMove struct {
	field    *field
	relation dd.Relation
	weights  dd.DD
	factor   dd.DD // what has been taken out of each row of weights; nil if nothing
	reward   dd.DD // the row sum times the reward

	dense        *denseMatrix // nil if its arrays would be too large
	prefersDense bool
}

// inField maps a move into the field. Where rows are multiples of a few patterns, as when many
// modules toss coins at once, taking out their factors makes the matrix and its products far smaller.
func (s *System) inField(move Move) *fieldMove {
	f := s.field
	result := &fieldMove{field: f, relation: move.Relation, weights: move.Weights.Map(f.residue), reward: s.Manager.Zero()}
	factor := move.Weights.MaxOver(s.encoding.cube(move.writes, columnLevel)).Map(f.residue)
	if patterns := f.times(result.weights, factor.Map(f.inverse)); 2*patterns.NodeCount() < result.weights.NodeCount() {
		result.weights, result.factor = patterns, factor
	}
	result.dense = newDenseMatrix(result.weights, move.Relation.Writes, s.Bits)
	return result
}

// multiply returns the product of the move and a vector. It turns to arrays once diagrams cost more.
func (move *fieldMove) multiply(vector dd.DD) (product dd.DD) {
	symbolically := func() { product = vector.MultiplyIn(move.field.semiring, move.weights, move.relation.Writes) }
	switch {
	case move.dense == nil:
		symbolically()
	case move.prefersDense || vector.Manager().Try(context.Background(), move.dense.cost, symbolically) != nil:
		move.prefersDense = true
		return move.dense.multiply(move.field.Field, vector, move.factor)
	}
	if move.factor.IsNil() {
		return product
	}
	return move.field.times(move.factor, product)
}

// denseMatrix multiplies by arrays with an element for every assignment, one bit at a time from the
// bottom. Each submatrix below a bit has an array, indexed by the successor's bits above and the
// source's bits below: the shuffle algorithm for Kronecker products, generalised to a diagram.
type denseMatrix struct {
	blocks    [][]quadrants // by bit: the distinct submatrices from there down
	terminals []element
	cost      int64
	arrays    [2][]element // kept for the next product
}

// quadrants are indexed by the source's and the successor's bit. They number submatrices; -1 is zero.
type quadrants [2][2]int

func newDenseMatrix(weights, writes dd.DD, bits int) *denseMatrix {
	if bits > maxDenseBits {
		return nil
	}
	m := weights.Manager()
	d := &denseMatrix{blocks: make([][]quadrants, bits), cost: 1 << bits}
	nodes, cube := []dd.NodeID{weights.Root()}, writes.Root()
	for bit := range bits {
		written := m.Level(cube) == rowLevel(bit)
		_, cube = m.Cofactors(cube, rowLevel(bit))
		var below []dd.NodeID
		numbers := map[dd.NodeID]int{dd.ZeroNode: -1}
		for _, n := range nodes {
			q := quadrants{{-1, -1}, {-1, -1}}
			for from := range 2 {
				for to := range 2 {
					if !written && from != to {
						continue
					}
					child := cofactor(m, cofactor(m, n, rowLevel(bit), from == 1), columnLevel(bit), to == 1)
					if _, ok := numbers[child]; !ok {
						numbers[child], below = len(below), append(below, child)
					}
					q[from][to] = numbers[child]
				}
			}
			d.blocks[bit] = append(d.blocks[bit], q)
		}
		if nodes = below; len(nodes)<<bits > maxDenseElements {
			return nil
		}
		d.cost += int64(len(nodes)) << bits / plan.ElementsPerStep
	}
	for _, n := range nodes {
		d.terminals = append(d.terminals, elementOf(m.Terminal(n)))
	}
	return d
}

func (d *denseMatrix) multiply(f *prime.Field, vector, factor dd.DD) dd.DD {
	m, size := vector.Manager(), 1<<len(d.blocks)
	m.Charge(d.cost)
	x := make([]element, size)
	spread(m, vector.Root(), 0, x)
	below, above := d.arrays[0][:0], d.arrays[1]
	for _, weight := range d.terminals {
		for _, value := range x {
			below = append(below, f.Mul(weight, value))
		}
	}
	zeros := x
	clear(zeros)
	array := func(i int) []element {
		if i < 0 {
			return zeros
		}
		return below[i*size:][:size]
	}
	for bit, half := len(d.blocks)-1, 1; bit >= 0; bit, half = bit-1, 2*half {
		above = slices.Grow(above[:0], len(d.blocks[bit])*size)[:len(d.blocks[bit])*size]
		for i, q := range d.blocks[bit] {
			for from := range 2 {
				addRuns(f, above[i*size+from*half:(i+1)*size], array(q[from][0]), array(q[from][1])[half:], half)
			}
		}
		below, above = above, below
	}
	d.arrays = [2][]element{below, above}
	if !factor.IsNil() {
		spread(m, factor.Root(), 0, x)
		for i, scale := range x {
			below[i] = f.Mul(below[i], scale)
		}
	}
	return m.Build(func(b dd.Builder) dd.NodeID { return collect(b, 0, below[:size]) })
}

// addRuns adds a and b in every other run of some length.
func addRuns(f *prime.Field, sum, a, b []element, length int) {
	for start := 0; start < len(b); start += 2 * length {
		for i := start; i < start+length; i++ {
			sum[i] = f.Add(a[i], b[i])
		}
	}
}

// spread writes out a vector from a bit down.
func spread(m *dd.Manager, n dd.NodeID, bit int, x []element) {
	switch {
	case n == dd.ZeroNode:
	case len(x) == 1:
		x[0] = elementOf(m.Terminal(n))
	default:
		low, high := m.Cofactors(n, rowLevel(bit))
		spread(m, low, bit+1, x[:len(x)/2])
		spread(m, high, bit+1, x[len(x)/2:])
	}
}

// collect is the reverse of spread.
func collect(b dd.Builder, bit int, x []element) dd.NodeID {
	if len(x) == 1 {
		return b.Constant(terminalOf(x[0]))
	}
	return b.Node(rowLevel(bit), collect(b, bit+1, x[:len(x)/2]), collect(b, bit+1, x[len(x)/2:]))
}
