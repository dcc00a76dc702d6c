package symbolic

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// generator writes small random models. Updates are mostly kept in range, so that few models fail.
type generator struct {
	*rand.Rand
	ranges [][2]int // of x0, x1...; each module owns two, and one Boolean
}

func (g generator) pick(options ...string) string { return options[g.IntN(len(options))] }

func (g generator) integer(depth int) string {
	if depth == 0 {
		if g.IntN(3) == 0 {
			return fmt.Sprint(g.IntN(4))
		}
		return fmt.Sprintf("x%d", g.IntN(len(g.ranges)))
	}
	a, b := g.integer(depth-1), g.integer(g.IntN(depth))
	switch g.IntN(9) {
	case 0:
		return fmt.Sprintf("%s(%s,%s)", g.pick("min", "max"), a, b)
	case 1:
		return fmt.Sprintf("(%s ? %s : %s)", g.condition(depth-1), a, b)
	case 2:
		return fmt.Sprintf("mod(%s,%s)", a, g.pick("3", "3", "5", "7", b))
	case 3:
		return fmt.Sprintf("%s(%s/2)", g.pick("floor", "ceil"), a)
	case 4:
		return fmt.Sprintf("(-%s)", a)
	}
	return fmt.Sprintf("(%s %s %s)", a, g.pick("+", "+", "-", "*"), b)
}

func (g generator) condition(depth int) string {
	relation := g.pick("<", "<=", "=", "!=", "!=", ">=", ">")
	switch kind := g.IntN(7); {
	case kind == 0:
		return fmt.Sprintf("%sb%d", g.pick("", "!"), g.IntN(len(g.ranges)/2))
	case kind == 1:
		return fmt.Sprintf("(%s %s %s/%s)", g.integer(depth), relation, g.integer(0), g.pick("2", "0.3", g.integer(0)))
	case kind <= 3 && depth > 0:
		return fmt.Sprintf("((%s) %s (%s))", g.condition(depth-1), g.pick("&", "|", "|", "=>", "<=>"), g.condition(depth-1))
	}
	return fmt.Sprintf("(%s %s %s)", g.integer(depth), relation, g.integer(0))
}

func (g generator) update(module int) string {
	var assigns []string
	for v := 2 * module; v < 2*module+2; v++ {
		switch low, value := g.ranges[v][0], g.integer(g.IntN(3)); {
		case g.IntN(3) == 0:
		case g.IntN(60) == 0:
			assigns = append(assigns, fmt.Sprintf("(x%d'=%s)", v, value))
		default:
			assigns = append(assigns, fmt.Sprintf("(x%d'=max(%d,min(%s,%d)))", v, low, value, min(low+4, g.ranges[v][1])))
		}
	}
	if len(assigns) == 0 || g.IntN(3) == 0 {
		assigns = append(assigns, fmt.Sprintf("(b%d'=%s)", module, g.condition(0)))
	}
	return strings.Join(assigns, "&")
}

// randomModel has weights that are exact in binary, so that sums do not depend on their order.
func randomModel(seed uint64) string {
	g := generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	modules := 1 + g.IntN(2)
	for range 2 * modules {
		low := g.IntN(3) - 1
		g.ranges = append(g.ranges, [2]int{low, low + []int{0, 2, 3, 4, 20, 300, 100000}[g.IntN(7)]})
	}
	var b strings.Builder
	fmt.Fprintln(&b, g.pick("dtmc", "ctmc", "mdp"))
	for module := range modules {
		fmt.Fprintf(&b, "module m%d\n  b%d : bool;\n", module, module)
		for v := 2 * module; v < 2*module+2; v++ {
			fmt.Fprintf(&b, "  x%d : [%d..%d];\n", v, g.ranges[v][0], g.ranges[v][1])
		}
		for range 2 + g.IntN(4) {
			p := g.pick("0.5", "0.25", "1", fmt.Sprintf("(%s ? 0 : 0.75)", g.condition(0)))
			fmt.Fprintf(&b, "  [%s] %s -> %s:%s + 1-%[3]s:%[5]s;\n",
				g.pick("", "", "a", "c"), g.condition(g.IntN(3)), p, g.update(module), g.update(module))
		}
		fmt.Fprintf(&b, "  [a] b%d & x0=1 -> (b%[1]d'=false);\nendmodule\n", module)
	}
	fmt.Fprintf(&b, "label \"goal\" = b0 & x0>0;\nrewards\n  b0 : 2;\n  [a] x1>0 : x1;\n  [] true : 1;\nendrewards\n")
	return b.String()
}
