package syntax

func (p *parser) system() *System {
	s := &System{Name: Name{Pos: p.pos()}}
	if next := p.peek(1); next.kind == nameToken || next.kind == quotedToken || next.is("(") {
		s.Name = p.optionalName(quotedToken)
	}
	s.Process = p.process()
	p.expect("endsystem")
	return s
}

// bars returns the number of consecutive "|" from the current token on, up to three.
func (p *parser) bars() int {
	if !p.token.is("|") {
		return 0
	}
	n := 1
	for n < 3 && p.peek(n).is("|") {
		n++
	}
	return n
}

// process parses a term. As in PRISM, a ||| b || c is a ||| (b || c).
func (p *parser) process() *Process {
	p.enter()
	defer p.leave()
	return p.chain(Interleaved, 3, func() *Process { return p.chain(FullParallel, 2, p.parallel) })
}

// chain parses operands that are separated by the given number of bars.
func (p *parser) chain(op Composition, bars int, operand func() *Process) *Process {
	process := &Process{Op: op, Name: Name{Pos: p.pos()}, Args: []*Process{operand()}}
	for p.bars() == bars {
		for range bars {
			p.advance()
		}
		process.Args = append(process.Args, operand())
	}
	if len(process.Args) == 1 {
		return process.Args[0]
	}
	return process
}

func (p *parser) parallel() *Process {
	left := p.relabelled(p.atomicProcess())
	if p.bars() != 1 {
		return left
	}
	process := &Process{Op: Parallel, Name: Name{Pos: p.pos()}}
	p.advance()
	p.expect("[")
	process.Actions = separated(p, ",", p.name)
	p.expect("]")
	p.expect("|")
	process.Args = []*Process{left, p.relabelled(p.atomicProcess())}
	return process
}

// relabelled parses the hidings and renamings that follow a process.
func (p *parser) relabelled(operand *Process) *Process {
	process := &Process{Name: Name{Pos: p.pos()}, Args: []*Process{operand}}
	switch {
	case p.accept("/"):
		p.expect("{")
		process.Op, process.Actions = Hidden, separated(p, ",", p.name)
	case p.accept("{"):
		process.Op, process.Renames = Renamed, separated(p, ",", func() Rename {
			from := p.name()
			p.expect("<")
			p.expect("-")
			return Rename{from, p.name()}
		})
	default:
		return operand
	}
	p.expect("}")
	p.enter()
	defer p.leave()
	return p.relabelled(process)
}

func (p *parser) atomicProcess() *Process {
	switch {
	case p.token.kind == quotedToken:
		return &Process{Op: SystemProcess, Name: p.optionalName(quotedToken)}
	case p.accept("("):
		process := p.process()
		p.expect(")")
		return process
	}
	return &Process{Op: ModuleProcess, Name: p.nameOf(nameToken, "the name of a module")}
}
