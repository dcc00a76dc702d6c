package model

import (
	"cmp"
	"maps"

	"github.com/refract-mc/refract/internal/syntax"
)

// instance is a module of the model: a body that is written out, perhaps seen through a renaming.
type instance struct {
	declaration *syntax.Module
	body        *syntax.Module // nil until the base of a copy is found
	renaming    *renaming
	introduced  map[string]syntax.Pos // where a copy gives each new name
	open        bool                  // its base is being looked for
}

func (r *resolver) instances(file *syntax.ModelFile) []*instance {
	if len(file.Modules) == 0 {
		panic(syntax.Errorf(syntax.Pos{Source: file.Source}, "the model has no module"))
	}
	var modules []*instance
	byName := map[string]*instance{}
	for _, m := range file.Modules {
		if earlier := byName[m.Name.Text]; earlier != nil {
			panic(syntax.Errorf(m.Name.Pos, "the module %q is already declared at %v", m.Name.Text, earlier.declaration.Name.Pos))
		}
		byName[m.Name.Text] = &instance{declaration: m}
		modules = append(modules, byName[m.Name.Text])
		r.model.Modules = append(r.model.Modules, m.Name.Text)
	}
	for _, module := range modules {
		r.findBody(module, byName)
	}
	return modules
}

func (r *resolver) findBody(module *instance, byName map[string]*instance) {
	d := module.declaration
	switch {
	case len(d.Renames) == 0:
		module.body = d
		return
	case module.body != nil:
		return
	case module.open:
		panic(syntax.Errorf(d.Name.Pos, "the module %q is a copy of itself", d.Name.Text))
	}
	base := byName[d.Base.Text]
	if base == nil {
		panic(unknown("module", d.Base, r.model.Modules))
	}
	module.open, module.introduced = true, map[string]syntax.Pos{}
	r.findBody(base, byName)
	own := &renaming{names: map[string]string{}}
	for _, rename := range d.Renames {
		if _, twice := own.names[rename.From.Text]; twice {
			panic(syntax.Errorf(rename.From.Pos, "%q is renamed twice", rename.From.Text))
		}
		if s := r.names[rename.From.Text]; s != nil && s.body != nil {
			panic(syntax.Errorf(rename.From.Pos, "the formula %q cannot be renamed: formulas are expanded first, so rename the names in it", s.name.Text))
		}
		own.names[rename.From.Text], module.introduced[rename.To.Text] = rename.To.Text, rename.To.Pos
	}
	module.body, module.renaming = base.body, &renaming{maps.Clone(own.names), map[*symbol]*Expr{}}
	if base.renaming != nil {
		for from, to := range base.renaming.names {
			module.renaming.names[from] = own.of(to)
		}
		r.copy(len(base.renaming.names), d.Name.Pos)
	}
}

// nameOf returns the name that a variable of the body has in this module, and where it is given.
func (module *instance) nameOf(v *syntax.Variable) syntax.Name {
	if module.renaming == nil {
		return v.Name
	}
	d, name := module.declaration, module.renaming.of(v.Name.Text)
	if name == v.Name.Text {
		panic(syntax.Errorf(d.Name.Pos, "the module %q must rename the variable %q", d.Name.Text, name))
	}
	return syntax.Name{Text: name, Pos: cmp.Or(module.introduced[name], d.Name.Pos)}
}

// moduleProcess resolves the invariant and the commands of a module.
func (r *resolver) moduleProcess(index int, module *instance) *process {
	r.renaming = module.renaming
	defer func() { r.renaming = nil }()
	if invariant := module.body.Invariant; invariant != nil {
		if r.model.Kind != PTA {
			panic(syntax.Errorf(invariant.Pos, "only a PTA can have invariants"))
		}
		r.model.Invariants = append(r.model.Invariants, r.typed(invariant, Bool, "an invariant"))
	}
	p := newProcess()
	for _, c := range module.body.Commands {
		action := r.renaming.of(c.Action)
		if p.events[action] == nil {
			p.add(action, []Part{{Module: index}})
			r.actions[action] = true
		}
		part := &p.events[action][0][0]
		part.Commands = append(part.Commands, r.command(c, index))
	}
	return p
}

func (r *resolver) command(c *syntax.Command, module int) *Command {
	command := &Command{Guard: r.typed(c.Guard, Bool, "a guard"), Pos: c.Pos}
	for _, u := range c.Updates {
		if r.renaming != nil {
			r.copy(1, c.Pos)
		}
		var branch Branch
		switch {
		case u.Weight == nil:
			branch.Weight = NewInt(1, c.Pos)
		case r.model.Kind == LTS && len(c.Updates) > 1:
			panic(syntax.Errorf(u.Weight.Pos, "a command of an LTS cannot choose at random"))
		default:
			branch.Weight = r.typed(u.Weight, Double, "a probability or rate")
		}
		assigned := map[int]bool{}
		for _, a := range u.Assigns {
			assign := r.assign(a, module)
			if assigned[assign.Var] {
				panic(syntax.Errorf(assign.Pos, "%s is assigned twice in one update", r.model.Vars[assign.Var].Name))
			}
			assigned[assign.Var] = true
			branch.Assigns = append(branch.Assigns, assign)
		}
		command.Branches = append(command.Branches, branch)
	}
	return command
}

func (r *resolver) assign(a syntax.Assign, module int) Assign {
	pos := a.Variable.Pos
	s := lookUp(r.names, r.renaming.of(a.Variable.Text), pos, "variable")
	if !s.isVar {
		panic(syntax.Errorf(pos, "%s is not a variable", s.name.Text))
	}
	v := r.model.Vars[s.variable]
	if v.Module >= 0 && v.Module != module {
		panic(syntax.Errorf(pos, "the module %s cannot assign %s, which belongs to %s", r.model.Modules[module], v.Name, r.model.Modules[v.Module]))
	}
	return Assign{Var: s.variable, Value: r.typed(a.Value, v.Type, "the new value of "+v.Name), Pos: pos}
}
