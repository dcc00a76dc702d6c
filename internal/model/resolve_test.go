package model_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/model/modeltest"
	"github.com/refract-mc/refract/internal/syntax"
)

const threeModules = `
module p x : bool; [a] x -> true; [b] x -> true; [] x -> true; endmodule
module q = p [x=y] endmodule
module r = q [y=z, b=c] endmodule `

func TestComposition(t *testing.T) {
	for system, want := range map[string]string{
		"":                             "[]p []q []r [a]pqr [b]pq [c]r",
		"p ||| q ||| r":                "[]p []q []r [a]p [a]q [a]r [b]p [b]q [c]r",
		"(p ||| q) || r":               "[]p []q []r [a]pr [a]qr [b]p [b]q [c]r",
		"p || (q ||| r)":               "[]p []q []r [a]pq [a]pr [b]pq [c]r",
		"(p || q) |[b]| r":             "[]p []q []r [a]pq [a]r [c]r",
		"(p || q)/{a} || r":            "[]pq []p []q []r [b]pq [a]r [c]r",
		"p{a<-b,b<-a} || q || r{c<-b}": "[]p []q []r [b]pqr [a]pqr",
	} {
		if system != "" {
			system = "system " + system + " endsystem"
		}
		m := modeltest.Model(t, threeModules+system)
		var events []string
		for _, e := range m.Events {
			text := "[" + e.Action + "]"
			for _, part := range e.Parts {
				text += m.Modules[part.Module]
			}
			events = append(events, text)
		}
		assert.Equal(t, want, strings.Join(events, " "), system)
	}
}

func TestFormulasAreExpandedBeforeRenaming(t *testing.T) {
	m := modeltest.Model(t, `formula ahead = x>y+K; const K = 0; const L = K+1;
		module p x : [0..9]; [] ahead -> true; endmodule
		module q = p [x=y, y=x, K=L] endmodule`)
	guard := model.NewCompiler(nil).Compile(m.Events[1].Parts[0].Commands[0].Guard)
	for s, want := range map[[2]int64]float64{{0, 2}: 1, {0, 1}: 0, {5, 0}: 0} {
		holds, _ := guard(s[:])
		assert.Equal(t, want, holds, s)
	}
}

func TestModelErrors(t *testing.T) {
	const one = "module m x : [0..1]; endmodule "
	doubling := "formula f0 = x;"
	for i := range 40 {
		doubling += fmt.Sprintf("formula f%d = f%d+f%[2]d;", i+1, i)
	}
	for text, want := range map[string]string{
		"dtmc": "no module",
		"module m count : bool; [] cont -> true; endmodule":      `m:1:27: unknown name "cont"; did you mean "count"?`,
		"const N; const M; module m x : [0..N]; endmodule":       "-const N=...,M=...",
		"const a = b; const b = a;" + one:                        "in terms of itself",
		"formula f = f;" + one:                                   "in terms of itself",
		"formula unused = 1&x;" + one:                            `"&" cannot be applied to an int and an int`,
		"const x = 1;" + one:                                     "already declared at m:1:7",
		"const k = x;" + one:                                     "must be constant",
		"const k = 4/2;" + one:                                   "must be an int, but is a double",
		`label "init" = true;` + one:                             "already in use",
		"module m x : [2..1]; endmodule":                         "is empty",
		"module m x : [0..1] init 2; endmodule":                  "outside its range",
		"module m x : bool init true; endmodule init x endinit":  "init block",
		"module m x : bool; [] x -> (x'=x)&(x'=x); endmodule":    "assigned twice",
		"dtmc module m x : clock; endmodule":                     "only a PTA",
		"lts module m [] true -> 0.5:true + 0.5:true; endmodule": "LTS",
		one + "module n [] true -> (x'=0); endmodule":            "belongs to m",
		one + "module n = m [y=z] endmodule":                     "must rename",
		one + "module n = n [x=y] endmodule":                     "copy of itself",
		one + "rewards [a] true : 1; endrewards":                 `unknown action "a"`,
		threeModules + "system p || q endsystem":                 `"r" is missing`,
		threeModules + "system p || q || r || p endsystem":       "twice",
		one + doubling: "larger than the limit",
		"global g : bool; module m [a] g -> (g'=g); endmodule module n = m [u=v] endmodule": "both assign",
	} {
		_, err := modeltest.Resolve(text, model.Settings{})
		assert.ErrorContains(t, err, want, text)
	}
}

const rewarded = ` const N; const V = N+1; module m x : [0..3]; [] x<3 -> (x'=x+1); endmodule
	rewards "first" true : 1; endrewards rewards "second" [] true : 2; endrewards label "end" = x=3;`

