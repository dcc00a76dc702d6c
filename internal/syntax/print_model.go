package syntax

// String returns the model as text that parses to the same tree. Comments are not kept.
func (f *ModelFile) String() string {
	p := printer{forPRISM: true}
	if f.Kind != "" {
		p.print(f.Kind, "\n")
	}
	paragraph(&p, f.Constants, p.constant)
	paragraph(&p, f.Formulas, func(d *Definition) { p.print("formula ", d.Name.Text, " = ", d.Value, ";\n") })
	paragraph(&p, f.Labels, p.label)
	paragraph(&p, f.Globals, func(v *Variable) { p.variable("global ", v) })
	for _, m := range f.Modules {
		p.module(m)
	}
	paragraph(&p, f.Systems, func(s *System) {
		p.heading("system", s.Name)
		p.print("\t")
		p.process(s.Process)
		p.print("\nendsystem\n")
	})
	for _, r := range f.Rewards {
		p.rewards(r)
	}
	if f.Init != nil {
		p.print("\ninit\n\t", f.Init, "\nendinit\n")
	}
	return p.String()
}

// Declarations returns the constants and the labels as text that properties can follow.
func (f *PropertyFile) Declarations() string {
	p := printer{forPRISM: true}
	join(&p, f.Constants, "", p.constant)
	join(&p, f.Labels, "", p.label)
	return p.String()
}

func (p *printer) constant(c *Constant) {
	p.print("const ", c.Type, " ", c.Name.Text)
	if c.Value != nil {
		p.print(" = ", c.Value)
	}
	p.print(";\n")
}

func (p *printer) label(d *Definition) { p.print(`label "`, d.Name.Text, `" = `, d.Value, ";\n") }

// paragraph writes a blank line and the items, if there are any.
func paragraph[T any](p *printer, items []T, write func(T)) {
	if len(items) > 0 {
		p.print("\n")
		join(p, items, "", write)
	}
}

func (p *printer) heading(keyword string, name Name) {
	p.print(keyword)
	if name.Text != "" {
		p.print(` "`, name.Text, `"`)
	}
	p.print("\n")
}

func (p *printer) variable(prefix string, v *Variable) {
	p.print(prefix, v.Name.Text, " : ", v.Type)
	if v.Type == "" {
		p.print("[", v.Low, "..", v.High, "]")
	}
	if v.Init != nil {
		p.print(" init ", v.Init)
	}
	p.print(";\n")
}

func (p *printer) module(m *Module) {
	p.print("\nmodule ", m.Name.Text)
	if len(m.Renames) > 0 {
		p.print(" = ", m.Base.Text, " [")
		p.renames(m.Renames, "=")
		p.print("] endmodule\n")
		return
	}
	p.print("\n")
	for _, v := range m.Variables {
		p.variable("\t", v)
	}
	if m.Invariant != nil {
		p.print("\n\tinvariant ", m.Invariant, " endinvariant\n")
	}
	paragraph(p, m.Commands, func(c *Command) {
		p.print("\t[", c.Action, "] ", c.Guard, " -> ")
		join(p, c.Updates, " + ", p.update)
		p.print(";\n")
	})
	p.print("endmodule\n")
}

func (p *printer) renames(renames []Rename, symbol string) {
	join(p, renames, ", ", func(r Rename) { p.print(r.From.Text, symbol, r.To.Text) })
}

func (p *printer) update(u Update) {
	if u.Weight != nil {
		p.print(u.Weight, " : ")
	}
	if len(u.Assigns) == 0 {
		p.print("true")
	}
	join(p, u.Assigns, " & ", func(a Assign) { p.print("(", a.Variable.Text, "'=", a.Value, ")") })
}

func (p *printer) rewards(r *Rewards) {
	p.heading("\nrewards", r.Name)
	for _, item := range r.Items {
		p.print("\t")
		if item.Action != nil {
			p.print("[", item.Action.Text, "] ")
		}
		p.print(item.Guard, " : ", item.Value, ";\n")
	}
	p.print("endrewards\n")
}

func (p *printer) process(process *Process) {
	operand := func(arg *Process) {
		if len(arg.Args) < 2 {
			p.process(arg)
			return
		}
		p.print("(")
		p.process(arg)
		p.print(")")
	}
	actions := func(open, closing string) {
		p.print(open)
		join(p, process.Actions, ", ", func(action Name) { p.print(action.Text) })
		p.print(closing)
	}
	switch process.Op {
	case ModuleProcess:
		p.print(process.Name.Text)
	case SystemProcess:
		p.print(`"`, process.Name.Text, `"`)
	case FullParallel:
		join(p, process.Args, " || ", operand)
	case Interleaved:
		join(p, process.Args, " ||| ", operand)
	case Parallel:
		operand(process.Args[0])
		actions(" |[", "]| ")
		operand(process.Args[1])
	case Hidden:
		operand(process.Args[0])
		actions("/{", "}")
	case Renamed:
		operand(process.Args[0])
		p.print("{")
		p.renames(process.Renames, "<-")
		p.print("}")
	}
}
