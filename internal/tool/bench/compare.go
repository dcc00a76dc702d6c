package bench

import (
	"errors"
	"fmt"
	"slices"
)

// Comparison is the difference between two results files.
type Comparison struct {
	Table       Table
	Regressions int
}

// Compare matches the cases and configurations of two results by name. A regression is a
// slowdown beyond both the noise and maxSlowdown (0.1 for 10%), or a case that was solved
// and now has no answer, or another one.
func Compare(before, after *Results, maxSlowdown float64) (*Comparison, error) {
	c := &Comparison{Table: Table{
		Title:   "Comparison",
		Columns: slices.Concat([]string{"case", "configuration"}, changeColumns, []string{"verdict"}),
	}}
	oldCases := map[string]PlannedCase{}
	for _, oldCase := range before.Plan.Cases {
		oldCases[oldCase.Name] = oldCase
	}
	for _, newCase := range after.Plan.Cases {
		oldCase := oldCases[newCase.Name]
		if oldCase.Hash != newCase.Hash || after.tooQuick(newCase) {
			continue
		}
		oldOutcomes := before.outcomes(oldCase)
		for k, now := range after.outcomes(newCase) {
			name := after.Plan.Configurations[k].Name
			old := before.Plan.configuration(name)
			if old < 0 || oldOutcomes[old].status == notRun {
				continue
			}
			cells, _ := changeCells(oldOutcomes[old], now)
			verdict := judge(oldOutcomes[old], now, maxSlowdown, after.Plan.Tolerance)
			if verdict.Tone == Bad {
				c.Regressions++
			}
			c.Table.Rows = append(c.Table.Rows, slices.Concat([]Cell{text(newCase.Name), text(name)}, cells, []Cell{verdict}))
		}
	}
	compared := len(c.Table.Rows)
	if compared == 0 {
		return nil, errors.New("the two results have no case and configuration in common")
	}
	c.Table.Note = fmt.Sprintf("Regressions: %d of %d, with a slowdown of %.4g%% allowed.", c.Regressions, compared, 100*maxSlowdown)
	if rest := len(before.Plan.Cases)*len(before.Plan.Configurations) - compared; rest > 0 {
		c.Table.Note += fmt.Sprintf(" Not compared, because they were changed, removed or left out: %d.", rest)
	}
	if before.Plan.Machine != after.Plan.Machine {
		c.Table.Note += fmt.Sprintf(" The machines differ: %s against %s.", before.Plan.Machine, after.Plan.Machine)
	}
	return c, nil
}

func judge(before, after outcome, maxSlowdown, tolerance float64) Cell {
	switch {
	case before.status != solved && after.status == solved:
		return text("now solved").in(Good)
	case before.status != solved:
		return text("still unsolved")
	case after.status != solved:
		return text("REGRESSION: no longer solved").in(Bad)
	}
	if answer, found := after.deviation(before.answers[:1], tolerance); found {
		return text(fmt.Sprintf("REGRESSION: the answer went from %s to %s", before.answers[0], answer)).in(Bad)
	}
	switch {
	case after.beats(before):
		return text("faster").in(Good)
	case !before.beats(after):
		return text("inside the noise").in(Tied)
	case after.mean <= before.mean*(1+maxSlowdown):
		return text("slower, within the limit")
	}
	return text("REGRESSION: slower").in(Bad)
}
