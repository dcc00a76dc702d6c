package pinpoint

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/syntax"
	"github.com/refract-mc/refract/noise"
)

func example(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("../../../examples/pinpoint", name))
	require.NoError(t, err)
	return string(text)
}

func problemOf(t *testing.T, modelText, property string) Problem {
	t.Helper()
	m, err := syntax.ParseModel(&syntax.Source{Name: "model", Text: modelText})
	require.NoError(t, err)
	properties, err := syntax.ParseProperties(&syntax.Source{Name: "property", Text: property})
	require.NoError(t, err)
	return Problem{Model: m, Properties: properties, Selected: All(len(properties.Properties))}
}

// culprits returns the text of the sites in each minimal set.
func culprits(t *testing.T, subject Subject, dir Directory) (sets [][]string, summary *Summary) {
	t.Helper()
	summary, err := Search(t.Context(), subject, Options{Runs: 5, Workers: runtime.GOMAXPROCS(0)}, dir, func(f Finding) {
		var texts []string
		for _, s := range f.Sites {
			texts = append(texts, s.Where)
		}
		sets = append(sets, texts)
	})
	require.NoError(t, err)
	return sets, summary
}

func modelCulprits(t *testing.T, p Problem, backend noise.Backend, tolerance float64) ([][]string, *Summary) {
	t.Helper()
	subject, err := NewModel(t.Context(), p, backend, 1, tolerance)
	require.NoError(t, err)
	return culprits(t, subject, Directory(t.TempDir()))
}

func TestPlantedInstabilities(t *testing.T) {
	p := problemOf(t, example(t, "station.sm"), example(t, "station.csl"))
	for seed := range uint64(20) {
		subject, err := NewModel(t.Context(), p, noise.New(noise.MCA), seed, 1e-6)
		require.NoError(t, err)
		require.GreaterOrEqual(t, len(subject.Sites()), 100)
		sets, _ := culprits(t, subject, Directory(t.TempDir()))
		require.ElementsMatch(t, [][]string{{"1-coverage"}, {"true_time-main_clock", "true_time-spare_clock"}}, sets, "seed %d", seed)
	}
	stable := problemOf(t, example(t, "station-stable.sm"), example(t, "station.csl"))
	sets, summary := modelCulprits(t, stable, noise.New(noise.MCA), 1e-6)
	require.Empty(t, sets)
	require.Regexp(t, "at least [89] digits", summary.Rest)
}

func TestComplementOfAPower(t *testing.T) {
	const constant = `dtmc
		const double p = %s; const int n = 7; const double q = 1-pow(1-p,n);
		module m x : [0..2]; [] x=0 -> q : (x'=1) + 1-q : (x'=2); endmodule`
	all := [][]string{{"1-pow(1-p, n)"}, {"pow(1-p, n)"}, {"1-p"}}
	for _, c := range []struct {
		problem Problem
		want    [][]string
	}{
		{problemOf(t, fmt.Sprintf(constant, "1e-15"), "P=? [ F x=1 ]"), all},
		{problemOf(t, fmt.Sprintf(constant, "1e-18"), "P=? [ F x=1 ]"), all[2:]}, // 1-p is 1, and the rest is exact
		{problemOf(t, fmt.Sprintf(constant, "1e-3"), "P=? [ F x=1 ]"), nil},
		{problemOf(t, example(t, "upsets.pm"), "P=? [ F upset ]"), all},
	} {
		sets, _ := modelCulprits(t, c.problem, noise.New(noise.MCA), 1e-6)
		require.ElementsMatch(t, c.want, sets)
	}
	cancellation := noise.New(noise.Cancellation)
	cancellation.Cancelled = 1 // 1-p drops below 1, and so cancels one bit
	sets, _ := modelCulprits(t, problemOf(t, example(t, "upsets.pm"), "P=? [ F upset ]"), cancellation, 1e-6)
	require.Equal(t, all[:1], sets)
}

func TestCommonIdiomsAreStable(t *testing.T) {
	sets, _ := modelCulprits(t, problemOf(t, `dtmc
		const int N = 10;
		module m
			x : [0..N] init floor(N/2);
			[] x/N>=0.3 -> x/N : (x'=x-1) + 1-x/N : (x'=x+1);
		endmodule`, "P=? [ F<=20 x=N ]"), noise.New(noise.MCA), 1e-6)
	require.Empty(t, sets)
}

func TestSensitivityAtALowPrecision(t *testing.T) {
	backend := noise.New(noise.MCA)
	backend.Precision = 8
	sets, _ := modelCulprits(t, problemOf(t, `ctmc
		module m
			x : [0..3];
			[] x=0 -> 2*0.1 : (x'=1);
			[] x=1 -> 3e3*0.7 : (x'=2);
		endmodule
		rewards true : 0.3+0.4; endrewards`, "R=? [ F x=2 ]; P=? [ F<=1.5*3 x=2 ]"), backend, 1e-4)
	require.ElementsMatch(t, [][]string{{"2*0.1"}, {"0.3+0.4"}, {"1.5*3"}}, sets)
}

func TestCommands(t *testing.T) {
	const chain = `dtmc
		module m x : [0..3];
			[] x=0 -> (x'=1);
			[] x=0 -> (x'=2);
			[] x=0 -> 0.5 : (x'=2) + 0.5 : (x'=3);
			[] x=1 -> (x'=3);
			[] x=2 -> true;
		endmodule`
	for _, c := range []struct {
		model, property string
		lines           []int
		probability     float64
	}{
		{example(t, "link.nm"), `P<=0.01 [ F "fail" ]`, []int{10, 12, 13, 21, 23}, 0.3 * 0.3 * 0.3},
		{chain, "P<=1/3 [ F x=3 ]", []int{3, 5, 6}, 0.5},
		// The first command has a third of the probability, also when the others are left out.
		{chain, "P<=0.4 [ F x=3 ]", []int{3, 5, 6}, 0.5},
		{chain, "P<=0.2 [ x<2 U<=2 x=3 ]", []int{3, 6}, 1. / 3},
		{chain, "P<=0.5 [ F x=0 ]", nil, 1},
	} {
		found, err := FindCommands(t.Context(), problemOf(t, c.model, c.property), 2)
		require.NoError(t, err, c.property)
		var lines []int
		for _, pos := range found.Commands {
			line, _ := pos.LineColumn()
			lines = append(lines, line)
		}
		require.Equal(t, c.lines, lines, c.property)
		probability, err := strconv.ParseFloat(found.Probability, 64)
		require.NoError(t, err)
		require.InEpsilon(t, c.probability, probability, 1e-6)
	}

	found, err := FindCommands(t.Context(), problemOf(t, chain, "P<=0.6 [ F x=3 ]"), 2)
	require.NoError(t, err)
	require.Nil(t, found)
	for _, property := range []string{"P=? [ F x=3 ]", "P>=0.9 [ F x=3 ]", "P<=0.1 [ G x<3 ]", "P<=0.1 [ F P>0 [ X x=3 ] ]", "x=0"} {
		_, err := FindCommands(t.Context(), problemOf(t, chain, property), 2)
		require.ErrorContains(t, err, "needs an upper bound", property)
	}
}
