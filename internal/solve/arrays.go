package solve

import (
	"math"
	"unsafe"

	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/pages"
)

// Arrays implements Vectors on slices. It reuses those that are freed,
// so that a solver's peak memory does not depend on the garbage collector.
type Arrays struct {
	spare [][]float64
}

// New returns a zero vector.
func (a *Arrays) New(length, capacity int) []float64 {
	for i, x := range a.spare {
		if cap(x) == capacity {
			last := len(a.spare) - 1
			a.spare[i], a.spare[last] = a.spare[last], nil
			a.spare = a.spare[:last]
			x = x[:length]
			kernel.For(length, kernel.Grain, func(lo, hi int) { clear(x[lo:hi]) })
			return x
		}
	}
	return pages.Make[float64](capacity)[:length]
}

// Like returns a zero vector with the length and the capacity of x.
func (a *Arrays) Like(x []float64) []float64 { return a.New(len(x), cap(x)) }

// Free keeps vectors for reuse.
func (a *Arrays) Free(xs ...[]float64) { a.spare = append(a.spare, xs...) }

// Zip implements Vectors.
func (*Arrays) Zip(dst []float64, f func(x, y float64) float64, x, y []float64) {
	kernel.For(len(dst), kernel.Grain, func(lo, hi int) {
		dst, x, y := dst[lo:hi], x[lo:hi], y[lo:hi]
		for i := range dst {
			dst[i] = f(x[i], y[i])
		}
	})
}

// Max implements Vectors.
func (*Arrays) Max(f func(x, y float64) float64, x, y []float64) float64 {
	return kernel.Reduce(len(x), kernel.Grain, func(lo, hi int) float64 {
		greatest := math.Inf(-1)
		for i := lo; i < hi; i++ {
			if v := f(x[i], y[i]); v > greatest {
				greatest = v
			} else if math.IsNaN(v) {
				return math.Inf(1)
			}
		}
		return greatest
	}, math.Max)
}

// Same reports whether two slices start at the same element.
func Same(x, y []float64) bool { return unsafe.SliceData(x) == unsafe.SliceData(y) }

func first(x, _ float64) float64   { return x }
func negated(x, _ float64) float64 { return -x }
func plus(x, y float64) float64    { return x + y }
func minus(x, y float64) float64   { return x - y }

// floor is the least magnitude to which an error is taken to be relative.
const floor = 1e-305

// floored is the accuracy of an error that Relative has measured.
func floored(err float64) Accuracy { return Accuracy{Rel: err, Abs: err * floor} }

// Relative returns the size of x beside scale.
func Relative(x, scale float64) float64 { return math.Abs(x) / (math.Abs(scale) + floor) }
