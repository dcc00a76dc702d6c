package syntax

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const everyConstruct = `probabilistic
const N = 2; rate r = .5; prob p; const bool on = true;
formula busy = x>0 ? func(max, x, 1) : -x^2;
label "full" = x=N;
global g : int init 1e2;
module a // a comment, with é
	x : [0..N] init 0; c : clock; b : bool;
	invariant c<=3 endinvariant
	[go] x<-1 -> p : (x'=x+1) & (b'=!b) + (1-p) : true;
	[] true -> (x'=0);
endmodule
module d = a [x=y, min=max] endmodule
system "main" (a |[go]| d / {go}) ||| "rest" {go<-stop} || e endsystem
rewards "cost" [go] true : 1; [] b : 2; x>0 : x; endrewards
init x=0 endinit`

var properties = map[string]string{
	`"a":P=?[F<=k(x|y)]`:                     `"a": P=? [ F<=k (x|y) ]`,
	`P min=?[x U[1,2]"l"{"init"}{max}{min}]`: `Pmin=? [ x U[1,2] "l" {"init"}{min}{max} ]`,
	`R{"r"}max=?[C<=floor(t)]`:               `R{"r"}max=? [ C<=floor(t) ]`,
	`R{2}<3[I=2] & R=?[S]>R=?[C]`:            `R{2}<3 [ I=2 ]&R=? [ S ]>R=? [ C ]`,
	`R=?[S>0.5[x]]`:                          `R=? [ S>0.5 [ x ] ]`,
	`A[G F x]|E[(X x) R>2 y]`:                `A [ G F x ]|E [ (X x) R>2 y ]`,
	`filter(+,LRAmax=?[x],y)`:                `filter(+, Smax=? [ x ], y)`,
	`P=?[Fsteps<=9,rew{"e"}>4 x]`:            `P=? [ F^{steps<=9,{"e"}>4} x ]`,
	`P=?[F time<=9]`:                         `P=? [ F time<=9 ]`,
	`P=?[F a|b||G c]`:                        `P=? [ F a|b || G c ]`,
	`[[*]]R{"a"}>2[C{"b"}<=3]`:               `[[*]]R{"a"}>2 [ C{"b"}<=3 ]`,
	`R=?[C{"b"}]`:                            `R=? [ C {"b"} ]`,
	`quantile(min v,Pmax>0.5[F<=v x])`:       `quantile(min v, Pmax>0.5 [ F<=v x ])`,
	`Pmax=?[F^{rew{"t"}<=100}x]`:             `Pmax=? [ F{"t"}<=100 x ]`,
	`Tmin=?[F x]`:                            `Tmin=? [ F x ]`,
	`T<=5[F T<=5]`:                           `T<=5 [ F T<=5 ]`,
}

func source(text string) *Source { return &Source{Name: "f", Text: text} }

// grouped prints an expression with parentheses around every operator.
func grouped(e *Expr) string {
	if len(e.Args) == 0 {
		return e.Text
	}
	text := "(" + e.Text
	for _, arg := range e.Args {
		text += " " + grouped(arg)
	}
	return text + ")"
}

func TestPrecedence(t *testing.T) {
	for text, want := range map[string]string{
		"a-b-c":        "(- (- a b) c)",
		"a+b*c^d^e":    "(+ a (* b (^ c (^ d e))))",
		"-a^b":         "(^ (- a) b)",
		"!a=b&c":       "(& (! (= a b)) c)",
		"a<b=c<d":      "(= (< a b) (< c d))",
		"a=>b=>c":      "(=> a (=> b c))",
		"a|b&c<=>d":    "(<=> (| a (& b c)) d)",
		"a=>b?c:d?e:f": "(? (=> a b) c (? d e f))",
	} {
		e, err := ParseExpression(source(text))
		require.NoError(t, err)
		assert.Equal(t, want, grouped(e))
	}
}

func TestPropertiesPrintAsInTheLog(t *testing.T) {
	for text, want := range properties {
		file, err := ParseProperties(source(text))
		require.NoError(t, err, text)
		require.Len(t, file.Properties, 1, text)
		assert.Equal(t, want, file.Properties[0].String())
	}
}

func TestPropertiesNeedNoSemicolonsAndKeepTheirComments(t *testing.T) {
	file, err := ParseProperties(source("\ufeff// far\r\n\r\n// near\r\n  // RESULT: 1\r\n\r\nP=? [ F x ]\r\nR=? [ C ]\r\nconst k;\r\n// last\r\nk\r\n(k)"))
	require.NoError(t, err)
	var comments [][]string
	for _, p := range file.Properties {
		comments = append(comments, p.Comments)
	}
	assert.Equal(t, [][]string{{"near", "RESULT: 1"}, nil, {"last"}, nil}, comments)
}

