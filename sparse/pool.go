package sparse

import (
	"slices"

	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/solve"
)

// pool is a front that has come to rest, as that of a repairable system does. Its states are copied
// into a small matrix whose rows gather their mass, so that a step is a plain product in the cache.
type pool struct {
	product
	members           []uint32
	mass, next, stays []float64
	values            []float64
	gains, losses     []float64 // in one step, for each unit of mass: the value absorbed, and the mass that leaves

	start, end, tolerated float64 // it lasts until the step end, or until a step loses more mass than this
}

// advance takes step k, by a pool for as long as little mass leaves it. It returns what step does.
func (f *front) advance(k float64) float64 {
	if f.pool == nil && k >= f.nextPool {
		f.pool = f.gather()
		f.pool.start, f.pool.end, f.pool.tolerated = k, k+max(64, k/4), 8*f.lastDropped+f.threshold
	}
	if p := f.pool; p != nil {
		if lost := kernel.Dot(p.mass, p.losses); k < p.end && lost <= p.tolerated {
			f.dropped += lost
			return f.stir()
		}
		for i, s := range p.members {
			f.mass[s], f.occupied[s>>cellShift] = p.mass[i], 1
		}
		// A pool that leaked at once did not pay: the front is still moving.
		if f.pool, f.nextPool = nil, k+4; k-p.start < 16 {
			f.nextPool = k + max(32, k/2)
		}
	}
	before := f.dropped
	value := f.step()
	f.lastDropped = f.dropped - before
	return value
}

// stir is step for a pool.
func (f *front) stir() float64 {
	p := f.pool
	value := f.absorbed + kernel.Dot(p.mass, p.values)
	f.absorbed += kernel.Dot(p.mass, p.gains)
	kernel.For(len(p.mass), stateGrain, func(lo, hi int) {
		p.apply(p.next, p.mass, uint32(lo), uint32(hi))
		kernel.MulAdd(p.next[lo:hi], p.stays[lo:hi], p.mass[lo:hi], p.next[lo:hi])
	})
	p.mass, p.next = p.next, p.mass
	f.work += float64(len(p.Cols)+2*len(p.mass)) / plan.WidestFront
	return value
}

// gather empties the front into a pool.
func (f *front) gather() *pool {
	p := &pool{}
	for cell, occupied := range f.occupied {
		for s := uint32(cell) << cellShift; occupied != 0 && s < uint32(cell+1)<<cellShift; s++ {
			switch mass := f.mass[s]; {
			case mass == 0:
			case !f.job.Active.Has(s):
				f.absorbed += mass * f.values[s]
			case f.leaving(s)*solve.RateMargin > f.rate:
				if f.dropped += mass; mass >= f.threshold {
					f.needed = max(f.needed, f.leaving(s))
				}
			default:
				p.members, p.mass, p.values = append(p.members, s), append(p.mass, mass), append(p.values, f.values[s])
			}
			f.mass[s] = 0
		}
	}
	clear(f.occupied)

	n := len(p.members)
	p.next, p.stays, p.gains, p.losses = make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n)
	type link struct{ from, to, entry uint32 }
	var links []link
	starts := make([]uint32, n+2)
	for i, s := range p.members {
		p.stays[i] = 1 - f.leaving(s)/f.rate
		for entry := f.Rows[s]; entry < f.Rows[s+1]; entry++ {
			t := f.Cols[entry]
			switch j, inside := slices.BinarySearch(p.members, t); {
			case t == s:
			case inside:
				links = append(links, link{uint32(i), uint32(j), entry})
				starts[j+2]++
			case f.job.Active.Has(t):
				p.losses[i] += f.Weight(entry) / f.rate
			default:
				p.gains[i] += f.Weight(entry) / f.rate * f.values[t]
			}
		}
	}
	for j := 1; j < len(starts); j++ {
		starts[j] += starts[j-1]
	}
	incoming := f.blank(n, 0, uint32(len(links)), false)
	for _, l := range links {
		incoming.Cols[starts[l.to+1]] = l.from
		incoming.copyWeight(starts[l.to+1], f.Matrix, l.entry)
		starts[l.to+1]++
	}
	incoming.Rows = starts[:n+1]
	p.product = incoming.uniformised(f.rate, make([]float64, n))
	f.work += 8 * float64(len(links))
	return p
}
