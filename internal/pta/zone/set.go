package zone

import "slices"

// Set is a union of zones, none of which is empty.
type Set []*Zone

// SetOf returns the set of one zone.
func SetOf(z *Zone) Set { return Set(nil).With(z) }

// Subsumes reports whether one zone of the set includes z.
func (s Set) Subsumes(z *Zone) bool {
	return slices.ContainsFunc(s, func(w *Zone) bool { return w.Includes(z) })
}

// With returns the union of a set and a zone.
func (s Set) With(z *Zone) Set {
	if z == nil || s.Subsumes(z) {
		return s
	}
	kept := make(Set, 0, len(s)+1)
	for _, w := range s {
		if !z.Includes(w) {
			kept = append(kept, w)
		}
	}
	return append(kept, z)
}

// Union returns what is in either set.
func (s Set) Union(t Set) Set {
	if len(s) == 0 {
		return t
	}
	for _, z := range t {
		s = s.With(z)
	}
	return s
}

// Map returns the union of the images of the zones.
func (s Set) Map(f func(*Zone) *Zone) (image Set) {
	for _, z := range s {
		image = image.With(f(z))
	}
	return image
}

// Intersect returns what two sets share.
func (s Set) Intersect(t Set) (shared Set) {
	for _, z := range t {
		shared = shared.Union(s.Map(z.Intersect))
	}
	return shared
}

// Minus returns what is in s and not in t.
func (s Set) Minus(t Set) Set {
	s = slices.DeleteFunc(slices.Clone(s), t.Subsumes)
	for _, w := range t {
		var rest Set
		for _, z := range s {
			rest = z.appendMinus(rest, w)
		}
		s = rest
	}
	return s
}

// appendMinus cuts z along each face of w. Faces on one clock come first, since they imply many of the others.
func (z *Zone) appendMinus(pieces Set, w *Zone) Set {
	if z.Intersect(w) == nil {
		return append(pieces, z)
	}
	for x := range z.n {
		for y := x + 1; y < z.n; y++ {
			for _, face := range [...]Constraint{{x, y, w.Bound(x, y)}, {y, x, w.Bound(y, x)}} {
				if face.Bound < z.Bound(face.X, face.Y) {
					pieces, z = append(pieces, z.Where(face.Not())), z.Where(face)
				}
			}
		}
	}
	return pieces
}

// joins reports whether the union of two zones is convex: no point of their hull is beyond a face of each.
// Two constraints that each meet a zone exclude it together only by a negative cycle through both.
func (z *Zone) joins(w *Zone) bool {
	hull := func(x, y int) Bound { return max(z.Bound(x, y), w.Bound(x, y)) }
	for i, ours := range z.bounds {
		if ours >= w.bounds[i] {
			continue
		}
		a := Constraint{i / z.n, i % z.n, ours}.Not()
		for j, theirs := range w.bounds {
			if theirs >= z.bounds[j] {
				continue
			}
			b := Constraint{j / z.n, j % z.n, theirs}.Not()
			if a.Bound.plus(hull(a.Y, b.X)).plus(b.Bound).plus(hull(b.Y, a.X)) >= AtMost(0) {
				return false
			}
		}
	}
	return true
}

// Merged returns the same set, with any two zones whose union is convex made one.
func (s Set) Merged() (merged Set) {
	for _, z := range s {
		for i := 0; i < len(merged); i++ {
			if z.joins(merged[i]) {
				z, merged, i = z.Hull(merged[i]), slices.Delete(merged, i, i+1), -1
			}
		}
		merged = merged.With(z)
	}
	return merged
}

// Corridor is a set within which time may pass.
type Corridor struct {
	Set
	outside Set // only if the set is not convex
}

// NewCorridor prepares a set for delays.
func NewCorridor(s Set) Corridor {
	if s = s.Merged(); len(s) <= 1 {
		return Corridor{Set: s}
	}
	return Corridor{s, Set{All(s[0].n - 1)}.Minus(s)}
}

// Future returns where a delay that stays in the corridor leads from z, which is a part of it.
func (c Corridor) Future(z *Zone) Set { return c.delay(z, (*Zone).Future) }

// Past returns from where a delay that stays in the corridor leads to z, which is a part of it.
func (c Corridor) Past(z *Zone) Set { return c.delay(z, (*Zone).Past) }

// delay takes from the shadow of z what lies behind an obstacle. Since z is convex and meets no obstacle,
// each line of time has all of z on one side of each.
func (c Corridor) delay(z *Zone, shadow func(*Zone) *Zone) Set {
	cast := shadow(z)
	if len(c.Set) == 1 {
		return SetOf(cast.Intersect(c.Set[0]))
	}
	reached := Set{cast}
	for _, obstacle := range c.outside {
		if met := cast.Intersect(obstacle); met != nil {
			reached = reached.Minus(Set{shadow(met)})
		}
	}
	return reached.Merged()
}
