package refract_test

import (
	"context"
	"errors"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"io/fs"
	"math"
	"math/big"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract"
)

// ruin is a fair walk that ends at 0 or at 4. From x it ends at 4 with probability x/4.
const ruin = `dtmc
const int start;
module walk
  x : [0..4] init start;
  [] x>0 & x<4 -> 1/2 : (x'=x-1) + 1/2 : (x'=x+1);
endmodule
rewards true : 1; endrewards`

// decay leaves its first state at rate 1.
const decay = `ctmc module m gone : bool; [] !gone -> 1 : (gone'=true); endmodule`

func fromOne(options refract.Options) refract.Options {
	options.Constants = refract.Constants{"start": 1}
	return options
}

func tryBuild(t *testing.T, text string, options refract.Options) (*refract.Checker, error) {
	model, err := refract.ParseModel("m.pm", text)
	if err != nil {
		return nil, err
	}
	c, err := model.Build(t.Context(), options)
	t.Cleanup(func() { require.NoError(t, c.Close()) })
	return c, err
}

func build(t *testing.T, text string, options refract.Options) *refract.Checker {
	c, err := tryBuild(t, text, options)
	require.NoError(t, err)
	return c
}

func property(t *testing.T, text string) refract.Property {
	p, err := refract.ParseProperty(text)
	require.NoError(t, err)
	return p
}

func check(t *testing.T, c *refract.Checker, text string) refract.Result {
	result, err := c.Check(t.Context(), property(t, text))
	require.NoError(t, err)
	return result
}

func requireEncloses(t *testing.T, want, epsilon float64, value refract.Value) {
	t.Helper()
	require.IsType(t, refract.Interval{}, value)
	v := value.(refract.Interval)
	require.True(t, v.Low <= min(want, v.Value) && max(want, v.Value) <= v.High, "%v for %v", v, want)
	require.InEpsilon(t, want, v.Value, epsilon)
}

func TestEachTypeOfValue(t *testing.T) {
	inf := math.Inf(1)
	for _, options := range []refract.Options{{}, {Engine: refract.Sparse}, {Engine: refract.Hybrid}, {Engine: refract.MTBDD}, {Exact: true}} {
		options.Epsilon = 1e-9
		c := build(t, ruin, fromOne(options))
		quarters := func(n int64, value refract.Value) {
			if options.Exact {
				require.Zero(t, big.NewRat(n, 4).Cmp(value.(refract.Fraction).Rat))
			} else {
				requireEncloses(t, float64(n)/4, 1e-9, value)
			}
		}
		quarters(1, check(t, c, "P=? [ F x=4 ]").Value)
		ends := check(t, c, "filter(range, P=? [ F x=4 ], x>0 & x<4)").Value.(refract.Range)
		quarters(1, ends.Min)
		quarters(3, ends.Max)
		require.Equal(t, refract.Bool(true), check(t, c, "P>=1/4 [ F x=4 ]").Value)
		require.Equal(t, refract.Bool(false), check(t, c, "P>1/4 [ F x=4 ]").Value)
		require.EqualValues(t, 3, check(t, c, "filter(count, x>1)").Value.(refract.Int).Int64())
		require.EqualValues(t, -6, check(t, c, "x-7").Value.(refract.Int).Int64())
		never := check(t, c, "R=? [ F x=4 ]")
		require.Equal(t, refract.Interval{Value: inf, Low: inf, High: inf}, never.Value)
		require.Equal(t, "Infinity", never.Text)
	}
}

func TestSizeWarningsAndLog(t *testing.T) {
	var log strings.Builder
	c := build(t, ruin, fromOne(refract.Options{Log: &log}))
	c.Size().States.SetInt64(0) // the caller's own copy
	want := refract.Size{States: big.NewInt(5), Initial: big.NewInt(1), Transitions: big.NewInt(8), Choices: big.NewInt(5)}
	require.Equal(t, want, check(t, c, "filter(print, 100+x, x=3)").Size)
	require.Contains(t, log.String(), "=103")
	require.NoError(t, c.Close())
	require.Equal(t, want, c.Size())
	require.Equal(t, []refract.Diagnostic{{Message: "Deadlocks detected and fixed in 2 states"}}, c.Warnings())
}

func TestFairness(t *testing.T) {
	const idler = `mdp module m done : bool; [] true -> true; [] true -> (done'=true); endmodule`
	for _, fair := range []bool{false, true} {
		require.Equal(t, refract.Bool(fair), check(t, build(t, idler, refract.Options{Fair: fair}), "P>=1 [ F done ]").Value)
	}
}

