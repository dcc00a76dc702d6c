package audit_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/tool/audit"
)

// The oracle for interactions rewrites no terms. It unfolds a model, for every choice
// of branches and numbers of iterations, into events and an order on them, and then
// tries every sequence that the order allows.

type tree struct {
	op       string // an operator, "o" or "message"
	x, y     *tree
	from, to int // to is -1 for the outside
	message  string
	loop     int // numbers the loops
}

const maxLoops = 3

func randomTree(random *rand.Rand, messages int, loops *int) *tree {
	switch {
	case *loops < maxLoops && random.IntN(4) == 0:
		*loops++
		t := &tree{op: []string{"loopS", "loopH", "loopW", "loopP"}[random.IntN(4)], loop: *loops - 1}
		t.x = randomTree(random, messages, loops)
		return t
	case messages > 1:
		left := 1 + random.IntN(messages-1)
		op := []string{"seq", "seq", "alt", "alt", "par", "strict", "coreg(a)"}[random.IntN(7)]
		return &tree{op: op, x: randomTree(random, left, loops), y: randomTree(random, messages-left, loops)}
	case random.IntN(12) == 0:
		return &tree{op: "o"}
	}
	return &tree{op: "message", from: random.IntN(subsystems), to: random.IntN(subsystems+1) - 1, message: []string{"m", "n"}[random.IntN(2)]}
}

func (t *tree) String() string {
	switch {
	case t.y != nil:
		return fmt.Sprintf("%s(%v, %v)", t.op, t.x, t.y)
	case t.x != nil:
		return fmt.Sprintf("%s(%v)", t.op, t.x)
	case t.op == "o":
		return "o"
	case t.to < 0:
		return fmt.Sprintf("%s -- %s ->|", nameOf(t.from), t.message)
	}
	return fmt.Sprintf("%s -- %s -> %s", nameOf(t.from), t.message, nameOf(t.to))
}

type event struct {
	occurrence
	afterAll  uint64   // events that must all have happened
	afterSome []uint64 // sets of events, of each of which one must have happened
}

func (e event) ready(done uint64) bool {
	return e.afterAll&^done == 0 && !slices.ContainsFunc(e.afterSome, func(some uint64) bool { return some&done == 0 })
}

type unfolding struct {
	events     []event
	iterations [maxLoops]int
}

// compose orders the events of y after those of x, as far as op says.
func compose(op string, x, y []event) []event {
	events, shift := slices.Clone(x), len(x)
	for _, e := range y {
		moved := event{occurrence: e.occurrence, afterAll: e.afterAll << shift}
		for _, some := range e.afterSome {
			moved.afterSome = append(moved.afterSome, some<<shift)
		}
		for i, earlier := range x {
			free := op == "par" || op == "loopP" || op == "coreg(a)" && e.actors == audit.Only(0)
			if op == "strict" || op == "loopS" || !free && earlier.actors == e.actors {
				moved.afterAll |= 1 << i
			}
		}
		if op == "loopH" && shift > 0 {
			moved.afterSome = append(moved.afterSome, 1<<shift-1)
		}
		events = append(events, moved)
	}
	return events
}

// unfold returns the unfoldings in which no loop has more than most iterations in all,
// or nil if they are too many or too long.
func (t *tree) unfold(most int) []unfolding {
	const maxUnfoldings, maxEvents = 300, 16
	product := func(xs, ys []unfolding) (all []unfolding, ok bool) {
		for _, x := range xs {
			for _, y := range ys {
				iterations := x.iterations
				for i := range iterations {
					iterations[i] += y.iterations[i]
				}
				if slices.Max(iterations[:]) > most {
					continue
				}
				if len(all) == maxUnfoldings || len(x.events)+len(y.events) > maxEvents {
					return nil, false
				}
				all = append(all, unfolding{compose(t.op, x.events, y.events), iterations})
			}
		}
		return all, true
	}
	switch t.op {
	case "o":
		return []unfolding{{}}
	case "message":
		events := []event{{occurrence: occurrence{audit.Only(t.from), nameOf(t.from) + "!" + t.message}}}
		if t.to >= 0 {
			events = append(events, event{occurrence: occurrence{audit.Only(t.to), nameOf(t.to) + "?" + t.message}, afterAll: 1})
		}
		return []unfolding{{events: events}}
	}
	xs := t.x.unfold(most)
	if xs == nil {
		return nil
	}
	if strings.HasPrefix(t.op, "loop") {
		xs = slices.DeleteFunc(xs, func(u unfolding) bool { return len(u.events) == 0 })
		for i := range xs {
			xs[i].iterations[t.loop] = 1
		}
		var all []unfolding
		var ok bool
		for level := []unfolding{{}}; len(level) > 0; {
			all = append(all, level...)
			if level, ok = product(xs, level); !ok {
				return nil
			}
		}
		return all
	}
	ys := t.y.unfold(most)
	if t.op == "alt" && ys != nil {
		return append(xs, ys...)
	}
	all, _ := product(xs, ys)
	return all
}

func (u unfolding) randomRun(random *rand.Rand) (run []occurrence) {
	for done := uint64(0); len(run) < len(u.events); {
		if i := random.IntN(len(u.events)); done>>i&1 == 0 && u.events[i].ready(done) {
			run, done = append(run, u.events[i].occurrence), done|1<<i
		}
	}
	return run
}

func (u unfolding) enumerate(o observation, found *truth) {
	seen := map[uint64]bool{} // the events that have happened determine the progress
	var extend func(done uint64, p progress)
	extend = func(done uint64, p progress) {
		if seen[done] || found.partial && p.overran {
			return
		}
		seen[done] = true
		found.note(o, p, done == 1<<len(u.events)-1)
		for i, e := range u.events {
			if done>>i&1 == 0 && e.ready(done) {
				if next, ok := o.advance(p, e.occurrence); ok {
					extend(done|1<<i, next)
				}
			}
		}
	}
	extend(0, progress{})
}

func TestRandomInteractionsAgreeWithEnumeration(t *testing.T) {
	verdicts := map[audit.Verdict]int{}
	for seed := range cases(1000) {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		model, limit := randomTree(random, 2+random.IntN(4), new(0)), 3+random.IntN(4)
		// Iterations that leave no entry in any log add nothing, so limit of them suffice.
		unfoldings := model.unfold(limit)
		if unfoldings == nil {
			continue
		}
		text := "@lifeline{a;b;c} @message{m;n} " + model.String()
		system := parseInteraction(t, text)
		run := func() []occurrence { return unfoldings[random.IntN(len(unfoldings))].randomRun(random) }
		for range 3 {
			o := observe(random, run(), run(), limit)
			var want truth
			for _, u := range unfoldings {
				u.enumerate(o, &want)
			}
			compare(t, system, text, o, want)
			verdicts[want.verdict()]++
		}
	}
	t.Log(verdicts)
	for _, verdict := range []audit.Verdict{audit.Pass, audit.WeakPass, audit.Fail} {
		require.Greater(t, verdicts[verdict], 100)
	}
}
