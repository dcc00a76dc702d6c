package explicit

import (
	"math/big"
	"sync"
)

// Numbers says what the weights and rewards of a Model stand for. If it is nil they stand for
// themselves. Otherwise each is the name of a rational: a whole number, with 0 and 1 naming
// themselves, and equal only for equal rationals. It serves any number of goroutines.
type Numbers struct {
	mutex  sync.Mutex
	values []*big.Rat
	names  map[string]float64
}

func newNumbers(exact bool) *Numbers {
	if !exact {
		return nil
	}
	return &Numbers{values: []*big.Rat{new(big.Rat), big.NewRat(1, 1)}, names: map[string]float64{"0": 0, "1": 1}}
}

func (n *Numbers) name(r *big.Rat) float64 {
	text := r.RatString()
	n.mutex.Lock()
	defer n.mutex.Unlock()
	name, known := n.names[text]
	if !known {
		name = float64(len(n.values))
		n.values, n.names[text] = append(n.values, r), name
	}
	return name
}

// Rational returns what a name stands for. n must not be nil.
func (n *Numbers) Rational(name float64) *big.Rat {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	return n.values[int(name)]
}

// Float returns a number in floating point.
func (n *Numbers) Float(x float64) float64 {
	if n != nil {
		x, _ = n.Rational(x).Float64()
	}
	return x
}

// Floats returns numbers in floating point, perhaps in the same slice.
func (n *Numbers) Floats(xs []float64) []float64 {
	if n == nil || xs == nil {
		return xs
	}
	floats := make([]float64, len(xs))
	for i, x := range xs {
		floats[i] = n.Float(x)
	}
	return floats
}

// Add returns a + b.
func (n *Numbers) Add(a, b float64) float64 {
	if n == nil {
		return a + b
	}
	return n.name(new(big.Rat).Add(n.Rational(a), n.Rational(b)))
}

// Mul returns a * b.
func (n *Numbers) Mul(a, b float64) float64 {
	if n == nil {
		return a * b
	}
	return n.name(new(big.Rat).Mul(n.Rational(a), n.Rational(b)))
}

// Div returns a / b, where b is not zero.
func (n *Numbers) Div(a, b float64) float64 {
	if n == nil {
		return a / b
	}
	return n.name(new(big.Rat).Quo(n.Rational(a), n.Rational(b)))
}

func (n *Numbers) whole(i int) float64 {
	if n == nil {
		return float64(i)
	}
	return n.name(big.NewRat(int64(i), 1))
}
