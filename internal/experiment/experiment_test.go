package experiment

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/chart"
)

func TestRanges(t *testing.T) {
	for spec, want := range map[string]string{
		"5": "5", "true": "true", "1:3": "1 2 3", "-2:2:3": "-2 0 2", "0:0.1:0.3": "0 0.1 0.2 0.3",
		"0:1/3:1": "0 1/3 2/3 1", "1e-5:1e-5:2e-5": "1.0E-5 2.0E-5", "010:011": "10 11",
	} {
		axes, err := ParseAxes(nil, " x = "+spec)
		require.NoError(t, err)
		require.Equal(t, []Axis{{"x", strings.Fields(want)}}, axes)
	}
	for _, bad := range []string{"x", "=1", "x=", "x=1,x=2", "x=1:0:2", "x=2:1", "x=a:b", "x=1:2:3:4", "x=0:1e9", "x=0:1e999999999", "x=0:1/0"} {
		_, err := ParseAxes(nil, bad)
		require.Error(t, err, bad)
	}
}

func TestGridVariesTheLastConstantFastest(t *testing.T) {
	axes, err := ParseAxes(nil, "a=1:2,b=7,c=1:3")
	require.NoError(t, err)
	grid := Grid(axes)
	require.Equal(t, 6, grid.Len())
	require.Equal(t, "a=2,b=7,c=2", grid.At(4).String())
	require.Equal(t, []string{"a", "c"}, grid.Ranging())
}

func TestInOrder(t *testing.T) {
	// The first point ends only after the second has, which takes two workers.
	second := make(chan struct{})
	var got []int
	InOrder(t.Context(), 4, 2, func(_ context.Context, i int) int {
		switch i {
		case 0:
			<-second
		case 1:
			close(second)
		}
		return i
	}, func(i int) bool {
		got = append(got, i)
		return true
	})
	require.Equal(t, []int{0, 1, 2, 3}, got)

	var started atomic.Int64
	InOrder(t.Context(), 1_000_000, 2, func(context.Context, int) int64 { return started.Add(1) }, func(int64) bool { return false })
	require.Less(t, started.Load(), int64(1000))
}

func TestTextStaysText(t *testing.T) {
	table := Table{Name: "=cmd()", Ranging: []string{"x"}, Rows: []Row{
		{Point{{"x", "-1"}}, "Error: a, \"b\"\nc"}, {Point{{"x", "2"}}, "[0.0,1.0]"},
	}}
	var out strings.Builder
	Format{DataFrame, true}.Write(&out, []Table{table})
	require.Equal(t, "Property,x,Result\n'=cmd(),-1,\"Error: a, \"\"b\"\" c\"\n'=cmd(),2,\"[0.0,1.0]\"\n", out.String())

	tables, err := ReadDataFrame(strings.ReplaceAll(out.String(), "\n", " \r\n\t\r\n"))
	require.NoError(t, err)
	require.Equal(t, table.Rows[1], tables[0].Rows[1])
}

func TestDataFramesFromSpreadsheets(t *testing.T) {
	tables, err := ReadDataFrame("Property,N,Result\ra,1,0.5\r,,\r")
	require.NoError(t, err)
	require.Len(t, tables, 1)
	require.Equal(t, []Row{{Point{{"N", "1"}}, "0.5"}}, tables[0].Rows)

	_, err = ReadDataFrame("Property,N,Result,Note\na,1,0.5,7\n")
	require.ErrorContains(t, err, "line 1: expected the header")
}

func TestChartRunsAlongTheLongestRange(t *testing.T) {
	axes, err := ParseAxes(nil, "t=1:3,n=1:2")
	require.NoError(t, err)
	table := Table{Property: "p", Ranging: Grid(axes).Ranging()}
	for i := range Grid(axes).Len() {
		point := Grid(axes).At(i)
		table.Rows = append(table.Rows, Row{point, point.Value("n") + point.Value("t")})
	}
	c, omitted, err := Chart([]Table{table, {Property: "q", Rows: []Row{{nil, "1"}}}})
	require.NoError(t, err)
	require.Equal(t, []string{"q"}, omitted)
	require.Equal(t, "t", c.X.Label)
	require.Equal(t, "n=2", c.Series[1].Name)
	require.Equal(t, []chart.Point{{X: 1, Y: 21}, {X: 2, Y: 22}, {X: 3, Y: 23}}, c.Series[1].Points)
}

func FuzzParseAxes(f *testing.F) {
	f.Add("N=1:10,p=0:0.05:1,b=true,q=1/3:1/3:1")
	f.Fuzz(func(t *testing.T, text string) {
		axes, err := ParseAxes(nil, text)
		if err == nil {
			require.False(t, slices.ContainsFunc(axes, func(a Axis) bool { return len(a.Values) == 0 }))
		}
	})
}

func FuzzReadDataFrame(f *testing.F) {
	f.Add("Property,N,k,Result\na,1,0,0.5\na,2,,true\nb,,,\"Error: x\"\n")
	f.Fuzz(func(t *testing.T, text string) {
		tables, err := ReadDataFrame(text)
		if err != nil {
			return
		}
		var out strings.Builder
		Format{DataFrame, true}.Write(&out, tables)
		again, err := ReadDataFrame(out.String())
		require.NoError(t, err)
		require.Len(t, again, len(tables))
		Format{Shape: Matrix}.Write(&out, tables)
	})
}
