package jani_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract"
	"github.com/refract-mc/refract/internal/jani"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

// The helpers spell JSON, with ' for ".

func list(items ...string) string { return "[" + strings.Join(items, ",") + "]" }

func op(left, name, right string) string {
	return fmt.Sprintf("{'op':'%s','left':%s,'right':%s}", name, left, right)
}

func of(name, exp string) string { return fmt.Sprintf("{'op':'%s','exp':%s}", name, exp) }

func element(index string) string {
	return fmt.Sprintf("{'op':'aa','exp':'a','index':%s}", index)
}

func set(ref, value string, level int) string {
	return fmt.Sprintf("{'ref':%s,'value':%s,'index':%d}", ref, value, level)
}

const digit = "{'kind':'bounded','base':'int','lower-bound':0,'upper-bound':9}"

// to is a destination, and from an edge, of an automaton that takes one step.
func to(probability string, assignments ...string) string {
	return fmt.Sprintf("{'location':'end','probability':{'exp':%s},'assignments':%s}", probability, list(assignments...))
}

func from(members string, destinations ...string) string {
	return fmt.Sprintf("{'location':'start',%s'destinations':%s}", members, list(destinations...))
}

const synchronised = "'action':'go',"

// network has an automaton A, B, ... for each list of edges. They take the action go together.
func network(kind, members string, edges ...string) string {
	var automata, elements, vector []string
	for i, own := range edges {
		automata = append(automata, fmt.Sprintf("{'name':'%c','locations':[{'name':'start'},{'name':'end'}],'initial-locations':['start'],'edges':[%s]}", 'A'+i, own))
		elements, vector = append(elements, fmt.Sprintf("{'automaton':'%c'}", 'A'+i)), append(vector, "'go'")
	}
	variables := list(
		"{'name':'x','type':"+digit+",'initial-value':1}", "{'name':'y','type':"+digit+",'initial-value':2}",
		"{'name':'a','type':{'kind':'array','base':"+digit+"},'initial-value':{'op':'ac','var':'i','length':3,'exp':"+op("'i'", "+", "4")+"}}",
		"{'name':'r','type':'real','transient':true,'initial-value':0}")
	return strings.ReplaceAll(fmt.Sprintf("{'jani-version':1,'name':'m','type':'%s',%s'actions':[{'name':'go'}],'variables':%s,\n'automata':%s,\n"+
		"'system':{'elements':%s,'syncs':[{'synchronise':%s,'result':'go'}]}}", kind, members, variables, list(automata...), list(elements...), list(vector...)), "'", `"`)
}

func property(e string) string { return "'properties':[{'name':'p','expression':" + e + "}]," }

func with(text, old, replacement string) string {
	return strings.Replace(text, strings.ReplaceAll(old, "'", `"`), strings.ReplaceAll(replacement, "'", `"`), 1)
}

const (
	factorial = "'functions':[{'name':'f','type':'int','parameters':[{'name':'n','type':'int'}],'body':{'op':'ite','if':{'op':'=','left':'n','right':0}," +
		"'then':1,'else':{'op':'*','left':'n','right':{'op':'call','function':'f','args':[{'op':'-','left':'n','right':1}]}}}}],"
	oneToThree = "{'op':'trc','exp':{'op':'nondet','var':'v','exp':{'op':'∧','left':{'op':'≤','left':1,'right':'v'},'right':{'op':'≤','left':'v','right':3}}}}"
	coin       = "{'distribution':'Bernoulli','args':[0.5]}"
	total      = "{'op':'Emax','exp':%s,'accumulate':[%s]}"
)

var step = from("", to("1"))

