package bench

import (
	"fmt"
	"slices"
	"strings"
)

const mebibyte = 1 << 20

// Report is the judged content of a results file.
type Report struct {
	plan    *Plan
	rows    []row
	leftOut int // the cases below the plan's MinSeconds
}

// row holds the outcome of each configuration on a case.
type row struct {
	name     string
	outcomes []outcome
	leaders  []int
}

// Report judges the results under their last plan.
func (r *Results) Report() *Report {
	report := &Report{plan: r.Plan}
	for _, c := range r.Plan.Cases {
		if r.tooQuick(c) {
			report.leftOut++
			continue
		}
		outcomes := r.outcomes(c)
		report.rows = append(report.rows, row{c.Name, outcomes, leaders(outcomes)})
	}
	return report
}

// Tables returns the parts of the report, with the conclusion last.
func (r *Report) Tables() []Table {
	tables := []Table{r.configurations()}
	if len(r.rows) == 0 {
		return tables
	}
	tables = append(tables, r.times(), r.totals())
	for _, pair := range r.plan.Pairs {
		tables = append(tables, r.differences(pair)...)
	}
	return append(tables, r.wins(), r.problems(), r.recommendation())
}

// charged is the time that an outcome counts for: a failure costs the time limit.
func (r *Report) charged(o outcome) float64 {
	if o.status != solved {
		return r.plan.Timeout
	}
	return o.mean
}

func (r *Report) name(k int) string { return r.plan.Configurations[k].Name }

func (r *Report) configurations() Table {
	t := Table{Title: "Configurations", Columns: []string{"configuration", "command"}}
	t.Note = fmt.Sprintf("Cases: %d. Repetitions: %d. Timeout: %v s. Baseline: %s. Machine: %s.",
		len(r.rows), r.plan.Repetitions, r.plan.Timeout, r.plan.Baseline, r.plan.Machine)
	if r.leftOut > 0 {
		t.Note += fmt.Sprintf(" Left out, because the baseline needs less than %v s: %d.", r.plan.MinSeconds, r.leftOut)
	}
	for _, c := range r.plan.Configurations {
		t.Rows = append(t.Rows, []Cell{text(c.Name), text(c.Command)})
	}
	return t
}

func (r *Report) measureColumns(first string) []string {
	columns := []string{first}
	for _, c := range r.plan.Configurations {
		columns = append(columns, c.Name+" s", c.Name+" MiB")
	}
	return append(columns, "minimum s")
}

func (o outcome) timeCell() Cell {
	if o.status != solved {
		return text(string(o.status)).in(Bad)
	}
	return number(o.mean)
}

func (r *Report) times() Table {
	t := Table{Title: "Mean time and peak memory", Columns: append(r.measureColumns("case"), "winner")}
	for _, row := range r.rows {
		cells := []Cell{text(row.name)}
		for k, o := range row.outcomes {
			seconds, memory := o.timeCell(), Cell{}
			if o.status == solved {
				memory = number(float64(o.peakBytes) / mebibyte)
			}
			if slices.Equal(row.leaders, []int{k}) {
				seconds.Tone = Good
			}
			cells = append(cells, seconds, memory)
		}
		minimum, winner := Cell{}, text("none").in(Bad)
		var names []string
		for _, k := range row.leaders {
			names = append(names, r.name(k))
		}
		if len(names) > 0 {
			minimum, winner = number(row.outcomes[row.leaders[0]].mean), text(names[0])
		}
		if len(names) > 1 {
			winner = text("tie: " + strings.Join(names, ", ")).in(Tied)
		}
		t.Rows = append(t.Rows, append(cells, minimum, winner))
	}
	return t
}

func (r *Report) totals() Table {
	var columns [][]float64
	for k := range r.plan.Configurations {
		var seconds, memory []float64
		for _, row := range r.rows {
			o := row.outcomes[k]
			seconds = append(seconds, r.charged(o))
			if o.status == solved {
				memory = append(memory, float64(o.peakBytes)/mebibyte)
			}
		}
		columns = append(columns, seconds, memory)
	}
	var minima []float64
	for _, row := range r.rows {
		least := r.plan.Timeout
		for _, o := range row.outcomes {
			least = min(least, r.charged(o))
		}
		minima = append(minima, least)
	}
	return Table{
		Title: "Totals", Note: "A case that is not solved counts as the timeout, and is left out of the memory.",
		Columns: r.measureColumns("statistic"), Rows: statistics(number, append(columns, minima)...),
	}
}

// change returns the difference between two times, in seconds and in percent of the old one.
func change(before, after outcome) (seconds, percent float64) {
	return after.mean - before.mean, 100 * (after.mean - before.mean) / before.mean
}

// changeColumns heads the cells of changeCells.
var changeColumns = []string{"old s", "new s", "difference s", "difference %"}

// changeCells shows two times and their difference, and says whether it is for the better.
func changeCells(before, after outcome) ([]Cell, Tone) {
	tone := Tied
	if after.beats(before) {
		tone = Good
	} else if before.beats(after) {
		tone = Bad
	}
	cells := []Cell{before.timeCell(), after.timeCell(), {}, {}}
	if before.status == solved && after.status == solved {
		seconds, percent := change(before, after)
		cells[2], cells[3] = signed(seconds).in(tone), signed(percent).in(tone)
	}
	return cells, tone
}

func (r *Report) differences(pair Pair) []Table {
	title := fmt.Sprintf("From %s to %s", pair.Old, pair.New)
	t := Table{Title: title, Columns: slices.Concat([]string{"case"}, changeColumns, []string{"new is"})}
	words := map[Tone]string{Good: "faster", Bad: "slower", Tied: "tied"}
	var absolute, relative []float64
	var oldSum, newSum outcome
	for _, row := range r.rows {
		before, after := row.outcomes[r.plan.configuration(pair.Old)], row.outcomes[r.plan.configuration(pair.New)]
		cells, tone := changeCells(before, after)
		verdict := Cell{}
		if before.status == solved && after.status == solved {
			seconds, percent := change(before, after)
			absolute, relative, verdict = append(absolute, seconds), append(relative, percent), text(words[tone]).in(tone)
			oldSum.mean += before.mean
			newSum.mean += after.mean
		}
		t.Rows = append(t.Rows, slices.Concat([]Cell{text(row.name)}, cells, []Cell{verdict}))
	}
	if len(absolute) == 0 {
		return []Table{t}
	}
	totals := statistics(signed, absolute, relative)
	_, percent := change(oldSum, newSum)
	totals[0][2] = signed(percent) // percentages of different times have no sum
	return []Table{t, {
		Title: title + ", totals", Note: fmt.Sprintf("Cases that both solve: %d.", len(absolute)),
		Columns: append([]string{"statistic"}, changeColumns[2:]...), Rows: totals,
	}}
}

func (r *Report) problems() Table {
	t := Table{Title: "Timeouts, errors and disagreements", Columns: []string{"case", "configuration", "problem", "detail"}}
	for _, row := range r.rows {
		for k, o := range row.outcomes {
			if o.status != solved {
				t.Rows = append(t.Rows, []Cell{text(row.name), text(r.name(k)), o.timeCell(), text(o.detail)})
			} else if runs := len(o.answers); runs < r.plan.Repetitions {
				detail := fmt.Sprintf("%d of %d runs", runs, r.plan.Repetitions)
				t.Rows = append(t.Rows, []Cell{text(row.name), text(r.name(k)), text("unfinished"), text(detail)})
			}
		}
	}
	if len(t.Rows) == 0 {
		t.Note = "None."
	}
	return t
}
