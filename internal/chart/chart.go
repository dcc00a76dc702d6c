// Package chart draws line, scatter and cactus plots as SVG or PNG.
//
// A Chart is plain data, so that callers need not know the plotting library.
// Points that an axis cannot show (not finite, or not positive on a logarithmic
// axis) are left out rather than refused: a result may well be 0 or Infinity.
package chart

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Kind says how the points of a series are drawn.
type Kind uint8

// The kinds of chart.
const (
	Lines   Kind = iota // joined in the order given, with a gap where a point is left out
	Scatter             // on their own
)

// Chart is a plot with its axes and legend.
type Chart struct {
	Kind   Kind
	Title  string
	X, Y   Axis
	Series []Series
	// Diagonal gives both axes the same range and draws the line y = x.
	Diagonal bool
}

// Axis is the label and the scale of an axis. Its range follows from the points.
type Axis struct {
	Label string
	Log   bool
	Whole bool // it counts, so only whole numbers get a tick
}

// Series is a sequence of points with one colour. It is in the legend if it has a name.
type Series struct {
	Name   string
	Points []Point
}

// Point is a point of a series.
type Point struct{ X, Y float64 }

// Cactus returns the series of a cactus plot: the n-th smallest cost against n.
func Cactus(name string, costs []float64) Series {
	s := Series{Name: name}
	for i, cost := range slices.Sorted(slices.Values(costs)) {
		s.Points = append(s.Points, Point{float64(i + 1), cost})
	}
	return s
}

// Format is an image format.
type Format uint8

// The formats.
const (
	SVG Format = iota
	PNG
)

// FormatOf returns the format that a file's extension names.
func FormatOf(path string) (Format, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".svg":
		return SVG, nil
	case ".png":
		return PNG, nil
	}
	return 0, fmt.Errorf("cannot draw a plot as %q: the name must end in .svg or .png", path)
}

const (
	plotWidth  = 440 // in points, without the legend
	plotHeight = 320
	pngDPI     = 144
)

// Write draws the chart. The image grows with the legend, which stands beside the plot.
func (c Chart) Write(w io.Writer, format Format) error {
	p, legend := c.plot()
	box := legend.Rectangle(draw.Canvas{}).Size()
	box.X *= 1.25 // a viewer that lacks the font substitutes a wider one
	width, height := plotWidth+box.X+3*margin, max(plotHeight, box.Y+2*margin)

	var image vg.CanvasWriterTo
	if format == PNG {
		image = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(pngDPI))}
	} else {
		image = vgsvg.New(width, height)
	}
	canvas := draw.New(image)
	canvas.SetColor(p.BackgroundColor)
	canvas.Fill(canvas.Path())
	canvas = draw.Crop(canvas, margin, -margin, margin, -margin)
	p.Draw(draw.Crop(canvas, 0, -box.X-margin, 0, 0))
	legend.Draw(draw.Crop(canvas, plotWidth+margin, 0, 0, 0))
	_, err := image.WriteTo(w)
	return err
}
