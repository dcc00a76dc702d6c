package dd_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/dd/ddtest"
)

func TestMisuseIsReportedAtTheCall(t *testing.T) {
	other := ddtest.Scoped(t)
	for problem, commit := range map[string]func(m *dd.Manager){
		"And: operand 2 belongs to another manager":     func(m *dd.Manager) { m.Var(0).And(other.Var(0)) },
		"Or: operand 2 is the zero DD":                  func(m *dd.Manager) { m.Var(0).Or(dd.DD{}) },
		"Map: the operator was not made by this":        func(m *dd.Manager) { m.Var(0).Map(other.Unary(nil)) },
		"Ref: operand 1 is a then or else view of ID 1": func(m *dd.Manager) { m.Var(0).Then().Ref() },
		"Deref: the handle is a then or else view":      func(m *dd.Manager) { m.Var(0).Else().Deref() },
		"its only reference belongs to a scope":         func(m *dd.Manager) { m.Var(0).Deref() },
		"Value: the diagram is not a constant":          func(m *dd.Manager) { m.Var(0).Value() },
		"there is no level -1":                          func(m *dd.Manager) { m.Var(-1) },
		"Count: the diagram depends on v1":              func(m *dd.Manager) { m.Var(1).Count(m.Cube(0)) },
		"Ite: operand 1 is not a 0/1 diagram: it is 2":  func(m *dd.Manager) { m.Constant(2).Ite(m.One(), m.Zero()) },
		"is not a cube: it is not zero where v0=1, v1=0": func(m *dd.Manager) {
			m.One().Exists(m.Var(0).Diff(m.Var(1)))
		},
		"Image: the matrix must not depend on v3, but does where v0=1": func(m *dd.Manager) {
			m.One().Image(dd.Relation{Pairs: m.Cube(0, 3), Writes: m.Cube(0)})
		},
		"Solve: the vector must not depend on v2": func(m *dd.Manager) { m.Var(2).AssertOver("Solve", "the vector", m.Cube(0)) },
		"IsZero: operand 1 is used after its release: ID 1": func(m *dd.Manager) {
			s := m.Scope()
			view := m.Var(0).Then()
			s.Close()
			view.IsZero()
		},
		"while ID 1 still holds the node": func(m *dd.Manager) {
			m.Var(0)
			s := m.Scope()
			again := m.Var(0)
			s.Close()
			again.Deref()
		},
	} {
		m := dd.New(ddtest.Options())
		err := m.Try(t.Context(), 0, func() {
			defer m.Scope().Close()
			commit(m)
		})
		var misuse *dd.MisuseError
		require.ErrorAs(t, err, &misuse, problem)
		require.Contains(t, misuse.Problem, problem)
		require.Contains(t, misuse.Caller, "dd/debug_test.go:")
		require.Equal(t, err, m.CheckLeaks())
	}
}

func TestLeaksAreGroupedByLine(t *testing.T) {
	for _, debug := range []bool{false, true} {
		m := dd.New(dd.Options{Debug: debug})
		for level := range 3 {
			m.Var(level)
		}
		m.Var(9).Deref()
		m.Scope()
		m.Cube(0, 1)
		var leak *dd.LeakError
		require.ErrorAs(t, m.CheckLeaks(), &leak)
		require.Equal(t, 4, leak.References)
		require.Equal(t, 1, leak.OpenScopes)
		if debug {
			require.Len(t, leak.Sites, 2)
			require.Equal(t, []int{1, 2, 3}, leak.Sites[0].IDs)
			require.Equal(t, []int{5}, leak.Sites[1].IDs)
		}
	}
}

func TestTraceFollowsCopies(t *testing.T) {
	var log strings.Builder
	m := ddtest.Watch(t, dd.New(dd.Options{Trace: []int{2}, FollowCopies: true, Log: &log}))
	s := m.Scope()
	m.Cube(0, 1)
	m.Var(1).Copy().Ref().Deref()
	s.Close()
	var events []string
	for _, match := range regexp.MustCompile(`trace\((.*)\) => node \d+, references: (\d+) \D+(\d+) \D+(\d+)`).FindAllStringSubmatch(log.String(), -1) {
		events = append(events, strings.Join(match[1:], " "))
	}
	require.Equal(t, []string{
		"ptrToNode, ID=2 1 1 2",
		"Copy to 3, ID=2 1 2 3",
		"Copied from 2, ID=3 1 2 3",
		"Ref, ID=3 2 3 4",
		"Deref, ID=3 1 2 3",
		"Deref (by its scope), ID=2 0 1 1",
		"Deref (by its scope), ID=3 0 0 0",
	}, events)
	require.Contains(t, log.String(), "TestTraceFollowsCopies")
}

// recorder is a test that only takes notes.
type recorder struct {
	testing.TB
	cleanups []func()
	failed   bool
}

func (r *recorder) Cleanup(f func()) { r.cleanups = append(r.cleanups, f) }
func (r *recorder) Error(...any)     { r.failed = true }

func TestHelperFailsALeakingTest(t *testing.T) {
	r := &recorder{TB: t}
	ddtest.New(r).Var(0)
	r.cleanups[0]()
	require.True(t, r.failed)
}
