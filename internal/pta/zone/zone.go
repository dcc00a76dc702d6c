// Package zone computes with sets of clock valuations in dense time.
//
// A Zone is a convex set, held as a difference-bound matrix in canonical form (Dill; Bengtsson and Yi).
// A Set is a union of zones (set.go). Both are immutable, and nil is the empty one. An Index searches many zones (index.go).
// Clocks are numbered from 1. Clock 0 is always zero, so that x<=5 is x-0<=5.
package zone

import (
	"encoding/binary"
	"math"
	"slices"
)

// Bound is an upper limit, strict or not. Bounds are ordered as the sets that they allow.
type Bound int64

// Unbounded allows everything.
const Unbounded Bound = math.MaxInt64

// Within these limits, no sum of bounds along a path through a matrix overflows.
const (
	MaxConstant = 1 << 50
	MaxClocks   = 255
)

// AtMost returns the bound "<= c".
func AtMost(c int64) Bound { return Bound(2*c + 1) }

// Below returns the bound "< c".
func Below(c int64) Bound { return Bound(2 * c) }

// Limit returns the number in a bound.
func (b Bound) Limit() int64 { return int64(b >> 1) }

// Strict reports whether the limit itself is excluded.
func (b Bound) Strict() bool { return b&1 == 0 }

func (b Bound) plus(c Bound) Bound {
	if b == Unbounded || c == Unbounded {
		return Unbounded
	}
	return b + c - (b|c)&1
}

// Constraint bounds clock X minus clock Y.
type Constraint struct {
	X, Y  int
	Bound Bound
}

// Not returns the opposite constraint.
func (c Constraint) Not() Constraint { return Constraint{c.Y, c.X, 1 - c.Bound} }

// Zone is a conjunction of constraints, each as tight as the others imply.
type Zone struct {
	n      int // the clocks, with clock 0
	bounds []Bound
}

// All returns the zone of all valuations of so many clocks.
func All(clocks int) *Zone {
	n := clocks + 1
	z := &Zone{n, slices.Repeat([]Bound{Unbounded}, n*n)}
	for x := range n {
		z.bounds[x], z.bounds[x*n+x] = AtMost(0), AtMost(0)
	}
	return z
}

// Bound returns the bound on clock x minus clock y.
func (z *Zone) Bound(x, y int) Bound { return z.bounds[x*z.n+y] }

func (z *Zone) clone() *Zone { return &Zone{z.n, slices.Clone(z.bounds)} }

func (z *Zone) row(x int) []Bound { return z.bounds[x*z.n:][:z.n] }

// Key returns a text that only equal zones share.
func (z *Zone) Key() string {
	key := make([]byte, 0, 256)
	for _, b := range z.bounds {
		if b == Unbounded {
			key = append(key, 1) // no even number is encoded so
		} else {
			key = binary.AppendVarint(key, 2*int64(b))
		}
	}
	return string(key)
}

// Includes reports whether w, which is not empty, is a subset of z.
func (z *Zone) Includes(w *Zone) bool {
	for i, b := range w.bounds {
		if b > z.bounds[i] {
			return false
		}
	}
	return true
}

func (z *Zone) excludes(c Constraint) bool { return z.Bound(c.Y, c.X).plus(c.Bound) < AtMost(0) }

// relax shortens the paths from x that can go through y, which is so far away.
func (z *Zone) relax(x, y int, distance Bound) {
	from := z.row(x)
	for j, b := range z.row(y) {
		from[j] = min(from[j], distance.plus(b))
	}
}

// tighten adds, in place, a constraint that the zone does not exclude.
func (z *Zone) tighten(c Constraint) {
	for i := range z.n {
		if distance := z.Bound(i, c.X).plus(c.Bound); distance < z.Bound(i, c.Y) {
			z.relax(i, c.Y, distance)
		}
	}
}

// Where returns the part of z that meets a constraint.
func (z *Zone) Where(c Constraint) *Zone {
	switch {
	case z == nil || z.excludes(c):
		return nil
	case z.Bound(c.X, c.Y) <= c.Bound:
		return z
	}
	z = z.clone()
	z.tighten(c)
	return z
}