// Each case asks a property, or else the model's own.
var cases = []struct {
	name, text, property string
	want                 float64
}{
	{"swap", network("dtmc", "", from("", to("1", set("'x'", "'y'", 0), set("'y'", "'x'", 0)))), "P=? [ X x=2&y=1 ]", 1},
	{"levels", network("dtmc", "", from("", to("1", set("'y'", op("'x'", "+", "1"), 1), set("'x'", "7", -1)))), "P=? [ X y=8 ]", 1},
	{"value passing", network("mdp", "",
		from(synchronised, to("1", set("'x'", "'r'", 1))), from(synchronised, to("0.3", set("'r'", "5", 0)), to("0.7"))), "Pmax=? [ X x=5 ]", 0.3},
	{"array", network("dtmc", "", from("", to("1", set(element("'x'"), element("'y'"), 0)))), "P=? [ X a_0=4&a_1=6&a_2=6 ]", 1},
	{"shared array", network("dtmc", "", from(synchronised, to("1", set(element("'x'"), "0", 0))), from(synchronised, to("1", set(element("'y'"), "1", 0)))),
		"P=? [ X a_0=4&a_1=0&a_2=1 ]", 1},
	{"recursion", network("dtmc", factorial, from("", to("1", set("'x'", "{'op':'call','function':'f','args':[3]}", 0)))), "P=? [ X x=6 ]", 1},
	{"remainder", network("dtmc", "", from("", to("1", set("'y'", op(of("sgn", "'y'"), "+", op("7.5", "%", "2.75")), 0)))), "P=? [ X y=3 ]", 1},
	{"negative dividend", network("dtmc", "", from("", to("1", set("'x'", op(op("'x'", "-", "2"), "%", "3"), 0)))), "P=? [ X x=2 ]", 1},
	{"truncation", network("dtmc", "", from("", to("1", set("'x'", of("abs", of("trc", op("-7", "/", "'y'"))), 0), set("'y'", op("0.5", "pow", "-3"), 0)))), "P=? [ X x=3&y=8 ]", 1},
	{"trigonometry", network("ctmc", "", from("'rate':{'exp':"+op(op(of("tan", "'x'"), "+", of("acos", op("'x'", "/", "3"))), "*", of("exp", "'y'"))+"},", to("1"))),
		"T=? [ F A_location=1 ]", 1 / ((math.Tan(1) + math.Acos(1.0/3)) * math.Exp(2))},
	{"exact cosine", network("dtmc", "", from("", to("1", set("'x'", op("4", "*", of("cos", op("{'constant':'π'}", "/", op("'y'", "+", "1")))), 0)))), "P=? [ X x=2 ]", 1},
	{"decimals", network("dtmc", "", from("'guard':{'exp':"+op(op("0.1", "+", "0.2"), "=", "0.3")+"},", to("1"))), "P=? [ X A_location=1 ]", 1},
	{"uniform", network("dtmc", "", from("", to("1", set("'x'", "{'distribution':'DiscreteUniform','args':['y',5]}", 0)))), "P=? [ X x=3 ]", 0.25},
	{"binomial", network("dtmc", "", from("", to("1", set("'x'", op("1", "+", "{'distribution':'Binomial','args':[0.1,3]}"), 0)))), "P=? [ X x=3 ]", 0.027},
	{"selection", network("mdp", "", from("", to("1", set("'x'", oneToThree, 0)))), "Pmax=? [ X x=3 ] + Pmax=? [ X x=4 ] + Pmin=? [ X x=3 ]", 1},
	{"selection before chance", network("mdp", "", from("", to("1", set("'x'", oneToThree, 0), set("'y'", coin, 0)))), "Pmax=? [ X x=y+1 ]", 0.5},
	{"selection after chance", network("mdp", "", from("", to("1", set("'x'", oneToThree, 1), set("'y'", coin, 0)))), "Pmax=? [ X x=y+1 ]", 1},
	{"rates", network("ctmc", "", from(synchronised+"'rate':{'exp':3},", to("1")), from(synchronised+"'rate':{'exp':'y'},", to("0.5"), to("0.5"))), "T=? [ F A_location=1 ]", 1.0 / 6},
	{"probabilities of a rate", network("ctmc", "", from("'rate':{'exp':5},", to(op("'x'", "/", "4"), set("'x'", "0", 0)), to(op("1.5", "/", "'y'")))), "P=? [ F x=0 ]", 0.25},
	{"input enabled", with(network("lts", "", from(synchronised, to("1")), ""), "'automaton':'B'", "'automaton':'B','input-enable':['go']"), "Pmin=? [ X A_location=1 ]", 1},
	{"blocked", network("lts", "", from(synchronised, to("1")), ""), "Pmax=? [ F A_location=1 ]", 0},
	{"rewards of edges", network("mdp", "", from("", to("1", set("'r'", "2", 0)))+","+from("", to("1", set("'r'", "5", 0)))), `10*R{"r"}max=? [ C ] + R{"r"}min=? [ C ]`, 52},
	{"rewards of destinations", network("mdp", property(fmt.Sprintf(total, op("'r'", "*", "'r'"), "'steps'")), from("", to("0.25", set("'r'", "2", 0)), to("0.75", set("'r'", "4", 0)))), "", 13},
	{"bounded until", network("dtmc", property(op(of("Pmin", "{'op':'U','left':true,'right':"+op(element("0"), "=", "0")+",'step-bounds':{'upper':2,'upper-exclusive':true}}"), "*", "2")),
		from("", to("0.3", set(element("0"), "0", 0)), to("0.7"))), "", 0.6},
	{"reward bound", network("dtmc", property(of("Pmin", "{'op':'F','exp':"+op("'x'", "=", "0")+",'reward-bounds':[{'exp':'r','accumulate':['steps'],'bounds':{'lower':3}}]}")),
		from("", to("0.3", set("'x'", "0", 0), set("'r'", "3", 0)), to("0.7", set("'r'", "3", 0)))), "", 0.3},
	{"long run", network("dtmc", property("{'op':'filter','fun':'max','states':{'op':'initial'},'values':{'op':'Smin','exp':'x','accumulate':['exit']}}"), from("", to("0.5", set("'x'", "4", 0)), to("0.5"))), "", 2.5},
	{"long run of time and steps", with(network("ctmc", property(of("Smin", op("'r'", "+", "1"))), from("'rate':{'exp':3},", to("1"))), "{'location':'end'", "{'location':'start'"), "", 4},
	{"lone automaton", with(network("mdp", "", from(synchronised, to("1"))), ",'syncs':[{'synchronise':['go'],'result':'go'}]", ""), "Pmax=? [ X A_location=1 ]", 1},
	{"action in no vector", with(network("mdp", "", from(synchronised, to("1"))), "{'synchronise':['go'],'result':'go'}", ""), "Pmax=? [ X A_location=1 ]", 0},
	{"exits", network("ctmc", property(fmt.Sprintf(total, "'y'", "'exit'")), from("'rate':{'exp':7},", to("1"))), "", 2},
	{"locations", with(network("dtmc", "", step), "{'name':'end'}", "{'name':'end','transient-values':[{'ref':'r','value':'y'}]}"), `R{"r"}=? [ C<=4 ] + r`, 6},
	{"initial states", with(network("dtmc", "'restrict-initial':{'exp':"+op("'x'", "<", "4")+"},", step), ",'initial-value':1", ""), `filter(count, "init")`, 4},
	{"urgency", with(network("pta", "", step), "{'name':'start'}", "{'name':'start','time-progress':{'exp':false}}"), "Pmin=? [ F<=0 A_location=1 ]", 1},
	{"no urgency", network("pta", "", step), "Pmin=? [ F<=9 A_location=1 ]", 0},
}

