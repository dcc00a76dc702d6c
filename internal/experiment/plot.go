package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/refract-mc/refract/internal/chart"
)

// maxCurves is more than a legend can tell apart.
const maxCurves = 100

// Chart draws the results against the constant that takes the most values, with a curve for each
// property and each setting of the other constants. It also lists the properties that it leaves out.
func Chart(tables []Table) (c chart.Chart, omitted []string, err error) {
	across := longestAxis(tables)
	var drawn []Table
	for _, t := range tables {
		if slices.ContainsFunc(t.Rows, func(row Row) bool { return !math.IsNaN(row.point(across).X + row.point(across).Y) }) {
			drawn = append(drawn, t)
		} else {
			omitted = append(omitted, t.Property)
		}
	}
	if len(drawn) == 0 {
		return c, nil, errors.New("there is nothing to plot: no property has numbers along a range of values")
	}
	c.X.Label, c.Y.Label = across, "Result"
	if len(drawn) == 1 {
		c.Y.Label = drawn[0].Property
	}
	for _, t := range drawn {
		others := slices.DeleteFunc(slices.Clone(t.Ranging), func(name string) bool { return name == across })
		for _, rows := range groupBy(t.Rows, others) {
			var name []string
			if len(drawn) > 1 || len(others) == 0 {
				name = append(name, cmp.Or(t.Name, t.Property))
			}
			for _, other := range others {
				name = append(name, other+"="+rows[0].Point.Value(other))
			}
			series := chart.Series{Name: strings.Join(name, ", ")}
			for _, row := range rows {
				series.Points = append(series.Points, row.point(across))
			}
			c.Series = append(c.Series, series)
		}
	}
	if len(c.Series) > maxCurves {
		return c, nil, fmt.Errorf("the plot would have %d curves, and the limit is %d", len(c.Series), maxCurves)
	}
	return c, omitted, nil
}

// longestAxis names the constant with the most values; of several, the one that varies fastest.
func longestAxis(tables []Table) (longest string) {
	most := 0
	for _, t := range tables {
		for _, name := range slices.Backward(t.Ranging) {
			if n := len(groupBy(t.Rows, []string{name})); n > most {
				longest, most = name, n
			}
		}
	}
	return longest
}

func (r Row) point(across string) chart.Point {
	return chart.Point{X: coordinate(r.Point.Value(across)), Y: coordinate(r.Value)}
}

// coordinate is the place of a value on an axis: 0 and 1 for Booleans, NaN if it has none.
func coordinate(value string) float64 {
	if x := Rational(value); x != nil {
		f, _ := x.Float64()
		return f
	}
	if holds, err := strconv.ParseBool(value); err != nil {
		return math.NaN()
	} else if holds {
		return 1
	}
	return 0
}
