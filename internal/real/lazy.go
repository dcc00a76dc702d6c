package real

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"math/big"
	"sync"
	"sync/atomic"
)

type op uint8

const (
	opFloat op = iota
	opUndecided
	opRat
	opAdd // from here on, the lazy operations
	opMul
	opQuo // y is not zero
	opPow // x is positive
	opLn  // likewise
	opExp
	opSin  // x is between 0 and π
	opAtan // x is above 0 and at most 1
)

// The precisions of enclosures, in bits. Each is four times the one before.
const (
	firstPrecision = 128
	cheapPrecision = 512
	lastPrecision  = 8192
)

// node is a long fraction, or an operation on ordinary numbers with what has been found out about it.
type node struct {
	op   op
	sign int // if the operands show it; otherwise 0
	x, y Number
	rat  *big.Rat

	digest  atomic.Pointer[string]
	span    atomic.Pointer[span]
	form    atomic.Pointer[form]
	forced  atomic.Pointer[big.Rat]
	refused atomic.Int64           // the greatest size at which forcing has failed
	simpler atomic.Pointer[Number] // the same number with less cancellation

	once    sync.Once
	settled value
}

// value is what a lazy number comes to.
type value struct {
	nearest float64
	sign    int
	exact   *big.Rat // if it took that
	err     error
}

func lazy(op op, x, y Number, sign int) Number {
	return Number{node: &node{op: op, x: x, y: y, sign: sign}}
}

// name returns a digest of the operations that define the number.
func (n *node) name() string {
	if known := n.digest.Load(); known != nil {
		return *known
	}
	text := append(make([]byte, 0, 128), byte(n.op))
	if n.op == opRat {
		encoded, _ := n.rat.GobEncode()
		text = append(text, encoded...)
	}
	sum := sha256.Sum256(n.y.Key().appendTo(n.x.Key().appendTo(text)))
	name := string(sum[:])
	n.digest.Store(&name)
	return name
}

// appendTo spells a key so that no spelling is the start of another.
func (k Key) appendTo(text []byte) []byte {
	text = binary.AppendVarint(binary.AppendVarint(text, k.num), k.den)
	return append(append(text, byte(len(k.name))), k.name...)
}

func (n *node) value() value {
	n.once.Do(func() { n.settled = n.settle() })
	return n.settled
}

// settle tries the methods in the order of their cost.
func (n *node) settle() value {
	x := Number{node: n}
	if v, ok := x.refine(firstPrecision, cheapPrecision); ok {
		return v
	}
	f := x.normalForm()
	exact := f.constant()
	if exact == nil && n.op < opPow && !f.opaque {
		simpler := f.number()
		if v, ok := simpler.refine(firstPrecision, cheapPrecision); ok {
			n.simpler.Store(&simpler)
			return v
		}
	}
	if exact == nil {
		if v, ok := x.refine(4*cheapPrecision, lastPrecision); ok {
			return v
		}
		if exact = x.force(MaxBits); exact == nil {
			return value{nearest: math.NaN(), err: ErrUndecided}
		}
	}
	simpler := FromRat(exact)
	n.simpler.Store(&simpler)
	return value{nearest: simpler.Float(), sign: exact.Sign(), exact: exact}
}

// refine looks for an enclosure that tells the sign and the nearest float64.
func (x Number) refine(first, last uint) (value, bool) {
	for precision := first; precision <= last; precision *= 4 {
		s := x.enclose(precision)
		if s.low == nil {
			continue
		}
		sign := x.plainSign()
		if s.low.Sign() == s.high.Sign() {
			sign = s.low.Sign()
		}
		if nearest, ok := s.rounded(); ok && sign != 0 {
			return value{nearest: nearest, sign: sign}, true
		}
	}
	return value{}, false
}

// enclose returns an enclosure computed with at least so many bits.
func (x Number) enclose(precision uint) span {
	switch {
	case x == undecided:
		return span{}
	case x.node == nil:
		return spanOfFraction(new(big.Float).SetInt64(x.num), new(big.Float).SetInt64(x.den+1), precision)
	case x.node == floatForm:
		return span{big.NewFloat(x.float()), big.NewFloat(x.float()), precision}
	}
	n := x.node
	if simpler := n.simpler.Load(); simpler != nil {
		return simpler.enclose(precision)
	}
	if known := n.span.Load(); known != nil && known.precision >= precision {
		return *known
	}
	s := n.compute(precision)
	s.precision = precision
	n.span.Store(&s)
	return s
}

func (n *node) compute(precision uint) span {
	if n.op == opRat {
		return spanOfFraction(new(big.Float).SetInt(n.rat.Num()), new(big.Float).SetInt(n.rat.Denom()), precision)
	}
	a, b := n.x.enclose(precision), n.y.enclose(precision)
	a.precision = precision
	switch n.op {
	case opAdd:
		return a.plus(b)
	case opMul:
		return a.times(b)
	case opQuo:
		return a.over(b)
	case opLn:
		return a.ln()
	case opExp:
		return a.exp()
	case opSin:
		return a.sin()
	case opAtan:
		return a.atan()
	}
	if exponent, den, ok := n.y.Fraction(); ok && den == 1 && magnitude(exponent) < 1<<20 {
		return a.power(exponent)
	}
	return a.ln().times(b).exp()
}