func TestBounds(t *testing.T) {
	inf := math.Inf(1)
	for text, want := range map[string][2]float64{
		"dtmc F<3": {0, 2}, "dtmc F<1": {0, 0}, "dtmc F>3": {4, inf}, "dtmc F=2": {2, 2}, "dtmc G[1,2]": {1, 2},
		"ctmc F<2.5": {0, 2.5}, "ctmc F>0.5": {0.5, inf}, `ctmc F{"first"}<2`: {0, math.Nextafter(2, 0)},
	} {
		kind, path, _ := strings.Cut(text, " ")
		bound := modeltest.Property(t, modeltest.Model(t, kind+rewarded), "P=? [ "+path+" x=1 ]").Expr.Args[0].Bound
		assert.Equal(t, want, [2]float64{bound.Low, bound.High}, text)
	}
}

func TestQueries(t *testing.T) {
	mdp, dtmc := modeltest.Model(t, "mdp"+rewarded), modeltest.Model(t, "dtmc"+rewarded)
	for text, want := range map[string]model.Optimum{
		"P>=0.5 [ X true ]": model.Minimum, "P<0.5 [ X true ]": model.Maximum, "Smax=? [ x=1 ]": model.Maximum, "Tmin=? [ F x=1 ]": model.Minimum,
	} {
		assert.Equal(t, want, modeltest.Property(t, mdp, text).Expr.Query.Optimum, text)
		assert.Equal(t, model.NoOptimum, modeltest.Property(t, dtmc, text).Expr.Query.Optimum, text)
	}
	for _, text := range []string{`R{"second"}=? [ C ]`, "R{1+1}=? [ C ]"} {
		assert.Same(t, dtmc.Rewards[1], modeltest.Property(t, dtmc, text).Expr.Query.Rewards)
	}
	assert.Equal(t, model.OpNext, modeltest.Property(t, dtmc, "R=? [ X true ]").Expr.Args[0].Op)
	assert.Equal(t, model.FilterRange, modeltest.Property(t, dtmc, `P=? [ F "end" {x<2}{min}{max} ]`).Expr.Filter)
}

func TestPropertyErrors(t *testing.T) {
	m := modeltest.Model(t, "mdp"+rewarded)
	for text, want := range map[string]string{
		"P=? [ F x=1 ]":           "Pmin=? or Pmax=?",
		"P>2 [ F x=1 ]":           "not a valid threshold",
		"P>0 [ F<0 x=1 ]":         "empty",
		"P>0 [ F[2,1] x=1 ]":      "empty",
		"P>0 [ F<=0.5 x=1 ]":      "must be an int",
		"P>0 [ F<=x x=1 ]":        "must be constant",
		"P>0 [ F x ]":             "but is an int",
		`P>0 [ F "ends" ]`:        `did you mean "end"`,
		"R{3}>0 [ C ]":            "between 1 and 2",
		`R{"frst"}>0 [ C ]`:       `did you mean "first"`,
		"filter(count, x)":        "must be a bool",
		"filter(forAll, true)":    `did you mean "forall"`,
		`"a": "b"; "b": "a"`:      "in terms of itself",
		"const j; const k; V+k":   "-const N=...,k=...",
		"multi(Pmax=? [ F x=1 ])": "multi-objective",
	} {
		_, err := modeltest.ResolveProperty(m, text)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestAPropertyNeedsOnlyTheConstantsThatItUses(t *testing.T) {
	file, err := syntax.ParseProperties(&syntax.Source{Text: `const a; const double b; const c; const d = a+V;
		label "l" = x<d; "first": c; R{"first"}>b [ F "l" ]; "first"+V`})
	require.NoError(t, err)
	var needed []string
	for _, c := range model.UndefinedInProperty(file, 1) {
		needed = append(needed, c.Name.Text)
	}
	assert.Equal(t, []string{"a", "b"}, needed)

	m, err := modeltest.Resolve(rewarded, model.Settings{Constants: map[string]string{"N": "-3"}})
	require.NoError(t, err)
	p, err := model.ResolveProperty(m, file, 2, map[string]string{"c": "10"})
	require.NoError(t, err)
	assert.Equal(t, 8.0, p.Expr.Value.Float)
	_, err = model.ResolveProperty(m, file, 2, map[string]string{"c": "0.5"})
	assert.ErrorContains(t, err, "-const c:1:1: the value must be an int")
}

func FuzzResolve(f *testing.F) {
	f.Add("ctmc"+rewarded, `const k = 2; "a": R{k}=? [ C<=k ]; filter(max, "a", "end") > P=? [ x=0 U[1,2] !"init" {x=0} ]`)
	f.Add(threeModules+`formula f = x ? 1 : 2^3; system (p || q)/{a} |[b]| r{c<-b} endsystem init f>1 endinit`, "A [ G F x ] & Smin=? [ y ]>f")
	f.Fuzz(func(t *testing.T, modelText, propertyText string) {
		m, err := modeltest.Resolve(modelText, model.Settings{})
		if err == nil {
			_, err = modeltest.ResolveProperty(m, "true;"+propertyText)
		}
		if err != nil {
			var placed *syntax.Error
			require.ErrorAs(t, err, &placed)
		}
	})
}
