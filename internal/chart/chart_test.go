package chart

import (
	"bytes"
	"encoding/xml"
	"image/png"
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/plot"
)

// texts returns the text that an SVG image of the chart shows.
func texts(t *testing.T, c Chart) []string {
	t.Helper()
	var b bytes.Buffer
	require.NoError(t, c.Write(&b, SVG))
	require.NotContains(t, b.String(), "NaN")
	var image struct {
		Texts []string `xml:"g>text"`
	}
	require.NoError(t, xml.Unmarshal(b.Bytes(), &image))
	return image.Texts
}

func TestLabelsStayText(t *testing.T) {
	c := Chart{Title: `P=? [F<=k "a" & b]`, X: Axis{Label: "<k>"}, Series: []Series{{"</svg>", []Point{{0, 0}, {1, 1}}}}}
	require.Subset(t, texts(t, c), []string{c.Title, "<k>", "</svg>"})
}

func TestLabelsHoldOnlyWhatXMLAllows(t *testing.T) {
	c := Chart{Title: "a\x01", X: Axis{Label: "b\xff"}, Y: Axis{Label: "c\uffff"}, Series: []Series{{"d\x1b", []Point{{0, 0}}}}}
	require.Subset(t, texts(t, c), []string{"a\ufffd", "b\ufffd", "d\ufffd"})
}

func TestAwkwardRanges(t *testing.T) {
	for _, ys := range [][]float64{
		{}, {0}, {3}, {-2, -2}, {1e-200, 3e-200}, {1, 1 + 1e-15}, {1e-299, 1e299}, {5e-324, 0},
		{math.NaN(), math.Inf(1)}, {-math.MaxFloat64, 1, math.MaxFloat64},
	} {
		for _, log := range []bool{false, true} {
			s := Series{}
			for _, y := range ys {
				s.Points = append(s.Points, Point{y, y})
			}
			c := Chart{X: Axis{Log: log}, Y: Axis{Log: log}, Series: []Series{s}, Diagonal: true}
			require.GreaterOrEqual(t, len(texts(t, c)), 2, "each axis has a tick for %v, log %v", ys, log)
		}
	}
}

func TestTicks(t *testing.T) {
	labels := func(ticks []plot.Tick) (all []string) {
		for _, tick := range ticks {
			all = append(all, tick.Label)
		}
		return all
	}
	require.Equal(t, []string{"0", "0.2", "0.4", "0.6", "0.8", "1"}, labels(linearTicks(0, 1)))
	require.Equal(t, []string{"2e-30", "4e-30", "6e-30", "8e-30", "1e-29"}, labels(linearTicks(1e-30, 1e-29)))
	require.Equal(t, []string{"0.5", "1", "2", "5"}, labels(logTicks(0.3, 7)))
}

func TestGapsAndCactus(t *testing.T) {
	s := Cactus("a", []float64{4, 0, 2})
	require.Equal(t, []Point{{1, 0}, {2, 2}, {3, 4}}, s.Points)
	runs := Chart{Y: Axis{Log: true}}.visibleRuns(append(s.Points, Point{4, math.Inf(1)}, Point{5, 1}))
	require.Len(t, runs, 2)
	require.Len(t, runs[0], 2)
}

func TestPNG(t *testing.T) {
	format, err := FormatOf("plot.PNG")
	require.NoError(t, err)
	var b bytes.Buffer
	require.NoError(t, Chart{Kind: Scatter, Series: []Series{Cactus("a", []float64{1, 2})}}.Write(&b, format))
	_, err = png.Decode(&b)
	require.NoError(t, err)
	_, err = FormatOf("plot.gif")
	require.ErrorContains(t, err, ".svg or .png")
}
