package real

import (
	"maps"
	"math/big"
	"slices"
	"strings"
)

// The limits on a normal form. A number whose form would pass one is an atom itself.
const (
	maxTerms           = 64
	maxAtoms           = 64 // in one term
	maxCoefficientBits = 1 << 14
	maxExpandedPower   = 16
	maxTrialDivisor    = 1 << 8
)

// form is a number as a quotient of polynomials in atoms. An atom is a factor of a fraction, the
// logarithm of one, or a number that is not taken apart. Numbers with equal forms are equal; the
// converse holds often enough to cancel what a model's author meant to cancel.
type form struct {
	num, den polynomial
	opaque   bool // the number is its only atom
}

// polynomial holds its terms by their products of atoms. It is immutable, and nil if it is past the limits.
type polynomial map[string]term

type term struct {
	coefficient *big.Rat // not zero
	powers      []power  // in the order of their names
}

// power has a rational exponent other than 0, which is whole unless the atom is positive.
type power struct {
	name           string
	atom, exponent Number
}

var unity = polynomial{"": {coefficient: big.NewRat(1, 1)}}

func powerOf(atom, exponent Number) power {
	return power{string(atom.Key().appendTo(nil)), atom, exponent}
}

// single returns the polynomial of one term. It joins the powers of each atom, and moves the
// whole powers of integers into the coefficient.
func single(coefficient *big.Rat, powers ...power) polynomial {
	if coefficient.Sign() == 0 {
		return polynomial{}
	}
	slices.SortFunc(powers, func(a, b power) int { return strings.Compare(a.name, b.name) })
	var kept []power
	var name []byte
	for i := 0; i < len(powers); {
		p := powers[i]
		for i++; i < len(powers) && powers[i].name == p.name; i++ {
			p.exponent = p.exponent.Add(powers[i].exponent)
		}
		if p.exponent.isLazy() {
			return nil
		}
		if whole := p.exponent.Floor(); !p.atom.isLazy() {
			if factor := wholePower(p.atom.written(), whole.written().Num(), eagerBits); factor != nil {
				coefficient, p.exponent = new(big.Rat).Mul(coefficient, factor), p.exponent.Sub(whole)
			}
		}
		if p.exponent != (Number{}) {
			kept, name = append(kept, p), p.exponent.Key().appendTo(append(name, p.name...))
		}
	}
	if len(kept) > maxAtoms || bitLen(coefficient) > maxCoefficientBits {
		return nil
	}
	return polynomial{string(name): {coefficient, kept}}
}

// absorb adds q to p in place.
func (p polynomial) absorb(q polynomial) polynomial {
	if p == nil || q == nil {
		return nil
	}
	for name, t := range q {
		if known, ok := p[name]; ok {
			t.coefficient = new(big.Rat).Add(known.coefficient, t.coefficient)
		}
		p[name] = t
		if t.coefficient.Sign() == 0 {
			delete(p, name)
		}
	}
	return p
}

func (p polynomial) times(q polynomial) polynomial {
	if p == nil || q == nil || max(len(p), len(q)) > maxTerms {
		return nil
	}
	product := polynomial{}
	for _, a := range p {
		for _, b := range q {
			product = product.absorb(single(new(big.Rat).Mul(a.coefficient, b.coefficient), slices.Concat(a.powers, b.powers)...))
		}
	}
	return product
}

// ratio returns the fraction that p is of q, or nil.
func (p polynomial) ratio(q polynomial) *big.Rat {
	if len(p) == 0 {
		return new(big.Rat)
	}
	var ratio *big.Rat
	for name, t := range p {
		other, ok := q[name]
		if !ok || len(p) != len(q) {
			return nil
		}
		next := new(big.Rat).Quo(t.coefficient, other.coefficient)
		if ratio != nil && ratio.Cmp(next) != 0 {
			return nil
		}
		ratio = next
	}
	return ratio
}

func (p polynomial) number() (sum Number) {
	for _, name := range slices.Sorted(maps.Keys(p)) {
		product := FromRat(p[name].coefficient)
		for _, power := range p[name].powers {
			product = product.Mul(power.atom.Pow(power.exponent))
		}
		sum = sum.Add(product)
	}
	return sum
}