// At returns the part of z in which a clock has some value.
func (z *Zone) At(x int, value int64) *Zone {
	return z.Where(Constraint{x, 0, AtMost(value)}).Where(Constraint{0, x, AtMost(-value)})
}

// apart reports whether one bound of w excludes z. That is so for most zones that are disjoint.
func (z *Zone) apart(w *Zone) bool {
	for x := range z.n {
		for y, b := range w.row(x) {
			if z.excludes(Constraint{x, y, b}) {
				return true
			}
		}
	}
	return false
}

// Intersect returns what two zones share.
func (z *Zone) Intersect(w *Zone) *Zone {
	if z == nil || w == nil {
		return nil
	}
	if w.Includes(z) {
		return z
	} else if z.Includes(w) {
		return w
	}
	if z.apart(w) {
		return nil
	}
	z = z.clone()
	for x := range z.n {
		for y, b := range w.row(x) {
			if c := (Constraint{x, y, b}); b < z.Bound(x, y) {
				if z.excludes(c) {
					return nil
				}
				z.tighten(c)
			}
		}
	}
	return z
}

// Hull returns the least zone that includes both.
func (z *Zone) Hull(w *Zone) *Zone {
	switch {
	case z == nil:
		return w
	case w == nil || z.Includes(w):
		return z
	}
	z = z.clone()
	for i, b := range w.bounds {
		z.bounds[i] = max(z.bounds[i], b)
	}
	return z
}

// Future returns the valuations to which a delay leads from z.
func (z *Zone) Future() *Zone {
	z = z.clone()
	for x := 1; x < z.n; x++ {
		z.row(x)[0] = Unbounded
	}
	return z
}

// Past returns the valuations from which a delay leads to z.
func (z *Zone) Past() *Zone {
	z = z.clone()
	for x := 1; x < z.n; x++ {
		z.bounds[x] = AtMost(0)
		for y := 1; y < z.n; y++ {
			z.bounds[x] = min(z.bounds[x], z.Bound(y, x))
		}
	}
	return z
}

// Free returns z with any value for one clock.
func (z *Zone) Free(x int) *Zone {
	if z == nil {
		return nil
	}
	z = z.clone()
	z.free(x)
	return z
}

func (z *Zone) free(x int) {
	for y := range z.n {
		if y != x {
			z.row(x)[y], z.row(y)[x] = Unbounded, z.Bound(y, 0)
		}
	}
}

// Reset gives a clock a value, which is not negative.
type Reset struct {
	Clock int
	Value int64
}

// After returns the valuations to which some resets lead from z.
func (z *Zone) After(resets []Reset) *Zone {
	for _, r := range resets {
		z = z.Free(r.Clock).At(r.Clock, r.Value)
	}
	return z
}

// Before returns the valuations from which some resets lead to z.
func (z *Zone) Before(resets []Reset) *Zone {
	for _, r := range resets {
		z = z.At(r.Clock, r.Value).Free(r.Clock)
	}
	return z
}

// Extrapolate forgets what no comparison of a clock with a number up to its ceiling can tell, so that only
// finitely many zones result (Extra+ of Behrmann, Bouyer, Larsen and Pelánek). A negative ceiling
// says that the clock is never read. That of clock 0 must be 0.
func (z *Zone) Extrapolate(ceilings []int64) *Zone {
	wide := z.clone()
	above := func(x int) bool { return z.Bound(0, x) < AtMost(-ceilings[x]) }
	for x := range z.n {
		for y, b := range z.row(x) {
			switch {
			case x == y:
			case x == 0 && above(y):
				wide.row(0)[y] = min(Below(-ceilings[y]), AtMost(0))
			case x > 0 && (b > AtMost(ceilings[x]) || above(x) || above(y)):
				wide.row(x)[y] = Unbounded
			}
		}
	}
	for y := range z.n {
		for x := range z.n {
			if distance := wide.Bound(x, y); distance != Unbounded {
				wide.relax(x, y, distance)
			}
		}
	}
	return wide
}
