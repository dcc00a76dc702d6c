package check_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/dd/ddtest"
	"github.com/refract-mc/refract/internal/build"
	"github.com/refract-mc/refract/internal/check"
	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/model/modeltest"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/space"
)

// maze is a random model with three layers of states, of which the last is a deadlock.
type maze struct {
	*testing.T
	*check.Checker
	model  *model.Model
	log    *lines
	random *rand.Rand
	text   string
}

func forEachMaze(t *testing.T, kind string, options space.Options, test func(maze)) {
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 7))
		var text strings.Builder
		fmt.Fprintf(&text, "%s module m s:[0..8];\n", kind)
		for s := range 8 {
			target := func() int { return s/4*4 + random.IntN(9-s/4*4) }
			for action := range 1 + random.IntN(2) {
				fmt.Fprintf(&text, "[a%d] s=%d -> 0.3:(s'=%d) + 0.7:(s'=%d);\n", action, s, target(), target())
			}
		}
		text.WriteString(`endmodule rewards "tenth" true:0.1; endrewards`)
		for _, label := range []string{"a", "b"} {
			fmt.Fprintf(&text, " label %q = mod(floor(%d/pow(2,s)),2)=1;", label, random.IntN(512))
		}
		m, log := modeltest.Model(t, text.String()), &lines{}
		options.DD, options.Log = ddtest.Options(), log
		options.DD.CollectAlways = false
		for _, options.Road = range []plan.Road{plan.SymbolicRoad, plan.ExplicitRoad} {
			c, err := build.Model(t.Context(), m, options)
			require.NoError(t, err)
			test(maze{t, c, m, log, random, text.String()})
			require.NoError(t, c.Close())
		}
	}
}

// lines is a log that keeps its notes and its warnings.
type lines struct{ notes, warnings []string }

func (l *lines) Printf(format string, args ...any) {
	l.notes = append(l.notes, fmt.Sprintf(format, args...))
}
func (l *lines) Warnf(format string, args ...any) {
	l.warnings = append(l.warnings, fmt.Sprintf(format, args...))
}
func (*lines) Progressf(string, ...any) {}
func (*lines) Phase(string) func()      { return func() {} }

// agree demands that an operator give two path formulas the same value in every state.
func (m maze) agree(operator, first, second string) {
	text := fmt.Sprintf("filter(forall, %[1]s[%[2]s] <=> %[1]s[%[3]s])", operator, first, second)
	if operator[0] == 'P' {
		text = fmt.Sprintf("filter(forall, %[1]s=?[%[2]s] < %[1]s=?[%[3]s] + 1e-5 & %[1]s=?[%[3]s] < %[1]s=?[%[2]s] + 1e-5)", operator, first, second)
	}
	result, err := m.Check(m.Context(), modeltest.Property(m, m.model, text))
	require.NoError(m, err, "%s\n%s", text, m.text)
	require.Equal(m, 1.0, result.Value.Float, "%s\n%s", text, m.text)
}

func (m maze) formula(size int) string {
	if size <= 1 {
		return []string{`"a"`, `"b"`}[m.random.IntN(2)]
	}
	operator := string("!XFGFG&|UW"[m.random.IntN(10)])
	if strings.Contains("!XFG", operator) {
		return "(" + operator + " " + m.formula(size-1) + ")"
	}
	left := 1 + m.random.IntN(size-1)
	return "(" + m.formula(left) + " " + operator + " " + m.formula(size-1-left) + ")"
}

// The direct algorithms, the monitors and the reward counter share no logic, so they check each other.
func TestOneOperatorHasTheSameValueByEveryRoute(t *testing.T) {
	shapes := []string{`F%s "a"`, `G%s "a"`, `"a" U%s "b"`, `"a" W%s "b"`, `"a" R%s "b"`, `!("b" U%s "a")`}
	bounds := [][2]string{{"", ">=0"}, {"<=2", "<=0.2"}, {"<4", "<0.4"}, {">=3", ">=0.3"}, {"[1,3]", "[0.1,0.3]"}}
	for _, c := range []struct {
		kind      string
		fair      bool
		operators []string
	}{
		{"dtmc", false, []string{"P"}},
		{"mdp", false, []string{"Pmin", "Pmax", "A", "E"}},
		{"mdp", true, []string{"Pmin", "Pmax"}},
	} {
		forEachMaze(t, c.kind, space.Options{Fair: c.fair}, func(m maze) {
			for _, operator := range c.operators {
				for _, bound := range bounds {
					shape := shapes[m.random.IntN(len(shapes))]
					simple := fmt.Sprintf(shape, bound[0])
					m.agree(operator, simple, "("+simple+") & (X true)")
					m.agree(operator, simple, fmt.Sprintf(shape, `{"tenth"}`+bound[1]))
				}
			}
		})
	}
}

