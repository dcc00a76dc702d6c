package pinpoint

import (
	"math"

	"github.com/refract-mc/refract/internal/check"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

// deviation bounds the largest relative difference between the results of a run and the reference.
type deviation struct {
	least, most float64
	property    int           // the one that differs by least
	result      *check.Result // its result
	fault       *syntax.Error // set if there are no results, because noise made the model invalid
}

func compare(reference, results []*check.Result) deviation {
	var d deviation
	upper := func(r *check.Result) check.Value {
		if r.Upper != nil {
			return *r.Upper
		}
		return r.Value
	}
	for i, r := range results {
		for _, pair := range [][2]check.Value{{reference[i].Value, r.Value}, {upper(reference[i]), upper(r)}} {
			least, most := distance(pair[0], pair[1])
			if d.most = max(d.most, most); least > d.least {
				d.least, d.property, d.result = least, i, r
			}
		}
	}
	return d
}

// distance bounds the relative difference of two values, each known to lie in its interval.
func distance(reference, v check.Value) (least, most float64) {
	a, b := reference.Float, v.Float
	if size := math.Abs(a); v.Type == model.Double && size > 0 && !math.IsInf(size, 0) && !math.IsNaN(b) {
		return max(v.Low-reference.High, reference.Low-v.High, 0) / size, max(v.High-reference.Low, reference.High-v.Low) / size
	}
	if a == b || math.IsNaN(a) && math.IsNaN(b) {
		return 0, 0
	}
	return math.Inf(1), math.Inf(1)
}
