// Package oracle makes up models and properties, whose tests hold every engine to the exact values.
//
// Each case follows from a seed. The exact engine gives the true value, which must lie within the
// bounds that floating point reports, whatever the options. Since all engines share their graph
// analyses, the tests check the exact engine in turn against a brute force that shares none of them.
package oracle

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/refract-mc/refract/internal/model"
)

// Generator makes up one model, and any number of properties of it.
type Generator struct {
	Kind  model.Kind
	Model string
	Large bool // the model has components too large for elimination to be tried first

	random  *rand.Rand
	vars    []variable
	extreme []string // the small probabilities that may occur
}

// variable has the values 0 to size-1.
type variable struct {
	name string
	size int
}

// New returns the generator for a seed. About one in forty models is large.
func New(seed uint64) *Generator {
	g := seeded(seed)
	g.Large = g.chance(0.025)
	switch {
	case g.chance(0.6):
	case g.Large || g.chance(0.6):
		g.extreme = []string{"0.001", "1e-5", "3e-8"}
	default:
		g.extreme = []string{"1e-4", "1e-9", "7e-14", "1e-18", "1e-30"}
	}
	var modules string
	switch {
	case g.Large && g.chance(0.3):
		modules = g.queues(8, 12)
	case g.Large && g.chance(0.3):
		modules = g.network() + g.bystander()
	case g.Large:
		modules = g.web()
	case g.chance(0.6):
		// Synchronisation would multiply these to less than a float64 holds.
		if g.extreme != nil && g.chance(0.2) {
			g.extreme = []string{"1e-20", "1e-60", "1e-100", "1e-160"}
		}
		modules = g.automaton()
	default:
		modules = g.network()
	}
	return g.complete(modules)
}

// NewWide returns a generator whose model has up to 10^5 states: enough for
// the engines to cut it into blocks, and too many for exact arithmetic.
func NewWide(seed uint64) *Generator {
	g := seeded(seed)
	g.Large = true
	return g.complete(g.queues(20, oneOf(g, 40, 40, 160)))
}

func seeded(seed uint64) *Generator {
	g := &Generator{random: rand.New(rand.NewPCG(seed, 0))}
	g.Kind = oneOf(g, model.DTMC, model.CTMC, model.MDP, model.MDP)
	return g
}

func (g *Generator) complete(modules string) *Generator {
	g.Model = strings.ToLower(g.Kind.String()) + "\n" + modules + g.rewards("r", modules) + g.rewards("q", modules)
	if g.chance(0.2) {
		g.Model += fmt.Sprintf("init %s<=1 | %s endinit\n", g.vars[0].name, g.condition())
	}
	return g
}

func (g *Generator) chance(p float64) bool { return g.random.Float64() < p }

// between returns a number from low to high.
func (g *Generator) between(low, high int) int { return low + g.random.IntN(high-low+1) }

func oneOf[T any](g *Generator, options ...T) T { return options[g.random.IntN(len(options))] }

func (g *Generator) declare(name string, size int) string {
	g.vars = append(g.vars, variable{name, size})
	return fmt.Sprintf("  %s : [0..%d];\n", name, size-1)
}

// automaton returns one module with a few states, which may have several commands or none.
func (g *Generator) automaton() string {
	n := g.between(2, 7)
	text := "module m\n" + g.declare("x", n)
	forward := g.chance(0.5) // then most commands go to higher states, which makes more components
	for s := range n {
		commands := oneOf(g, 0, 1, 1, 1, 2, 2, 3)
		if s == 0 {
			commands++
		}
		if g.Kind == model.MDP && g.chance(0.25) {
			text += fmt.Sprintf("  [idle] x=%d -> (x'=%d);\n", s, oneOf(g, s, max(s-1, 0))) // no transition reward is for this action
		}
		for range commands {
			text += g.command(oneOf(g, "", "a", "b"), fmt.Sprint("x=", s), func() string {
				if forward && g.chance(0.7) {
					return fmt.Sprintf("(x'=%d)", g.between(s, n-1))
				}
				return fmt.Sprintf("(x'=%d)", g.between(0, n-1))
			})
		}
	}
	return text + "endmodule\n"
}

// network returns modules that read each other and synchronise. One may be a renamed copy.
func (g *Generator) network() string {
	n := g.between(2, 4)
	x, y := g.declare("x", n), g.declare("y", n)
	text := g.module("m", x, g.vars[0])
	if g.chance(0.5) {
		text += "module n = m [x=y, y=x" + oneOf(g, "", ", b=c") + "] endmodule\n"
	} else {
		text += g.module("n", y, g.vars[1])
	}
	if g.chance(0.3) {
		z := g.declare("z", 2)
		text += g.module("o", z, g.vars[2])
	}
	return text
}

func (g *Generator) module(name, declaration string, v variable) string {
	text := "module " + name + "\n" + declaration
	for _, action := range []string{"a", "b", "", "", oneOf(g, "", "a", "b")}[:g.between(3, 5)] {
		text += g.command(action, oneOf(g, "true", g.condition(), g.condition()), func() string { return g.update(v) })
	}
	return text + "endmodule\n"
}

// web returns a module whose many states reach each other, by short steps or by jumps, but for a few traps.
func (g *Generator) web() string {
	n := g.between(70, oneOf(g, 100, 100, 300))
	text := "module m\n" + g.declare("x", n)
	jumps := oneOf(g, 0, 0.1, 0.5)
	update := func() string {
		if g.chance(jumps) {
			return fmt.Sprintf("(x'=mod(%d*x+%d,%d))", g.between(2, 7), g.between(0, n), n)
		}
		return oneOf(g, fmt.Sprintf("(x'=min(x+%d,%d))", g.between(1, 3), n-1), fmt.Sprintf("(x'=max(x-%d,0))", g.between(1, 2)))
	}
	open := oneOf(g, "true", fmt.Sprintf("x<%d", n-1), fmt.Sprintf("x<%d & x!=%d", n-1, g.between(n/2, n-1)))
	text += fmt.Sprintf("  [a] %s -> 0.5 : (x'=mod(x+1,%d)) + 0.25 : %s + 0.25 : %s;\n", open, n, update(), update())
	for range g.between(1, 3) {
		text += g.command(oneOf(g, "", "b"), open+" & "+g.condition(), update)
	}
	return text + "endmodule\n"
}

