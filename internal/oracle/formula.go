package oracle

import (
	"fmt"
	"strings"
)

// formula is a property, or a part of one that has a value in each state. An expr is one too.
type formula interface {
	fmt.Stringer
	values(*evaluation) values
}

// initially is the label "init".
type initially struct{}

func (initially) String() string { return `"init"` }

// combined is an infix operator, min or max over two formulas.
type combined struct {
	left  formula
	op    string
	right formula
}

func (c combined) String() string {
	if _, isInfix := binding[c.op]; isInfix {
		return fmt.Sprintf("(%s) %s (%s)", c.left, c.op, c.right)
	}
	return fmt.Sprintf("%s(%s, %s)", c.op, c.left, c.right)
}

type filter struct {
	op   string
	of   formula
	over formula // may be nil
}

func (f filter) String() string {
	if f.over == nil {
		return fmt.Sprintf("filter(%s, %s)", f.op, f.of)
	}
	return fmt.Sprintf("filter(%s, %s, %s)", f.op, f.of, f.over)
}

// operator is P, S or R. It has a relation and a threshold, or asks for a number.
type operator struct {
	name      string
	rewards   *rewards // of R
	optimum   string   // "min" or "max", if it asks an MDP for a number
	relation  string
	threshold *expr
	path      path
}

func (o operator) String() string {
	name, question := o.name, o.optimum+"=?"
	if o.rewards != nil {
		name += fmt.Sprintf("{%q}", o.rewards.name)
	}
	if o.threshold != nil {
		question = o.relation + o.threshold.String()
	}
	return fmt.Sprintf("%s%s [ %s ]", name, question, o.path)
}

// against returns the operator with a threshold.
func (o operator) against(relation string, threshold *expr) operator {
	o.optimum, o.relation, o.threshold = "", relation, threshold
	return o
}

// path is what stands between an operator's brackets. Its op is X, F, G, U, W or R; C, I or S for a
// reward; empty under the operator S; or the format of an LTL formula over left and right.
type path struct {
	op          string
	left, right formula // may be nil
	bound       bound
	negated     bool
}

func (p path) isLTL() bool { return strings.Contains(p.op, "%") }

func (p path) String() string {
	text := p.op + p.bound.String()
	switch {
	case p.isLTL():
		text = fmt.Sprintf(p.op, p.left, p.right)
	case p.left != nil:
		text = fmt.Sprintf("(%s) %s (%s)", p.left, text, p.right)
	case p.right != nil:
		text = strings.TrimSpace(fmt.Sprintf("%s (%s)", text, p.right))
	}
	if p.negated {
		return "!(" + text + ")"
	}
	return text
}

// bound limits the time or a reward. Either end may be nil; an instant has the same for both.
type bound struct {
	low, high *expr
	strict    bool     // the one end is excluded
	rewards   *rewards // nil for time
}

func (b bound) String() (text string) {
	orEqual := "="
	if b.strict {
		orEqual = ""
	}
	switch {
	case b.low == nil && b.high == nil:
	case b.low == nil:
		text = "<" + orEqual + b.high.String()
	case b.high == nil:
		text = ">" + orEqual + b.low.String()
	case b.low == b.high:
		text = "=" + b.low.String()
	default:
		text = fmt.Sprintf("[%s,%s]", b.low, b.high)
	}
	if b.rewards != nil {
		return fmt.Sprintf("^{rew{%q}%s}", b.rewards.name, text)
	}
	return text
}

// ends returns the two ends, with 0 and infinity for those that are missing.
func (b bound) ends() (low, high number) {
	low, high = zero, infinity
	if b.low != nil {
		low = b.low.at(nil)
	}
	if b.high != nil {
		high = b.high.at(nil)
	}
	return low, high
}
