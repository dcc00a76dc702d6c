package check

import (
	"math"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/ltl"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/symbolic"
	"github.com/refract-mc/refract/sparse"
)

// search looks for paths that stay within a set until they reach a goal, or one of some regions to stay in for ever.
type search struct {
	sys          *symbolic.System
	within, goal dd.DD
	marks        []dd.DD
	regions      []region
}

// region is the greatest set in which each state has a successor, and can reach the response
// to its requests. So each of its bottom components has a cycle that meets all the pairs.
type region struct {
	states dd.DD
	pairs  ltl.Streett
}

// untilSearch returns the search for a request without its bounds.
func (ev *evaluation) untilSearch(sys *symbolic.System, r *request) (*search, error) {
	if !r.Complement {
		return &search{sys: sys, within: r.Safe, goal: r.Goal}, nil
	}
	s := &search{sys: sys, within: r.Safe.Diff(r.Goal), goal: sys.Reach.Diff(r.Safe).Diff(r.Goal)}
	return s, ev.findRegions(s, []ltl.Streett{nil})
}

func (ev *evaluation) ltlSearch(path *model.Expr, from dd.DD) (*symbolic.Product, *search, error) {
	f, err := ev.readPath(path, false)
	if err != nil {
		return nil, nil, err
	}
	w, err := ev.watch(f, from)
	if err != nil {
		return nil, nil, err
	}
	s := &search{sys: w.System, within: w.Reach.Diff(w.won).Diff(w.lost), goal: w.won, marks: w.marks}
	if f.formula.CoSafe() {
		return w.Product, s, nil
	}
	alternatives, err := w.alternatives()
	if err != nil {
		return nil, nil, err
	}
	return w.Product, s, ev.findRegions(s, alternatives)
}

// findRegions gives a search one region for each alternative. Diagrams take a step for each
// state of the longest dead end, so beyond a budget the matrix is quicker.
func (ev *evaluation) findRegions(s *search, alternatives []ltl.Streett) error {
	defer ev.options.Log.Phase("cycle search")()
	done, err := ev.within(ev.symbolicBudget(s.sys), func() {
		for _, pairs := range alternatives {
			s.regions = append(s.regions, s.region(pairs))
		}
	})
	if !done && err == nil {
		s.regions, err = ev.regionsOnMatrix(s, alternatives)
	}
	return err
}

func (s *search) region(pairs ltl.Streett) region {
	scope := s.sys.Manager.Scope()
	defer scope.Close()
	states := s.within
	for previous := s.sys.Manager.Zero(); !states.Equal(previous); scope.Prune(states, previous) {
		previous = states
		for _, p := range pairs {
			states = states.Diff(unanswered(p, states, s.marks, dd.DD.And, dd.DD.Diff, func(to dd.DD) dd.DD { return s.sys.Backward(to, states) }))
		}
		states = repeat(states, math.Inf(1), func(set dd.DD) dd.DD { return set.And(s.sys.Pre(set)) })
	}
	return region{scope.Keep(states), pairs}
}

// regionsOnMatrix makes each transition a choice of its own: what some path can do, a strategy then does surely.
func (ev *evaluation) regionsOnMatrix(s *search, alternatives []ltl.Streett) (regions []region, err error) {
	x, err := ev.extractMarked(s.sys, s.within, s.marks)
	if err != nil {
		return nil, err
	}
	if x.matrix.Choices != nil {
		x.matrix.MergeChoices()
	}
	split := &sparse.Matrix{Choices: x.matrix.Rows, Rows: make([]uint32, len(x.matrix.Cols)+1), Cols: x.matrix.Cols}
	for i := range split.Rows {
		split.Rows[i] = uint32(i)
	}
	g := sparse.NewGraph(split)
	for _, pairs := range alternatives {
		regions = append(regions, region{x.index.Set(meetingPairs(g, pairs, x.marks)), pairs})
	}
	return regions, nil
}

// starts returns the states that have such a path.
func (s *search) starts() dd.DD {
	ends := s.goal
	for _, r := range s.regions {
		ends = ends.Or(r.states)
	}
	return s.sys.Backward(ends, s.within)
}
