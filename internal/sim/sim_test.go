package sim

import (
	"context"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/refract-mc/refract/internal/model/modeltest"
)

// The coin is tossed until it shows heads, and then stays.
const coin = `dtmc module m tosses : int; heads : bool;
	[toss] !heads -> 0.25 : (heads'=true) + 0.75 : (tosses'=tosses+1);
	[rest] heads -> true; endmodule
	rewards [toss] true : 1; endrewards rewards [rest] true : 2; endrewards rewards heads : 1; endrewards`

// The atom decays at rate 2, into a deadlock.
const atom = `ctmc module m gone : bool; [] !gone -> 2 : (gone'=true); endmodule
	rewards !gone : 3; endrewards rewards [] true : 1; gone : 1; endrewards`

func check(t *testing.T, text, property string, options Options) (*Result, error) {
	m := modeltest.Model(t, text)
	return Check(t.Context(), m, modeltest.Property(t, m, property), options)
}

func TestIntervalsHoldTheClosedForms(t *testing.T) {
	decayed := 1 - math.Exp(-1)
	for text, properties := range map[string]map[string]float64{
		coin: {
			"P=? [ F<=2 heads ]": 1 - 0.75*0.75, "P=? [ G<2 !heads ]": 0.75, "P=? [ !(X heads) ]": 0.75,
			"P=? [ !heads U[2,3] heads ]": 0.75*0.25 + 0.75*0.75*0.25, "P=? [ F tosses=2 ]": 0.75 * 0.75,
			`P=? [ "init" W heads ]`: 0.25, "P=? [ heads R tosses<2 ]": 1 - 0.75*0.75, "P=? [ F>50 heads ]": 1,
			"R=? [ F heads ]": 4, "R=? [ C ]": 4, "R=? [ C<=2 ]": 1.75, "R{3}=? [ I=1 ]": 0.25,
			"R{2}=? [ C<=100 ]": 2 * 96, "R{2}=? [ C ]": math.Inf(1), "R=? [ F tosses=1 ]": math.Inf(1),
		},
		atom: {
			`P=? [ F<=0.5 "deadlock" ]`: decayed, "P=? [ F[0.5,9] !gone ]": 1 - decayed, "P=? [ !gone U>=0.5 gone ]": 1 - decayed,
			"R=? [ F gone ]": 1.5, "R=? [ I=0.5 ]": 3 * (1 - decayed), "R{2}=? [ C<=0.5 ]": decayed + 0.5 - decayed/2,
		},
	} {
		for property, want := range properties {
			r, err := check(t, text, property, Options{Samples: 20_000, Alpha: 1e-4, Seed: 1})
			require.NoError(t, err, property)
			assert.True(t, r.Low <= want && want <= r.High, "%s: %v is not in %+v", property, want, r)
			assert.True(t, r.Low == r.High || r.High-r.Low < 0.2*want, property)
		}
	}
}

func TestTheDefaultIntervalKeepsItsConfidenceForRareEvents(t *testing.T) {
	const n = 1000
	for _, p := range []float64{1e-6, 1e-3, 0.004, 0.3, 0.9995} {
		missed := 0.0
		for k := 0.0; k <= n; k++ {
			if low, high := clopperPearson(summary{n: n, sum: k}, 0.01); p < low || p > high {
				missed += distuv.Binomial{N: n, P: p}.Prob(k)
			}
		}
		assert.LessOrEqual(t, missed, 0.01, p)
	}
	for _, n := range []float64{1e6, 1e8, 1e10, 1e12} {
		low, high := clopperPearson(summary{n: n, sum: n / 4}, 0.01)
		assert.InEpsilon(t, 2*2.5758*math.Sqrt(0.25*0.75/n), high-low, 0.01, n)
	}
}

func TestTheThirdParameterFollowsFromTheOthers(t *testing.T) {
	for _, method := range []Method{CI, ACI, APMC} {
		r, err := check(t, coin, "P=? [ X heads ]", Options{Method: method, Width: 0.01})
		require.NoError(t, err)
		assert.InDelta(t, 0.25, r.Estimate, 0.01)
		assert.InDelta(t, 0.018, r.High-r.Low, 0.00201, method)

		r, err = check(t, coin, "P=? [ X heads ]", Options{Method: method, Width: 0.02, Samples: 2000})
		require.NoError(t, err)
		want := map[Method]float64{CI: 0.045, ACI: 0.039, APMC: 2 * math.Exp(-1.6)}[method]
		assert.InDelta(t, want, r.Alpha, 0.01, method)
	}
}

