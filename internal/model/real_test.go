package model_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/model/modeltest"
	"github.com/refract-mc/refract/internal/real"
)

// sample is an expression with its value in one state, in fractions and in plain doubles.
type sample struct {
	text   string
	exact  *big.Rat
	double float64
}

func literal(text string) sample {
	exact, _ := new(big.Rat).SetString(text)
	double, _ := exact.Float64()
	return sample{text, exact, double}
}

func floorOf(r *big.Rat) *big.Rat { return new(big.Rat).SetInt(new(big.Int).Div(r.Num(), r.Denom())) }

func randomDecimal(r *rand.Rand, s model.State, depth int) sample {
	if depth == 0 {
		if v := r.IntN(4); v < 2 {
			variable := literal(fmt.Sprint(s[v]))
			variable.text = "xy"[v : v+1]
			return variable
		}
		literals := strings.Fields("0.1 0.2 0.3 0.7 0.5 0.25 1 3 10 0.999999999999 0.30000000000000000001")
		return literal(literals[r.IntN(len(literals))])
	}
	a, b := randomDecimal(r, s, r.IntN(depth)), randomDecimal(r, s, r.IntN(depth))
	join := func(format string) string { return fmt.Sprintf(format, a.text, b.text) }
	switch op := r.IntN(9); {
	case op < 2:
		return sample{join("(%s-%s)"), new(big.Rat).Sub(a.exact, b.exact), a.double - b.double}
	case op < 4:
		return sample{join("(%s*%s)"), new(big.Rat).Mul(a.exact, b.exact), float64(a.double * b.double)}
	case op < 6 && b.exact.Sign() != 0 && math.Abs(b.double) > 1e-3:
		return sample{join("(%s/%s)"), new(big.Rat).Quo(a.exact, b.exact), a.double / b.double}
	case op == 6:
		return sample{"floor(" + a.text + ")", floorOf(a.exact), math.Floor(a.double)}
	case op == 7 && a.exact.Cmp(b.exact) > 0:
		return sample{join("max(%s,%s)"), a.exact, max(a.double, b.double)}
	}
	return sample{join("(%s+%s)"), new(big.Rat).Add(a.exact, b.exact), a.double + b.double}
}

const mixedSigns = "dtmc module m x : [0..10]; y : [-9..9]; endmodule"

func TestDecimalExpressionsHaveTheirRealValues(t *testing.T) {
	m, r := modeltest.Model(t, mixedSigns), rand.New(rand.NewPCG(3, 4))
	cleared, diverged := 0, 0
	for range 6000 {
		s := model.State{r.Int64N(11), r.Int64N(19) - 9}
		a, b, c := randomDecimal(r, s, 4), randomDecimal(r, s, 2), model.NewCompiler(m.Vars)
		e := modeltest.Property(t, m, a.text).Expr
		x, fault := c.CompileReal(e)(s)
		require.Equal(t, model.NoFault, fault, a.text)
		exact, _ := x.Rat()
		require.Equal(t, a.exact.String(), exact.String(), a.text)

		got, _ := c.Compile(e)(s)
		off := new(big.Rat).Sub(new(big.Rat).SetFloat64(got), a.exact)
		allowed := new(big.Rat).Mul(a.exact, big.NewRat(int64(c.Roundings(e)), 1<<53-model.MaxRoundings))
		require.LessOrEqual(t, off.Abs(off).Cmp(allowed.Abs(allowed)), 0, "%s in %v", a.text, s)
		require.False(t, got == 0 && math.Signbit(got), a.text)
		nearest, _ := a.exact.Float64()
		require.True(t, c.Range(e).Contains(nearest), a.text)
		require.True(t, model.Bounds(e, func(v int) real.Interval { return real.Point(float64(s[v])) }).Contains(nearest), a.text)

		if r.IntN(2) == 0 { // a tie
			b = literal(a.exact.FloatString(3))
		}
		e = modeltest.Property(t, m, a.text+"<="+b.text).Expr
		holds, _ := c.Compile(e)(s)
		require.Equal(t, a.exact.Cmp(b.exact) <= 0, holds == 1, "%s<=%s in %v", a.text, b.text, s)
		differs := 0.0
		for _, d := range model.Divergences(m, e) {
			differs, _ = c.Compile(d.Where)(s)
		}
		require.Equal(t, holds == 1 != (a.double <= b.double), differs == 1, "%s<=%s in %v", a.text, b.text, s)
		diverged += int(differs)
		if e.Op != model.OpConst && c.InDoubles(e) {
			cleared++
		}
	}
	assert.Greater(t, min(cleared, diverged), 50)
}

func TestHardWeights(t *testing.T) {
	m := modeltest.Model(t, mixedSigns)
	for text, want := range map[string]float64{
		"1-x/10-0.3":                        0,
		"1-pow(1-1e-12,x-4)":                2.999999999997e-12,
		"1-pow(2,-1/x)-(1-pow(2,-1/x))":     0,
		"log(x*x,x)":                        2,
		"pow(0.5,200*x)":                    model.LeastWeight,
		"x*1e-400":                          model.LeastWeight,
		"-1e-400":                           -model.LeastWeight,
		"x*1e-200*1e-200*1e200*1e200":       7,
		"(x-7)*0.1/0 = 1 | 0.1*x/0 > 1e300": 1,
		"1/(-0.1*(x-7))":                    math.Inf(1),
	} {
		e := modeltest.Property(t, m, text).Expr
		compiled, fault := model.NewCompiler(m.Vars).Compile(e)(model.State{7, 0})
		require.Equal(t, model.NoFault, fault, text)
		walked, err := model.Eval(e, model.State{7, 0})
		require.NoError(t, err, text)
		assert.Equal(t, [2]float64{want, want}, [2]float64{compiled, walked}, text)
	}
	e := modeltest.Property(t, m, "pow(3+2*pow(x,0.5),0.5) > 1+pow(x,0.5)").Expr
	_, fault := model.NewCompiler(m.Vars).Compile(e)(model.State{2, 0})
	assert.Equal(t, model.Undecided, fault)
	_, err := model.Eval(e, model.State{2, 0})
	assert.ErrorContains(t, err, "p:1:25: the value cannot be computed")
}

