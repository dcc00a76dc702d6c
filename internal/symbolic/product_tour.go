package symbolic

import (
	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/model"
)

// Tour returns the steps, at least one, of a cycle from a state that visits each of some sets.
// It stays within a set that must be strongly connected, hold a cycle and meet them all.
func (s *System) Tour(start model.State, within dd.DD, visit []dd.DD) []Step {
	defer s.Manager.Scope().Close()
	var tour []Step
	home := s.Singleton(start)
	here, seen := home, home
	for _, set := range visit {
		if s.intersects(seen, set) {
			continue
		}
		for _, step := range s.Path(here, set.And(within), within)[1:] {
			here = s.Singleton(step.State)
			tour, seen = append(tour, step), seen.Or(here)
		}
	}
	back := s.Path(s.Post(here).And(within), home, within)
	_, back[0].Action = s.predecessor(back[0].State, here)
	return append(tour, back...)
}