func TestLineEndsDoNotMatter(t *testing.T) {
	clean, err := ParseModel(source(everyConstruct))
	require.NoError(t, err)
	assert.Contains(t, clean.String(), "[go] x< -1 -> p : (x'=x+1) & (b'=!b) + (1-p) : true;")
	assert.Contains(t, clean.String(), `(a |[go]| d/{go}) ||| ("rest"{go<-stop} || e)`)
	for _, end := range []string{"\r\n", "\r", " \t\n\n"} {
		file, err := ParseModel(source("\ufeff" + strings.ReplaceAll(everyConstruct, "\n", end)))
		require.NoError(t, err)
		assert.Equal(t, clean.String(), file.String())
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeffmodul m":                         `f:1:1: expected a declaration, found "modul"; did you mean "module"?`,
		"const x = 1\r\nconst y;":               `f:1:12: expected ";", found the keyword "const"`,
		"dtmc\r\nctmc":                          "f:2:1: the model's type is already given",
		"module m F : bool; endmodule":          `expected a name, found the keyword "F"`,
		"module m x : bool;":                    "found the end of the input",
		"label \"a b\" = true;":                 "between double quotes",
		"const x = 1 # 2;":                      "unexpected character '#'",
		"pomdp":                                 "partially observable models",
		"smg":                                   "stochastic games",
		"module m [] true -> [0.1,0.2] : true;": "interval models",
		"const x = " + strings.Repeat("(", MaxNesting+1): "nesting is deeper",
		"const x = " + strings.Repeat("1+", MaxDepth+2):  "expression is deeper",
	} {
		_, err := ParseModel(source(text))
		assert.ErrorContains(t, err, want)
	}
	for text, want := range map[string]string{
		"F x":                   "must stand inside",
		"P=? [ x & F y ]":       "needs parentheses",
		"Pmaxmin=? [ F x ]":     "interval models",
		"<<1>> Pmax=? [ F x ]":  "games",
		"P [ F x ]":             "or a threshold",
		`R{"a"}/{"b"}=? [ S ]`:  "ratios",
		"P=? [ F<=P=?[F x] y ]": "expected an expression",
	} {
		_, err := ParseProperties(source(text))
		assert.ErrorContains(t, err, want)
	}
}

func TestExcerpt(t *testing.T) {
	s := source("one\r\n\té = \x1b[0m?\r\nthree")
	err := Errorf(Pos{s, strings.Index(s.Text, "=")}, "bad")
	assert.Equal(t, "f:2:4: bad", err.Error())
	assert.Equal(t, " é =  [0m?\n   ^", err.Excerpt())
	assert.Less(t, len(Errorf(Pos{source(strings.Repeat("x", 9999)), 5000}, "").Excerpt()), 300)
}

func TestSuggest(t *testing.T) {
	assert.Equal(t, "queue", Suggest("qeue", []string{"other", "queue"}))
	assert.Equal(t, "N", Suggest("n", []string{"m", "N"}))
	assert.Equal(t, "done", Suggest("dnoe", []string{"done", "init"}))
	assert.Empty(t, Suggest("x", []string{"y"}))
}

func TestReadFileRefusesAHugeFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge")
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	require.NoError(t, os.Truncate(path, MaxFileSize+1))
	_, err := ReadFile(path)
	assert.ErrorContains(t, err, "larger than the limit")
}

// requirePlaced checks that an error can be shown.
func requirePlaced(t *testing.T, err error) {
	var placed *Error
	require.ErrorAs(t, err, &placed)
	require.Contains(t, placed.Excerpt(), "^")
}

func FuzzParseModel(f *testing.F) {
	f.Add(everyConstruct)
	f.Fuzz(func(t *testing.T, text string) {
		file, err := ParseModel(source(text))
		if err != nil {
			requirePlaced(t, err)
			return
		}
		again, err := ParseModel(source(file.String()))
		require.NoError(t, err, file.String())
		require.Equal(t, file.String(), again.String())
	})
}

func FuzzParseProperties(f *testing.F) {
	for text := range properties {
		f.Add(`const double k; label "l" = k>0; ` + text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := ParseProperties(source(text))
		if err != nil {
			requirePlaced(t, err)
			return
		}
		for _, p := range file.Properties {
			require.NotEmpty(t, p.String())
		}
	})
}
