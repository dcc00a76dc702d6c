package ltl

import (
	"context"
	"errors"

	"github.com/refract-mc/refract/dd"
)

const (
	// maxWork bounds a translation, in steps of package dd, to a few seconds.
	maxWork = 10_000_000
	// lookupCost is the work of making an entry in one of the translation's own tables.
	lookupCost = 8
	// joinWork is the work up to which a Boolean combination gets one monitor.
	// That forgets the operands that no longer matter, but may be exponential in their number.
	joinWork = 10_000
)

// ErrTooLarge says that a formula is beyond the limit on the work of a translation.
var ErrTooLarge = errors.New("the automaton for this LTL formula is too large")

// Automaton accepts a word if the verdicts of its monitors on that word meet its condition.
type Automaton struct {
	Monitors  []*Monitor
	Condition *Condition
}

// Translate returns an automaton for a formula of this builder. For a co-safe formula, the condition
// negates no monitor, and those in the state Accepted meet it as soon as the letters so far show the formula.
func (b *Builder) Translate(ctx context.Context, f *Formula) (*Automaton, error) {
	t := translation{Builder: b, m: dd.New(dd.Options{}), conditions: map[*Formula]*Condition{}, verdicts: map[*Formula]int{}}
	err := t.m.Try(ctx, maxWork, func() { t.Condition = t.condition(f) })
	if errors.Is(err, dd.ErrBudget) {
		return nil, ErrTooLarge
	}
	if err != nil {
		return nil, err
	}
	return &t.Automaton, nil
}

type translation struct {
	*Builder
	Automaton
	m          *dd.Manager
	conditions map[*Formula]*Condition
	verdicts   map[*Formula]int // the monitor of each persistent formula that has one
}

func (t *translation) condition(f *Formula) *Condition {
	c, ok := t.conditions[f]
	if !ok {
		t.m.Charge(lookupCost)
		c = t.divide(f)
		t.conditions[f] = c
	}
	return c
}

func (t *translation) divide(f *Formula) *Condition {
	weak := f.is(coSafe) || f.is(safe)
	switch {
	case f == t.True:
		return &Condition{kind: all}
	case f == t.False:
		return &Condition{kind: some}
	case f.boolean():
		var joined *Condition
		if weak && t.m.Try(context.Background(), joinWork, func() { joined = t.verdict(f) }) == nil {
			return joined
		}
		c := &Condition{kind: all, operands: []*Condition{t.condition(f.left), t.condition(f.right)}}
		if f.op == opOr {
			c.kind = some
		}
		return c
	case !weak && f.globally() && f.left.op == opAnd:
		return t.condition(t.And(t.Globally(f.left.left), t.Globally(f.left.right)))
	case !weak && f.finally() && f.right.op == opOr:
		return t.condition(t.Or(t.Finally(f.right.left), t.Finally(f.right.right)))
	case f.is(persistent) || f.is(recurrent):
		return t.verdict(f)
	}
	return t.condition(t.rewrite(f))
}

// verdict makes a monitor for a persistent formula, or for the negation of a recurrent one.
func (t *translation) verdict(f *Formula) *Condition {
	negated := !f.is(coSafe) && (f.is(safe) || !f.is(persistent))
	if negated {
		f = t.Not(f)
	}
	number, ok := t.verdicts[f]
	if !ok {
		number = len(t.Monitors)
		t.Monitors, t.verdicts[f] = append(t.Monitors, newMonitor(t.m, t.atoms, f)), number
	}
	return &Condition{kind: single, verdict: Verdict{number, !negated}}
}

// rewrite returns an equivalent formula that is nearer to a Boolean combination of persistent and
// recurrent ones. Each rule splits on how a subformula behaves in the long run, and relies on
// every operator being monotone.
func (t *translation) rewrite(f *Formula) *Formula {
	if limit := t.find(f, func(g *Formula) bool { return g != f && g.is(eventual|universal) && g.left != nil }); limit != nil {
		return t.Or(t.And(limit, t.replace(f, limit, t.True)), t.replace(f, limit, t.False))
	}
	switch {
	case f.limit() && f.globally():
		// Either the left side of a W holds for ever from some point on, or the W is as good as a U.
		w := t.find(f.left.right, func(g *Formula) bool { return g.op == opWeakUntil })
		return t.Or(t.replace(f, w, t.Until(w.left, w.right)), t.And(t.Finally(t.Globally(w.left)), t.replace(f, w, t.True)))
	case f.limit():
		often, never := t.splitUntil(f.right.left, func(g *Formula) *Formula { return t.Finally(t.Globally(g)) })
		return t.Or(often, t.Finally(t.Globally(never)))
	}
	w := t.find(f, func(g *Formula) bool { return g.op == opWeakUntil && !g.is(safe) })
	if !w.right.is(safe) {
		return t.replace(f, w, t.Or(t.Until(w.left, w.right), t.Globally(w.left)))
	}
	often, never := t.splitUntil(w.left, func(g *Formula) *Formula { return t.WeakUntil(g, w.right) })
	return t.replace(f, w, t.Or(often, t.Until(w.left, t.Or(w.right, t.Globally(never)))))
}

// splitUntil takes a U out of f. If its goal holds infinitely often, the U is as good as a W: often
// says so, with the changed f in a context. Otherwise it is false in the end, and f becomes never.
func (t *translation) splitUntil(f *Formula, context func(*Formula) *Formula) (often, never *Formula) {
	u := t.find(f, func(g *Formula) bool { return g.op == opUntil })
	weakened := t.replace(f, u, t.WeakUntil(u.left, u.right))
	return t.And(t.Globally(t.Finally(u.right)), context(weakened)), t.replace(f, u, t.False)
}

// find returns an outermost subformula that passes a test, or nil.
func (t *translation) find(f *Formula, test func(*Formula) bool) *Formula {
	inside := subformulas(f)
	t.m.Charge(int64(len(inside)) * lookupCost)
	var found *Formula
	for _, g := range inside {
		// A formula is made after its operands.
		if test(g) && (found == nil || g.id > found.id) {
			found = g
		}
	}
	return found
}
