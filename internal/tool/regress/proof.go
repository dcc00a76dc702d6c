package regress

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"strings"

	"github.com/refract-mc/refract/internal/experiment"
	"github.com/refract-mc/refract/internal/numfmt"
	"github.com/refract-mc/refract/internal/report"
)

// proofMark follows the value of a comment that was recorded from a proof. Such a comment has no
// tolerance: it and a result each enclose the true value, so if they do not meet, that value has changed.
// PRISM reads only the value, and also tests an interval by overlap.
const proofMark = "proved by refract"

// proof encloses the least and the greatest value of a result. They differ only for a range over states.
type proof struct{ least, greatest interval }

// interval is closed, and may be one point.
type interval struct{ low, high limit }

// limit is a rational, or an infinity, with its spelling.
type limit struct {
	text     string
	value    *big.Rat // nil for an infinity
	infinity int      // its sign, or 0
}

func parseLimit(text string) (l limit, ok bool) {
	l = limit{text: text, value: experiment.Rational(text), infinity: map[string]int{"-Infinity": -1, "Infinity": 1}[text]}
	return l, l.value != nil || l.infinity != 0
}

func compareLimits(a, b limit) int {
	if a.value == nil || b.value == nil {
		return cmp.Compare(a.infinity, b.infinity)
	}
	return a.value.Cmp(b.value)
}

// ends splits "[first,last]". Any other text is both.
func ends(text string) (first, last string) {
	inner, ok := strings.CutPrefix(text, "[")
	if !ok {
		return text, text
	}
	first, last, _ = strings.Cut(strings.TrimSuffix(inner, "]"), ",")
	return first, last
}

func parseInterval(text string) (interval, bool) {
	first, last := ends(text)
	low, okLow := parseLimit(first)
	high, okHigh := parseLimit(last)
	return interval{low, high}, okLow && okHigh && compareLimits(low, high) <= 0
}

func (i interval) String() string {
	if compareLimits(i.low, i.high) == 0 {
		return i.low.text
	}
	return "[" + i.low.text + "," + i.high.text + "]"
}

func (i interval) meet(other interval) (common interval, ok bool) {
	if compareLimits(other.low, i.low) > 0 {
		i.low = other.low
	}
	if compareLimits(other.high, i.high) < 0 {
		i.high = other.high
	}
	return i, compareLimits(i.low, i.high) <= 0
}

func parseProof(least, greatest string) (proof, bool) {
	first, okFirst := parseInterval(least)
	last, okLast := parseInterval(greatest)
	return proof{first, last}, okFirst && okLast
}

// meet returns what two proofs show together. ok is false if they contradict each other.
func (p proof) meet(other proof) (common proof, ok bool) {
	least, okLeast := p.least.meet(other.least)
	greatest, okGreatest := p.greatest.meet(other.greatest)
	return proof{least, greatest}, okLeast && okGreatest
}

// String spells a proof as the value of a comment, with its mark.
func (p proof) String() string {
	if p.least.String() == p.greatest.String() {
		return fmt.Sprintf("%s (%s)", p.least, proofMark)
	}
	return fmt.Sprintf("%s (%s: from %s to %s)", interval{p.least.low, p.greatest.high}, proofMark, p.least, p.greatest)
}

// proofOf returns the bounds of a result, each pair rounded outwards. A Boolean or a NaN has none.
func proofOf(r *report.Record, round func(low, high float64) (float64, float64)) (proof, bool) {
	if r.Type == "bool" {
		return proof{}, false
	}
	if r.Exact {
		return parseProof(ends(r.Text))
	}
	spell := func(bounds [2]any) string {
		low, high := report.Float(bounds[0]), report.Float(bounds[1])
		if math.IsNaN(low) || math.IsNaN(high) {
			return "NaN"
		}
		low, high = round(low, high)
		return "[" + numfmt.Plain(low) + "," + numfmt.Plain(high) + "]"
	}
	if r.Ends != nil {
		return parseProof(spell(r.Ends[0]), spell(r.Ends[1]))
	}
	both := spell([2]any{r.Low, r.High})
	return parseProof(both, both)
}