func TestTheUsualExpressionsStayInDoubles(t *testing.T) {
	m := modeltest.Model(t, mixedSigns)
	c := model.NewCompiler(m.Vars)
	for _, text := range []string{"0.3*x", "(10-x)/(x+1)*0.7+0.1", "1.5*y-x", "floor(y/3)", "x/10<=0.3", "y<2.7", "x/3=y/7", "0.1*x*y>0"} {
		e := modeltest.Property(t, m, text).Expr
		assert.True(t, c.InDoubles(e), text)
		assert.False(t, c.MayFault(e), text)
		assert.Empty(t, model.Divergences(m, e), text)
	}
	for _, text := range []string{"mod(1,x)", "pow(2,y)", "floor(1/y)", "x*9007199254740991"} {
		assert.True(t, c.MayFault(modeltest.Property(t, m, text).Expr), text)
	}
}

func TestDivergencesOfConstants(t *testing.T) {
	m := modeltest.Model(t, `dtmc const N = floor(0.3/0.1);
		module m x : [0..N];
			[] x<N -> (x'=x+1);
			[] x=1 -> (x'=0.1+0.2=0.3 ? x : 0);
		endmodule
		label "cube" = log(1000,10)=3;`)
	var found []string
	for _, d := range model.Divergences(m, modeltest.Property(t, m, "P=? [ F<=N x=1 ]").Expr) {
		line, _ := d.Pos.LineColumn()
		states := ""
		for x := range int64(4) {
			if holds, _ := model.Eval(d.Where, model.State{x}); holds != 0 {
				states += fmt.Sprint(x)
			}
		}
		found = append(found, fmt.Sprint(line, ":", states))
	}
	assert.Equal(t, []string{"2:0123", "3:2", "4:1", "6:0123", "1:0123"}, found)
}

func TestIntervalsHoldEveryValue(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	ends := []float64{math.Inf(-1), -1e300, -7, -2, -1, -0.3, 0, 1e-300, 0.1, 0.5, 1, 2, 3, 8, 1e17, math.Inf(1)}
	pick := func(whole bool) (real.Interval, float64) {
		i := r.IntN(len(ends))
		j := min(i+r.IntN(4), len(ends)-1)
		if whole {
			return real.Interval{Low: float64(i - 6), High: float64(j - 6)}, float64(i + r.IntN(j-i+1) - 6)
		}
		return real.Interval{Low: ends[i], High: ends[j]}, ends[i+r.IntN(j-i+1)]
	}
	for range 10000 {
		op, kind := model.OpFloor+model.Op(r.IntN(int(model.OpIff-model.OpFloor))), model.Double
		switch {
		case op >= model.OpEq:
			kind = model.Bool
		case op <= model.OpRound, op == model.OpMod, op == model.OpPow && r.IntN(2) == 0:
			kind = model.Int
		}
		a, x := pick(kind == model.Int && op > model.OpRound)
		b, y := pick(kind == model.Int)
		about := fmt.Sprint(op, kind, a, b, x, y)
		bounds, ok := model.ApplyInterval(op, kind, a, b)
		value, fault := model.ApplyReal(op, kind, real.FromFloat(x), real.FromFloat(y))
		if fault != model.NoFault || math.IsNaN(value.Float()) {
			require.True(t, !ok || !value.IsNaN() && bounds.High == math.Inf(1), about)
			continue
		}
		exact := value.Enclosure()
		require.True(t, bounds.Contains(value.Float()), about)
		if _, rational := value.RatWithin(5000); rational {
			require.True(t, bounds.Contains(exact.Low) && bounds.Contains(exact.High), about)
		}
		require.True(t, !ok || !a.IsPoint() || !b.IsPoint() || !exact.IsPoint() || bounds.IsPoint(), about)
	}
}

func TestRewardItemsMayCancel(t *testing.T) {
	m := modeltest.Model(t, mixedSigns+" rewards true : 0.1; x=1 : 0.2; x=1 : -0.3; [] x=1 : 2;"+strings.Repeat("x=2 : 0.1;", 3000)+" endrewards")
	r, c := m.Rewards[0], model.NewCompiler(m.Vars)
	for x, want := range []float64{0.1, 0, 300.1} {
		got, _ := c.Compile(r.StateTotal())(model.State{int64(x), 0})
		assert.Equal(t, want, got)
	}
	assert.NotNil(t, r.ActionTotal(""))
	assert.Nil(t, r.ActionTotal("other"))
}

func TestBoundsKeepWhatIsWritten(t *testing.T) {
	m := modeltest.Model(t, "ctmc module m x : bool; endmodule")
	for text, want := range map[string]string{">0.1": "1/10 +Inf true false", "<0.3": "0 3/10 false true", "[1/3,2]": "1/3 2 false false"} {
		b := modeltest.Property(t, m, "P=? [ F"+text+" x ]").Expr.Args[0].Bound
		assert.Equal(t, want, fmt.Sprint(b.Least, b.Most, b.OpenLow, b.OpenHigh))
	}
}
