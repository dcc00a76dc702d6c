package ltl

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

const testAtoms = 3

// term is a formula as written, with none of the builder's simplifications.
type term struct {
	op          byte // a for an atom, t, !, &, |, X, F, G, U, W, or B for a bounded U
	atom        int
	low, high   int
	left, right *term
}

func randomTerm(r *rand.Rand, size int, operators string) *term {
	if size <= 1 {
		return &term{op: "aaaaaaaaat"[r.IntN(10)], atom: r.IntN(testAtoms)}
	}
	t := &term{op: operators[r.IntN(len(operators))]}
	if slices.Contains([]byte("!XFG"), t.op) {
		t.left = randomTerm(r, size-1, operators)
		return t
	}
	left := 1 + r.IntN(size-1)
	t.left, t.right = randomTerm(r, left, operators), randomTerm(r, size-1-left, operators)
	if t.low, t.high = r.IntN(2), NoBound; r.IntN(4) > 0 {
		t.high = t.low + r.IntN(3)
	}
	return t
}

func (t *term) String() string {
	switch {
	case t.left == nil:
		return fmt.Sprintf("%c%d", t.op, t.atom)
	case t.right == nil:
		return fmt.Sprintf("%c%v", t.op, t.left)
	case t.op == 'B':
		return fmt.Sprintf("(%v U[%d,%d] %v)", t.left, t.low, t.high, t.right)
	}
	return fmt.Sprintf("(%v %c %v)", t.left, t.op, t.right)
}

func (t *term) build(b *Builder) *Formula {
	switch t.op {
	case 'a':
		return b.Atom(t.atom)
	case 't':
		return b.True
	case 'B':
		return b.UntilBetween(t.left.build(b), t.right.build(b), t.low, t.high)
	}
	if t.right == nil {
		return map[byte]func(*Formula) *Formula{'!': b.Not, 'X': b.Next, 'F': b.Finally, 'G': b.Globally}[t.op](t.left.build(b))
	}
	binary := map[byte]func(f, g *Formula) *Formula{'&': b.And, '|': b.Or, 'U': b.Until, 'W': b.WeakUntil}
	return binary[t.op](t.left.build(b), t.right.build(b))
}

// lasso is a word whose letters from loop on repeat for ever. A letter has a bit for each atom.
type lasso struct {
	letters []int
	loop    int
}

func randomLasso(r *rand.Rand) lasso {
	w := lasso{loop: r.IntN(4)}
	for range w.loop + 1 + r.IntN(4) {
		w.letters = append(w.letters, r.IntN(1<<testAtoms))
	}
	return w
}

func (w lasso) after(i int) int {
	if i+1 == len(w.letters) {
		return w.loop
	}
	return i + 1
}

// meaning says at which positions a term holds, by the definitions of the operators.
func (w lasso) meaning(t *term) []bool {
	if t == nil {
		return nil
	}
	left, right := w.meaning(t.left), w.meaning(t.right)
	always, never := slices.Repeat([]bool{true}, len(w.letters)), make([]bool, len(w.letters))
	horizon := 2*len(w.letters) + 2
	until := func(hold, goal []bool, i, low, high int, otherwise bool) bool {
		for steps := 0; steps <= high; steps, i = steps+1, w.after(i) {
			if goal[i] && steps >= low {
				return true
			}
			if !hold[i] {
				return false
			}
		}
		return otherwise
	}
	holds := make([]bool, len(w.letters))
	for i, letter := range w.letters {
		switch t.op {
		case 'a':
			holds[i] = letter>>t.atom&1 == 1
		case 't':
			holds[i] = true
		case '!':
			holds[i] = !left[i]
		case '&':
			holds[i] = left[i] && right[i]
		case '|':
			holds[i] = left[i] || right[i]
		case 'X':
			holds[i] = left[w.after(i)]
		case 'F':
			holds[i] = until(always, left, i, 0, horizon, false)
		case 'G':
			holds[i] = until(left, never, i, 0, horizon, true)
		case 'U', 'W':
			holds[i] = until(left, right, i, 0, horizon, t.op == 'W')
		case 'B':
			high := t.high
			if high == NoBound {
				high = horizon
			}
			holds[i] = until(left, right, i, t.low, high, false)
		}
	}
	return holds
}

// run returns whether a monitor marks infinitely often, and one state that it keeps coming back to.
func (w lasso) run(m *Monitor) (marks bool, state int) {
	firstSeen, lastMark := map[[2]int]int{}, -1
	for time, i := 0, 0; ; time, i = time+1, w.after(i) {
		if since, ok := firstSeen[[2]int{i, state}]; ok {
			return lastMark >= since, state
		}
		firstSeen[[2]int{i, state}] = time
		e := m.Edges[state]
		for e.Then != nil {
			e = []*Edge{e.Else, e.Then}[w.letters[i]>>e.Atom&1]
		}
		if state = e.Target; e.Marked {
			lastMark = time
		}
	}
}

