package jani

import "github.com/refract-mc/refract/internal/syntax"

// function is a function of the model, or of one automaton.
type function struct {
	declaration node
	owner       *automaton
}

func declareFunctions(parent node, owner *automaton) map[string]*function {
	table := map[string]*function{}
	for _, n := range parent.get("functions").items() {
		enter(table, n.only("name", "type", "parameters", "body"), "function", &function{n, owner})
	}
	return table
}

func (c context) call(n node) value {
	name := n.need("function")
	var f *function
	if c.owner != nil {
		f = c.owner.functions[name.text()]
	}
	if f == nil {
		f = lookUp(c.functions, name, "function")
	}
	return c.expand(f, n.need("args").items(), n.pos())
}

// expand evaluates the body of a function.
func (c context) expand(f *function, args []node, pos syntax.Pos) value {
	name, parameters := f.declaration.need("name"), f.declaration.need("parameters").items()
	if len(args) != len(parameters) {
		panic(syntax.Errorf(pos, "the function %q takes %d arguments, not %d", name.text(), len(parameters), len(args)))
	}
	if result, known := c.view.results[f]; known {
		return result
	}
	inner := c.context(f.owner, c.view)
	for i, parameter := range parameters {
		name := parameter.only("name", "type").need("name").text()
		inner = inner.with(name, c.converted(c.loaded(args[i]), typeOf(parameter.need("type")), args[i].pos(), "the argument "+name))
	}
	if c.calls++; c.calls > MaxCalls {
		panic(syntax.Errorf(pos, "the calls of %q nest deeper than the limit of %d; a recursion is supported only if constants end it", name.text(), MaxCalls))
	}
	body := f.declaration.need("body")
	result := c.converted(inner.loaded(body), typeOf(f.declaration.need("type")), body.pos(), "the result of "+name.text())
	c.calls--
	if len(parameters) == 0 {
		if c.view.results == nil {
			c.view.results = map[*function]value{}
		}
		c.view.results[f] = result
	}
	return result
}
