package model

import (
	"maps"
	"slices"

	"github.com/refract-mc/refract/internal/syntax"
)

// process is a composition of modules, flattened: for each action, the groups of parts that take it.
// An action with no groups is still in the alphabet, and so blocks a partner.
type process struct {
	alphabet []string // in order of appearance, with "" for the unlabelled events
	events   map[string][][]Part
}

func newProcess() *process { return &process{events: map[string][][]Part{}} }

func (p *process) add(action string, groups ...[]Part) {
	if _, known := p.events[action]; !known {
		p.alphabet = append(p.alphabet, action)
	}
	p.events[action] = append(p.events[action], groups...)
}

// relabel returns p with its actions renamed all at once.
func (p *process) relabel(names map[string]string) *process {
	result, renaming := newProcess(), renaming{names: names}
	for _, action := range p.alphabet {
		result.add(renaming.of(action), p.events[action]...)
	}
	return result
}

// composer flattens the system block.
type composer struct {
	*resolver
	unused  map[string]*process // by module name
	systems map[string]*syntax.System
	parts   int // made so far
}

// compose resolves the modules and fills in the model's events and actions.
func (r *resolver) compose(file *syntax.ModelFile, modules []*instance) {
	r.actions = map[string]bool{}
	c := composer{resolver: r, unused: map[string]*process{}, systems: map[string]*syntax.System{}}
	root := &syntax.Process{Op: syntax.FullParallel}
	for i, module := range modules {
		c.unused[r.model.Modules[i]] = r.moduleProcess(i, module)
		root.Args = append(root.Args, &syntax.Process{Op: syntax.ModuleProcess, Name: module.declaration.Name})
	}
	for i, s := range file.Systems { // the first is the model's; it may refer to the others
		if i == 0 {
			root = s.Process
		} else if s.Name.Text == "" || c.systems[s.Name.Text] != nil {
			panic(syntax.Errorf(s.Name.Pos, "a further system block needs a name of its own"))
		} else {
			c.systems[s.Name.Text] = s
		}
	}
	system := c.process(root)
	for _, name := range r.model.Modules {
		if c.unused[name] != nil {
			panic(syntax.Errorf(file.Systems[0].Name.Pos, "the module %q is missing from the system block", name))
		}
	}
	r.model.Actions = slices.DeleteFunc(system.alphabet, func(action string) bool { return action == "" })
	for _, action := range append([]string{""}, r.model.Actions...) {
		for _, parts := range system.events[action] {
			r.checkWriters(parts)
			r.model.Events = append(r.model.Events, &Event{action, parts})
		}
	}
}

func (c *composer) process(term *syntax.Process) *process {
	switch term.Op {
	case syntax.ModuleProcess:
		return c.module(term.Name)
	case syntax.SystemProcess:
		s := c.systems[term.Name.Text]
		if s == nil {
			panic(syntax.Errorf(term.Name.Pos, "there is no system %q that is not already in use", term.Name.Text))
		}
		delete(c.systems, term.Name.Text)
		return c.process(s.Process)
	}
	if c.depth++; c.depth > syntax.MaxDepth {
		panic(tooDeep(term.Name.Pos))
	}
	defer func() { c.depth-- }()
	operands := make([]*process, len(term.Args))
	for i, arg := range term.Args {
		operands[i] = c.process(arg)
	}
	p, listed := operands[0], map[string]string{}
	for _, action := range term.Actions {
		c.checkAction(action)
		listed[action.Text] = ""
	}
	for _, rename := range term.Renames {
		c.checkAction(rename.From)
		listed[rename.From.Text] = rename.To.Text
		c.actions[rename.To.Text] = true
	}
	if len(operands) == 1 {
		return p.relabel(listed)
	}
	for _, q := range operands[1:] {
		c.parallel(p, q, term, listed)
	}
	return p
}

func (c *composer) module(name syntax.Name) *process {
	p := c.unused[name.Text]
	switch {
	case p != nil:
		delete(c.unused, name.Text)
		return p
	case slices.Contains(c.model.Modules, name.Text):
		panic(syntax.Errorf(name.Pos, "the module %q occurs twice in the system block", name.Text))
	}
	panic(unknown("module", name, c.model.Modules))
}

// parallel makes p the composition of p and q.
func (c *composer) parallel(p, q *process, term *syntax.Process, listed map[string]string) {
	for action := range listed {
		if _, known := q.events[action]; !known && p.events[action] != nil {
			p.events[action] = nil
		}
	}
	for _, action := range q.alphabet {
		_, shared := p.events[action]
		_, synchronised := listed[action]
		if !synchronised && (term.Op != syntax.FullParallel || !shared || action == "") {
			p.add(action, q.events[action]...)
			continue
		}
		var joint [][]Part
		for _, left := range p.events[action] {
			for i, right := range q.events[action] {
				if i < len(q.events[action])-1 { // the last may extend left in place
					joint = append(joint, slices.Concat(left, right))
					c.parts += len(left)
				} else {
					joint = append(joint, append(left, right...))
				}
				if c.parts += len(right); c.parts > MaxEvents {
					panic(syntax.Errorf(term.Name.Pos, "the modules synchronise in more than the limit of %d ways", MaxEvents))
				}
			}
		}
		p.add(action)
		p.events[action] = joint
	}
}

func (r *resolver) checkAction(action syntax.Name) {
	if !r.actions[action.Text] {
		panic(unknown("action", action, slices.Collect(maps.Keys(r.actions))))
	}
}

// checkWriters makes sure that no two parts of an event assign the same global variable.
func (r *resolver) checkWriters(parts []Part) {
	writer := map[int]int{}
	for _, part := range parts {
		for _, command := range part.Commands {
			for _, branch := range command.Branches {
				for _, a := range branch.Assigns {
					if other, written := writer[a.Var]; written && other != part.Module {
						panic(syntax.Errorf(a.Pos, "the modules %s and %s synchronise here, and both assign the global variable %s",
							r.model.Modules[other], r.model.Modules[part.Module], r.model.Vars[a.Var].Name))
					}
					writer[a.Var] = part.Module
				}
			}
		}
	}
}
