package mtbdd

import (
	"math"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/memo"
)

// A vector is one diagram over the states, or one for each layer of rows.
type vector struct {
	parts []dd.DD
	masks []dd.DD // each part is zero outside its mask
}

// vectors implements solve.Vectors on diagrams. The functions that it is given change from call to
// call, so it has recursions of its own, whose results stay out of the manager's cache.
type vectors struct {
	m    *dd.Manager
	live map[*vector]bool
	seen memo.Table[dd.NodeID]
}

func (v *vectors) zero(masks []dd.DD) *vector {
	x := &vector{make([]dd.DD, len(masks)), masks}
	for k := range x.parts {
		x.parts[k] = v.m.Zero()
	}
	v.live[x] = true
	return x
}

func (x *vector) set(parts ...dd.DD) *vector {
	for k, f := range parts {
		replace(&x.parts[k], f)
	}
	return x
}

// Like returns a new zero vector of the same shape as x.
func (v *vectors) Like(x *vector) *vector { return v.zero(x.masks) }

// Free gives vectors up.
func (v *vectors) Free(xs ...*vector) {
	for _, x := range xs {
		for _, f := range x.parts {
			f.Deref()
		}
		x.parts = nil
		delete(v.live, x)
	}
}

// Zip sets each entry of dst to f of the entries of x and y.
func (v *vectors) Zip(dst *vector, f func(x, y float64) float64, x, y *vector) {
	scope := v.m.Scope()
	defer scope.Close()
	for k, mask := range dst.masks {
		replace(&dst.parts[k], v.zip(f, mask, x.parts[k], y.parts[k]))
	}
}

// Max returns the greatest f of the entries of x and y.
func (v *vectors) Max(f func(x, y float64) float64, x, y *vector) float64 {
	greatest := math.Inf(-1)
	for k, mask := range x.masks {
		v.pairs(mask, x.parts[k], y.parts[k], func(x, y float64) { greatest = max(greatest, f(x, y)) })
	}
	if math.IsNaN(greatest) {
		return math.Inf(1)
	}
	return greatest
}

// zip returns f of x and y inside a mask, outside which they are zero, and zero outside it.
func (v *vectors) zip(f func(x, y float64) float64, mask, x, y dd.DD) dd.DD {
	if f(0, 0) == 0 {
		mask = v.m.One()
	}
	return v.m.Build(func(b dd.Builder) dd.NodeID {
		return v.traverse(mask, x, y, b.Node, func(x, y float64) dd.NodeID { return b.Constant(f(x, y)) })
	})
}

// pairs visits each pair of values that x and y have together somewhere in a mask.
func (v *vectors) pairs(mask, x, y dd.DD, visit func(x, y float64)) {
	v.traverse(mask, x, y,
		func(int, dd.NodeID, dd.NodeID) dd.NodeID { return dd.ZeroNode },
		func(x, y float64) dd.NodeID { visit(x, y); return dd.ZeroNode })
}

func (v *vectors) traverse(mask, x, y dd.DD, node func(level int, low, high dd.NodeID) dd.NodeID, leaf func(x, y float64) dd.NodeID) dd.NodeID {
	m := v.m
	var walk func(mask, x, y dd.NodeID) dd.NodeID
	walk = func(mask, x, y dd.NodeID) dd.NodeID {
		if mask == dd.ZeroNode {
			return dd.ZeroNode
		}
		level := min(m.Level(x), m.Level(y))
		if level == dd.TerminalLevel && mask == dd.OneNode {
			return leaf(m.Terminal(x), m.Terminal(y))
		}
		key := memo.Key{A: uint32(mask), B: uint32(x), C: uint32(y)}
		result, ok := v.seen.Get(key)
		if !ok {
			level = min(level, m.Level(mask))
			mask0, mask1 := m.Cofactors(mask, level)
			x0, x1 := m.Cofactors(x, level)
			y0, y1 := m.Cofactors(y, level)
			result = node(level, walk(mask0, x0, y0), walk(mask1, x1, y1))
			v.seen.Put(key, result)
		}
		return result
	}
	v.seen.Reset()
	return walk(mask.Root(), x.Root(), y.Root())
}
