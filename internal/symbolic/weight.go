package symbolic

import (
	"math"
	"math/bits"
	"slices"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/real"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/internal/syntax"
)

// errorOf bounds the relative error of so many roundings, in either direction (Higham's gamma).
func errorOf(roundings int) float64 {
	return float64(roundings) * solve.Ulp / (1 - float64(roundings+2)*solve.Ulp) // the 2 covers this quotient's own
}

// depthOf returns the most additions that a term goes through when fold adds up so many.
func depthOf(terms int) int { return bits.Len(uint(max(terms, 1) - 1)) }

// What the probabilities of a command may sum to.
const (
	sumIsOne  = iota // as far as rounding lets one tell
	sumIsNear        // within Options.SumRoundOff
	sumIsWrong
)

// weightChecks holds the operators that check and combine weights.
type weightChecks struct {
	manager  *dd.Manager
	kind     model.Kind
	options  Options
	sign     dd.Unary         // 0 for zero, 1 for another weight, and -1 for what is negative or not finite
	verdicts map[int]dd.Unary // on a sum, by its roundings
	divide   dd.Binary
	multiply dd.Binary // NaN where model.MultiplyWeights refuses two rates
	isNaN    dd.Unary
}

func newWeightChecks(m *dd.Manager, kind model.Kind, options Options) weightChecks {
	return weightChecks{
		manager: m, kind: kind, options: options, sign: m.Unary(signOfWeight), verdicts: map[int]dd.Unary{},
		divide: m.Binary(func(a, b float64) float64 { return max(a/b, model.LeastWeight) }, dd.ZeroAbsorbs),
		multiply: m.Binary(func(a, b float64) float64 {
			product, ok := model.MultiplyWeights(a, b)
			if !ok && kind == model.CTMC {
				return math.NaN()
			}
			return product
		}, dd.Commutative, dd.ZeroAbsorbs),
		isNaN: m.Unary(func(x float64) float64 { return truth(math.IsNaN(x)) }),
	}
}

func signOfWeight(x float64) float64 {
	if x >= 0 && !math.IsInf(x, 1) {
		return truth(x > 0)
	}
	return -1
}

// total is the sum of a command's probabilities.
type total struct {
	value, verdict dd.DD // nil if the verdict is sumIsOne everywhere
	roundings      int   // 0 if it is known to be exactly 1
}

func (t total) deviates() bool { return !t.verdict.IsNil() }

// total adds up the weights of a command, which have so many roundings.
func (w weightChecks) total(c *model.Command, weights []dd.DD, roundings int) total {
	m := w.manager
	var sum total
	if x, constant := constantSum(c); !constant {
		sum = total{value: sumOf(m, weights), roundings: max(roundings+depthOf(len(weights)), 1)}
	} else if order, err := x.Cmp(real.Int(1)); order == 0 && err == nil && x.IsFinite() {
		return total{}
	} else {
		sum = total{value: m.Constant(x.Float()), roundings: 1}
	}
	verdict, ok := w.verdicts[sum.roundings]
	if !ok {
		noise := errorOf(sum.roundings)
		verdict = m.Unary(func(x float64) float64 {
			return truth(math.Abs(x-1) > noise) + truth(math.Abs(x-1) > w.options.SumRoundOff+2*noise)
		})
		w.verdicts[sum.roundings] = verdict
	}
	if sum.verdict = sum.value.Map(verdict); sum.verdict.IsZero() {
		return total{roundings: sum.roundings}
	}
	return sum
}

func constantSum(c *model.Command) (sum real.Number, constant bool) {
	for _, b := range c.Branches {
		if b.Weight.Op != model.OpConst {
			return sum, false
		}
		sum = sum.Add(b.Weight.Value.Real)
	}
	return sum, true
}

// normalised divides a command of a DTMC by its own sum, so that it takes no share from the others.
func (s *System) normalised(c command) command {
	if s.Model.Kind != model.DTMC || len(c.branches) == 0 {
		return c
	}
	// A sum that passes for 1 is off by its roundings, and may have been rounded by as much.
	c.roundings += 2 * c.total.roundings
	if !c.total.deviates() {
		return c
	}
	off := c.total.verdict.NonZero()
	if !s.isReachable(off.And(c.guard)) {
		return c
	}
	c.branches = slices.Clone(c.branches)
	for i, b := range c.branches {
		c.branches[i].weight = off.Ite(b.weight.Apply(s.checks.divide, c.total.value), b.weight)
	}
	return c
}

// isImproper reports whether a reachable state takes a command of the event whose sum is wrong.
func (s *System) isImproper(ev event) bool {
	var wrong []dd.DD
	for _, c := range slices.Concat(ev...) {
		if c.total.deviates() {
			wrong = append(wrong, c.total.verdict.EqualTo(sumIsWrong).And(c.guard))
		}
	}
	return len(wrong) > 0 && s.isReachable(unionOf(s.Manager, wrong).And(ev.enabled(s.Manager)))
}

// leastWeight returns the least positive terminal of some weights, or 1 if that is less.
func leastWeight(weights dd.DD) float64 {
	least := 1.0
	for _, w := range weights.Terminals() {
		if w > 0 {
			least = min(least, w)
		}
	}
	return least
}

// product synchronises some parts. It also returns the states in which their rates cannot be multiplied.
func (s *System) product(parts []weighted) (all weighted, refused dd.DD) {
	refused = s.Manager.Zero()
	if len(parts) == 1 {
		return parts[0], refused
	}
	factors := make([]relation, len(parts))
	least, roundings, proper := 1.0, 0, 0
	for i, part := range parts {
		factors[i] = relation{part.weights, part.writes}
		least, roundings = least*part.least, roundings+part.roundings
		if !part.weights.Equal(part.pairs) { // a factor of 1 costs no rounding
			proper++
		}
	}
	var joined relation
	if least >= model.SuspectWeight {
		joined = synchronise(factors, dd.DD.Times)
	} else {
		joined = synchronise(factors, func(a, b dd.DD) dd.DD { return a.Apply(s.checks.multiply, b) })
		pairs := joined.pairs.Map(s.checks.isNaN)
		refused, joined.pairs = s.encoding.sources(relation{pairs, joined.writes}), pairs.Ite(pairs, joined.pairs)
	}
	all = weightedBy(joined.pairs, joined.writes)
	all.roundings = roundings + max(proper-1, 0)
	return all, refused
}

// explainRefusal returns the error for reachable states in which the rates of an event cannot be multiplied.
func (s *System) explainRefusal(event *model.Event, states dd.DD) error {
	return s.explain(states, func(state model.State) error {
		return syntax.Errorf(firstEnabled(state, event), "a rate below %.2g synchronises with one above 1, and their product cannot be trusted, in state %s",
			model.SuspectWeight, s.Model.Format(state))
	})
}

// Underflowing returns the reachable states that have a weight below model.SuspectWeight.
// WeightError does not hold for such a weight: the true one may be any positive number below it.
func (s *System) Underflowing() dd.DD {
	scope := s.Manager.Scope()
	defer scope.Close()
	var sources []dd.DD
	for _, move := range s.Moves {
		if leastWeight(move.Weights) < model.SuspectWeight {
			pairs := move.Weights.Below(model.SuspectWeight).And(move.Relation.Pairs)
			sources = append(sources, s.encoding.sources(relation{pairs, move.writes}))
		}
	}
	return scope.Keep(unionOf(s.Manager, sources).And(s.Reach))
}
