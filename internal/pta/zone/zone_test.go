package zone

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// Limits are multiples of grain, so that the even points meet every region of two clocks,
// and whole delays from them every region on their way.
const grain = 6

func randomZone(random *rand.Rand) *Zone {
	z := All(2)
	for range 1 + random.IntN(3) {
		x := random.IntN(3)
		z = z.Where(Constraint{x, (x + 1 + random.IntN(2)) % 3, Below(grain*random.Int64N(5)-2*grain) + Bound(random.IntN(2))})
	}
	return z
}

func (s Set) has(x, y int64) bool {
	point := All(2).At(1, x).At(2, y)
	return point != nil && s.Subsumes(point)
}

func TestOperationsAgreeWithTheirPoints(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 150 {
		s, u := SetOf(randomZone(random)).With(randomZone(random)).With(randomZone(random)), SetOf(randomZone(random)).With(randomZone(random))
		both, minus, merged, corridor := s.Intersect(u), s.Minus(u), s.Merged(), NewCorridor(s)
		resets := []Reset{{1, grain}}
		before := s.Map(func(z *Zone) *Zone { return z.Before(resets) })
		var past, future Set
		for _, z := range both {
			past, future = past.Union(corridor.Past(z)), future.Union(corridor.Future(z))
		}
		meets := func(x, y, step int64) bool {
			for ; s.has(x, y) && x < 12*grain; x, y = x+step, y+step {
				if u.has(x, y) {
					return true
				}
			}
			return false
		}
		for x := int64(0); x < 3*grain; x += 2 {
			for y := int64(0); y < 3*grain; y += 2 {
				in, other := s.has(x, y), u.has(x, y)
				require.Equal(t,
					[]bool{in && other, in && !other, in, s.has(grain, y), meets(x, y, 1), meets(x, y, -1)},
					[]bool{both.has(x, y), minus.has(x, y), merged.has(x, y), before.has(x, y), past.has(x, y), future.has(x, y)})
			}
		}
	}
}

func TestIndexAgreesWithAScan(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var index Index[*Zone]
	var zones []*Zone
	for range 600 {
		z := randomZone(random)
		if z == nil {
			continue
		}
		crossing := slices.DeleteFunc(slices.Clone(zones), func(w *Zone) bool { return w.Includes(z) || z.Includes(w) || z.apart(w) })
		require.ElementsMatch(t, crossing, index.Crossing(z))
		above := slices.DeleteFunc(slices.Clone(zones), func(w *Zone) bool { return !w.Includes(z) || z.Includes(w) })
		least := slices.DeleteFunc(slices.Clone(above), func(w *Zone) bool {
			return slices.ContainsFunc(above, func(v *Zone) bool { return v != w && w.Includes(v) })
		})
		require.ElementsMatch(t, least, index.Above(z))
		if !slices.ContainsFunc(zones, func(w *Zone) bool { return w.Key() == z.Key() }) {
			zones = append(zones, z)
			index.Add(z, z)
		}
	}
	require.Greater(t, len(zones), 10*leafSize)
}

func TestZonesJoinIfTheyFillTheirHull(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 5000 {
		if z, w := randomZone(random), randomZone(random); z != nil && w != nil {
			require.Equal(t, len(Set{z.Hull(w)}.Minus(Set{z, w})) == 0, z.joins(w))
		}
	}
}
