package exact

import "math/big"

// slackBits makes it unlikely that a residue looks like a fraction by chance.
const slackBits = 8

// lift solves a chain by Dixon's method. Each round solves for the residual modulo a prime, which gives
// one more digit of the solution in that base. Now and then it tries to read the digits as fractions.
// So the cost follows the size of the solution, and not that of the numbers on the way to it.
func (c *chain) lift(b []*big.Int) (x vector, err error) {
	if c.factors == nil {
		if c.factors, err = c.factorise(); err != nil {
			return x, err
		}
	}
	f, n := c.factors, len(b)
	residual := make([]big.Int, n)
	for s := range residual {
		residual[s].Set(b[s])
	}
	expansion := expansion{calculator: c.calculator, powers: []*big.Int{f.modulus}}
	var digit, term, rest big.Int
	for attempt := 1; ; {
		digits := make([]uint64, n)
		for s := range digits {
			digits[s] = f.Residue(&residual[s])
		}
		f.solve(digits)
		c.work += 2 * int64(len(f.steps))
		if expansion.digits = append(expansion.digits, digits); len(expansion.digits) == attempt {
			x, err := expansion.fractions()
			if err != nil || x.nums != nil && c.satisfied(x, b) {
				return x, err
			}
			attempt += 1 + attempt/4
		}
		for s := range residual {
			r := &residual[s]
			r.Sub(r, c.mul(&term, c.leaving[s], digit.SetUint64(digits[s])))
			for i := c.Rows[s]; i < c.Rows[s+1]; i++ {
				r.Add(r, c.mul(&term, c.weights[i], digit.SetUint64(digits[c.Cols[i]])))
			}
			c.spend(r, f.modulus)
			r.QuoRem(r, f.modulus, &rest)
		}
		if err := c.check(n * len(expansion.digits)); err != nil {
			return x, err
		}
	}
}

// expansion is a vector modulo a power of a prime.
type expansion struct {
	*calculator
	digits [][]uint64 // the least significant first
	powers []*big.Int // the prime to the power of 1, 2, 4...
}

// value returns the number that some digits of one entry make.
func (e *expansion) value(entry int, digits [][]uint64) *big.Int {
	if len(digits) == 1 {
		return new(big.Int).SetUint64(digits[0][entry])
	}
	level := 0
	for 2<<level < len(digits) {
		if level++; level == len(e.powers) {
			e.powers = append(e.powers, new(big.Int).Mul(e.powers[level-1], e.powers[level-1]))
		}
	}
	v := e.mul(new(big.Int), e.value(entry, digits[1<<level:]), e.powers[level])
	return v.Add(v, e.value(entry, digits[:1<<level]))
}

// fractions returns the non-negative vector with small numerators and a small
// denominator that has these digits. Its numerators are nil if there is none.
func (e *expansion) fractions() (vector, error) {
	power := func(count int) *big.Int { return new(big.Int).Exp(e.powers[0], big.NewInt(int64(count)), nil) }
	modulus := power(len(e.digits))
	bound := modulus.BitLen()/2 - slackBits
	// Once the denominator is known, half of the digits tell a numerator.
	half := e.digits[:min(len(e.digits)/2+1, len(e.digits))]
	halfModulus := power(len(half))
	numerator := func(entry int, digits [][]uint64, den, modulus *big.Int) *big.Int {
		e.spend(den, modulus)
		product := e.mul(new(big.Int), e.value(entry, digits), den)
		return new(big.Int).Mod(product, modulus)
	}

	nums, dens, den := make([]*big.Int, len(e.digits[0])), make([]*big.Int, len(e.digits[0])), unit
	for entry := range nums {
		num := numerator(entry, half, den, halfModulus)
		if num.BitLen() > bound {
			var factor *big.Int
			num, factor = e.reconstruct(numerator(entry, e.digits, den, modulus), modulus, bound)
			if den = new(big.Int).Mul(den, factor); den.Sign() <= 0 || den.BitLen() > bound {
				return vector{}, nil
			}
		}
		nums[entry], dens[entry] = num, den
		if err := e.check(0); err != nil {
			return vector{}, err
		}
	}
	var missing big.Int
	for entry, num := range nums {
		if dens[entry] != den {
			if entry == 0 || dens[entry] != dens[entry-1] {
				missing.Quo(den, dens[entry])
			}
			e.mul(num, num, &missing)
		}
	}
	return vector{nums, den}, nil
}

// reconstruct returns a fraction that is congruent to a residue, with a numerator of at most
// so many bits, by Euclid's algorithm. It overwrites the residue.
func (c *calculator) reconstruct(residue, modulus *big.Int, bits int) (num, den *big.Int) {
	previous, num := new(big.Int).Set(modulus), residue
	previousDen, den := new(big.Int), big.NewInt(1)
	var quotient, term big.Int
	for num.BitLen() > bits {
		c.spend(num, unit)
		quotient.QuoRem(previous, num, previous)
		previousDen.Sub(previousDen, c.mul(&term, &quotient, den))
		previous, num, previousDen, den = num, previous, den, previousDen
	}
	return num, den
}
