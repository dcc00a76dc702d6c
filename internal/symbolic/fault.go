package symbolic

import (
	"fmt"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
)

// explain returns the error of the faulty state that is nearest to an initial one, with a path to it.
// The diagrams only know where something fails: describe evaluates that state to say what.
func (s *System) explain(faulty dd.DD, describe func(model.State) error) error {
	var path []explore.Arrival
	if !s.Init.IsNil() {
		path = s.Path(s.Init, faulty, s.Manager.One())
	}
	if path == nil {
		path = []explore.Arrival{{State: s.First(faulty)}}
	}
	state := path[len(path)-1].State
	err := describe(state)
	if err == nil {
		return fmt.Errorf("internal error: the diagrams show a fault in state %s, but evaluation finds none", s.Model.Format(state))
	}
	return explore.WithPath(err, s.Model, path)
}
