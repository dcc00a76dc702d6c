package audit

import (
	"context"
	"errors"
	"slices"
)

// checker holds what the searches of one audit share.
type checker struct {
	ctx      context.Context
	system   System
	alphabet *Alphabet
	logs     []Log
	options  Options
	policy   localPolicy      // where local analyses are on
	locals   []*localAnalysis // by log; made when first needed
	entries  int
	visited  int
}

// Check audits logs, no two of which may share a subsystem. A subsystem that is in
// none of them has an empty log.
func Check(ctx context.Context, system System, logs []Log, options Options) (*Result, error) {
	return check(ctx, system, logs, options, whenWasteful)
}

func check(ctx context.Context, system System, logs []Log, options Options, policy localPolicy) (*Result, error) {
	c := &checker{ctx: ctx, system: system, alphabet: system.Alphabet(), logs: slices.Clone(logs), options: options, policy: policy}
	unlogged := c.alphabet.Everyone()
	for _, log := range logs {
		unlogged &^= log.Members
		c.entries += len(log.Entries)
	}
	for i := range unlogged.All() {
		c.logs = append(c.logs, Log{Members: Only(i)})
	}
	c.locals = make([]*localAnalysis, len(c.logs))

	result := &Result{Logs: c.logs}
	err := c.decide(result)
	switch {
	case errors.Is(err, ErrLimit):
		result.Verdict, result.Note, err = Inconc, ErrLimit.Error(), nil
	case err == nil && result.Verdict == Fail:
		err = c.explain(result)
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		return nil, err
	}
	result.Nodes = c.visited
	return result, nil
}

// decide looks for the best verdict first.
func (c *checker) decide(result *Result) error {
	method := c.options.Method
	var undecided error // why Pass is not ruled out
	if (method == Accept || !c.options.SettleForWeak) && c.system.Balanced(c.logs) {
		complete, err := c.find(c.rulesOf(Accept))
		switch {
		case complete != nil:
			c.record(result, Pass, complete)
			return nil
		case err != nil && !errors.Is(err, ErrLimit):
			return err
		}
		undecided = err
	}
	if method == Accept {
		return undecided
	}
	partial, err := c.findPartial()
	switch {
	case err != nil:
		return err
	case partial == nil && method == Prefix:
		return c.findEndedLog(result)
	case partial == nil:
		return nil
	}
	c.record(result, WeakPass, partial)
	if method == Hide && slices.ContainsFunc(c.logs, func(l Log) bool { return l.Members.Len() > 1 }) {
		result.Verdict, result.Run = Inconc, nil
		result.Note = "hiding found no deviation, but gives no verdict where a log spans several " + c.alphabet.Noun() + "s"
	} else if undecided != nil {
		result.Note = "the search for a complete run reached its limit"
	}
	return nil
}

func (c *checker) record(result *Result, verdict Verdict, s *search) {
	result.Verdict = verdict
	if c.options.WantRun {
		result.Run = s.path(s.reached)
	}
}

// rulesOf returns the rules of a method's first search.
func (c *checker) rulesOf(method Method) rules {
	r := rules{goal: allConsumed, reduce: true, breadth: c.options.BreadthFirst, maxNodes: c.options.MaxNodes}
	if r.maxNodes == 0 {
		r.maxNodes = 2_000_000 + 16*c.entries
	}
	if local := c.options.Local; local == nil || *local {
		r.local = c.policy
	}
	starts, spawns := c.system.LoopDepth()
	switch method {
	case Accept:
		r.goal = completeRun
	case Prefix:
	case Hide:
		r.unseen, r.hide = true, true
	case Exact:
		r.unseen, r.loops = true, loopBudget{depth: spawns, credit: spawns}
	case Simulate:
		r.unseen, r.loops = true, loopBudget{depth: starts, credit: starts, strict: true}
	case Slice:
		// Both shortcuts assume that a log's next entry is its subsystems' next action.
		r = c.rulesOf(Simulate)
		r.lateStart, r.reduce, r.local = true, false, never
	}
	return r
}

// find returns a search that has reached a goal, or nil if there is none.
func (c *checker) find(r rules) (*search, error) {
	s, _, err := c.findWithinBudget(r)
	return s, err
}

// findWithinBudget also reports whether a larger loop budget might have succeeded.
func (c *checker) findWithinBudget(r rules) (_ *search, clipped bool, _ error) {
	s := c.newSearch(c.logs, r)
	if found, err := s.run(); !found {
		return nil, s.clipped, err
	}
	return s, false, nil
}

// findPartial looks for a run of which the logs are a part.
func (c *checker) findPartial() (*search, error) {
	r := c.rulesOf(c.options.Method)
	if r.loops.depth == 0 || !r.reduce {
		return c.find(r)
	}
	if c.options.Method == Exact {
		return c.deepen(r)
	}
	s, clipped, err := c.findWithinBudget(r)
	if !clipped || err != nil {
		return s, err
	}
	// Simulation counts iterations between observed actions, so reordering can matter.
	r.reduce = false
	return c.find(r)
}

// deepen decides exactly where unobserved iterations can pile up. A small loop budget
// finds most runs, and hiding, which allows too much, refutes most deviations. What
// lies between is settled by doubling the budget until it refuses nothing.
func (c *checker) deepen(r rules) (*search, error) {
	quick := r
	quick.maxNodes = min(r.maxNodes, modestNodes(c.entries))
	s, clipped, err := c.findWithinBudget(quick)
	if !errors.Is(err, ErrLimit) && (!clipped || err != nil) {
		return s, err
	}
	if s, err := c.find(c.rulesOf(Hide)); s == nil && !errors.Is(err, ErrLimit) {
		return nil, err
	}
	for ; ; r.loops.credit *= 2 {
		before := c.visited
		if s, clipped, err := c.findWithinBudget(r); !clipped || err != nil {
			return s, err
		}
		r.maxNodes -= c.visited - before
	}
}

// findEndedLog tells Inconc from Fail for the method Prefix.
func (c *checker) findEndedLog(result *Result) error {
	r := c.rulesOf(Prefix)
	r.goal, r.reduce, r.local = oneConsumed, false, never
	if local := c.options.Local; local != nil && *local {
		r.local = always
	}
	s, err := c.find(r)
	if s != nil {
		result.Verdict, result.Note = Inconc, "the logs get stuck after one has ended, which may have been cut short"
	}
	return err
}
