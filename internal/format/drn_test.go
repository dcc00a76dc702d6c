package format_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/format"
)

const stormChain = `// A comment
@type: CTMC
@value_type: rational
@parameters

@placeholders
$0 : 1/2
@reward_models
cost 
@nr_states
2
@nr_choices
2
@model
state 0 !2.5 [0] "n > 1"
//[n=2	& 	& ]
	action 0 [$0]
		1 : 2
		0 : $0
state 1 !3 [7] init
//[n=-1	& !up	& ]
	action 0 [0]
		0 : 3
`

const stormChoices = `@type: MDP
@reward_models
a  c
@nr_states
3
@model
state 0 [1, 0,0] init
	action go [0, 2, 0]
		1 : 0.25
		2 : 0.75
	action 1
		0 : 1
state 1 done
	action __NOLABEL__ [0, 0, 4]
		1 : 1
state 2
`

func TestDRNIsReadAsStormWritesIt(t *testing.T) {
	for text, parts := range map[string][]string{
		stormChain: {
			"(CTMC)\n2 3\n0 0 1/2\n0 1 2\n1 0 3\n", "(n,up)\n0:(2,true)\n1:(-1,false)\n", "2=\"n > 1\"\n0: 2\n1: 0\n",
			"\"cost\"\n# State rewards\n2 1\n1 7\n", "Transition rewards\n2 2\n0 0 1/2\n0 1 1/2\n",
		},
		stormChoices: {
			"(MDP)\n3 4 5\n0 0 1 1/4 go\n0 0 2 3/4 go\n0 1 0 1\n1 0 1 1\n2 0 2 1\n", "(x)\n", "2=\"done\"\n0: 0\n1: 2\n2: 1\n",
			"\"a\"\n# State rewards\n3 1\n0 1\n", "structure\n# Transition rewards\n3 4 2\n0 0 1 2\n0 0 2 2\n", "\"c\"\n# Transition rewards\n3 4 1\n1 0 1 4\n",
		},
	} {
		untidy := "\ufeff" + strings.ReplaceAll(text, "\n", " \r\n\r\n")
		for _, file := range []string{text, untidy, gzipped(t, text), gzipped(t, members{"m.drn": text}.archive(t))} {
			x, err := readAs(t, format.DRN, file, true)
			require.NoError(t, err)
			require.Empty(t, x.Warnings)
			for _, part := range parts {
				require.Contains(t, written(t, x), part)
			}
		}
	}
}

func TestDRNKeepsAModel(t *testing.T) {
	for _, text := range []string{stormChain, strings.Replace(stormChoices, "a  c", "a b c", 1)} {
		x, err := readAs(t, format.DRN, text, true)
		require.NoError(t, err)
		file, err := writeAs(format.DRN, x)
		require.NoError(t, err)
		y, err := readAs(t, format.DRN, file, true)
		require.NoError(t, err)
		require.Equal(t, written(t, x), written(t, y))
	}
}

func TestDRNCommentsThatAreNoValuations(t *testing.T) {
	for _, comment := range []string{"//[n=0.5\t& !up\t& ]", "//[m=1\t& !up\t& ]", "//[n=1]", "// none"} {
		x, err := readAs(t, format.DRN, strings.Replace(stormChain, "//[n=-1\t& !up\t& ]", comment, 1), false)
		require.NoError(t, err)
		require.ErrorContains(t, x.Warnings[0], "they are left out")
		require.Contains(t, written(t, x), "(_state)\n")
	}
}

func TestDRNFaultsNameTheirPlace(t *testing.T) {
	for _, c := range []struct{ in, old, replacement, want string }{
		{stormChain, "CTMC", "Markov Automaton", `m:2:8: models of the type "Markov Automaton" are not supported`},
		{stormChain, "rational", "double-interval", `m:3:14: values of the type "double-interval" are not supported`},
		{stormChain, "@parameters\n", "@parameters\np", "m:5: parametric models are not supported"},
		{stormChain, "states\n2", "states\n2000", "m:11: 2000 states do not fit"},
		{stormChain, "states\n2", "states\n3", "m:11: this line promises 3 states, but there are 2"},
		{stormChain, "choices\n2", "choices\n3", "promises 3 choices, but there are 2"},
		{stormChain, "@model", "@states", "m:14:1: expected a section"},
		{stormChain, "!2.5", "!2.6", "m:15: the rates of state 0 sum to 2.5, but its exit rate is 2.6"},
		{stormChain, "!2.5", "", `m:15:10: expected "!"`},
		{stormChain, "[$0]", "[$1]", "m:17:12: there is no placeholder $1"},
		{stormChain, "[7]", "[-7]", "m:20:13: expected a reward that is finite and not negative"},
		{stormChain, "[7]", "[7, 1]", "there are 2 rewards for 1 reward structures"},
		{stormChain, "state 1", "state 0", "m:20:7: expected state 1, found 0"},
		{stormChain, "1 : 2", "2 : 2", "m:18:3: there is no state 2"},
		{stormChain, "\t\t0 : 3\n", "", "m:22: this choice has no transitions"},
		{stormChoices, "MDP", "DTMC", "m:11: a state of a DTMC has only one choice"},
		{stormChoices, "0.75", "0.5", "m:7: the probabilities of choice 0 of state 0 sum to 0.75, not 1"},
		{stormChoices, "0.75", "0.749", "m:7: the probabilities of choice 0 of state 0 sum to 0.999, not 1"},
		{stormChoices, "0.75", "[0.5, 0.8]", "intervals are not supported"},
		{stormChoices, "state 2", "state 2 {1}", "partially observable models are not supported"},
		{"x", "x", "@type: MDP", "m: the file ends before @model"},
		{"x", "x", members{"a": stormChain, "b": stormChain}.archive(t), "m: the archive holds more than one file"},
	} {
		_, err := readAs(t, format.DRN, strings.Replace(c.in, c.old, c.replacement, 1), false)
		require.ErrorContains(t, err, c.want)
	}
}

func FuzzReadDRN(f *testing.F) {
	for _, text := range []string{stormChain, stormChoices} {
		f.Add(text, false)
		f.Add(text, true)
	}
	f.Fuzz(func(t *testing.T, text string, exact bool) { survives(t, format.DRN, text, exact) })
}
