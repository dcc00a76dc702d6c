package sim

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"
)

// interval returns bounds that miss the expectation with probability alpha.
type interval func(s summary, alpha float64) (low, high float64)

func intervalOf(method Method, probability bool) interval {
	switch {
	case method == APMC:
		return hoeffding
	case method == CI && probability:
		return clopperPearson
	}
	return func(s summary, alpha float64) (low, high float64) {
		quantile := -distuv.UnitNormal.Quantile(alpha / 2)
		if method == CI && s.n < 1e7 { // from there on the two agree
			quantile = -distuv.StudentsT{Sigma: 1, Nu: s.n - 1}.Quantile(alpha / 2)
		}
		width := quantile * math.Sqrt(s.variance()/s.n)
		if high = s.mean() + width; probability {
			high = min(high, 1)
		}
		return max(s.mean()-width, 0), high
	}
}

func hoeffding(s summary, alpha float64) (low, high float64) {
	width := math.Sqrt(math.Log(2/alpha) / (2 * s.n))
	return max(s.mean()-width, 0), min(s.mean()+width, 1)
}

// clopperPearson keeps its confidence for every probability, however rare the event.
func clopperPearson(s summary, alpha float64) (low, high float64) {
	least := func(successes float64) float64 {
		if successes == 0 {
			return 0
		}
		return mathext.InvRegIncBeta(successes, s.n-successes+1, alpha/2)
	}
	return least(s.sum), 1 - least(s.n-s.sum)
}

// width returns how far the interval reaches from the mean.
func (bounds interval) width(s summary, alpha float64) float64 {
	low, high := bounds(s, alpha)
	return max(s.mean()-low, high-s.mean())
}

func estimate(s *sampler, bounds interval, options Options) (*Result, error) {
	var total summary
	var err error
	alpha := cmp.Or(options.Alpha, DefaultAlpha)
	switch {
	case options.Samples > 0 && options.Width > 0 && options.Alpha > 0:
		return nil, errors.New("give at most two of the number of samples, the confidence and the width: the third follows from them")
	case options.Samples == 1:
		return nil, errors.New("an interval needs at least two samples")
	case options.Samples > 0 || options.Width == 0:
		total, err = s.summarize(cmp.Or(options.Samples, DefaultSamples))
	case options.Method == APMC:
		total, err = s.summarizeAbout(math.Log(2/alpha) / (2 * options.Width * options.Width))
	default:
		return narrow(s, bounds, options.Width, alpha)
	}
	if err != nil {
		return nil, err
	}
	if options.Samples > 0 && options.Width > 0 && !total.infinite() {
		alpha = bounds.alphaFor(total, options.Width)
	}
	return bounds.result(total, alpha), nil
}

func (bounds interval) result(total summary, alpha float64) *Result {
	r := &Result{Estimate: total.mean(), Low: total.mean(), High: total.mean()}
	if !total.infinite() {
		r.Low, r.High = bounds(total, alpha)
		r.Alpha = alpha
	}
	return r
}

// maxSamples is more than a machine draws in a year.
const maxSamples = 1e15

func (s *sampler) summarizeAbout(n float64) (summary, error) {
	if n > maxSamples {
		return summary{}, fmt.Errorf("an interval that narrow needs more than %g samples", maxSamples)
	}
	return s.summarize(max(int64(math.Ceil(n)), 2))
}

// alphaFor returns the least error probability at which the interval has the given width.
func (bounds interval) alphaFor(s summary, width float64) float64 {
	low, high := 1e-15, 1.0
	for range 50 {
		if middle := math.Sqrt(low * high); bounds.width(s, middle) <= width {
			high = middle
		} else {
			low = middle
		}
	}
	return high
}

// narrow draws samples until the interval has the given width. To stop as soon as it has would
// favour the runs that underestimate the variance. So each round only plans the size of the
// next, which starts afresh, and the rounds share alpha: a half, a quarter, and so on.
func narrow(s *sampler, bounds interval, width, alpha float64) (*Result, error) {
	const spare = 1.2 // so that a further round is seldom needed
	total, err := s.summarize(DefaultSamples)
	for share := alpha / 2; err == nil; share /= 2 {
		if !total.infinite() {
			total, err = s.summarizeAbout(spare * bounds.samplesFor(total, width, share))
		}
		if err == nil && (total.infinite() || bounds.width(total, share) <= width) {
			r := bounds.result(total, share)
			if r.Alpha > 0 {
				r.Alpha = alpha
			}
			return r, nil
		}
	}
	return nil, err
}

// samplesFor returns about how many samples like those seen give an interval of the given width.
func (bounds interval) samplesFor(seen summary, width, alpha float64) float64 {
	n := 100.0
	for n <= maxSamples && bounds.width(summary{n, n * seen.mean(), (n - 1) * seen.variance()}, alpha) > width {
		n *= 1.1
	}
	return n
}
