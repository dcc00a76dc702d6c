// Package dddemo holds small programs over package dd. The demos each commit one deliberate fault,
// to show what the debugging switches report; the image benchmark shows what early quantification saves.
package dddemo

import (
	"fmt"
	"io"

	"github.com/refract-mc/refract/dd"
)

// A Demo is a short run on a fresh manager.
type Demo struct {
	Name     string
	Summary  string
	CaughtBy string // the switch that exposes the fault, if one is needed
	MaxBytes int64
	Run      func(m *dd.Manager, out io.Writer)
}

// All returns the demos.
func All() []Demo {
	return []Demo{
		{Name: "clean", Summary: "releases all that it makes", Run: clean},
		{Name: "leak", Summary: "forgets a release in a loop", CaughtBy: "-dddebug", Run: leak},
		{Name: "copy-leak", Summary: "releases a handle, but not a copy of its copy", CaughtBy: "-dddebug", Run: copyLeak},
		{Name: "over-deref", Summary: "releases a handle twice", CaughtBy: "-dddebug", Run: overDeref},
		{Name: "shared-deref", Summary: "releases one handle twice and another on its node never", CaughtBy: "-dddebug", Run: sharedDeref},
		{Name: "use-after-free", Summary: "uses a handle after its scope has closed", CaughtBy: "-dddebug", Run: useAfterFree},
		{Name: "view-misuse", Summary: "passes a then view as an operand", CaughtBy: "-dddebug", Run: viewMisuse},
		{Name: "not-boolean", Summary: "takes probabilities for a set", CaughtBy: "-ddsanity", Run: notBoolean},
		{Name: "outside-reach", Summary: "searches from a target with unreachable states", CaughtBy: "-ddsanity", Run: outsideReach},
		{Name: "out-of-memory", Summary: "outgrows a budget of 1 MiB", MaxBytes: 1 << 20, Run: outOfMemory},
	}
}

// The demos share two state bits.
const (
	x, nextX = 0, 1
	y, nextY = 2, 3
)

// Name names the levels of the demos.
func Name(level int) string {
	return map[int]string{x: "x", nextX: "x'", y: "y", nextY: "y'"}[level]
}

func show(out io.Writer, title string, a dd.DD) {
	fmt.Fprintf(out, "%s, over ", title)
	if err := a.WriteMinterms(out); err != nil {
		fmt.Fprintln(out, err)
	}
}

func either(m *dd.Manager) dd.DD {
	s := m.Scope()
	defer s.Close()
	return s.Keep(m.Var(x).Or(m.Var(y)))
}

func clean(m *dd.Manager, out io.Writer) {
	set := either(m)
	defer set.Deref()
	show(out, "x or y", set)
}

func leak(m *dd.Manager, out io.Writer) {
	set := m.Zero()
	for _, level := range []int{x, y} {
		s := m.Scope()
		larger := set.Or(m.Var(level))
		set = larger.Ref() // the fault: the old set is overwritten, not released
		s.Close()
	}
	show(out, "x or y", set)
	set.Deref()
}

func copyLeak(m *dd.Manager, out io.Writer) {
	set := either(m)
	defer set.Deref()
	first := set.Copy()
	defer first.Deref()
	second := first.Copy() // the fault: never released
	show(out, "x or y", second)
}

func overDeref(m *dd.Manager, _ io.Writer) {
	set := either(m)
	set.Deref()
	set.Deref() // the fault
}

func sharedDeref(m *dd.Manager, out io.Writer) {
	set := either(m)
	same := either(m)
	show(out, "x or y", same)
	set.Deref()
	set.Deref() // the fault: same was meant
}

func useAfterFree(m *dd.Manager, out io.Writer) {
	s := m.Scope()
	both := m.Var(x).And(m.Var(y))
	s.Close()
	notBoth := both.Not() // the fault: both was not kept
	defer notBoth.Deref()
	show(out, "not both", notBoth)
}

func viewMisuse(m *dd.Manager, out io.Writer) {
	defer m.Scope().Close()
	both := m.Var(x).And(m.Var(y))
	show(out, "not y", both.Then().Not()) // the fault: Then().Copy() was needed
}

func notBoolean(m *dd.Manager, out io.Writer) {
	defer m.Scope().Close()
	probabilities := m.Var(x).Times(m.Node(y, m.One(), m.Constant(0.5)))
	show(out, "positive and y", m.Var(y).And(probabilities)) // the fault: NonZero was needed
}

func outsideReach(m *dd.Manager, out io.Writer) {
	defer m.Scope().Close()
	setX := []dd.Relation{{Pairs: m.Var(nextX), Writes: m.Cube(x)}}
	reach := m.Saturate(either(m).Not(), setX, dd.Forward, m.One())
	target := m.Var(x) // the fault: And(reach) was needed
	target.AssertWithin("Prob0", "the target", reach, "the reachable states")
	show(out, "can reach the target", m.Saturate(target, setX, dd.Backward, reach))
}

func outOfMemory(m *dd.Manager, out io.Writer) {
	fmt.Fprintln(out, "peak nodes:", IdentityImage(m, 24, m.MonolithicImage))
}