func TestTimedAutomaton(t *testing.T) {
	c := build(t, `pta module m done : bool; x : clock;
		invariant !done => x<=3 endinvariant
		[] !done & x>=2 -> 1/2 : (done'=true) + 1/2 : (x'=0);
		endmodule`, refract.Options{})
	require.Zero(t, c.Size().States.Sign())
	for text, want := range map[string]float64{"Pmax=? [ F<=6 done ]": 0.875, "Pmin=? [ F<=6 done ]": 0.75} {
		result := check(t, c, text)
		requireEncloses(t, want, 1e-6, result.Value)
		require.Positive(t, result.Size.States.Sign())
	}
}

func TestImport(t *testing.T) {
	base := filepath.Join(t.TempDir(), "m")
	write := func(extension, text string) { require.NoError(t, os.WriteFile(base+extension, []byte(text), 0o600)) }
	write(".tra", "3 4\n0 1 0.125\n0 2 0.375\n1 1 1\n2 2 1\n")
	write(".lab", "0=\"init\" 1=\"goal\"\n0: 0\n1: 1\n")
	for kind, warnings := range map[refract.ModelType]int{"": 1, refract.CTMC: 0} {
		c, err := refract.Import(t.Context(), refract.Options{Type: kind}, base+".all")
		require.NoError(t, err)
		requireEncloses(t, 0.25, 1e-6, check(t, c, `P=? [ F "goal" ]`).Value)
		require.Len(t, c.Warnings(), warnings)
		for _, warning := range c.Warnings() {
			require.Equal(t, base+".tra", warning.File)
			require.Equal(t, 2, warning.Start.Line)
		}
		require.NoError(t, c.Close())
	}

	write(".tra", "2 1\n0 1 oops\n")
	_, err := refract.Import(t.Context(), refract.Options{}, base+".tra")
	var d *refract.Diagnostic
	require.ErrorAs(t, err, &d)
	require.Equal(t, refract.Position{Line: 2, Column: 5}, d.Start)
	_, err = refract.Import(t.Context(), refract.Options{}, base+".tra,txt")
	require.ErrorContains(t, err, `the extension ".txt"`)
}

func TestDiagnosticsSpanTheirToken(t *testing.T) {
	for text, want := range map[string][3]int{ // line, first column, end column
		"dtmc\r\nmodule endmodule":  {2, 8, 17},
		"dtmc module m § endmodule": {1, 15, 16},
		"dtmc module m":             {1, 14, 14},
		"dtmc module m x : bool;\n[] nothing -> true; endmodule":    {2, 4, 11},
		"dtmc module m x : [0..1];\n[] true -> (x'=x+1); endmodule": {2, 13, 14},
	} {
		_, err := tryBuild(t, text, refract.Options{})
		var d *refract.Diagnostic
		require.ErrorAs(t, err, &d, text)
		require.Equal(t, "m.pm", d.File)
		require.Equal(t, [2]refract.Position{{Line: want[0], Column: want[1]}, {Line: want[0], Column: want[2]}}, [2]refract.Position{d.Start, d.End}, "%v", err)
		require.Equal(t, err.Error(), d.Error())
	}
}

func TestUnprovedResultHasItsBounds(t *testing.T) {
	_, err := build(t, decay, refract.Options{Epsilon: 1e-18}).Check(t.Context(), property(t, "P=? [ F<=1 gone ]"))
	var unproved *refract.UnprovedError
	require.ErrorAs(t, err, &unproved)
	require.LessOrEqual(t, unproved.Low, 1-1/math.E)
	require.GreaterOrEqual(t, unproved.High, 1-1/math.E)
}

type writerFunc func()

func (f writerFunc) Write(data []byte) (int, error) {
	f()
	return len(data), nil
}

func TestCheckerOutlivesAStoppedCheck(t *testing.T) {
	onNote := func() {}
	c := build(t, ruin, fromOne(refract.Options{Log: writerFunc(func() { onNote() })}))
	ctx, cancel := context.WithCancelCause(t.Context())
	onNote = func() { cancel(errors.New("enough")) }
	for range 2 { // stopped on its way, and then before its start
		_, err := c.Check(ctx, property(t, "P>=1/4 [ F x=4 ]"))
		require.ErrorIs(t, err, context.Canceled)
	}
	require.Equal(t, refract.Bool(true), check(t, c, "P>=1/4 [ F x=4 ]").Value)
}

func TestPanicBecomesAnErrorThatStays(t *testing.T) {
	onNote := func() {}
	model, err := refract.ParseModel("m.pm", ruin)
	require.NoError(t, err)
	c, err := model.Build(t.Context(), fromOne(refract.Options{Log: writerFunc(func() { onNote() })}))
	require.NoError(t, err)
	onNote = func() { panic("broken") }
	for _, text := range []string{"filter(print, x)", "true"} {
		_, err = c.Check(t.Context(), property(t, text))
		require.ErrorIs(t, err, refract.ErrInternal)
	}
	require.NoError(t, c.Close())
}

