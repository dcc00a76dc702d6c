package format

import (
	"cmp"
	"fmt"
	"math"

	"github.com/refract-mc/refract/internal/model"
)

// How far from 1 the probabilities of a row may sum.
const (
	defaultRoundOff = 1e-5  // without remark, as in the modelling language
	entryRounding   = 0.005 // for each entry, in a file whose numbers were rounded to two decimals or more
	// A DRN file does not count its transitions, so only its sums show that one is missing. Its writers give six digits or more.
	drnEntryRounding = 5e-7
	nearlyOne        = 0.1 // at the most. A guess: rates seldom come this near to 1 in every state
)

// rowSum is the sum of the weights of a choice, or of a state of a chain.
type rowSum struct {
	first   transition
	entries int
	total   float64
	largest float64
	empty   bool // every weight is zero, and not just too small for a double
}

func (s rowSum) gap() float64 { return math.Abs(s.total - 1) }

// sums yields the sum of each row.
func (r *reader) sums(yield func(rowSum) bool) {
	t := r.transitions
	for i := 0; i < len(t.all); {
		sum := rowSum{first: t.all[i], entries: t.rowEnd(i) - i, empty: true}
		for _, line := range t.all[i : i+sum.entries] {
			weight := r.numbers.Floats[line.weight]
			sum.total, sum.largest = sum.total+weight, max(sum.largest, weight)
			sum.empty = sum.empty && line.weight == zero
		}
		if !yield(sum) {
			return
		}
		i += sum.entries
	}
}

func (r *reader) roundOff() float64 { return cmp.Or(r.options.SumRoundOff, defaultRoundOff) }

// chainKind guesses the type of a chain. A weight above 1 is a rate. PRISM takes all else for
// probabilities and does not add them up; here, rows that are far from 1 hold rates too.
func (r *reader) chainKind() model.Kind {
	var far *rowSum
	for sum := range r.sums {
		if sum.largest > 1+r.roundOff() {
			return model.CTMC
		}
		if far == nil && sum.gap() > nearlyOne+r.roundOff() {
			far = new(sum)
		}
	}
	if far == nil || r.options.NoProbChecks {
		return model.DTMC
	}
	r.warnf(far.first, "the weights of state %d sum to %.15g, so the model is read as a CTMC; give -ctmc or -dtmc to say which it is", far.first.from, far.total)
	return model.CTMC
}

// checkSums checks that rates have a finite sum, and that probabilities sum to 1 but for rounding.
func (r *reader) checkSums(guessed bool, perEntry float64) {
	t, warned := r.transitions, false
	for sum := range r.sums {
		if math.IsInf(sum.total, 1) && !r.numbers.exact() {
			t.placeOf(sum.first).failf("the weights of state %d sum to infinity", sum.first.from)
		}
		empty := t.kind == model.MDP && sum.empty
		if t.kind == model.CTMC || !empty && (r.options.NoProbChecks || sum.gap() <= r.roundOff()) {
			continue
		}
		rounded := !empty && r.options.SumRoundOff == 0 && sum.gap() <= min(perEntry*float64(sum.entries), nearlyOne)
		switch {
		case !rounded && guessed:
			t.placeOf(sum.first).failf("%s; if they are rates, give -ctmc", t.describe(sum))
		case !rounded:
			t.placeOf(sum.first).failf("%s", t.describe(sum))
		case !warned:
			r.warnf(sum.first, "%s; each such row is taken to be rounded, and is divided by its sum", t.describe(sum))
			warned = true
		}
	}
}

func (t *transitions) describe(sum rowSum) string {
	row := fmt.Sprintf("state %d", sum.first.from)
	if t.kind.Nondeterministic() {
		row = fmt.Sprintf("choice %d of %s", sum.first.choice, row)
	}
	return fmt.Sprintf("the probabilities of %s sum to %.15g, not 1", row, sum.total)
}

func (r *reader) warnf(about transition, format string, args ...any) {
	at := r.transitions.placeOf(about)
	r.warnings = append(r.warnings, &Error{File: at.file, Line: at.line, Cause: fmt.Sprintf(format, args...)})
}
