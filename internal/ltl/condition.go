package ltl

import (
	"cmp"
	"slices"
)

// Verdict says that a monitor accepts, with finitely many marks, or that it does not.
type Verdict struct {
	Monitor int
	Accepts bool
}

// Condition is a monotone Boolean combination of verdicts. Conditions share their parts.
type Condition struct {
	kind     conditionKind
	verdict  Verdict
	operands []*Condition
}

type conditionKind uint8

const (
	single conditionKind = iota
	all
	some
)

// Logic is a way to evaluate a condition.
type Logic[T any] struct {
	True, False T
	And, Or     func(a, b T) T
}

// Dual returns the logic that, given where each verdict is false, says where a condition is false.
func (l Logic[T]) Dual() Logic[T] { return Logic[T]{l.False, l.True, l.Or, l.And} }

// Evaluate returns the value of a condition. It asks for that of each verdict at most once.
func (l Logic[T]) Evaluate(c *Condition, value func(Verdict) T) T {
	done, verdicts := map[*Condition]T{}, map[Verdict]T{}
	var visit func(*Condition) T
	visit = func(c *Condition) T {
		if c.kind == single {
			if _, ok := verdicts[c.verdict]; !ok {
				verdicts[c.verdict] = value(c.verdict)
			}
			return verdicts[c.verdict]
		}
		result, ok := done[c]
		if ok {
			return result
		}
		result, join := l.True, l.And
		if c.kind == some {
			result, join = l.False, l.Or
		}
		for _, operand := range c.operands {
			result = join(result, visit(operand))
		}
		done[c] = result
		return result
	}
	return visit(c)
}

// NoMonitor stands for a side of a Pair that is left out.
const NoMonitor = -1

// Pair demands that if the monitor Request marks infinitely often, then so does the monitor Response.
// Without a Request the demand always applies, and without a Response it cannot be met.
type Pair struct{ Request, Response int }

// Streett is a conjunction of pairs. Those without a Response come first: they rule states out without a search.
type Streett []Pair

// maxAlternatives bounds the Streett conditions of one formula. Each costs a search of the product.
const maxAlternatives = 1 << 10

// Alternatives returns Streett conditions of which one holds exactly if c does. Whether a graph has
// a cycle that meets one of them takes polynomial time, however many pairs it has.
func (c *Condition) Alternatives() ([]Streett, error) {
	var err error
	reduce := func(candidates []Streett) (kept []Streett) {
		slices.SortStableFunc(candidates, func(a, b Streett) int { return len(a) - len(b) })
		for _, s := range candidates {
			if len(kept) == maxAlternatives {
				err = ErrTooLarge
			}
			if err != nil {
				return nil
			}
			if !s.contradictory() && !slices.ContainsFunc(kept, s.includes) {
				kept = append(kept, s)
			}
		}
		return kept
	}
	logic := Logic[[]Streett]{
		True: []Streett{nil},
		And: func(a, b []Streett) (both []Streett) {
			if len(a)*len(b) > 16*maxAlternatives {
				err = ErrTooLarge
				return nil
			}
			for _, s := range a {
				for _, t := range b {
					both = append(both, s.and(t))
				}
			}
			return reduce(both)
		},
		Or: func(a, b []Streett) []Streett {
			if len(a) == 1 && len(b) == 1 && len(a[0]) == 1 && len(b[0]) == 1 {
				for _, p := range [][2]Pair{{a[0][0], b[0][0]}, {b[0][0], a[0][0]}} {
					if p[0].Response == NoMonitor && p[1].Request == NoMonitor {
						return []Streett{{{p[0].Request, p[1].Response}}}
					}
				}
			}
			return reduce(slices.Concat(a, b))
		},
	}
	alternatives := logic.Evaluate(c, func(v Verdict) []Streett {
		if v.Accepts {
			return []Streett{{{v.Monitor, NoMonitor}}}
		}
		return []Streett{{{NoMonitor, v.Monitor}}}
	})
	return alternatives, err
}

func comparePairs(a, b Pair) int { return cmp.Or(a.Response-b.Response, a.Request-b.Request) }

func (s Streett) and(t Streett) Streett {
	both := slices.Concat(s, t)
	slices.SortFunc(both, comparePairs)
	return slices.Compact(both)
}

func (s Streett) has(p Pair) bool {
	_, found := slices.BinarySearchFunc(s, p, comparePairs)
	return found
}

func (s Streett) includes(t Streett) bool {
	return !slices.ContainsFunc(t, func(p Pair) bool { return !s.has(p) })
}

func (s Streett) contradictory() bool {
	return slices.ContainsFunc(s, func(p Pair) bool { return p.Request == NoMonitor && s.has(Pair{p.Response, NoMonitor}) })
}

// Decide says where the letters so far show that an automaton accepts, and where that it
// rejects. enters says where a monitor goes to a state, which may be NoState, on the last of them.
func Decide[T any](a *Automaton, logic Logic[T], enters func(monitor, state int) T) (won, lost T) {
	settled := func(monitor int, accepts bool) T {
		if accepts {
			return enters(monitor, a.Monitors[monitor].Accepted)
		}
		return enters(monitor, a.Monitors[monitor].Rejected)
	}
	won = logic.Evaluate(a.Condition, func(v Verdict) T { return settled(v.Monitor, v.Accepts) })
	return won, logic.Dual().Evaluate(a.Condition, func(v Verdict) T { return settled(v.Monitor, !v.Accepts) })
}
