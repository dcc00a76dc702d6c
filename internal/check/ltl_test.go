package check

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/model/modeltest"
	"github.com/refract-mc/refract/internal/symbolic"
	"github.com/refract-mc/refract/mtbdd"
)

// maze is a random model with three layers of states, of which the last is a deadlock.
type maze struct {
	*testing.T
	*Checker
	random *rand.Rand
	text   string
}

func forEachMaze(t *testing.T, kind string, options Options, test func(maze)) {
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
		options.DD = dd.Options{Debug: true, Sanity: true, Warnings: dd.WarningsFatal}
		c, err := Build(t.Context(), modeltest.Model(t, text.String()), options)
		require.NoError(t, err)
		test(maze{t, c, random, text.String()})
		require.NoError(t, c.Close())
	}
}

// agree demands that an operator give two path formulas the same value in every state.
func (m maze) agree(operator, first, second string) {
	text := fmt.Sprintf("filter(forall, %[1]s[%[2]s] <=> %[1]s[%[3]s])", operator, first, second)
	if operator[0] == 'P' {
		text = fmt.Sprintf("filter(forall, %[1]s=?[%[2]s] < %[1]s=?[%[3]s] + 1e-5 & %[1]s=?[%[3]s] < %[1]s=?[%[2]s] + 1e-5)", operator, first, second)
	}
	result, err := m.Check(m.Context(), modeltest.Property(m, m.sys.Model, text))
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
		forEachMaze(t, c.kind, Options{Fair: c.fair}, func(m maze) {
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
	forEachMaze(t, "dtmc", Options{}, func(m maze) {
		m.agree("P", `G F "a"`, `F P>=1[G P>=1[F "a"]]`)
		m.agree("P", `(F G "a") | (G F "b")`, `F P>=1[G "a"] | P>=1[G P>=1[F "b"]]`)
	})
	forEachMaze(t, "mdp", Options{}, func(m maze) {
		m.agree("Pmax", `F G "a"`, `F !P<1[G "a"]`)
		m.agree("E", `F G "a"`, `F E[G "a"]`)
		m.agree("A", `G F "a"`, `G A[F "a"]`)
	})
}

// withPath runs a test on an evaluation of a path formula.
func (m maze) withPath(text string, test func(*evaluation, *model.Expr)) {
	path := modeltest.Property(m, m.sys.Model, "E["+text+"]").Expr.Args[0]
	_, _, err := attempt(m.Context(), m.Checker, path, 1e-6, func(ev *evaluation, path *model.Expr) (any, error) {
		test(ev, path)
		return nil, nil
	})
	require.NoError(m, err)
}

func TestSearchesAgreeOnDiagramsAndOnTheMatrix(t *testing.T) {
	forEachMaze(t, "mdp", Options{}, func(m maze) {
		for i := range 16 {
			m.withPath("G F "+m.formula(7), func(ev *evaluation, path *model.Expr) {
				f, err := ev.readPath(path, false)
				require.NoError(t, err)
				w, err := ev.watch(f, ev.sys.Reach)
				require.NoError(t, err)
				a := acceptance{condition: w.condition, steered: i%4 > 0}
				a.alternatives, err = w.alternatives()
				require.NoError(t, err)
				explicit, err := ev.acceptingOnMatrix(w, a)
				require.NoError(t, err)
				require.True(t, explicit.Equal(acceptingStates(mtbdd.NewAlgebra(w.System, w.Reach), a, w.marks)))

				s := &search{sys: w.System, within: w.Reach.Diff(w.lost), marks: w.marks}
				regions, err := ev.regionsOnMatrix(s, a.alternatives)
				require.NoError(t, err)
				for _, r := range regions {
					require.True(t, r.states.Equal(s.region(r.pairs).states))
				}
			})
		}
	})
}

// A witness must be a path of the model, and a model with only that path must satisfy the formula.
func TestWitnessesAreGenuine(t *testing.T) {
	cycles := 0
	forEachMaze(t, "mdp", Options{}, func(m maze) {
		for range 20 {
			text := m.formula(2 + m.random.IntN(6))
			m.withPath(text, func(ev *evaluation, path *model.Expr) {
				found, example, err := ev.somePath(path, ev.sys.Init)
				require.NoError(t, err)
				if found.IsZero() {
					return
				}
				witness, err := example()
				require.NoError(t, err)
				steps := slices.Concat(witness.stem, witness.cycle)
				follows := fmt.Sprint("i=0 & s=", steps[0].State[0])
				for i, step := range steps[1:] {
					from, to := ev.sys.Singleton(steps[i].State), ev.sys.Singleton(step.State)
					require.True(t, slices.ContainsFunc(ev.sys.Moves, func(move symbolic.Move) bool {
						return move.Action == step.Action && !from.Image(move.Relation).And(to).IsZero()
					}), "%s: %v", text, steps)
				}

				// After a finite witness, anything may follow.
				last, next := len(steps)-1, "[] i=%d -> (s'=mod(s+1,9)); [] i=%[1]d -> true;"
				if witness.cycle != nil {
					cycles++
					require.Equal(t, witness.stem[len(witness.stem)-1].State, steps[last].State)
					next = fmt.Sprintf("[] i=%%d -> (i'=%d) & (s'=%d);", len(witness.stem), witness.cycle[0].State[0])
				}
				replay := "mdp module m s:[0..8]; i:[0..99];" + fmt.Sprintf(next, last)
				for i, step := range steps[1:] {
					replay += fmt.Sprintf("[] i=%d -> (i'=i+1) & (s'=%d);", i, step.State[0])
				}
				replayed := modeltest.Model(t, replay+"endmodule init "+follows+" endinit"+m.text[strings.Index(m.text, " label"):])
				c, err := Build(t.Context(), replayed, Options{})
				require.NoError(t, err)
				result, err := c.Check(t.Context(), modeltest.Property(t, replayed, "P>=1["+text+"]"))
				require.NoError(t, err)
				require.Equal(t, 1.0, result.Value.Float, "%s: %v", text, witness)
				require.NoError(t, c.Close())
			})
		}
	})
	require.Greater(t, cycles, 10)
}