func TestThresholds(t *testing.T) {
	for property, want := range map[string]bool{"P>0.15 [ X heads ]": true, "P<=0.15 [ X heads ]": false, "P<0.4 [ X heads ]": true, "R>5 [ F heads ]": false} {
		for _, method := range []Method{AutoMethod, CI, SPRT} {
			r, err := check(t, coin, property, Options{Method: method})
			require.NoError(t, err)
			assert.Equal(t, want, *r.Verdict, "%s by %s", property, method)
		}
	}
}

func TestASeedRepeatsOnAnyNumberOfCores(t *testing.T) {
	run := func(cores int, seed uint64) *Result {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		r, err := check(t, coin, "R{2}=? [ C<=9 ]", Options{Samples: 5000, Seed: seed})
		require.NoError(t, err)
		return r
	}
	assert.Equal(t, run(1, 7), run(4, 7))
	assert.NotEqual(t, run(1, 7), run(1, 8))
}

func TestErrors(t *testing.T) {
	const counter = "dtmc module m x : int; y : [0..3]; [] true -> (x'=x+1); [] x>20000 -> (y'=y+1); endmodule"
	for property, want := range map[string]string{
		"P=? [ F x<0 ]":           "undecided after 10000 steps",
		"P=? [ F<=30000 x<0 ]":    "sets y to 4",
		"P=? [ F G x>0 ]":         "LTL",
		"P=? [ F P>0 [ X x>0 ] ]": "nested",
		"S=? [ x>0 ]":             "one P or R",
		"P>=1 [ X x>0 ]":          "within the confidence interval",
	} {
		_, err := check(t, counter, property, Options{})
		assert.ErrorContains(t, err, want, property)
	}
	_, err := check(t, "dtmc module m b : bool; endmodule init true endinit", "P=? [ F b ]", Options{})
	assert.ErrorContains(t, err, "single initial state")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	m := modeltest.Model(t, coin)
	_, err = Check(ctx, m, modeltest.Property(t, m, "P=? [ F heads ]"), Options{})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestWritePath(t *testing.T) {
	m := modeltest.Model(t, `dtmc module m x : [0..3]; b : bool;
		[up] x<2 -> (x'=x+1); [] x=2 & !b -> (b'=true); endmodule rewards [up] true : 2; b : 1; endrewards`)
	for text, want := range map[string]string{
		"2":                           "action step x b|- 0 0 false|[up] 1 1 false|[up] 2 2 false|",
		"deadlock,vars=(b),sep=comma": "action,step,b|-,0,false|m,3,true|",
		"9,snapshot=2":                "step x b|0 0 false|2 2 false|",
		"1,probs=true,rewards=true":   "action probability step x b state_reward transition_reward|- - 0 0 false 0.0 2.0|[up] 1.0 1 1 false 0.0 ?|",
	} {
		spec, err := ParsePathSpec(text)
		require.NoError(t, err)
		var out strings.Builder
		_, err = WritePath(t.Context(), &out, m, spec, Options{})
		require.NoError(t, err)
		assert.Equal(t, want, strings.ReplaceAll(out.String(), "\n", "|"))
	}
	for _, text := range []string{"", "3,deadlock", "time=-1", "3,sep=dash", "3,vars=(a", "3,repeat=2", "3,prob=true"} {
		_, err := ParsePathSpec(text)
		assert.Error(t, err, text)
	}
}

func BenchmarkPaths(b *testing.B) {
	m := modeltest.Model(b, coin)
	p := modeltest.Property(b, m, "R=? [ F heads ]")
	_, err := Check(b.Context(), m, p, Options{Samples: int64(b.N) + 1})
	require.NoError(b, err)
}

func TestBoundsAndThresholdsMeanWhatIsWritten(t *testing.T) {
	for property, want := range map[string]float64{
		"P=? [ false U>0 !gone ]": 0, "P=? [ false U>=1e-300 !gone ]": 0, "P=? [ false U>=0 !gone ]": 1, "P=? [ F>0 !gone ]": 1,
	} {
		r, err := check(t, atom, property, Options{})
		require.NoError(t, err, property)
		assert.Equal(t, want, r.Estimate, property)
	}
	const steps = `dtmc module m x : [0..9]; [] x*0.1<=0.7 -> (x'=x+1); endmodule rewards true : 0.1; endrewards rewards true : 0.25; endrewards`
	for property, want := range map[string]bool{"R{2}>=2 [ F x=8 ]": true, "R{2}<2.00000000000000000001 [ F x=8 ]": true, "R>0.81 [ F x=8 ]": false} {
		r, err := check(t, steps, property, Options{})
		require.NoError(t, err, property)
		assert.Equal(t, want, *r.Verdict, property)
	}
	_, err := check(t, steps, "R>=0.8 [ F x=8 ]", Options{}) // in doubles, the sum is less
	assert.ErrorContains(t, err, "within rounding")
}
