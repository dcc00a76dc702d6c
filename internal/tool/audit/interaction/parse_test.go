package interaction

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/syntax"
	"github.com/refract-mc/refract/internal/tool/audit"
	"github.com/refract-mc/refract/internal/tool/audit/generate"
)

const declarations = "@lifeline{a;b;c} @message{m;n} @gate{g}\n"

func parse(text string) (*Model, error) { return Parse(&syntax.Source{Name: "f", Text: text}) }

// runs lists the complete runs of a term without loops.
func runs(t *testing.T, m *Model, state audit.State, before string) (all []string) {
	if m.Final(state) {
		all = append(all, strings.TrimSpace(before))
	}
	steps, err := m.Steps(state)
	require.NoError(t, err)
	for _, step := range steps {
		all = append(all, runs(t, m, step.Next, before+" "+m.alphabet.Actions[step.Label])...)
	}
	return all
}

func TestRunsOfEachForm(t *testing.T) {
	for text, want := range map[string][]string{
		"o":                                  {""},
		"a -- m ->|":                         {"a!m"},
		"m -> b":                             {"b?m"},
		"seq(g--m->a, a--n->g)":              {"a?m a!n"},
		"a -- m -> (b,c)":                    {"a!m b?m c?m", "a!m c?m b?m"},
		"alt(o, a--m->b, n->c)":              {"", "a!m b?m", "c?n"},
		"strict(m->a, m->b)":                 {"a?m b?m"},
		"seq(m->a, n->a, m->b)":              {"a?m a?n b?m", "a?m b?m a?n", "b?m a?m a?n"},
		"par(m->a, n->a, m->a)":              {"a?m a?m a?n", "a?m a?n a?m", "a?n a?m a?m"},
		"coreg(b)(strict(m->a, m->b), n->b)": {"a?m b?m b?n", "a?m b?n b?m", "b?n a?m b?m"},
	} {
		m, err := parse(declarations + text)
		require.NoError(t, err, text)
		assert.ElementsMatch(t, want, runs(t, m, m.Initial()[0], ""), text)
	}
}

func TestOptions(t *testing.T) {
	m, err := parse(`@analyze_option{ loggers = [graphic[svg; vertical]]; analysis_kind = simulate [multi-prefix];
		local_analysis = false; goal = WeakPass; strategy = BFS; }` + declarations + "o")
	require.NoError(t, err)
	assert.Equal(t, audit.Options{Method: audit.Simulate, Local: new(false), SettleForWeak: true, BreadthFirst: true}, m.Options)
	assert.Equal(t, []string{"loggers"}, m.Ignored)
}

func TestErrors(t *testing.T) {
	var many []string
	for i := range audit.MaxSubsystems {
		many = append(many, strings.Repeat("l", i+1))
	}
	for text, want := range map[string]string{
		"":                           "f:1:40: expected an interaction, found the end of the file",
		"a--m->z":                    `f:2:7: lifeline "z" is not declared`,
		"a--z->b":                    `f:2:4: message "z" is not declared`,
		"seq(o)":                     `f:2:6: expected ",", found ")"`,
		"seq(o,":                     "f:2:7: expected an interaction",
		"loop(o)":                    `f:2:1: there is no operator "loop"`,
		"o o":                        `f:2:3: expected the end of the file, found "o"`,
		"@lifeline{a} o":             `f:2:11: "a" is already declared as a lifeline`,
		"@actors{a} o":               "f:2:1: there is no section @actors",
		"@option{analysis_kind=x} o": `f:2:23: analysis_kind cannot be "x"`,

		strings.Repeat("loopS(", 100_000):                      "terms may nest at most 200 deep",
		"seq(" + strings.Repeat("a--m->b,", MaxActions) + "o)": "at most 20000 actions",
		"@lifeline{" + strings.Join(many, ";") + "} o":         "at most 64 lifelines",
		strings.Repeat(" ", MaxBytes) + "o":                    "at most 4194304 bytes",
	} {
		_, err := parse(declarations + text)
		assert.ErrorContains(t, err, want)
	}
}

func TestEqualTermsAreShared(t *testing.T) {
	m, err := parse(declarations + "alt(m->a, n->a, m->b, n->b, m->c)")
	require.NoError(t, err)
	random := rand.New(rand.NewPCG(1, 1))
	var operands []term
	for range 12 {
		operands = append(operands, m.make(opAction, term(random.IntN(5)), 0))
	}
	var group func(op operator, list []term) term
	group = func(op operator, list []term) term {
		if len(list) == 1 {
			return list[0]
		}
		split := 1 + random.IntN(len(list)-1)
		return m.combine(op, group(op, list[:split]), group(op, list[split:]))
	}
	parallel := group(opPar, operands)
	for range 50 {
		random.Shuffle(len(operands), func(i, j int) { operands[i], operands[j] = operands[j], operands[i] })
		assert.Equal(t, parallel, group(opPar, operands))
		assert.Equal(t, group(opSeq, operands), group(opSeq, operands))
	}
}

func TestLongSequencesStayShallow(t *testing.T) {
	m, err := parse(declarations + "m->a")
	require.NoError(t, err)
	growsRight, growsLeft := empty, empty
	for range 1 << 12 {
		growsRight, growsLeft = m.combine(opSeq, growsRight, m.root), m.combine(opSeq, m.root, growsLeft)
	}
	assert.LessOrEqual(t, m.height(opSeq, growsRight), 12)
	assert.LessOrEqual(t, m.height(opSeq, growsLeft), 12)
}

// FuzzParse also checks that the audit never rejects a run of a model that parses.
func FuzzParse(f *testing.F) {
	f.Add(declarations + "loopH(seq(a--m->b, alt(b--n->(a,c), o), loopP(m->c)))")
	f.Add("@option{goal=Pass; x=[a;b]} " + declarations + "coreg(a,b)(strict(a--m->|, g--n->b), par(loopW(c--m->a), loopS(n->a)))")
	f.Fuzz(func(t *testing.T, text string) {
		m, err := parse(text)
		if err != nil {
			require.Regexp(t, `^f:\d+:\d+: `, err.Error())
			return
		}
		run, err := m.Sample(rand.New(rand.NewPCG(1, 1)), 2, 1, 50)
		if err != nil {
			return
		}
		result, err := audit.Check(t.Context(), m, generate.Project(m.Alphabet(), run), audit.Options{Method: audit.Accept, MaxNodes: 5000})
		require.NoError(t, err)
		require.NotEqual(t, audit.Fail, result.Verdict)
	})
}
