package sparse

import (
	"slices"

	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/solve"
)

// cone is a solve.Stepper for the value of one state after so many discrete steps. With the states in
// order of their distance from it, each step need only compute a window of them: those behind it are
// too far away to matter in the steps that remain, and those before it have not been reached by a change.
type cone struct {
	solve.Arrays
	product
	run       *solve.Run
	rounding  float64
	ends      []uint32 // ends[d] states lie within the distance d
	reads     []uint32 // the greatest column of any state up to each
	remaining float64
	changed   uint32 // the first state whose value has ever changed
	started   bool
}

// cone runs an evolution whose focus is one active state.
func (e *Engine) cone(run *solve.Run, job evolution) (solve.Accuracy, error) {
	c := &cone{run: run, remaining: job.Time}
	members, ends := e.Layers(job.Focus, nil, job.Active, nil)
	c.ends = ends[1:]

	b := newBuilder(e, job.Aim, e.Choices(job.Active), job.Rewards)
	b.known, b.keepLoops = job.X, true
	sys := b.copyOut(members, nil)
	c.product = product{Matrix: &sys.Matrix, aim: job.Aim, scales: sys.scales, rhs: sys.rhs}
	c.rounding, c.reads = sys.rounding, make([]uint32, len(members))
	x := make([]float64, len(members), len(members)+2)
	furthest := uint32(0)
	for i, s := range members {
		for _, t := range sys.Cols[sys.firstEntry(uint32(i)):sys.firstEntry(uint32(i+1))] {
			furthest = max(furthest, t)
		}
		c.reads[i], x[i] = furthest, job.X[s]
	}
	c.changed = uint32(len(members))

	// An early stop looks at the range of all values, so the extremes of the fixed ones must be there.
	if fixed := e.Diff(e.Universe(), job.Active); !e.IsEmpty(fixed) {
		high := greatest(fixed, func(s uint32) float64 { return job.X[s] })
		x = append(x, high, high-greatest(fixed, func(s uint32) float64 { return high - job.X[s] }))
	}
	job.X = x
	if limit := job.Limit; limit != nil {
		job.Limit = func() ([]float64, solve.Accuracy, error) {
			all, accuracy, err := limit()
			values := slices.Clone(x)
			for i, s := range members {
				values[i] = all[s]
			}
			return values, accuracy, err
		}
	}
	defer func() { run.Entries = 0 }()
	return solve.Transient(run, c, job, x)
}

// Step implements solve.Stepper.
func (c *cone) Step(dst, x []float64) {
	c.remaining--
	hi := int(c.ends[int(min(c.remaining, float64(len(c.ends)-1)))])
	lo := 0
	if c.started {
		lo, _ = slices.BinarySearch(c.reads, c.changed)
		lo = min(lo, int(c.changed), hi)
	}
	c.started, c.run.Entries = true, 1+int(c.firstEntry(uint32(hi))-c.firstEntry(uint32(lo)))
	kernel.For(hi-lo, stateGrain, func(from, to int) { c.apply(dst, x, uint32(lo+from), uint32(lo+to)) })
	for s := lo; s < min(hi, int(c.changed)); s++ {
		if dst[s] != x[s] {
			c.changed = uint32(s)
		}
	}
}

// Accumulate implements solve.Stepper.
func (*cone) Accumulate(sum []float64, weight float64, x []float64) { sum[0] += weight * x[0] }
func (*cone) AtFocus(x []float64) float64                           { return x[0] }
func (*cone) Rate() float64                                         { return 0 }
func (c *cone) Rounding() float64                                   { return c.rounding }
