package jani

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

// group is the edges with which one automaton, or several together, take part in a synchronisation.
type group struct {
	module int
	edges  []*edge
	footprint
	classes []*class // nil until the edges are executed
}

// class is those commands of a group that do the same to the global transient variables.
type class struct {
	key      string
	commands []*model.Command
	outcomes []outcome // of one of them; just one if they all agree
}

// step is the events with one action of the model.
type step struct {
	action  string
	classes []*class
}

// composer makes the events.
type composer struct {
	*builder
	actionOf map[[2]string]string // by the result of a vector, and the keys of the classes
	counts   map[string]int       // of the actions for each result
	taken    map[string]bool
}

func (b *builder) compose() {
	for _, a := range b.automata {
		b.readEdges(a)
	}
	c := composer{b, map[[2]string]string{}, map[string]int{}, maps.Clone(b.actions)}
	b.model.Events = []*model.Event{}
	for _, a := range b.automata {
		c.events("", []*group{a.group("")}, a.element.pos())
	}
	syncs := b.root.need("system").get("syncs")
	for _, n := range syncs.items() {
		c.vector(n.only("synchronise", "result"))
	}
	if len(b.automata) == 1 && !syncs.exists() { // the system is that automaton, as Storm reads and writes it
		for _, n := range b.root.get("actions").items() {
			action := n.need("name").text()
			c.events(action, []*group{b.automata[0].group(action)}, n.pos())
		}
	}
	b.findOwners()
}

func (a *automaton) group(action string) *group {
	if a.groups[action] == nil {
		a.groups[action] = &group{module: a.index, edges: a.edges[action]}
	}
	return a.groups[action]
}

func (c composer) vector(n node) {
	entries, result := n.need("synchronise").items(), n.get("result")
	if len(entries) != len(c.automata) {
		panic(n.errorf("the vector has %d entries, but the system has %d elements", len(entries), len(c.automata)))
	}
	var groups []*group
	for i, entry := range entries {
		if !entry.isNull() {
			lookUp(c.actions, entry, "action")
			groups = append(groups, c.automata[i].group(entry.text()))
		}
	}
	if len(groups) == 0 {
		panic(n.errorf("no automaton takes part in the vector"))
	}
	if result.isNull() {
		result = node{}
	} else if result.exists() {
		lookUp(c.actions, result, "action")
	}
	c.events(result.text(), groups, n.pos())
}

// events makes one event for each way to take a class from every group.
func (c composer) events(result string, groups []*group, pos syntax.Pos) {
	if slices.ContainsFunc(groups, func(g *group) bool { return len(g.edges) == 0 }) {
		return
	}
	groups = c.independent(groups, pos)
	var extend func(classes []*class)
	extend = func(classes []*class) {
		if len(classes) < len(groups) {
			for _, next := range groups[len(classes)].classes {
				extend(append(classes, next))
			}
			return
		}
		c.spend(len(classes), pos)
		e := &model.Event{Action: c.action(result, classes)}
		for i, chosen := range classes {
			e.Parts = append(e.Parts, model.Part{Module: groups[i].module, Commands: chosen.commands})
		}
		c.model.Events = append(c.model.Events, e)
	}
	if !slices.ContainsFunc(groups, func(g *group) bool { return len(g.classes) == 0 }) {
		extend(nil)
	}
}

// action names an event. Those with one result share a name as far as they earn the same.
func (c composer) action(result string, classes []*class) string {
	var keys []string
	for _, chosen := range classes {
		if chosen.key != "" {
			keys = append(keys, chosen.key)
		}
	}
	key := [2]string{result, strings.Join(keys, "|")}
	name, known := c.actionOf[key]
	if known {
		return name
	}
	if c.counts[result]++; c.counts[result] == 1 {
		name = result
	} else {
		name = fresh(c.taken, fmt.Sprintf("%s_%d", result, c.counts[result]))
	}
	c.actionOf[key], c.steps = name, append(c.steps, step{name, slices.Clone(classes)})
	if name != "" {
		c.model.Actions = append(c.model.Actions, name)
	}
	return name
}

