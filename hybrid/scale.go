package hybrid

import (
	"hash/maphash"
	"math"
	"slices"
	"sync"
	"unsafe"

	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/mtbdd"
)

// normalise finds each row's scale, and the probability with which a step stays in its state.
func (c *machine) normalise() {
	ones := c.New(c.n, c.n)
	defer c.Free(ones)
	kernel.For(c.n, kernel.Grain, func(lo, hi int) { kernel.Fill(ones[lo:hi], 1) })
	for k, exits := range c.Exits() {
		l := &c.layers[k]
		if c.Uniform {
			c.uniformise(l, c.totals(k, ones, c.index.CellVectors(exits, cellSize)))
			return
		}
		totals := c.totals(k, ones, c.index.CellVectors(exits.Plus(c.Layers[k].Bare), cellSize))
		if first := totals.cells[0][0]; first > 0 && totals.greatest(func(total float64) float64 { return math.Abs(total - first) }) == 0 {
			l.fold(1 / first)
			continue
		}
		l.scale = totals.replace(func(total float64) float64 {
			if total == 0 {
				return math.NaN()
			}
			return 1 / total
		})
	}
	if bare := c.Layers[0].Bare; c.Stepping && !bare.IsZero() {
		c.stay = c.index.CellVectors(bare, cellSize)
	}
}

func (c *machine) uniformise(l *layer, totals *cellVector) {
	c.rate = mtbdd.UniformRate(totals.greatest(func(total float64) float64 { return total }))
	l.fold(1 / c.rate)
	c.stay = totals.replace(func(total float64) float64 { return 1 - total/c.rate })
}

// fold multiplies a layer's weights by the scale that all its rows have.
func (l *layer) fold(factor float64) {
	l.factor = factor
	for _, b := range l.blocks {
		b.scale(factor)
	}
}

// totals returns the sums of the rows of a layer that has not been scaled yet.
func (c *machine) totals(k int, ones []float64, exits [][]float64) *cellVector {
	v := &cellVector{cells: make([][]float64, len(exits)), seed: maphash.MakeSeed(), distinct: map[uint64][][]float64{}}
	c.eachCell(func(i int, scratch []float64) {
		y := scratch[:len(exits[i])]
		c.rows(y, k, i, ones, nil, nil)
		kernel.Axpy(y, 1, exits[i])
		v.set(i, y)
	})
	return v
}

// A cellVector is a vector whose equal cells share their memory. In a regular model it fits the cache.
type cellVector struct {
	cells    [][]float64
	seed     maphash.Seed
	mutex    sync.Mutex
	distinct map[uint64][][]float64 // by hash
}

func (v *cellVector) set(i int, values []float64) {
	hash := maphash.Bytes(v.seed, unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), 8*len(values)))
	v.mutex.Lock()
	defer v.mutex.Unlock()
	for _, known := range v.distinct[hash] {
		if slices.Equal(known, values) {
			v.cells[i] = known
			return
		}
	}
	v.cells[i] = slices.Clone(values)
	v.distinct[hash] = append(v.distinct[hash], v.cells[i])
}

func (v *cellVector) each(visit func(value *float64)) {
	for _, cells := range v.distinct {
		for _, cell := range cells {
			for j := range cell {
				visit(&cell[j])
			}
		}
	}
}

// greatest returns the greatest f of the values, or 0 if that is greater.
func (v *cellVector) greatest(f func(float64) float64) (greatest float64) {
	v.each(func(value *float64) { greatest = max(greatest, f(*value)) })
	return greatest
}

// replace applies f to all values, and returns the cells.
func (v *cellVector) replace(f func(float64) float64) [][]float64 {
	v.each(func(value *float64) { *value = f(*value) })
	return v.cells
}
