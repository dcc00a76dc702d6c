package exact

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
)

// Number is an immutable rational. Unlike a big.Rat it is brought to lowest terms only
// when its denominator has doubled in length, since that costs far more than all else.
type Number struct {
	num, den *big.Int
	reduced  int // the bits that the denominators it came from had in lowest terms
}

var (
	unit = big.NewInt(1)
	zero = &Number{num: new(big.Int), den: unit}
)

func fromRat(r *big.Rat) *Number { return &Number{r.Num(), r.Denom(), r.Denom().BitLen()} }

// Rat returns x in lowest terms.
func (x *Number) Rat() *big.Rat { return new(big.Rat).SetFrac(x.num, x.den) }

func (x *Number) words() int { return len(x.num.Bits()) + len(x.den.Bits()) }

func (x *Number) float() float64 { return ratio(x.num, x.den) }

// ratio approximates a/b.
func ratio(a, b *big.Int) float64 {
	leading := func(n *big.Int) (float64, int) {
		shift := max(n.BitLen()-62, 0)
		if shift > 0 {
			n = new(big.Int).Rsh(n, uint(shift))
		}
		return float64(n.Int64()), shift
	}
	x, up := leading(a)
	y, down := leading(b)
	return math.Ldexp(x/y, up-down)
}

// Limits bound what exact arithmetic may cost.
type Limits struct {
	Bytes int64
	Work  int64 // operations on machine words, for one Engine; unlimited if zero
}

// ErrTooCostly is wrapped by the error for a computation that would exceed its Limits.
var ErrTooCostly = errors.New("exact arithmetic is too costly")

// callWork is what a call to math/big costs beside its operations on words.
const callWork = 20

// calculator does arithmetic, and keeps count of its cost. It holds one running sum.
type calculator struct {
	ctx    context.Context
	limits Limits
	work   int64
	polled int64 // the work at the last look at ctx

	num, den big.Int
	reduced  int
	a, b, c  big.Int
}

// spend counts an operation that is quadratic in the length of its operands.
func (c *calculator) spend(a, b *big.Int) {
	c.work += callWork + int64(len(a.Bits()))*int64(len(b.Bits()))
}

// check reports whether the computation, which holds so many words, must stop.
func (c *calculator) check(words int) error {
	switch {
	case c.limits.Work > 0 && c.work > c.limits.Work:
		return fmt.Errorf("%w to try unasked; -exact has no limit on its work", ErrTooCostly)
	case int64(words)*16 > c.limits.Bytes:
		return fmt.Errorf("%w: the numbers outgrow %d MiB", ErrTooCostly, c.limits.Bytes>>20)
	case c.work < c.polled+1<<16:
		return nil
	}
	c.polled = c.work
	return context.Cause(c.ctx)
}

func (c *calculator) mul(z, a, b *big.Int) *big.Int {
	c.spend(a, b)
	return z.Mul(a, b)
}

// gcd sets z. Its cost is in proportion to the digits that the arguments do not share.
func (c *calculator) gcd(z, a, b *big.Int) *big.Int {
	longer := int64(max(len(a.Bits()), len(b.Bits())))
	shorter := int64(min(len(a.Bits()), len(b.Bits())))
	z.GCD(nil, nil, a, b)
	c.work += 8*callWork + 8*longer*(shorter-int64(len(z.Bits()))+1)
	return z
}

// add adds weight*x to the sum.
func (c *calculator) add(weight *big.Int, x *Number) {
	if x.num.Sign() == 0 {
		return
	}
	c.reduced = max(c.reduced, x.reduced)
	term := c.mul(&c.a, weight, x.num)
	switch {
	case c.num.Sign() == 0:
		c.den.Set(x.den)
	case c.den.Cmp(x.den) != 0:
		common := c.gcd(&c.b, &c.den, x.den)
		c.mul(term, term, c.c.Quo(&c.den, common))
		missing := c.c.Quo(x.den, common)
		c.mul(&c.num, &c.num, missing)
		c.mul(&c.den, &c.den, missing)
	}
	c.num.Add(&c.num, term)
}

// over returns the sum divided by a positive integer, and starts a new sum.
func (c *calculator) over(divisor *big.Int) *Number {
	reduced := c.reduced
	c.reduced = 0
	if c.num.Sign() == 0 {
		return zero
	}
	x := &Number{new(big.Int).Set(&c.num), c.mul(new(big.Int), &c.den, divisor), reduced}
	c.num.SetUint64(0)
	if bits := x.den.BitLen(); bits <= 64 || bits > 2*reduced {
		if common := c.gcd(&c.a, x.num, x.den); common.Cmp(unit) != 0 {
			x.num.Quo(x.num, common)
			x.den.Quo(x.den, common)
		}
		x.reduced = x.den.BitLen()
	}
	return x
}

func (c *calculator) compare(x, y *Number) int {
	if x.den.Cmp(y.den) == 0 {
		return x.num.Cmp(y.num)
	}
	if x.words() > 16 {
		if a, b := x.float(), y.float(); math.Abs(a-b) > 1e-12*math.Abs(a)+1e-300 {
			return int(math.Copysign(1, a-b))
		}
	}
	return c.mul(&c.a, x.num, y.den).Cmp(c.mul(&c.b, y.num, x.den))
}

// vector holds rationals over a common denominator. Its numerators may be shared.
type vector struct {
	nums []*big.Int
	den  *big.Int
}

// common brings numbers to one denominator.
func (c *calculator) common(xs []*Number) vector {
	v := vector{make([]*big.Int, len(xs)), big.NewInt(1)}
	for _, x := range xs {
		if x.den.Cmp(unit) != 0 && x.den.Cmp(v.den) != 0 {
			c.mul(v.den, v.den, c.b.Quo(x.den, c.gcd(&c.a, v.den, x.den)))
		}
	}
	for i, x := range xs {
		if v.nums[i] = x.num; x.num.Sign() != 0 && x.den.Cmp(v.den) != 0 {
			v.nums[i] = c.mul(new(big.Int), x.num, c.a.Quo(v.den, x.den))
		}
	}
	return v
}

// numbers returns the entries of a vector, without the factor that all have in common, and their size.
func (c *calculator) numbers(v vector) (xs []*Number, words int) {
	common := new(big.Int).Set(v.den)
	for _, num := range v.nums {
		if common.Cmp(unit) == 0 {
			break
		}
		c.gcd(common, common, num)
	}
	den, made := new(big.Int).Quo(v.den, common), map[*big.Int]*Number{}
	for _, num := range v.nums {
		x := made[num]
		if x == nil {
			x = &Number{num, den, den.BitLen()}
			if common.Cmp(unit) != 0 {
				x.num = new(big.Int).Quo(num, common)
			}
			made[num], words = x, words+len(num.Bits())
		}
		xs = append(xs, x)
	}
	return xs, words
}
