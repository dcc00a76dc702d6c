package check

import (
	"github.com/refract-mc/refract/internal/ltl"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/space"
)

// search looks for paths that stay within a set until they reach a goal, or one of some regions to stay in for ever.
type search[S any] struct {
	space.Sets[S]
	within, goal S
	marks        []S

	// Each bottom component of a region has a cycle that meets all the pairs of its alternative.
	regions      []S
	alternatives []ltl.Streett
}

// untilSearch returns the search for a request without its bounds.
func (ev *evaluation[S, N]) untilSearch(x space.System[S, N], r *request[S, N]) (*search[S], error) {
	if !r.Complement {
		return &search[S]{Sets: x, within: r.Safe, goal: r.Goal}, nil
	}
	s := &search[S]{Sets: x, within: x.Diff(r.Safe, r.Goal), goal: x.Diff(x.All(), x.Or(r.Safe, r.Goal)), alternatives: []ltl.Streett{nil}}
	return s, ev.findRegions(x, s)
}

func (ev *evaluation[S, N]) ltlSearch(path *model.Expr, from S) (*space.Product[S, N], *search[S], error) {
	f, err := ev.readPath(path, false)
	if err != nil {
		return nil, nil, err
	}
	w, err := ev.watch(f, from)
	if err != nil {
		return nil, nil, err
	}
	s := &search[S]{Sets: w, within: w.Diff(w.All(), w.Or(w.Won, w.Lost)), goal: w.Won, marks: w.Marks}
	if f.formula.CoSafe() {
		return &w.Product, s, nil
	}
	if s.alternatives, err = w.alternatives(); err != nil {
		return nil, nil, err
	}
	return &w.Product, s, ev.findRegions(w.System, s)
}

func (ev *evaluation[S, N]) findRegions(x space.System[S, N], s *search[S]) (err error) {
	defer ev.options.Log.Phase("cycle search")()
	s.regions, err = x.Regions(ev.solver(), s.within, s.alternatives, s.marks)
	return err
}

// starts returns the states that have such a path.
func (s *search[S]) starts() S {
	ends := s.goal
	for _, region := range s.regions {
		ends = s.Or(ends, region)
	}
	return s.Backward(ends, s.within)
}
