package oracle

import (
	"fmt"
	"slices"
	"strings"
)

// kind is the keyword that a model starts with.
type kind string

const (
	dtmc kind = "dtmc"
	ctmc kind = "ctmc"
	mdp  kind = "mdp"
)

// model is a model in PRISM's language.
type model struct {
	kind        kind
	definitions []string // of constants, formulas and labels
	variables   []*variable
	modules     []*module
	rewards     []*rewards
	initial     *expr // if nil, each variable has its own initial value
}

// variable has the values 0 to size-1.
type variable struct {
	name                 string
	index, size, initial int
}

// module has one variable.
type module struct {
	name     string
	variable *variable
	commands []command
	renaming string // if it is a copy, how that is written
}

type command struct {
	action  string
	guard   *expr
	weights []*expr
	updates []*expr // for each weight, the next value of the module's variable
}

type rewards struct {
	name  string
	items []rewardItem
}

type rewardItem struct {
	transition    bool
	action        string
	guard, amount *expr
}

func (m *module) knows(action string) bool {
	return slices.ContainsFunc(m.commands, func(c command) bool { return c.action == action })
}

// copyFor returns a copy of m in which its variable and v change places, and one action may have another name.
func (m *module) copyFor(v *variable, action, newName string) *module {
	own := m.variable
	swap := map[*variable]*variable{own: v, v: own}
	twin := &module{name: "of_" + v.name, variable: v, renaming: fmt.Sprintf("%s [%s=%s, %[3]s=%[2]s", m.name, own.name, v.name)}
	if action != newName {
		twin.renaming += fmt.Sprintf(", %s=%s", action, newName)
	}
	twin.renaming += "]"
	for _, c := range m.commands {
		renamed := command{action: c.action, guard: c.guard.renamed(swap)}
		if c.action == action {
			renamed.action = newName
		}
		for i, weight := range c.weights {
			renamed.weights, renamed.updates = append(renamed.weights, weight.renamed(swap)), append(renamed.updates, c.updates[i].renamed(swap))
		}
		twin.commands = append(twin.commands, renamed)
	}
	return twin
}

func (m *model) String() string {
	var text strings.Builder
	fmt.Fprintln(&text, m.kind)
	for _, definition := range m.definitions {
		fmt.Fprintln(&text, definition)
	}
	for _, module := range m.modules {
		module.write(&text, m.initial == nil)
	}
	for _, r := range m.rewards {
		fmt.Fprintf(&text, "rewards %q\n", r.name)
		for _, item := range r.items {
			action := ""
			if item.transition {
				action = "[" + item.action + "] "
			}
			fmt.Fprintf(&text, "  %s%s : %s;\n", action, item.guard, item.amount)
		}
		fmt.Fprintln(&text, "endrewards")
	}
	if m.initial != nil {
		fmt.Fprintf(&text, "init %s endinit\n", m.initial)
	}
	return text.String()
}

func (m *module) write(text *strings.Builder, initialised bool) {
	if m.renaming != "" {
		fmt.Fprintf(text, "module %s = %s endmodule\n", m.name, m.renaming)
		return
	}
	v := m.variable
	fmt.Fprintf(text, "module %s\n  %s : [0..%d]", m.name, v.name, v.size-1)
	if initialised && v.initial != 0 {
		fmt.Fprintf(text, " init %d", v.initial)
	}
	fmt.Fprintln(text, ";")
	for _, c := range m.commands {
		branches := make([]string, len(c.weights))
		for i, weight := range c.weights {
			branches[i] = fmt.Sprintf("%s : (%s'=%s)", weight, v.name, c.updates[i])
		}
		fmt.Fprintf(text, "  [%s] %s -> %s;\n", c.action, c.guard, strings.Join(branches, " + "))
	}
	fmt.Fprintln(text, "endmodule")
}
