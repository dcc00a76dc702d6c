package audit_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
	"github.com/refract-mc/refract/internal/tool/audit"
	"github.com/refract-mc/refract/internal/tool/audit/generate"
	"github.com/refract-mc/refract/internal/tool/audit/interaction"
	"github.com/refract-mc/refract/internal/tool/audit/modules"
)

const declarations = "@lifeline{a;b;c;d} @message{m;n;x;y} "

func parseInteraction(t testing.TB, text string) *interaction.Model {
	system, err := interaction.Parse(&syntax.Source{Name: "model", Text: text})
	require.NoError(t, err, text)
	return system
}

func parseModules(t testing.TB, text string) *modules.System {
	file, err := syntax.ParseModel(&syntax.Source{Name: "model", Text: text})
	require.NoError(t, err, text)
	resolved, err := model.Resolve(file, model.Settings{})
	require.NoError(t, err, text)
	system, err := modules.New(resolved)
	require.NoError(t, err, text)
	return system
}

func example(t testing.TB, name string) string {
	text, err := os.ReadFile("../../../examples/audit/" + name)
	require.NoError(t, err)
	return string(text)
}

func readLogs(t testing.TB, system audit.System, text string) []audit.Log {
	reader := audit.NewReader(system.Alphabet())
	require.NoError(t, reader.MultiTrace(&syntax.Source{Name: "logs", Text: text}), text)
	return reader.Logs
}

func check(t testing.TB, system audit.System, logs []audit.Log, options audit.Options) *audit.Result {
	result, err := audit.Check(t.Context(), system, logs, options)
	require.NoError(t, err)
	return result
}

func TestWhereTheMethodsDiffer(t *testing.T) {
	const relay = "seq(a--m->b, b--n->c)"
	for _, c := range []struct{ name, term, logs, want string }{
		// In the order exact, accept, prefix, hide, simulate, slice.
		{"complete", relay, "{[a] a!m; [b] b?m.b!n; [c] c?n}", "Pass Pass Pass Pass Pass Pass"},
		{"unfinished", relay, "{[a] a!m; [b] b?m}", "WeakPass Fail WeakPass WeakPass WeakPass WeakPass"},
		{"cut short", relay, "{[a] a!m; [c] c?n}", "WeakPass Fail Inconc WeakPass WeakPass WeakPass"},
		{"shared log", relay, "{[a,b] a!m; [c] c?n}", "WeakPass Fail Inconc Inconc WeakPass WeakPass"},
		{"begun late", relay, "{[a] a!m; [b] b!n; [c] c?n}", "Fail Fail Inconc Fail Fail WeakPass"},
		{"wrong at once", relay, "{[a,d] a!x; [b] b?m; [c] c?n}", "Fail Fail Fail Fail Fail Fail"},
		{
			"order through hidden lifelines", "par(" + relay + ", seq(c--x->d, d--y->a))",
			"{[a] a?y.a!m; [c] c?n.c!x}", "Fail Fail Inconc WeakPass Fail Fail",
		},
		{
			"several unobserved iterations in a row", "seq(loopH(a--m->b), a--x->c)",
			"[b,c] c?x.b?m.b?m.b?m.b?m.b?m", "WeakPass Fail Inconc Inconc Fail Fail",
		},
	} {
		system := parseInteraction(t, declarations+c.term)
		var got []string
		for method := audit.Exact; method <= audit.Slice; method++ {
			got = append(got, check(t, system, readLogs(t, system, c.logs), audit.Options{Method: method}).Verdict.String())
		}
		assert.Equal(t, c.want, strings.Join(got, " "), c.name)
	}
}

func TestDeviations(t *testing.T) {
	shop, link := parseInteraction(t, example(t, "shop.hsf")), parseModules(t, example(t, "link.prism"))
	for _, c := range []struct {
		system     audit.System
		method     audit.Method
		logs, want string
	}{
		{shop, audit.Exact, "[bank] bank?charge.bank?charge", "[bank] 1 [bank!paid bank!declined] alone"},
		{shop, audit.Exact, example(t, "shop-bad.htf"), "[customer] 1 [customer?sorry]"},
		{shop, audit.Accept, "{[customer] customer!order; [shop] shop?order}", "[customer] 1 [customer?goods customer?sorry]"},
		{link, audit.Exact, "[sender] send.timeout.give_up", "[sender] 2 [send] alone"},
		{link, audit.Exact, "{[sender] send.ack; [channel] send.timeout}", "[sender] 1 [timeout]"},
		{link, audit.Exact, "[receiver] deliver.explode", "[receiver] 1 [store] alone"},
	} {
		for _, local := range []bool{true, false} {
			result := check(t, c.system, readLogs(t, c.system, c.logs), audit.Options{Method: c.method, Local: &local})
			d, alphabet := result.Deviation, c.system.Alphabet()
			require.NotNil(t, d, c.logs)
			var allowed []string
			for _, action := range d.Allowed {
				allowed = append(allowed, alphabet.Actions[action])
			}
			got := fmt.Sprint(alphabet.Names(result.Logs[d.Log].Members), d.Entry, allowed)
			if d.Cut == nil {
				got += " alone"
			}
			assert.Equal(t, c.want, got, c.logs)
		}
	}
}

