package sim

import (
	"cmp"
	"errors"
	"fmt"
	"math"
)

// minRewardSamples is how many samples the test of a reward takes before it trusts their variance.
const minRewardSamples = 100

// test is Wald's sequential probability ratio test of "threshold + width" against "threshold - width".
// Rewards are taken to be normally distributed.
func test(s *sampler, probability bool, q threshold, options Options) (*Result, error) {
	if options.Samples > 0 {
		return nil, errors.New("the method sprt chooses the number of samples itself")
	}
	threshold, width := q.Threshold.Float, DefaultWidth
	if probability {
		width = min(width, threshold/2, (1-threshold)/2)
	}
	width = cmp.Or(options.Width, width)
	r := &Result{Low: threshold - width, High: threshold + width, Alpha: cmp.Or(options.Alpha, DefaultAlpha)}
	if probability && (r.Low <= 0 || r.High >= 1) {
		return nil, fmt.Errorf("the region of indifference [%.6g, %.6g] must lie strictly between 0 and 1", r.Low, r.High)
	}
	success, failure := math.Log(r.High/r.Low), math.Log((1-r.High)/(1-r.Low))
	var total summary
	var evidence float64 // the logarithm of the likelihood ratio
	// Ville's inequality bounds each error by alpha at this level, whatever the overshoot.
	for enough := -math.Log(r.Alpha); math.Abs(evidence) < enough; {
		value, err := s.draw(maxBatch)
		if err != nil {
			return nil, err
		}
		switch total.add(value); {
		case probability:
			evidence = total.sum*success + (total.n-total.sum)*failure
		case total.infinite():
			evidence = total.sum
		case total.n < minRewardSamples:
		case total.squares == 0:
			r.Estimate = value
			r.Verdict, err = q.decide(value, value, s.stats)
			return r, err
		default:
			evidence = 2 * width * total.n * (total.mean() - threshold) / total.variance()
		}
	}
	accepted := r.Low
	if evidence > 0 {
		accepted = r.High
	}
	r.Estimate, r.Verdict = total.mean(), new(q.meets(accepted))
	return r, nil
}