// queues returns two queues in a row, of some lengths, and a switch that may stop them.
func (g *Generator) queues(shortest, longest int) string {
	n, m := g.between(shortest, longest), g.between(shortest, longest)
	x, y, z := g.declare("x", n), g.declare("y", m), g.declare("z", g.between(2, 4))
	step := func(name string, size int, by ...int) func() string {
		return func() string { return fmt.Sprintf("(%s'=max(0,min(%d,%s+%d)))", name, size-1, name, oneOf(g, by...)) }
	}
	return "module m\n" + x + g.command("", oneOf(g, "true", "true", "z!=1"), step("x", n, 1, 1, 2)) +
		g.command("a", "x>0", step("x", n, -1, -1, -2)) + "endmodule\nmodule n\n" + y +
		g.command("a", "true", step("y", m, 1)) + g.command("b", oneOf(g, "y>0", "y>0 & "+g.condition()), step("y", m, -1, -1, -3, 0)) +
		"endmodule\nmodule o\n" + z + g.command(oneOf(g, "", "", "b"), "true", func() string { return g.update(g.vars[2]) }) + "endmodule\n"
}

// bystander returns a module that no other reads, and no property either. Lumping removes it.
func (g *Generator) bystander() string {
	return fmt.Sprintf("module bystander\n  w : [0..29];\n  [] true -> 0.5 : (w'=mod(w+1,%d)) + 0.5 : (w'=floor(w/2));\nendmodule\n", g.between(10, 30))
}

func (g *Generator) update(v variable) string {
	value := oneOf(g, fmt.Sprint(g.between(0, v.size-1)), fmt.Sprintf("mod(%s+1,%d)", v.name, v.size),
		fmt.Sprintf("min(%s+1,%d)", v.name, v.size-1), fmt.Sprintf("max(%s-1,0)", v.name),
		fmt.Sprintf("min(%s,%d)", oneOf(g, g.vars...).name, v.size-1))
	return fmt.Sprintf("(%s'=%s)", v.name, value)
}

func (g *Generator) command(action, guard string, update func() string) string {
	branches := g.weights()
	for i := range branches {
		branches[i] += " : " + update()
	}
	return fmt.Sprintf("  [%s] %s -> %s;\n", action, guard, strings.Join(branches, " + "))
}

// weights returns the probabilities or the rates of one command.
func (g *Generator) weights() []string {
	v := oneOf(g, g.vars...)
	extreme := g.extreme != nil && g.chance(0.4)
	switch {
	case g.Kind == model.CTMC:
		rates := make([]string, g.between(1, 3))
		for i := range rates {
			rates[i] = oneOf(g, "1", "2", "0.5", "0.3", "7/3", "12", fmt.Sprintf("mod(%s,4)/2", v.name))
		}
		if extreme {
			rates[0] = oneOf(g, oneOf(g, g.extreme...), oneOf(g, g.extreme...), "4000")
		}
		return rates
	case extreme:
		small, other := oneOf(g, g.extreme...), oneOf(g, g.extreme...)
		return oneOf(g, []string{small, "1-" + small}, []string{small, other, "1-" + small + "-" + other}, []string{small, "0.5-" + small, "0.5"})
	}
	return oneOf(g, []string{"1"}, []string{"1"}, []string{"0.5", "0.5"}, []string{"0.1", "0.9"}, []string{"0.1", "0.2", "0.7"},
		[]string{"1/3", "2/3"}, []string{"0.25", "0.25", "0.3", "0.2"}, []string{"0.99", "0.01"},
		[]string{fmt.Sprintf("mod(%s,4)/5", v.name), fmt.Sprintf("1-mod(%s,4)/5", v.name)})
}

// condition returns a plain Boolean expression.
func (g *Generator) condition() string {
	test := func() string {
		v := oneOf(g, g.vars...)
		if g.Large && g.chance(0.4) {
			return fmt.Sprintf("mod(%s,%d)%s0", v.name, g.between(2, 40), oneOf(g, "=", "!="))
		}
		return fmt.Sprint(v.name, oneOf(g, "=", "=", "!=", "!=", "<=", ">="), g.between(0, v.size-1))
	}
	if g.chance(0.25) {
		return "(" + test() + oneOf(g, " & ", " | ") + test() + ")"
	}
	return test()
}

func (g *Generator) rewards(name, modules string) string {
	text := fmt.Sprintf("rewards %q\n", name)
	for range g.between(1, 3) {
		amount := oneOf(g, "1", "2", "0.1", "0.2", "2/3", "10", "mod("+g.vars[0].name+",5)")
		if name == "r" && g.extreme != nil && g.chance(0.2) {
			amount = oneOf(g, oneOf(g, g.extreme...), "1e9")
		}
		action := oneOf(g, "", "", "", "[] ", "[a] ", "[b] ")
		if name == "q" && g.Kind == model.CTMC {
			action = oneOf(g, "[] ", "[a] ") // only these can be bounded
		}
		if !strings.Contains(modules, action) {
			action = "[] "
		}
		text += fmt.Sprintf("  %s%s : %s;\n", action, oneOf(g, "true", g.condition(), g.condition(), g.condition()), amount)
	}
	return text + "endrewards\n"
}
