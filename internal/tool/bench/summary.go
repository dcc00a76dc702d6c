package bench

import (
	"fmt"
	"maps"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// statistics returns a row for each statistic of the columns.
func statistics(format func(float64) Cell, columns ...[]float64) [][]Cell {
	var rows [][]Cell
	for _, s := range []struct {
		name string
		of   func([]float64) float64
	}{
		{"sum", floats.Sum}, {"min", floats.Min}, {"max", floats.Max}, {"median", median},
		{"mean", func(xs []float64) float64 { return stat.Mean(xs, nil) }},
	} {
		cells := make([]Cell, 1+len(columns))
		cells[0] = text(s.name)
		for j, xs := range columns {
			if len(xs) > 0 {
				cells[j+1] = format(s.of(xs))
			}
		}
		rows = append(rows, cells)
	}
	return rows
}

func median(xs []float64) float64 {
	sorted := slices.Sorted(slices.Values(xs))
	return (sorted[(len(xs)-1)/2] + sorted[len(xs)/2]) / 2
}

// bin returns the ends of the duration bin that holds a time: 0, 1, 2, 5, 10, 20, 50 and so on.
func bin(seconds float64) (low, high float64) {
	high = 1
	for i := 0; seconds >= high; i++ {
		low, high = high, high*[...]float64{2, 2.5, 2}[i%3]
	}
	return low, high
}

func (r *Report) wins() Table {
	t := Table{
		Title: "Wins", Note: "By the baseline's time. A lead inside the noise is a tie.",
		Columns: []string{"duration"},
	}
	for _, c := range r.plan.Configurations {
		t.Columns = append(t.Columns, c.Name)
	}
	tie, unsolved := len(r.plan.Configurations), len(r.plan.Configurations)+1
	t.Columns = append(t.Columns, "tie", "unsolved")

	bins, total := map[float64][]int{}, make([]int, unsolved+1)
	for _, row := range r.rows {
		column := unsolved
		if len(row.leaders) == 1 {
			column = row.leaders[0]
		} else if len(row.leaders) > 1 {
			column = tie
		}
		low, _ := bin(r.charged(row.outcomes[r.plan.configuration(r.plan.Baseline)]))
		if bins[low] == nil {
			bins[low] = make([]int, len(total))
		}
		bins[low][column]++
		total[column]++
	}
	add := func(name string, counts []int) {
		cells := []Cell{text(name)}
		for _, n := range counts {
			cells = append(cells, count(n))
		}
		t.Rows = append(t.Rows, cells)
	}
	for _, low := range slices.Sorted(maps.Keys(bins)) {
		_, high := bin(low)
		add(fmt.Sprintf("%v–%v s", low, high), bins[low])
	}
	add("total", total)
	return t
}

// score ranks a configuration as a default.
type score struct {
	wrong, unsolved int
	seconds         float64 // the geometric mean
}

func (r *Report) score(k int) score {
	var s score
	var seconds []float64
	for _, row := range r.rows {
		o := row.outcomes[k]
		seconds = append(seconds, r.charged(o))
		if o.status != solved {
			s.unsolved++
		}
		if o.status == wrong || o.status == disagrees {
			s.wrong++
		}
	}
	s.seconds = stat.GeometricMean(seconds, nil)
	return s
}

func (s score) better(other score) bool {
	if s.wrong != other.wrong {
		return s.wrong < other.wrong
	}
	if s.unsolved != other.unsolved {
		return s.unsolved < other.unsolved
	}
	return s.seconds < other.seconds
}

// recommended returns the best default. Another program cannot be refract's default, so it
// competes only where no configuration is refract's. The baseline yields only to a
// configuration that is less often wrong, or beats it somewhere beyond the noise.
func (r *Report) recommended() int {
	allExternal := !slices.ContainsFunc(r.plan.Configurations, func(c PlannedConfiguration) bool { return !c.External })
	eligible := func(k int) bool { return allExternal || !r.plan.Configurations[k].External }
	baseline, best := r.plan.configuration(r.plan.Baseline), -1
	for k := range r.plan.Configurations {
		gains := slices.ContainsFunc(r.rows, func(row row) bool { return row.outcomes[k].beats(row.outcomes[baseline]) })
		contends := k == baseline || !eligible(baseline) || gains || r.score(k).wrong < r.score(baseline).wrong
		if eligible(k) && contends && (best < 0 || r.score(k).better(r.score(best))) {
			best = k
		}
	}
	return best
}

func (r *Report) recommendation() Table {
	best := r.recommended()
	s := r.score(best)
	if s.unsolved == len(r.rows) {
		return Table{Title: "Recommended default: none", Note: "No candidate solves a case."}
	}
	t := Table{
		Title:   "Recommended default: " + r.name(best),
		Columns: []string{"loses on", "to", "winner s", "its s", "loss s", "loss %"},
		Note: fmt.Sprintf("It solves %d of %d cases. The geometric mean of its times is %s s, and the baseline's is %s s.",
			len(r.rows)-s.unsolved, len(r.rows), rounded(s.seconds), rounded(r.score(r.plan.configuration(r.plan.Baseline)).seconds)),
	}
	for _, row := range r.rows {
		if len(row.leaders) > 0 && !slices.Contains(row.leaders, best) {
			cells, _ := changeCells(row.outcomes[row.leaders[0]], row.outcomes[best])
			t.Rows = append(t.Rows, append([]Cell{text(row.name), text(r.name(row.leaders[0]))}, cells...))
		}
	}
	if len(t.Rows) == 0 {
		t.Note += " It loses nowhere beyond the noise."
	}
	return t
}