var booleans = Logic[bool]{true, false, func(a, b bool) bool { return a && b }, func(a, b bool) bool { return a || b }}

func TestAutomataAgreeWithTheMeaningOnLassos(t *testing.T) {
	for seed, operators := range []string{"!!&|XFGUW", "!&|FGFG", "!|UWUWG", "!&|XFGUB", "&|XFUB"} {
		r := rand.New(rand.NewPCG(uint64(seed), 1))
		for range 500 {
			formula, b := randomTerm(r, 2+r.IntN(13), operators), NewBuilder()
			f := formula.build(b)
			a, err := b.Translate(t.Context(), f)
			require.NoError(t, err, "%v", formula)
			alternatives, err := a.Condition.Alternatives()
			require.NoError(t, err, "%v", formula)
			for range 25 {
				w := randomLasso(r)
				want := w.meaning(formula)[0]
				marks, ends := map[int]bool{}, map[int]int{}
				for i, m := range a.Monitors {
					marks[i], ends[i] = w.run(m)
					if ends[i] == m.Accepted && marks[i] || ends[i] == m.Rejected && !marks[i] {
						t.Fatalf("%v on %v: a verdict was not for good", formula, w)
					}
				}
				broken := func(p Pair) bool { return (p.Request == NoMonitor || marks[p.Request]) && !marks[p.Response] }
				got := map[string]bool{
					"condition":    booleans.Evaluate(a.Condition, func(v Verdict) bool { return marks[v.Monitor] != v.Accepts }),
					"dual":         !booleans.Dual().Evaluate(a.Condition, func(v Verdict) bool { return marks[v.Monitor] == v.Accepts }),
					"alternatives": slices.ContainsFunc(alternatives, func(s Streett) bool { return !slices.ContainsFunc(s, broken) }),
				}
				if f.CoSafe() {
					got["DFA"] = booleans.Evaluate(a.Condition, func(v Verdict) bool {
						return v.Accepts && ends[v.Monitor] == a.Monitors[v.Monitor].Accepted
					})
				}
				for route, accepted := range got {
					if accepted != want {
						t.Fatalf("%v on %v: the %s says %v", formula, w, route, accepted)
					}
				}
			}
		}
	}
}

func TestCommonFormulasHaveSmallMonitors(t *testing.T) {
	b := NewBuilder()
	p, q, r := b.Atom(0), b.Atom(1), b.Atom(2)
	often := func(f *Formula) *Formula { return b.Globally(b.Finally(f)) }
	for name, c := range map[string]struct {
		formula *Formula
		states  []int
	}{
		"recurrence":  {often(p), []int{1}},
		"persistence": {b.Finally(b.Globally(p)), []int{1}},
		"fairness":    {b.Or(b.Not(often(p)), often(q)), []int{1, 1}},
		"response":    {b.Globally(b.Or(b.Not(p), b.Finally(q))), []int{2}},
		"sequence":    {b.Finally(b.And(p, b.Finally(b.And(q, b.Finally(r))))), []int{4}},
		"either":      {b.Or(b.Finally(p), b.Finally(q)), []int{2}},
		"deadline":    {b.Globally(b.Or(b.Not(p), b.UntilBetween(b.True, q, 0, 200))), []int{202}},
	} {
		a, err := b.Translate(t.Context(), c.formula)
		require.NoError(t, err, name)
		var states []int
		for _, m := range a.Monitors {
			states = append(states, len(m.Edges))
		}
		require.Equal(t, c.states, states, name)
	}
}

func TestManyConjunctsStayLinear(t *testing.T) {
	b := NewBuilder()
	visits, fair := b.True, b.True
	for i := range 40 {
		visits = b.And(visits, b.Finally(b.Atom(i)))
		fair = b.And(fair, b.Or(b.Finally(b.Globally(b.Atom(i))), b.Globally(b.Finally(b.Atom(40+i)))))
	}
	for _, f := range []*Formula{visits, fair} {
		a, err := b.Translate(t.Context(), f)
		require.NoError(t, err)
		require.LessOrEqual(t, len(a.Monitors), 80)
		alternatives, err := a.Condition.Alternatives()
		require.NoError(t, err)
		require.Len(t, alternatives, 1)
	}
}

func TestLimits(t *testing.T) {
	b := NewBuilder()
	// The monitor would have to remember the last 40 letters.
	memory := b.Finally(b.And(b.Atom(0), b.UntilBetween(b.True, b.Atom(1), 40, 40)))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := b.Translate(ctx, memory)
	require.ErrorIs(t, err, context.Canceled)

	choices := b.True
	for i := range 20 {
		choices = b.And(choices, b.Or(b.Finally(b.Globally(b.Atom(i))), b.Finally(b.Globally(b.Atom(20+i)))))
	}
	a, err := b.Translate(t.Context(), choices)
	require.NoError(t, err)
	_, err = a.Condition.Alternatives()
	require.ErrorIs(t, err, ErrTooLarge)
}
