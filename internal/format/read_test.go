package format_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/format"
	"github.com/refract-mc/refract/internal/model"
)

const chain = `# Transitions (CTMC)
3 4
0 1 2.5 go
0 2 0.125
1 0 1e-07 back
2 2 1

# States
(n,up)
0:(4,true)
1:(-1,false)
2:(0,true)

# Labels
0="init" 1="deadlock" 2="low"
1: 0 2
2: 1

# Reward structure "cost"
# State rewards
3 1
1 7

# Reward structure "cost"
# Transition rewards
3 1
0 2 0.5
`

const choices = `# Transitions (MDP)
2 3 4
0 0 0 0.25 b
0 0 1 0.75 b
0 1 1 1 a
1 0 1 1

# States
(x)
0:(0)
1:(1)

# Labels
0="init" 1="deadlock"
0: 0

# Reward structure
# State rewards
2 0

# Reward structure
# Transition rewards
2 3 2
0 0 0 3
0 0 1 3
`

func store(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "m")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func read(t *testing.T, text string, exact bool) (*format.Import, error) {
	return format.Read(context.Background(), []format.File{{Path: store(t, text)}}, format.ReadOptions{Exact: exact, MaxStates: 1000})
}

func written(t *testing.T, x *format.Import) string {
	text, err := writeAs(format.Transitions, x)
	require.NoError(t, err)
	return strings.ReplaceAll(text, "9.9999999999999995e-08", "1e-07")
}

func TestUntidyFilesReadAsCleanOnes(t *testing.T) {
	for _, clean := range []string{chain, choices} {
		untidy := "\ufeff" + strings.NewReplacer("\n0 ", " \r\n\r\n# note\r\n\t0\t", "\n", "\r\n").Replace(strings.TrimSpace(clean))
		for _, text := range []string{clean, untidy} {
			x, err := read(t, text, false)
			require.NoError(t, err)
			require.Equal(t, clean, written(t, x))
		}
	}
}

func TestTypeFollowsFromTheTransitions(t *testing.T) {
	for text, kind := range map[string]model.Kind{
		"2 3\n1 1 1\n0 1 2/3\n0 0 1/3": model.DTMC,
		"2 2\n0 1 1\n1 0 0.5":          model.CTMC,
		"2 2\n0 0 0.33\n0 1 0.666":     model.DTMC,
		"2 2\n0 0 0.34\n0 1 0.667":     model.DTMC,
		"2 1\n0 1 1.0000000000000002":  model.DTMC,
		"2 2\n0 1 1\n1 0 1.001":        model.CTMC,
		"2 1 1\n0 0 1 1 a":             model.MDP,
		"2 1 1\n0 0 1 a":               model.LTS,
	} {
		x, err := read(t, text, false)
		require.NoError(t, err)
		require.Equal(t, kind, x.Kind, text)
	}
}

func TestFaultsNameTheirPlace(t *testing.T) {
	for _, c := range []struct{ in, old, replacement, want string }{
		{chain, "3 4", "3 5", "m:2: this line promises 5 transitions, but there are 4"},
		{chain, "3 4", "3 3", "m:6: there are more transitions"},
		{chain, "3 4", "3000 4", "m:2:1: 3000 states do not fit"},
		{chain, "0 2 0.125", "0 3 0.125", "m:4:3: there is no state 3"},
		{chain, "0.125", "-1", `m:4:5: expected a probability or rate that is finite and not negative, found "-1"`},
		{chain, "0.125", "NaN", "m:4:5: expected"},
		{chain, "0.125", "1/0", "m:4:5: expected"},
		{chain, "0.125", "1e999", "m:4:5: expected"},
		{chain, "0.125", "[0.1,0.2]", "m:4:5: intervals are not supported"},
		{chain, "go", `g"o`, "m:3:9: expected the name of an action"},
		{chain, "CTMC", "DTMC", "m:3: the probabilities of state 0 sum to 2.625, not 1"},
		{chain, "CTMC", "POMDP", "type POMDP are not supported"},
		{chain, "2:(0,true)", "2:(4,true)", "m:12: state 2 has the same values as state 0"},
		{chain, "2:(0,true)", "2:(0,1)", "m:12:6: expected true or false for up"},
		{chain, "2:(0,true)\n", "", "m:9: 2 states are listed"},
		{chain, "1: 0 2", "1: 0 3", "m:16:6: there is no label 3"},
		{chain, "1: 0 2", "1: 2", `m:15: no state has the label "init"`},
		{chain, "0 2 0.5", "1 2 0.5", "m:27:3: the model has no such transition"},
		{choices, "0 1 1 1 a", "0 2 1 1 a", "m:3: state 0 has a choice 2, but no choice 1"},
		{choices, "0.75 b", "0.75 c", "m:3: choice 0 of state 0 has more than one action"},
		{choices, "0 0 1 3", "0 0 1 4", "m:25:7: this differs from an earlier reward"},
		{choices, "0.75 b", "0.7 b", "m:3: the probabilities of choice 0 of state 0 sum to 0.95, not 1"},
		{"x", "x", "2 2\n0 0 0.5\n0 1 0.4", "m:2: the probabilities of state 0 sum to 0.9, not 1; if they are rates, give -ctmc"},
		{"x", "x", "# nothing", "m: the file is empty"},
		{"x", "x", "# old\r1 1\r0 0 1\r", "m:1: the lines end in a carriage return alone; save the file with LF or CRLF"},
	} {
		_, err := read(t, strings.Replace(c.in, c.old, c.replacement, 1), false)
		require.ErrorContains(t, err, c.want)
	}
}

// FuzzRead checks that a model is either refused or survives being written and read again.
func FuzzRead(f *testing.F) {
	for _, text := range []string{chain, choices, "2 1 1\n0 0 1 a", "2 2\n0 1 1/3 a\n0 1 2/3 b\n# Transition rewards\n2 1\n0 1 4"} {
		f.Add(text, false)
		f.Add(text, true)
	}
	f.Fuzz(func(t *testing.T, text string, exact bool) {
		x, err := read(t, text, exact)
		if err != nil {
			requireRefusal(t, err)
			return
		}
		once, err := writeAs(format.Transitions, x)
		if err != nil {
			require.ErrorContains(t, err, "give -exact")
			return
		}
		if len(once) > 10_000 { // an exact number may have grown beyond what is read
			return
		}
		y, err := read(t, once, exact)
		require.NoError(t, err)
		require.Equal(t, x.Len(), y.Len())
		if exact {
			again, err := writeAs(format.Transitions, y)
			require.NoError(t, err)
			require.Equal(t, len(once), len(again))
		}
	})
}

func FuzzReadDistribution(f *testing.F) {
	for _, text := range []string{"0.5\n0.25\n1/4", "0=0.0\n2=1.0", "1:(a,b)=1"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		x, err := format.ReadDistribution(context.Background(), store(t, text), 3)
		if err != nil {
			requireRefusal(t, err)
			return
		}
		require.InDelta(t, 1, x[0]+x[1]+x[2], 2e-5)
	})
}
