package bench

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"

	"github.com/refract-mc/refract/internal/chart"
)

//go:embed page.html
var pageTemplate string

// WriteHTML writes tables and charts as a page that needs no other file.
func WriteHTML(w io.Writer, tables []Table, charts []chart.Chart) error {
	type figure struct {
		Title  string
		Source template.URL
	}
	var figures []figure
	for _, c := range charts {
		var svg bytes.Buffer
		if err := c.Write(&svg, chart.SVG); err != nil {
			return err
		}
		figures = append(figures, figure{c.Title, template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg.Bytes()))})
	}
	page, err := template.New("page").Parse(pageTemplate)
	if err != nil {
		return err
	}
	return page.Execute(w, map[string]any{"Tables": tables, "Figures": figures})
}

// Charts returns a cactus plot of all configurations, and a scatter plot for each pair.
func (r *Report) Charts() []chart.Chart {
	cactus := chart.Chart{
		Title: "Cases solved within a time",
		X:     chart.Axis{Label: "cases solved", Whole: true}, Y: chart.Axis{Label: "seconds for each", Log: true},
	}
	for k := range r.plan.Configurations {
		var seconds []float64
		for _, row := range r.rows {
			if o := row.outcomes[k]; o.status == solved {
				seconds = append(seconds, o.mean)
			}
		}
		cactus.Series = append(cactus.Series, chart.Cactus(r.name(k), seconds))
	}
	charts := []chart.Chart{cactus}
	for _, pair := range r.plan.Pairs {
		charts = append(charts, r.scatter(pair))
	}
	return charts
}

func (r *Report) scatter(pair Pair) chart.Chart {
	series := []chart.Series{{Name: "both solve it"}, {Name: "unsolved, at the timeout"}}
	for _, row := range r.rows {
		before, after := row.outcomes[r.plan.configuration(pair.Old)], row.outcomes[r.plan.configuration(pair.New)]
		s := &series[0]
		if before.status != solved || after.status != solved {
			s = &series[1]
		}
		s.Points = append(s.Points, chart.Point{X: r.charged(before), Y: r.charged(after)})
	}
	return chart.Chart{
		Kind: chart.Scatter, Diagonal: true, Series: series,
		Title: fmt.Sprintf("Below the diagonal, %s is faster", pair.New),
		X:     chart.Axis{Label: pair.Old + " (s)", Log: true}, Y: chart.Axis{Label: pair.New + " (s)", Log: true},
	}
}
