package audit_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/tool/audit"
)

// Random models of both kinds have the subsystems a, b and c.
const subsystems = 3

func nameOf(subsystem int) string { return string(rune('a' + subsystem)) }

// cases returns how many random cases to try. AUDIT_CASES asks for more.
func cases(usual int) int {
	if n, err := strconv.Atoi(os.Getenv("AUDIT_CASES")); err == nil {
		return n
	}
	return usual
}

// occurrence is an action of a run.
type occurrence struct {
	actors audit.Set
	name   string
}

// observation is a set of logs, in terms that owe nothing to the code under test.
type observation struct {
	groups  []audit.Set // a partition of the subsystems
	entries [][]string
}

// observe logs a run, then cuts the logs down to at most limit entries and may spoil them.
func observe(random *rand.Rand, run []occurrence, others []occurrence, limit int) observation {
	groups := [][]audit.Set{{1, 2, 4}, {1, 2, 4}, {1, 2, 4}, {3, 4}, {5, 2}, {7}}[random.IntN(6)]
	o := observation{groups, make([][]string, len(groups))}
	for i, group := range groups {
		// Logs of two different runs are each valid alone, which makes them hard to refute.
		if i > 0 && random.IntN(4) == 0 {
			run, others = others, run
		}
		for _, action := range run {
			if action.actors&group != 0 {
				o.entries[i] = append(o.entries[i], action.name)
			}
		}
	}
	for o.length() > limit || random.IntN(3) == 0 {
		if log := &o.entries[random.IntN(len(groups))]; len(*log) > 0 {
			*log = (*log)[:len(*log)-1]
		}
	}
	for _, log := range o.entries {
		if len(log) < 2 || random.IntN(2) == 0 {
			continue
		}
		i, j := random.IntN(len(log)), random.IntN(len(log))
		if random.IntN(2) == 0 {
			log[i], log[j] = log[j], log[i]
		} else {
			log[i] = log[j]
		}
	}
	return o
}

func (o observation) length() int { return len(slices.Concat(o.entries...)) }

func (o observation) String() string {
	var parts []string
	for i, group := range o.groups {
		var names []string
		for member := range group.All() {
			names = append(names, nameOf(member))
		}
		parts = append(parts, fmt.Sprintf("[%s] %s", strings.Join(names, ","), strings.Join(o.entries[i], ".")))
	}
	return "{" + strings.Join(parts, "; ") + "}"
}

// progress says how far a run has got through an observation.
type progress struct {
	read    [subsystems]int
	overran bool // it has gone past the end of a log
}

// advance returns the progress after one more action, unless a log contradicts it.
func (o observation) advance(p progress, action occurrence) (progress, bool) {
	for i, group := range o.groups {
		switch {
		case action.actors&group == 0:
		case p.read[i] == len(o.entries[i]):
			p.overran = true
		case o.entries[i][p.read[i]] == action.name:
			p.read[i]++
		default:
			return p, false
		}
	}
	return p, true
}

// truth is what enumerating the runs says about an observation.
type truth struct{ complete, prefix, partial bool }

func (t *truth) note(o observation, p progress, final bool) {
	if p.read[0]+p.read[1]+p.read[2] == o.length() {
		t.partial = true
		t.prefix = t.prefix || !p.overran
		t.complete = t.complete || !p.overran && final
	}
}

func (t truth) verdict() audit.Verdict {
	switch {
	case t.complete:
		return audit.Pass
	case t.partial:
		return audit.WeakPass
	}
	return audit.Fail
}

// compare holds every method, under every setting, to the truth.
func compare(t *testing.T, system audit.System, text string, o observation, want truth) {
	logs, about := readLogs(t, system, o.String()), text+"\n"+o.String()
	verdictOf := func(method audit.Method) audit.Verdict {
		result, err := audit.Check(t.Context(), system, logs, audit.Options{Method: method, WantRun: true})
		require.NoError(t, err, about)
		require.Equal(t, result.Verdict == audit.Fail, result.Deviation != nil, about)
		if result.Verdict >= audit.WeakPass && method != audit.Hide && method != audit.Slice {
			replay(t, system, o, result, about)
		}
		if method == audit.Prefix && result.Verdict < audit.WeakPass {
			return result.Verdict // local analyses may turn Inconc into Fail
		}
		for _, options := range []audit.Options{{Method: method}, {Method: method, Local: new(false), BreadthFirst: true}} {
			other, err := audit.CheckEagerly(t.Context(), system, logs, options)
			require.NoError(t, err, about)
			require.Equal(t, result.Verdict, other.Verdict, "%+v\n%s", options, about)
		}
		return result.Verdict
	}
	exact := want.verdict()
	require.Equal(t, exact.String(), verdictOf(audit.Exact).String(), about)
	require.Equal(t, want.complete, verdictOf(audit.Accept) == audit.Pass, about)
	require.Equal(t, want.prefix, verdictOf(audit.Prefix) >= audit.WeakPass, about)
	simulated := verdictOf(audit.Simulate)
	require.LessOrEqual(t, simulated, exact, about)
	require.True(t, simulated >= audit.WeakPass || !want.prefix, about)
	require.GreaterOrEqual(t, verdictOf(audit.Slice), simulated, about)
	require.True(t, verdictOf(audit.Hide) != audit.Fail || exact == audit.Fail, about)
}

// replay checks that a witness is a run of the system and explains the logs.
func replay(t *testing.T, system audit.System, o observation, result *audit.Result, about string) {
	alphabet, states := system.Alphabet(), system.Initial()
	var p progress
	for _, event := range result.Run {
		var next []audit.State
		for _, state := range states {
			steps, err := system.Steps(state)
			require.NoError(t, err)
			for _, step := range steps {
				if step.Label == event.Label && !slices.Contains(next, step.Next) {
					next = append(next, step.Next)
				}
			}
		}
		states = next
		if label := alphabet.Labels[event.Label]; label.Action != audit.Silent {
			var ok bool
			p, ok = o.advance(p, occurrence{label.Actors, alphabet.Actions[label.Action]})
			require.True(t, ok, about)
		}
	}
	require.NotEmpty(t, states, about)
	var shown truth
	shown.note(o, p, slices.ContainsFunc(states, system.Final))
	require.Equal(t, result.Verdict, shown.verdict(), about)
}
