package chart

import (
	"image/color"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	margin = 10 // in points
	// markedPoints is the most points on a line that still get a mark each.
	markedPoints = 60
)

// Okabe and Ito's colours, which colour-blind readers can tell apart. Their number
// is coprime to that of the shapes, so that 42 series all look different.
var (
	colours = [...]color.RGBA{
		{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255},
		{230, 159, 0, 255}, {86, 180, 233, 255}, {0, 0, 0, 255},
	}
	shapes = [...]draw.GlyphDrawer{
		draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.RingGlyph{}, draw.CrossGlyph{}, draw.SquareGlyph{},
	}
)

func (c Chart) plot() (*plot.Plot, plot.Legend) {
	p, legend := plot.New(), plot.NewLegend()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = drawable(c.Title), drawable(c.X.Label), drawable(c.Y.Label)
	p.Title.Padding = margin
	legend.Top, legend.Left, legend.Padding = true, true, 3
	setFont(12, &p.Title.TextStyle)
	setFont(10, &p.X.Label.TextStyle, &p.Y.Label.TextStyle, &legend.TextStyle)
	setFont(9, &p.X.Tick.Label, &p.Y.Tick.Label)

	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{Y: 225}, color.Gray{Y: 225}
	p.Add(grid)
	for i, s := range c.Series {
		thumbnail := c.addSeries(p, s, i)
		if s.Name != "" {
			legend.Add(drawable(s.Name), thumbnail...)
		}
	}

	if c.Diagonal {
		p.X.Min, p.X.Max = min(p.X.Min, p.Y.Min), max(p.X.Max, p.Y.Max)
		p.Y.Min, p.Y.Max = p.X.Min, p.X.Max
	}
	c.X.scale(&p.X)
	c.Y.scale(&p.Y)
	if c.Diagonal {
		low, high := max(p.X.Min, p.Y.Min), min(p.X.Max, p.Y.Max)
		p.Add(&plotter.Line{
			XYs:       plotter.XYs{{X: low, Y: low}, {X: high, Y: high}},
			LineStyle: draw.LineStyle{Color: color.Gray{Y: 120}, Width: 0.75, Dashes: []vg.Length{4, 3}},
		})
	}
	return p, legend
}

// drawable replaces control characters, and whatever else XML forbids.
func drawable(label string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n':
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), r == 0xFFFE, r == 0xFFFF:
			return unicode.ReplacementChar
		}
		return r
	}, label)
}

func setFont(size vg.Length, styles ...*text.Style) {
	for _, s := range styles {
		s.Font = font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
	}
}

// addSeries draws the i-th series, and returns what stands for it in the legend.
func (c Chart) addSeries(p *plot.Plot, s Series, i int) []plot.Thumbnailer {
	colour := colours[i%len(colours)]
	glyph := draw.GlyphStyle{Color: colour, Radius: 2.5, Shape: shapes[i%len(shapes)]}
	stroke := draw.LineStyle{Color: colour, Width: 1.25}
	for _, run := range c.visibleRuns(s.Points) {
		if c.Kind == Lines {
			p.Add(&plotter.Line{XYs: run, LineStyle: stroke})
		}
		if c.Kind == Scatter || len(s.Points) <= markedPoints || len(run) == 1 {
			p.Add(&plotter.Scatter{XYs: run, GlyphStyle: glyph})
		}
	}
	thumbnail := []plot.Thumbnailer{&plotter.Scatter{GlyphStyle: glyph}}
	if c.Kind == Lines {
		thumbnail = append(thumbnail, &plotter.Line{LineStyle: stroke})
	}
	return thumbnail
}

// visibleRuns splits points at those that the axes cannot show.
func (c Chart) visibleRuns(points []Point) []plotter.XYs {
	var runs []plotter.XYs
	broken := true
	for _, pt := range points {
		if !c.X.shows(pt.X) || !c.Y.shows(pt.Y) {
			broken = true
			continue
		}
		if broken {
			runs, broken = append(runs, nil), false
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], plotter.XY(pt))
	}
	return runs
}
