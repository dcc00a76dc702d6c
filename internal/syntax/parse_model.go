package syntax

// ParseModel parses a model file.
func ParseModel(source *Source) (file *ModelFile, err error) {
	defer Catch(&err)
	p, f := newParser(source), &ModelFile{Source: source}
	for p.token.kind != endToken {
		p.declaration(f)
	}
	return f, nil
}

func (p *parser) declaration(f *ModelFile) {
	pos := p.pos()
	switch {
	case p.startsConstant():
		f.Constants = append(f.Constants, p.constant())
	case p.accept("formula"):
		f.Formulas = append(f.Formulas, p.definition(p.name(), plainLevel))
	case p.accept("label"):
		f.Labels = append(f.Labels, p.label(plainLevel))
	case p.accept("global"):
		f.Globals = append(f.Globals, p.variable())
	case p.accept("module"):
		f.Modules = append(f.Modules, p.module())
	case p.accept("rewards"):
		f.Rewards = append(f.Rewards, p.rewards())
	case p.accept("system"):
		f.Systems = append(f.Systems, p.system())
	case p.accept("init"):
		if f.Init != nil {
			panic(Errorf(pos, "the model has a second init block"))
		}
		f.Init = p.plain()
		p.expect("endinit")
	default:
		kind := p.modelKind()
		if f.Kind != "" {
			panic(Errorf(pos, "the model's type is already given as %s", f.Kind))
		}
		f.Kind = kind
		p.advance()
	}
}

// modelKind returns the type of model that the current token names.
func (p *parser) modelKind() string {
	if p.token.kind != quotedToken {
		switch p.token.text {
		case "dtmc", "ctmc", "mdp", "pta", "lts":
			return p.token.text
		case "probabilistic":
			return "dtmc"
		case "stochastic":
			return "ctmc"
		case "nondeterministic":
			return "mdp"
		case "pomdp", "popta", "observables", "observable":
			panic(p.unsupported("partially observable models (POMDPs and POPTAs)"))
		case "idtmc", "imdp", "ipomdp":
			panic(p.unsupported("interval models"))
		case "smg", "csg", "tsg", "tptg", "player":
			panic(p.unsupported("stochastic games"))
		case "ma", "ctmdp":
			panic(p.unsupported("Markov automata and continuous-time MDPs"))
		}
	}
	panic(p.expected("a declaration", "dtmc", "ctmc", "mdp", "pta", "const", "formula", "label", "global", "module", "rewards", "system", "init"))
}

func (p *parser) startsConstant() bool {
	return p.token.is("const") || p.token.is("rate") || p.token.is("prob")
}

func (p *parser) constant() *Constant {
	c := &Constant{Type: "double"}
	if p.advance().is("const") {
		switch {
		case p.token.is("int"), p.token.is("double"), p.token.is("bool"):
			c.Type = p.advance().text
		case p.token.kind == nameToken && p.peek(1).kind == nameToken:
			panic(p.expected("int, double or bool", "int", "double", "bool"))
		default:
			c.Type = "int"
		}
	}
	c.Name = p.name()
	if p.accept("=") {
		c.Value = p.plain()
	}
	p.expect(";")
	return c
}

func (p *parser) label(level level) *Definition {
	return p.definition(p.nameOf(quotedToken, "the label's name in double quotes"), level)
}

func (p *parser) definition(name Name, level level) *Definition {
	p.expect("=")
	d := &Definition{Name: name, Value: p.at(level)}
	p.expect(";")
	return d
}

func (p *parser) variable() *Variable {
	v := &Variable{Name: p.name()}
	p.expect(":")
	switch {
	case p.token.is("bool"), p.token.is("int"), p.token.is("clock"):
		v.Type = p.advance().text
	case p.accept("["):
		v.Low = p.plain()
		p.expect("..")
		v.High = p.plain()
		p.expect("]")
	default:
		panic(p.expected("a range such as [0..9], bool, int or clock", "bool", "int", "clock"))
	}
	if p.accept("init") {
		v.Init = p.plain()
	}
	p.expect(";")
	return v
}

func (p *parser) module() *Module {
	m := &Module{Name: p.name()}
	if p.accept("=") {
		m.Base = p.name()
		p.expect("[")
		m.Renames = separated(p, ",", func() Rename {
			from := p.functionName()
			p.expect("=")
			return Rename{from, p.functionName()}
		})
		p.expect("]")
		p.expect("endmodule")
		return m
	}
	for !p.accept("endmodule") {
		switch {
		case p.token.is("["):
			m.Commands = append(m.Commands, p.command())
		case p.peek(1).is(":"):
			m.Variables = append(m.Variables, p.variable())
		case m.Invariant == nil && p.accept("invariant"):
			m.Invariant = p.plain()
			p.expect("endinvariant")
		default:
			panic(p.expected(`a variable, a command or "endmodule"`, "endmodule", "invariant"))
		}
	}
	return m
}

// action parses [name] or [].
func (p *parser) action() Name {
	p.expect("[")
	name := p.optionalName(nameToken)
	p.expect("]")
	return name
}

func (p *parser) command() *Command {
	c := &Command{Pos: p.pos()}
	c.Action = p.action().Text
	c.Guard = p.plain()
	p.expect("->")
	if p.token.is("(") && p.peek(2).is("'") || p.token.is("true") && !p.peek(1).is("?") {
		c.Updates = []Update{{Assigns: p.assignments()}}
	} else {
		c.Updates = separated(p, "+", p.update)
	}
	p.expect(";")
	return c
}

func (p *parser) update() Update {
	if p.token.is("[") {
		panic(p.unsupported("interval models"))
	}
	weight := p.plain()
	p.expect(":")
	return Update{weight, p.assignments()}
}

func (p *parser) assignments() []Assign {
	if p.accept("true") {
		return nil
	}
	return separated(p, "&", func() Assign {
		if !p.accept("(") {
			panic(p.expected("an update such as (x'=1), or true"))
		}
		variable := p.name()
		p.expect("'")
		p.expect("=")
		value := p.plain()
		p.expect(")")
		return Assign{variable, value}
	})
}

func (p *parser) rewards() *Rewards {
	r := &Rewards{Name: p.optionalName(quotedToken)}
	for !p.accept("endrewards") {
		item := Reward{Pos: p.pos()}
		if p.token.is("[") {
			item.Action = new(p.action())
		}
		item.Guard = p.plain()
		p.expect(":")
		item.Value = p.plain()
		p.expect(";")
		r.Items = append(r.Items, item)
	}
	return r
}