func TestRecurrenceAgreesWithNestedOperators(t *testing.T) {
	forEachMaze(t, "dtmc", space.Options{}, func(m maze) {
		m.agree("P", `G F "a"`, `F P>=1[G P>=1[F "a"]]`)
		m.agree("P", `(F G "a") | (G F "b")`, `F P>=1[G "a"] | P>=1[G P>=1[F "b"]]`)
	})
	forEachMaze(t, "mdp", space.Options{}, func(m maze) {
		m.agree("Pmax", `F G "a"`, `F !P<1[G "a"]`)
		m.agree("E", `F G "a"`, `F E[G "a"]`)
		m.agree("A", `G F "a"`, `G A[F "a"]`)
	})
}

// With no budget, the searches for cycles go from diagrams to an extracted matrix at once.
func TestSearchesAgreeOnDiagramsAndOnTheMatrix(t *testing.T) {
	forEachMaze(t, "mdp", space.Options{}, func(m maze) {
		other, err := build.Model(t.Context(), m.model, space.Options{Settings: plan.Settings{PreBudget: 1e-9}})
		require.NoError(t, err)
		for i := range 8 {
			p := modeltest.Property(t, m.model, []string{"Pmax=?", "E"}[i%2]+"[G F "+m.formula(7)+"]")
			got, err := m.Vector(t.Context(), p)
			require.NoError(t, err)
			want, err := other.Vector(t.Context(), p)
			require.NoError(t, err)
			for s := range uint32(want.Len()) {
				require.InDelta(t, want.At(s).Float, got.At(s).Float, 2e-6, "%s\n%s", p.Text, m.text)
			}
		}
		require.NoError(t, other.Close())
	})
}

// witness reads the path in the log: its states, the actions that lead to them, and the length of its stem.
func (m maze) witness() (states []int64, actions []string, stem int) {
	for _, line := range m.log.notes {
		if step := regexp.MustCompile(`^ +\d+  (?:\[(\w*)\] )?\(?(?:s=(\d)|no change)`).FindStringSubmatch(line); step != nil {
			state, err := strconv.ParseInt(step[2], 10, 64)
			if err != nil {
				state = states[len(states)-1]
			}
			states, actions = append(states, state), append(actions, step[1])
		} else if strings.Contains(line, "repeated for ever") {
			stem = len(states)
		}
	}
	return states, actions, cmp.Or(stem, len(states))
}

// A witness must be a path of the model, and a model with only that path must satisfy the formula.
func TestWitnessesAreGenuine(t *testing.T) {
	cycles := 0
	forEachMaze(t, "mdp", space.Options{}, func(m maze) {
		explorer := explore.New(m.model, explore.Options{})
		for range 20 {
			text := m.formula(2 + m.random.IntN(6))
			m.log.notes = nil
			_, err := m.Check(t.Context(), modeltest.Property(t, m.model, "E["+text+"]"))
			require.NoError(t, err)
			states, actions, stem := m.witness()
			if states == nil {
				continue
			}
			for i, state := range states[1:] {
				moves, err := explorer.Moves(model.State{states[i]})
				require.NoError(t, err)
				require.True(t, len(moves) == 0 && state == states[i] || slices.ContainsFunc(moves, func(move explore.Move[float64]) bool {
					return move.Action == actions[i+1] && slices.ContainsFunc(move.Branches, func(b explore.Branch[float64]) bool { return b.Next[0] == state })
				}), "%s: %v", text, m.log.notes)
			}

			// After a finite witness, anything may follow.
			last, next := len(states)-1, "[] i=%d -> (s'=mod(s+1,9)); [] i=%[1]d -> true;"
			if stem < len(states) {
				cycles++
				require.Equal(t, states[stem-1], states[last])
				next = fmt.Sprintf("[] i=%%d -> (i'=%d) & (s'=%d);", stem, states[stem])
			}
			replay := "mdp module m s:[0..8]; i:[0..99];" + fmt.Sprintf(next, last)
			for i, state := range states[1:] {
				replay += fmt.Sprintf("[] i=%d -> (i'=i+1) & (s'=%d);", i, state)
			}
			replay += fmt.Sprint("endmodule init i=0 & s=", states[0], " endinit", m.text[strings.Index(m.text, " label"):])
			replayed, err := result(t, space.Options{}, replay, "P>=1["+text+"]")
			require.NoError(t, err)
			require.Equal(t, 1.0, replayed.Value.Float, "%s: %v", text, m.log.notes)
		}
	})
	require.Greater(t, cycles, 20)
}