func check(t *testing.T, text, property string, engine refract.Engine) (float64, error) {
	m, err := refract.ParseModel("m.jani", text)
	if err != nil {
		return 0, err
	}
	c, err := m.Build(t.Context(), refract.Options{Engine: engine})
	if err != nil {
		return 0, err
	}
	defer c.Close()
	properties := m.Properties()
	if property != "" {
		properties, err = refract.ParseProperties("p", property)
		require.NoError(t, err)
	}
	result, err := c.Check(t.Context(), properties[0])
	if err != nil {
		return 0, err
	}
	var value float64
	_, err = fmt.Sscan(result.Text, &value)
	return value, err
}

func TestResultsOnBothRoads(t *testing.T) {
	for _, c := range cases {
		for _, engine := range []refract.Engine{refract.Explicit, refract.MTBDD} {
			got, err := check(t, c.text, c.property, engine)
			require.NoError(t, err, c.name)
			require.InDelta(t, c.want, got, 2e-6*c.want, "%s on %s", c.name, engine)
		}
	}
}

func TestErrorsSayWhereAndWhy(t *testing.T) {
	assign := func(ref, value string) string { return network("dtmc", "", from("", to("1", set(ref, value, 0)))) }
	const first = "$.automata[0].edges[0].destinations[0].assignments[0]"
	uneven := network("dtmc", "", from("", to("0.5", set("'r'", "2", 0)), to("0.5")))
	for _, c := range []struct{ text, property, want string }{
		{"{\n \"a\": 1,,", "", "m.jani:2:9: invalid JSON"},
		{strings.Repeat("[", 10_001), "", "limit of 10000 levels"},
		{network("ma", "", step), "", "m.jani:1:37: $.type: Markov automata are not supported"},
		{network("dtmc", "'features':['datatypes'],", step), "", `$.features[0]: the extension "datatypes" is not supported`},
		{network("dtmc", "", from("'gaurd':{},", to("1"))), "", `did you mean "guard"?`},
		{assign("'x'", "'z'"), "", first + `.value: unknown name "z"`},
		{assign("'x'", "true"), "", "must be a number"},
		{assign("'x'", op("'x'", "/", "2")), "", first + ": the new value of x is not a whole number"},
		{assign("'x'", element(op("'y'", "+", "1"))), "", first + ".value: the index is outside the range [0..2]"},
		{assign(element(op("'x'", "-", "2")), "0"), "", first + ".ref: the index is outside the range [0..2]"},
		{assign("'x'", "{'distribution':'Normal','args':[0,1]}"), "", `the distribution "Normal" is not supported`},
		{assign("'a'", "{'op':'av','elements':[1]}"), "", "arrays that vary in length"},
		{network("dtmc", factorial, from("", to("1", set("'x'", "{'op':'call','function':'f','args':['y']}", 0)))), "", "only if constants end it"},
		{network("dtmc", "", from(synchronised, to("1", set("'x'", "3", 0))), from(synchronised, to("1", set("'x'", "4", 0)))), "", "x is given two values at once"},
		{network("ctmc", "", from("'rate':{'exp':1},", to("0.5"))), "", "do not sum to 1"},
		{network("ctmc", "", from("'rate':{'exp':1},", to(op("'x'", "/", "3")))), "", "do not sum to 1"},
		{network("ctmc", "", from(synchronised, to("1"))), "", "needs a rate"},
		{network("dtmc", property(of("Smin", "'x'")), step), "", `give an "accumulate" without "steps"`},
		{uneven, `P=? [ F{"r"}<=1 A_location=1 ]`, "differs between the destinations"},
		{network("dtmc", property(of("quantile", of("Pmax", "true"))), step), "", `$.properties[0].expression: the operator "quantile" is not supported`},
		{network("dtmc", "'constants':[{'name':'N','type':'int'}],", step), "N", "give a value with -const N=..."},
	} {
		for _, engine := range []refract.Engine{refract.Explicit, refract.MTBDD} {
			_, err := check(t, c.text, c.property, engine)
			require.ErrorContains(t, err, c.want)
		}
	}
}

