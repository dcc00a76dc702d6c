package real

import "math/big"

// MaxBits limits the numerators and denominators that Rat writes out.
const MaxBits = 1 << 20

// Rat returns x as a fraction, which may be shared: do not change it. It fails for an infinity, for
// NaN, for a number that is not known to be rational, and where it would take more than MaxBits.
func (x Number) Rat() (*big.Rat, bool) { return x.RatWithin(MaxBits) }

// RatWithin is Rat with another limit on the bits of what has still to be written out.
func (x Number) RatWithin(limit int) (*big.Rat, bool) {
	if !x.isOrdinary() {
		return nil, false
	}
	r := x.force(limit)
	if r == nil {
		r = x.normalForm().constant()
	}
	return r, r != nil
}

// force carries out the operations of an ordinary number in fractions, or returns nil.
func (x Number) force(limit int) *big.Rat {
	if !x.isLazy() {
		return x.written()
	}
	n := x.node
	if r := n.forced.Load(); r != nil || n.op >= opLn || n.refused.Load() >= int64(limit) {
		return r
	}
	var r *big.Rat
	switch a, b := n.x.force(limit), n.y.force(limit); {
	case a == nil || b == nil:
	case n.op != opPow:
		if max(bitLen(a), bitLen(b)) <= limit {
			r = n.op.onFractions(a, b)
		}
	case b.IsInt():
		r = wholePower(a, b.Num(), limit)
	}
	if r == nil {
		n.refused.Store(int64(limit))
	} else {
		n.forced.Store(r)
	}
	return r
}
