package regress

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/check"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/report"
	"github.com/refract-mc/refract/internal/space"
)

func between(low, high float64) *check.Result {
	return &check.Result{Value: check.Value{Type: model.Double, Float: low/2 + high/2, Low: low, High: high}}
}

func fraction(top, bottom int64) *check.Result {
	r := between(float64(top)/float64(bottom), float64(top)/float64(bottom))
	r.Value.Exact = big.NewRat(top, bottom)
	return r
}

func span(least, greatest *check.Result) *check.Result {
	return &check.Result{Value: least.Value, Upper: &greatest.Value}
}

func verdictOn(value string, result *check.Result) report.Verdict {
	verdict, _ := Judge([]string{"RESULT: " + value}, Scope{Exact: result.Value.Exact != nil}, result, nil)
	return verdict
}

// recorded returns what --update writes for the results of several runs, or "".
func recorded(results ...*check.Result) string {
	var outcomes []*Outcome
	for _, result := range results {
		record := new(report.Record)
		record.SetResult(result, space.Options{Exact: result.Value.Exact != nil}, true)
		outcomes = append(outcomes, &Outcome{Verdict: report.Fail, Record: record})
	}
	return consensus(outcomes)
}

func TestOnlyRecordedCommentsLoseTheTolerance(t *testing.T) {
	worse := between(0.9999918, 0.9999922)
	assert.Equal(t, report.Fail, verdictOn(recorded(between(0.9999997, 1)), worse))
	for _, value := range []string{"0.999999980004", "~0.999999980004", "[0.9999997,1]", "0.999999980004 (proved by induction)"} {
		assert.Equal(t, report.Pass, verdictOn(value, worse), value)
	}
	for _, value := range []string{"[1,0]", "[0,x]", "NaN", "true"} {
		assert.Equal(t, report.Fail, verdictOn(value+" (proved by refract)", worse), value)
	}
}

func TestWhatIsRecorded(t *testing.T) {
	infinite := between(math.Inf(1), math.Inf(1))
	for _, c := range []struct {
		want string
		runs []*check.Result
	}{
		{"0.5 (proved by refract)", []*check.Result{between(0.5, 0.5)}},
		{"[0.25,0.5] (proved by refract)", []*check.Result{between(0.25, 0.75), between(0, 0.5)}},
		{"1/3 (proved by refract)", []*check.Result{between(0.25, 0.5), fraction(1, 3)}},
		{"Infinity (proved by refract)", []*check.Result{infinite}},
		{"NaN", []*check.Result{between(math.NaN(), math.NaN())}},
		{"[0.25,Infinity] (proved by refract: from [0.25,0.5] to Infinity)", []*check.Result{span(between(0.25, 0.5), infinite)}},
		{"[1/3,1/2] (proved by refract: from 1/3 to 1/2)", []*check.Result{span(fraction(1, 3), fraction(1, 2))}},
		{"", []*check.Result{between(0.5, 0.5000001), between(0.5000002, 0.5000003)}},
	} {
		require.Equal(t, c.want, recorded(c.runs...))
		for _, run := range c.runs {
			assert.Equal(t, c.want != "", verdictOn(c.want, run) == report.Pass, c.want)
		}
	}
}

func TestEachEndOfARangeIsHeld(t *testing.T) {
	low, high := between(0.2499999, 0.2500001), between(0.7499999, 0.7500001)
	value := recorded(span(low, high))
	assert.Equal(t, report.Pass, verdictOn(value, span(fraction(1, 4), fraction(3, 4))))
	for _, changed := range []*check.Result{span(between(0.2500002, 0.2500003), high), span(low, between(0.7499997, 0.7499998)), low} {
		assert.Equal(t, report.Fail, verdictOn(value, changed))
	}
}

func TestARecordAdmitsItsTruthAndNothingFarther(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 500 {
		top, bottom := 1+random.Int64N(1000), 1+random.Int64N(1<<random.IntN(50))
		x, margin := float64(top)/float64(bottom), math.Ldexp(1, -20-random.IntN(25))
		around := func(x float64) *check.Result {
			return between(x*(1-margin*(0.1+random.Float64())), x*(1+margin*(0.1+random.Float64())))
		}
		for _, value := range []string{recorded(around(x)), recorded(fraction(top, bottom))} {
			require.Equal(t, report.Pass, verdictOn(value, around(x)), value)
			require.Equal(t, report.Pass, verdictOn(value, fraction(top, bottom)), value)
			require.Equal(t, report.Fail, verdictOn(value, around(x*(1+2.3*margin))), value)
			require.Equal(t, report.Fail, verdictOn(value, around(x*(1-2.3*margin))), value)
		}
	}
}