func TestCompressedFile(t *testing.T) {
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	fmt.Fprint(w, cases[0].text)
	require.NoError(t, w.Close())
	path := filepath.Join(t.TempDir(), "m.jani.gz")
	require.NoError(t, os.WriteFile(path, compressed.Bytes(), 0o600))
	source, err := jani.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, cases[0].text, source.Text)

	require.NoError(t, os.WriteFile(path, compressed.Bytes()[:compressed.Len()/2], 0o600))
	_, err = jani.ReadFile(path)
	require.ErrorContains(t, err, "unexpected EOF")
}

func resolve(text string) (*model.Model, error) {
	file, err := jani.Parse(&syntax.Source{Name: "m.jani", Text: text})
	if err != nil {
		return nil, err
	}
	return model.Resolve(file, model.Settings{})
}

func TestWrittenModelsReadBack(t *testing.T) {
	for _, c := range cases {
		m, err := resolve(c.text)
		require.NoError(t, err)
		var text strings.Builder
		if err := jani.Write(&text, "m", m, nil); m.Rewards[0].Averaged {
			require.ErrorContains(t, err, "differs between the destinations")
		} else if c.property != "" {
			require.NoError(t, err, c.name)
			got, err := check(t, text.String(), c.property, refract.Explicit)
			require.NoError(t, err, c.name)
			require.InDelta(t, c.want, got, 2e-6*c.want, c.name)
		}
	}
}

func TestWrittenRemainderHoldsForEitherSign(t *testing.T) {
	for dividend, remainders := range map[string]int{"'x'": 1, op("'x'", "-", "2"): 2} {
		m, err := resolve(network("dtmc", "", from("", to("1", set("'x'", op(dividend, "%", "3"), 0)))))
		require.NoError(t, err)
		var text strings.Builder
		require.NoError(t, jani.Write(&text, "m", m, nil))
		require.Equal(t, remainders, strings.Count(text.String(), `"%"`))
	}
}

// read requires that a text is resolved, or else gets an error with a place.
func read(t *testing.T, text string) {
	located := func(err error) {
		if err != nil {
			var fault *syntax.Error
			require.ErrorAs(t, err, &fault, text)
			require.NotNil(t, fault.Pos.Source, text)
		}
	}
	m, err := resolve(text)
	if located(err); err != nil {
		return
	}
	for i := range m.File.Properties.Properties {
		_, err := model.ResolveProperty(m, m.File.Properties, i, nil)
		located(err)
	}
}

// Most changes to bytes spoil the JSON, so this test exchanges whole values.
func TestMisplacedValuesNeverPanic(t *testing.T) {
	var values []string
	simple := regexp.MustCompile(`"[^"]*"|[0-9.]+|\{[^{}\[\]]*\}|\[[^{}\[\]]*\]`)
	for _, c := range cases {
		values = append(values, simple.FindAllString(c.text, -1)...)
	}
	values = append(values, "null", "[]", "{}", "-1", "true", `""`, `{"op":"av","elements":[]}`)
	values = slices.Compact(slices.Sorted(slices.Values(values)))
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		text := cases[random.IntN(len(cases))].text
		places := simple.FindAllStringIndex(text, -1)
		place := places[random.IntN(len(places))]
		read(t, text[:place[0]]+values[random.IntN(len(values))]+text[place[1]:])
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range cases {
		f.Add(c.text)
	}
	f.Fuzz(read)
}