func TestOutOfMemory(t *testing.T) {
	_, err := tryBuild(t, `dtmc module m x : [1..5000] init 1; y : [1..5000] init 1;
		[] true -> 1/2 : (x'=mod(x*y+7, 4999)+1) + 1/2 : (y'=mod(x*x+y, 4993)+1); endmodule`,
		refract.Options{Engine: refract.MTBDD, MaxMemory: 1 << 20})
	require.ErrorIs(t, err, refract.ErrOutOfMemory)
}

func TestBadSettingsAreRefused(t *testing.T) {
	for want, options := range map[string]refract.Options{
		"Options.Epsilon":      fromOne(refract.Options{Epsilon: math.NaN()}),
		"Options.MaxMemory":    fromOne(refract.Options{MaxMemory: -1}),
		"Options.Engine":       fromOne(refract.Options{Engine: "steam"}),
		"Options.Type":         fromOne(refract.Options{Type: "game"}),
		"start is undefined":   {},
		`did you mean "start"`: {Constants: refract.Constants{"starz": 1}},
		"start:1:":             {Constants: refract.Constants{"start": []int{1}}},
	} {
		c, err := tryBuild(t, ruin, options)
		require.ErrorContains(t, err, want)
		require.Nil(t, c)
	}
	c := build(t, ruin, fromOne(refract.Options{}))
	p := property(t, "const int k; const int one = 1; x+k+one")
	for name, want := range map[string]string{"one": "cannot set one", "start": `no constant "start"`} {
		_, err := c.Check(t.Context(), p.With(refract.Constants{"k": 1}).With(refract.Constants{name: 2}))
		require.ErrorContains(t, err, want)
	}
	_, err := c.Check(t.Context(), p)
	require.ErrorContains(t, err, "k is undefined")
}

func TestMisuseIsAnError(t *testing.T) {
	ctx, p := t.Context(), property(t, "true")
	second := func(_ any, err error) error { return err }
	c := build(t, decay, refract.Options{})
	for _, err := range []error{
		second((*refract.Model)(nil).Build(ctx, refract.Options{})),
		second(new(refract.Model).Build(ctx, refract.Options{})),
		second(refract.Import(ctx, refract.Options{})),
		second(refract.ParseProperty("")),
		second(refract.ParseProperty("true; false")),
		second(c.Check(ctx, refract.Property{}.With(nil))),
		second(c.Check(nil, p)), //nolint:staticcheck // the misuse under test
	} {
		require.Error(t, err)
		require.NotErrorIs(t, err, refract.ErrInternal)
	}
	require.ErrorIs(t, second(refract.ReadModel("absent.pm")), fs.ErrNotExist)
	require.Empty(t, refract.Property{}.Name()+refract.Property{}.String())
	require.NoError(t, c.Close())
	for _, c := range []*refract.Checker{nil, {}, c} {
		require.ErrorIs(t, second(c.Check(ctx, p)), refract.ErrClosed)
		require.NotNil(t, c.Size().States)
		require.LessOrEqual(t, len(c.Warnings()), 1)
		require.NoError(t, c.Close())
	}
}

func TestChecksAndCloseMayOverlap(t *testing.T) {
	c, p := build(t, ruin, fromOne(refract.Options{})), property(t, "P>0.2 [ F x=4 ]")
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			if result, err := c.Check(t.Context(), p); !errors.Is(err, refract.ErrClosed) {
				assert.Equal(t, refract.Bool(true), result.Value, "%v", err)
			}
			if i == 4 {
				assert.NoError(t, c.Close())
			}
		})
	}
	group.Wait()
}

func TestAPINamesNoInternalType(t *testing.T) {
	api, err := importer.ForCompiler(token.NewFileSet(), "gc", exportData(t)).Import("github.com/refract-mc/refract")
	require.NoError(t, err)
	require.NotNil(t, api.Scope().Lookup("Checker"))
	inspect := func(o types.Object) {
		if o.Exported() {
			require.NotContains(t, o.Type().String(), "/internal/", o.Name())
		}
	}
	for _, name := range api.Scope().Names() {
		o := api.Scope().Lookup(name)
		if !o.Exported() {
			continue
		}
		inspect(o)
		for method := range types.NewMethodSet(types.NewPointer(o.Type())).Methods() {
			inspect(method.Obj())
		}
		if s, ok := o.Type().Underlying().(*types.Struct); ok {
			for field := range s.Fields() {
				inspect(field)
			}
		}
	}
}

// exportData finds what the compiler has recorded about a package.
func exportData(t *testing.T) importer.Lookup {
	return func(path string) (io.ReadCloser, error) {
		file, err := exec.CommandContext(t.Context(), "go", "list", "-export", "-f", "{{.Export}}", path).Output()
		require.NoError(t, err)
		return os.Open(strings.TrimSpace(string(file)))
	}
}
