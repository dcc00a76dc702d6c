package audit_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/tool/audit"
)

// The oracle for PRISM models composes the modules itself. Each has one variable of three values.

type values [subsystems]int

type command struct {
	action       string
	from         int
	to           [2]int // with probability one half each
	reads, value int    // the guard also wants this variable to have this value; -1 for none
}

type network [subsystems][]command

func randomNetwork(random *rand.Rand) (n network) {
	for module := range n {
		for range 2 + random.IntN(4) {
			c := command{
				action: []string{"", "p", "q", "r", "own" + nameOf(module)}[random.IntN(5)],
				from:   random.IntN(3) * random.IntN(3) % 3,
				to:     [2]int{random.IntN(3), random.IntN(3)},
				reads:  -1,
			}
			if random.IntN(8) == 0 {
				c.reads, c.value = random.IntN(subsystems), random.IntN(3)
			}
			n[module] = append(n[module], c)
		}
	}
	return n
}

func (n network) String() string {
	var text strings.Builder
	for module, commands := range n {
		fmt.Fprintf(&text, "module %s\n x%d : [0..2];\n", nameOf(module), module)
		for _, c := range commands {
			fmt.Fprintf(&text, " [%s] x%d=%d", c.action, module, c.from)
			if c.reads >= 0 {
				fmt.Fprintf(&text, " & x%d=%d", c.reads, c.value)
			}
			fmt.Fprintf(&text, " -> 0.5:(x%d'=%d) + 0.5:(x%[1]d'=%[3]d);\n", module, c.to[0], c.to[1])
		}
		text.WriteString("endmodule\n")
	}
	return "mdp\n" + text.String()
}

type transition struct {
	occurrence // with no actors if it is silent
	next       values
}

func (n network) transitions(state values) (all []transition) {
	// join extends partial transitions by each outcome that a module has for an action.
	join := func(partial []transition, module int, action string) (joined []transition, knows bool) {
		for _, c := range n[module] {
			knows = knows || c.action == action
			if c.action != action || state[module] != c.from || c.reads >= 0 && state[c.reads] != c.value {
				continue
			}
			for _, t := range partial {
				if action != "" {
					t.actors |= audit.Only(module)
				}
				for _, t.next[module] = range c.to {
					joined = append(joined, t)
				}
			}
		}
		return joined, knows
	}
	for module := range n {
		silent, _ := join([]transition{{next: state}}, module, "")
		all = append(all, silent...)
	}
	for _, action := range []string{"p", "q", "r", "owna", "ownb", "ownc"} {
		partial, used := []transition{{occurrence{name: action}, state}}, false
		for module := range n {
			if joined, knows := join(partial, module, action); knows {
				partial, used = joined, true
			}
		}
		if used {
			all = append(all, partial...)
		}
	}
	return all
}

func (n network) randomRun(random *rand.Rand) (run []occurrence) {
	var state values
	for range random.IntN(10) {
		if all := n.transitions(state); len(all) > 0 {
			t := all[random.IntN(len(all))]
			run, state = append(run, t.occurrence), t.next
		}
	}
	return run
}

func (n network) enumerate(o observation) (found truth) {
	type situation struct {
		values
		progress
	}
	seen := map[situation]bool{}
	var extend func(situation)
	extend = func(s situation) {
		if seen[s] {
			return
		}
		seen[s] = true
		found.note(o, s.progress, true)
		for _, t := range n.transitions(s.values) {
			if p, ok := o.advance(s.progress, t.occurrence); ok {
				extend(situation{t.next, p})
			}
		}
	}
	extend(situation{})
	return found
}

func TestRandomModulesAgreeWithEnumeration(t *testing.T) {
	verdicts := map[audit.Verdict]int{}
	for seed := range cases(600) {
		random := rand.New(rand.NewPCG(uint64(seed), 2))
		n := randomNetwork(random)
		system := parseModules(t, n.String())
		for range 4 {
			o := observe(random, n.randomRun(random), n.randomRun(random), 10)
			want := n.enumerate(o)
			compare(t, system, n.String(), o, want)
			verdicts[want.verdict()]++
		}
	}
	t.Log(verdicts)
	for _, verdict := range []audit.Verdict{audit.Pass, audit.WeakPass, audit.Fail} {
		require.Greater(t, verdicts[verdict], 40)
	}
}