func (f form) isValid() bool {
	return f.num != nil && f.den != nil && max(len(f.num), len(f.den)) <= maxTerms
}

// constant returns the fraction that f is, or nil.
func (f form) constant() *big.Rat { return f.num.ratio(f.den) }

// number returns a number that is only for enclosing: nobody has asked for the sign of its divisor.
func (f form) number() Number {
	num, den := f.num.number(), f.den.number()
	return lazy(opQuo, num, den, num.plainSign()*den.plainSign())
}

func (f form) plus(g form) form {
	if ratio := f.den.ratio(g.den); ratio != nil && ratio.Sign() != 0 {
		return form{num: g.num.times(single(ratio)).absorb(f.num), den: f.den}
	}
	return form{num: f.num.times(g.den).absorb(g.num.times(f.den)), den: f.den.times(g.den)}
}

func (f form) times(g form) form { return form{num: f.num.times(g.num), den: f.den.times(g.den)} }

func (f form) inverse() form { return form{num: f.den, den: f.num} }

func formOfPowers(powers ...power) form {
	return form{num: single(big.NewRat(1, 1), powers...), den: unity}
}

// normalForm returns a valid form of an ordinary number.
func (x Number) normalForm() form {
	if !x.isLazy() {
		if x == (Number{}) {
			return form{num: polynomial{}, den: unity}
		}
		return form{num: polynomial{"": {coefficient: x.written()}}, den: unity}
	}
	if known := x.node.form.Load(); known != nil {
		return *known
	}
	f := x.node.expand()
	if !f.isValid() {
		f = formOfPowers(powerOf(x, one))
		f.opaque = true
	}
	x.node.form.Store(&f)
	return f
}

func (n *node) expand() form {
	switch n.op {
	case opAdd:
		return n.x.normalForm().plus(n.y.normalForm())
	case opMul:
		return n.x.normalForm().times(n.y.normalForm())
	case opQuo:
		return n.x.normalForm().times(n.y.normalForm().inverse())
	case opLn:
		return formOfLogarithm(n.x)
	case opExp, opSin, opAtan:
		return formOfPowers(powerOf(Number{node: n}, one))
	}
	exponent, den, small := n.y.Fraction()
	switch {
	case n.y.isLazy():
		return form{}
	case !n.x.isLazy():
		powers := factorise(n.x.written())
		for i := range powers {
			powers[i].exponent = powers[i].exponent.Mul(n.y)
		}
		return formOfPowers(powers...)
	case !small || den != 1 || magnitude(exponent) > maxExpandedPower:
		return formOfPowers(powerOf(n.x, n.y))
	}
	f := formOfPowers()
	for range magnitude(exponent) {
		f = f.times(n.x.normalForm())
	}
	if exponent < 0 {
		return f.inverse()
	}
	return f
}

func formOfLogarithm(x Number) form {
	switch {
	case x.is(opExp):
		return x.node.x.normalForm()
	case x.is(opPow):
		return x.node.y.normalForm().times(formOfLogarithm(x.node.x))
	case x.isLazy():
		return formOfPowers(powerOf(lazy(opLn, x, Number{}, 0), one))
	}
	sum := polynomial{}
	for _, p := range factorise(x.written()) {
		sum = sum.absorb(single(p.exponent.written(), powerOf(lazy(opLn, p.atom, Number{}, 1), one)))
	}
	return form{num: sum, den: unity}
}

// factorise writes a positive fraction as powers of small primes and of what they leave.
func factorise(r *big.Rat) (powers []power) {
	for i, part := range []*big.Int{r.Num(), r.Denom()} {
		sign := int64(1 - 2*i)
		for p := int64(2); p < maxTrialDivisor && part.BitLen() > 1 && part.BitLen() <= maxCoefficientBits; p++ {
			count := int64(0)
			for ; new(big.Int).Rem(part, big.NewInt(p)).Sign() == 0; count++ {
				part = new(big.Int).Quo(part, big.NewInt(p))
			}
			if count > 0 {
				powers = append(powers, powerOf(Int(p), Int(sign*count)))
			}
		}
		if part.BitLen() > 1 {
			powers = append(powers, powerOf(fromInt(part), Int(sign)))
		}
	}
	return powers
}