// independent executes the groups, and joins those that interfere until none do.
func (b *builder) independent(groups []*group, pos syntax.Pos) []*group {
	for j := 0; j < len(groups); j++ {
		b.execute(groups[j])
		b.spend(j/16, pos)
		i := slices.IndexFunc(groups[:j], func(g *group) bool { return g.disturbs(groups[j].footprint) || groups[j].disturbs(g.footprint) })
		if i < 0 {
			continue
		}
		both := &group{module: groups[i].module}
		for _, x := range groups[i].edges {
			for _, y := range groups[j].edges {
				both.edges = append(both.edges, b.joined(x, y))
			}
		}
		groups[j] = both
		groups = slices.Delete(groups, i, i+1)
		j -= 2 // the joined edges may read what neither did alone
	}
	return groups
}

// disturbs reports whether f writes what g writes or reads later, or selects in the light of g's chances.
func (f footprint) disturbs(g footprint) bool {
	for slot, level := range f.writes {
		_, written := g.writes[slot]
		if latest, read := g.reads[slot]; written || read && latest > level {
			return true
		}
	}
	return f.selects
}

// execute turns the edges of a group into commands.
func (b *builder) execute(g *group) {
	if g.classes != nil {
		return
	}
	x := &executor{b, footprint{writes: map[int]int{}, reads: map[int]int{}}}
	g.classes = []*class{}
	byKey := map[string]*class{}
	for _, e := range g.edges {
		for _, alt := range x.edge(e) {
			key, outcomes := b.earnings(alt.outcomes)
			if byKey[key] == nil {
				byKey[key] = &class{key: key, outcomes: outcomes}
				g.classes = append(g.classes, byKey[key])
			}
			byKey[key].commands = append(byKey[key].commands, b.command(e, alt))
		}
	}
	g.footprint = x.footprint
}

func (b *builder) command(e *edge, alt alternative) *model.Command {
	command := &model.Command{Guard: e.guard, Pos: e.pos}
	for _, condition := range alt.conditions {
		command.Guard = b.and(command.Guard, condition)
	}
	for _, o := range alt.outcomes {
		branch := model.Branch{Weight: o.weight, Assigns: append(make([]model.Assign, 0, len(o.moves)+len(o.store)), o.moves...)}
		for slot, assign := range o.store {
			if slot >= 0 {
				branch.Assigns = append(branch.Assigns, assign)
			}
		}
		slices.SortFunc(branch.Assigns, func(x, y model.Assign) int { return x.Var - y.Var })
		command.Branches = append(command.Branches, branch)
	}
	return command
}

// earnings spells what the outcomes of a command do to the global transient variables, and returns
// the outcomes that show it.
func (b *builder) earnings(outcomes []outcome) (key string, shown []outcome) {
	keys := make([]string, len(outcomes))
	for i, o := range outcomes {
		var items []string
		for slot, assign := range o.store {
			if slot < 0 && b.transients[^slot].variable.owner == nil {
				items = append(items, fmt.Sprint(slot, "=", b.shapes.of(assign.Value)))
			}
		}
		slices.Sort(items)
		keys[i] = strings.Join(items, ",")
	}
	if !slices.ContainsFunc(keys, func(key string) bool { return key != keys[0] }) {
		return keys[0], outcomes[:1]
	}
	for i, o := range outcomes {
		keys[i] = fmt.Sprint(b.shapes.of(o.weight), ":", keys[i])
	}
	return strings.Join(keys, ";"), outcomes
}

// findOwners gives each global variable that one automaton alone assigns to that automaton. Converters
// make all variables global, and the order of a diagram's variables is chosen by which are shared.
func (b *builder) findOwners() {
	writers := map[int][]int{}
	for _, a := range b.automata {
		for _, g := range a.groups {
			for slot := range g.writes {
				if !slices.Contains(writers[slot], a.index) {
					writers[slot] = append(writers[slot], a.index)
				}
			}
		}
	}
	for i, v := range b.model.Vars {
		if v.Module < 0 && len(writers[i]) == 1 {
			v.Module = writers[i][0]
		}
	}
}
