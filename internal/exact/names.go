package exact

import (
	"math"
	"math/big"
)

// names gives each non-negative rational a float64 of its own, which can be the terminal of a diagram.
// That is the nearest one that is still free, so a diagram of names is also a good approximation.
// Zero and one are their own names.
type names struct {
	values map[float64]*big.Rat
	known  map[ratKey]float64
	latest map[float64]float64 // by rounded value: the last name given out for it
}

type ratKey struct {
	num, den uint64
	text     string // if these do not suffice
}

func newNames() *names {
	n := &names{values: map[float64]*big.Rat{0: new(big.Rat)}, known: map[ratKey]float64{}, latest: map[float64]float64{}}
	n.of(big.NewRat(1, 1))
	return n
}

// of returns the name of a rational, which must not change afterwards.
func (n *names) of(r *big.Rat) float64 {
	var key ratKey
	switch {
	case r.Sign() == 0:
		return 0
	case r.IsInt() && r.Num().IsUint64():
		key.num, key.den = r.Num().Uint64(), 1
	case r.Num().IsUint64() && r.Denom().IsUint64():
		key.num, key.den = r.Num().Uint64(), r.Denom().Uint64()
	default:
		key.text = r.Num().Text(16) + "/" + r.Denom().Text(16)
	}
	if name, ok := n.known[key]; ok {
		return name
	}
	rounded, _ := r.Float64()
	rounded = min(max(rounded, math.SmallestNonzeroFloat64), 1e308)
	name := max(rounded, n.latest[rounded])
	for n.values[name] != nil {
		name = math.Nextafter(name, math.Inf(1))
	}
	n.values[name], n.known[key], n.latest[rounded] = r, name, name
	return name
}
