package model_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/model/modeltest"
	"github.com/refract-mc/refract/internal/syntax"
)

const twoVariables = "dtmc module m x : [-9..9]; y : [-9..9]; b : bool; endmodule"

func TestConstantsAreFoldedExactly(t *testing.T) {
	m := modeltest.Model(t, twoVariables)
	for text, want := range map[string]string{
		"0.1+0.2":                        "double 3/10",
		"0.1+0.2=0.3":                    "bool 1",
		"1/3=0.333333333333333333333333": "bool 0",
		"1-0.999999999999999999":         "double 1/1000000000000000000",
		"010.5":                          "double 21/2",
		"mod(-1,3)":                      "int 2",
		"round(-2.5)":                    "int -2",
		"ceil(-1/2)":                     "int 0",
		"2^52+(2^52-1)":                  "int 9007199254740991",
		"pow(4/9,-1/2)":                  "double 3/2",
		"pow(-1,1000000000001)":          "int -1",
		"floor(log(1000,10))":            "int 3",
		"ceil(log(5,2))":                 "int 3",
		"min(1/0,0.3)":                   "double 3/10",
		"max(1)":                         "int 1",
		"true ? 1 : 0.5":                 "double 1",
		"false & mod(1,0)=0":             "bool 0",
		"true ? 2 : 2^-1":                "int 2",
	} {
		e := modeltest.Property(t, m, text).Expr
		require.Equal(t, model.OpConst, e.Op, text)
		assert.Equal(t, want, fmt.Sprint(e.Type, " ", e.Value.Exact.RatString()), text)
		nearest, _ := e.Value.Exact.Float64()
		assert.Equal(t, math.Float64bits(nearest), math.Float64bits(e.Value.Float), text)
	}
	assert.True(t, math.IsInf(modeltest.Property(t, m, "-1/0").Expr.Value.Float, -1))
	assert.True(t, math.IsNaN(modeltest.Property(t, m, "0/0").Expr.Value.Float))
}

func TestFaultsOfConstants(t *testing.T) {
	m := modeltest.Model(t, twoVariables)
	for text, want := range map[string]string{
		"1+2^53":           "p:1:4: integer overflow",
		"9007199254740992": "overflow",
		"pow(9,9^9)":       "overflow",
		"2^-1":             "negative exponent",
		"mod(1,0)":         "not positive",
		"floor(1/0)":       "cannot be rounded",
		"1e400":            "out of range",
		"1e999999999":      "out of range",
	} {
		_, err := modeltest.ResolveProperty(m, text)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestExactIntegersDoNotOverflow(t *testing.T) {
	m, err := modeltest.Resolve(twoVariables, model.Settings{Exact: true})
	require.NoError(t, err)
	assert.Equal(t, "1/18446744073709551616", modeltest.Property(t, m, "1/2^64").Expr.Value.Exact.String())
	value, fault := model.NewCompiler(m.Vars).CompileExact(modeltest.Property(t, m, "mod(x^40+1,x)").Expr)(model.State{7, 0, 0})
	assert.Equal(t, model.NoFault, fault)
	assert.Equal(t, 1.0, value)
}

// randomExpr writes an expression in which floating point is exact.
func randomExpr(r *rand.Rand, boolean bool, depth int) string {
	forms := []string{"x", "y", "-2", "0", "3", "(N+N)", "(N-N)", "(N*N)", "(-N)", "mod(N,N)", "pow(N,y)", "min(N,N,N)", "max(N,N)", "(B?N:N)", "floor(N/4)", "ceil(N/4)", "round(N/2)"}
	if boolean {
		forms = []string{"b", "!b", "true", "x<2", "1<=y", "(N=N)", "(N!=N)", "(N<N)", "(N>=N)", "(B&B)", "(B|B)", "(B=>B)", "(B<=>B)", "(!B)"}
	}
	if depth == 0 {
		forms = forms[:5]
	}
	text := ""
	for _, c := range forms[r.IntN(len(forms))] {
		if c == 'N' || c == 'B' {
			text += "(" + randomExpr(r, c == 'B', depth-1) + ")"
		} else {
			text += string(c)
		}
	}
	return text
}

func TestEvaluatorsAgree(t *testing.T) {
	m, r := modeltest.Model(t, twoVariables), rand.New(rand.NewPCG(1, 2))
	for i := range 3000 {
		text := randomExpr(r, i%2 == 0, 3)
		p, err := modeltest.ResolveProperty(m, text)
		if err != nil {
			require.ErrorContains(t, err, "mod by", text)
			continue
		}
		compiled := model.NewCompiler(m.Vars).Compile(p.Expr)
		for range 5 {
			s := model.State{r.Int64N(19) - 9, r.Int64N(6) - 1, r.Int64N(2)}
			fast, fault := compiled(s)
			slow, err := model.Eval(p.Expr, s)
			exact, exactErr := model.EvalReal(p.Expr, s)
			if fault != model.NoFault {
				require.ErrorContains(t, err, fault.Error(), text)
				require.True(t, exactErr != nil || fault == model.Overflow, text)
				continue
			}
			require.NoError(t, err, text)
			require.NoError(t, exactErr, text)
			require.Equal(t, math.Float64bits(slow), math.Float64bits(fast), text)
			fraction, fault := model.Fraction(exact)
			require.Equal(t, model.NoFault, fault, text)
			require.Zero(t, fraction.Cmp(new(big.Rat).SetFloat64(fast)), "%s in %v", text, s)
		}
	}
}

func FuzzParseValue(f *testing.F) {
	f.Add("-1.5e3/pow(2,0.5)+log(8,2)^mod(7,4)", true)
	f.Fuzz(func(t *testing.T, text string, exact bool) {
		value, err := model.ParseValue(&syntax.Source{Text: text}, model.Double, exact)
		if err == nil && value.Exact != nil {
			nearest, _ := value.Exact.Float64()
			require.True(t, nearest == value.Float)
		}
	})
}