func TestOnlyRealFaultsAreErrors(t *testing.T) {
	const counter = "module counter x:[0..1]; [up] true -> (x'=x+1); [stay] true -> true; endmodule\n"
	guarded := parseModules(t, counter+"module guard y:bool; [up] !y -> (y'=true); endmodule")
	result, err := audit.CheckEagerly(t.Context(), guarded, readLogs(t, guarded, "[counter] up.stay"), audit.Options{})
	require.NoError(t, err, "the counter overflows only with its guard hidden")
	assert.Equal(t, audit.WeakPass, result.Verdict)

	alone := parseModules(t, counter)
	_, err = audit.Check(t.Context(), alone, readLogs(t, alone, "[counter] up.stay"), audit.Options{})
	assert.ErrorContains(t, err, "model:1:")
}

func TestAnEndlessSearchIsInconclusiveAndCanBeCancelled(t *testing.T) {
	system := parseModules(t, "module m x:int init 0; [] true -> (x'=x+1); [late] x<0 -> true; endmodule")
	logs := readLogs(t, system, "[m] late")
	assert.Equal(t, audit.Inconc, check(t, system, logs, audit.Options{MaxNodes: 1000}).Verdict)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := audit.Check(ctx, system, logs, audit.Options{})
	assert.ErrorIs(t, err, context.Canceled)
}

type longRun struct {
	name  string
	model generate.Model
	logs  []audit.Log
}

// longRuns returns complete runs of about the given number of actions.
func longRuns(t testing.TB, actions int) []longRun {
	var runs []longRun
	add := func(name string, model generate.Model, size int) {
		run, err := model.Sample(rand.New(rand.NewPCG(1, 2)), size, 4, generate.MaxSteps)
		require.NoError(t, err)
		runs = append(runs, longRun{name, model, generate.Project(model.Alphabet(), run)})
	}
	add("sensor", parseInteraction(t, example(t, "sensor.hsf")), actions/34)
	add("link", parseModules(t, example(t, "link.prism")), actions)
	add("pipeline", parseInteraction(t, declarations+"loopW(alt(seq(a--m->b, b--m->c), seq(a--n->b, b--n->c)))"), actions/4)
	add("independent", parseInteraction(t, declarations+"par(loopH(alt(a--m->b, a--n->b)), loopP(c--x->d))"), actions/4)
	add("ambiguous", parseInteraction(t, declarations+"loopP(alt(a--m->b, a--m->c))"), actions/2)
	add("merging", parseInteraction(t, declarations+"par(loopW(alt(a--m->b, c--m->b)), loopH(alt(b--x->d, b--y->a)))"), actions/4)
	return runs
}

func TestWorkIsLinearInTheLogs(t *testing.T) {
	const actions = 4000
	for _, run := range longRuns(t, actions) {
		with, without := check(t, run.model, run.logs, audit.Options{}), check(t, run.model, run.logs, audit.Options{Local: new(false)})
		assert.Equal(t, audit.Pass, with.Verdict, run.name)
		assert.Equal(t, without.Nodes, with.Nodes, "%s: local analyses cost nothing on good logs", run.name)
		assert.Less(t, with.Nodes, 3*actions, run.name)

		first := &run.logs[0]
		first.Entries = first.Entries[:len(first.Entries)/2]
		cut := check(t, run.model, run.logs, audit.Options{})
		assert.Equal(t, audit.WeakPass, cut.Verdict, run.name)
		assert.Less(t, cut.Nodes, 12*actions, run.name)

		second := &run.logs[1]
		second.Entries[len(second.Entries)-1].Action = audit.Unknown
		spoilt := check(t, run.model, run.logs, audit.Options{})
		assert.Equal(t, audit.Fail, spoilt.Verdict, run.name)
		assert.Less(t, spoilt.Nodes, 12*actions, run.name)
	}
}

func TestADeviationThatNoLogShowsAloneTakesLinearWork(t *testing.T) {
	const rounds = 1000
	system := parseInteraction(t, declarations+"loopW(alt(seq(a--m->b, b--m->c), seq(a--n->b, b--n->c)))")
	repeat := func(text string) string { return strings.Repeat(text+".", rounds) }
	logs := fmt.Sprintf("{[a] %sa!m; [b] %sb?m.b!m; [c] %sc?n}", repeat("a!m.a!n"), repeat("b?m.b!m.b?n.b!n"), repeat("c?m.c?n"))
	result := check(t, system, readLogs(t, system, logs), audit.Options{})
	require.Equal(t, audit.Fail, result.Verdict)
	assert.Equal(t, []int{2, 2 * rounds}, []int{result.Deviation.Log, result.Deviation.Entry})
	assert.Less(t, result.Nodes, 8*8*rounds)
}

// A log shared by sender and receiver can force thousands of messages to be pending.
func TestLongBacklogsKeepTheirOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var sent, received []string
	for range 2000 {
		message := []string{"m", "n"}[random.IntN(2)]
		sent, received = append(sent, "a!"+message), append(received, "b?"+message)
	}
	verdict := func(loop string) audit.Verdict {
		system := parseInteraction(t, declarations+loop+"(alt(a--m->b, a--n->b))")
		return check(t, system, readLogs(t, system, "[a,b] "+strings.Join(append(sent, received...), ".")), audit.Options{}).Verdict
	}
	assert.Equal(t, audit.Pass, verdict("loopH"))
	random.Shuffle(100, func(i, j int) { received[1000+i], received[1000+j] = received[1000+j], received[1000+i] })
	assert.Equal(t, audit.Fail, verdict("loopH"))
	assert.Equal(t, audit.Pass, verdict("loopP"))
}

func BenchmarkMillionActions(b *testing.B) {
	for _, run := range longRuns(b, 1_000_000) {
		b.Run(run.name, func(b *testing.B) {
			for b.Loop() {
				require.Equal(b, audit.Pass, check(b, run.model, run.logs, audit.Options{}).Verdict)
			}
		})
	}
}
