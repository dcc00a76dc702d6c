package chart

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
)

// limit keeps the arithmetic on ranges and ticks clear of overflow and underflow.
const limit = 1e300

func (a Axis) shows(v float64) bool {
	return math.Abs(v) <= limit && (!a.Log || v >= 1/limit)
}

// scale sets the scale and the ticks of an axis, and widens a range that is empty or too narrow to divide.
func (a Axis) scale(axis *plot.Axis) {
	if axis.Min > axis.Max {
		axis.Min, axis.Max = 1, 10
	}
	size := max(math.Abs(axis.Min), math.Abs(axis.Max))
	switch {
	case a.Log:
		axis.Scale, axis.Tick.Marker = plot.LogScale{}, plot.TickerFunc(logTicks)
		// A factor of 2.5 holds at least one tick.
		pad := max(1.1, math.Sqrt(2.6*axis.Min/axis.Max))
		axis.Min, axis.Max = axis.Min/pad, axis.Max*pad
		return
	case size < 1/limit:
		axis.Min, axis.Max = -1, 1
	case axis.Max-axis.Min <= 1e-9*size:
		axis.Min, axis.Max = axis.Min-size/10, axis.Max+size/10
	}
	axis.Tick.Marker = plot.TickerFunc(func(low, high float64) []plot.Tick {
		return slices.DeleteFunc(linearTicks(low, high), func(t plot.Tick) bool {
			return a.Whole && math.Abs(t.Value-math.Round(t.Value)) > 1e-9
		})
	})
}

// linearTicks marks the multiples of a round step. The library's own labels spell
// out every zero, which is of no use for the probabilities of rare events.
func linearTicks(low, high float64) []plot.Tick {
	const mostSteps = 8
	step := math.Pow10(int(math.Floor(math.Log10((high - low) / mostSteps))))
	for _, factor := range []float64{1, 2, 5, 10} {
		if high-low <= mostSteps*step*factor {
			step *= factor
			break
		}
	}
	var ticks []plot.Tick
	for i := int64(math.Ceil(low / step)); float64(i)*step <= high+step*1e-9; i++ {
		ticks = append(ticks, tick(min(max(float64(i)*step, low), high)))
	}
	return ticks
}

// logTicks marks 1, 2 and 5 times the powers of ten in a narrow range, and evenly spaced powers in a wide one.
func logTicks(low, high float64) []plot.Tick {
	first, last := int(math.Floor(math.Log10(low))), int(math.Ceil(math.Log10(high)))
	factors := []float64{1}
	if high/low < 1000 {
		factors = []float64{1, 2, 5}
	}
	var ticks []plot.Tick
	for power := first; power <= last; power += 1 + (last-first)/10 {
		for _, factor := range factors {
			if v := factor * math.Pow10(power); low <= v && v <= high {
				ticks = append(ticks, tick(v))
			}
		}
	}
	return ticks
}

func tick(v float64) plot.Tick {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', 13, 64), 64)
	return plot.Tick{Value: v, Label: strconv.FormatFloat(rounded, 'g', -1, 64)}
}
