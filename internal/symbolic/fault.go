package symbolic

import (
	"errors"
	"fmt"
	"strings"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

// shownSteps is how many steps are shown at each end of a long path.
const shownSteps = 10

// explain returns the error of the faulty state that is nearest to an initial one, with a path to it.
// The diagrams only know where something fails: describe evaluates that state to say what.
func (s *System) explain(faulty dd.DD, describe func(model.State) error) error {
	var path []Step
	if !s.Init.IsNil() {
		path = s.Path(s.Init, faulty, s.Manager.One())
	}
	if path == nil {
		path = []Step{{State: s.First(faulty)}}
	}
	state := path[len(path)-1].State
	err := describe(state)
	if err == nil {
		return fmt.Errorf("internal error: the diagrams show a fault in state %s, but evaluation finds none", s.Model.Format(state))
	}
	return WithPath(err, s.Model, path)
}

// WithPath adds a shortest path to a state to the error about it.
func WithPath(err error, m *model.Model, path []Step) error {
	if len(path) == 1 {
		return err
	}
	if placed, ok := errors.AsType[*syntax.Error](err); ok {
		return syntax.Errorf(placed.Pos, "%s\n%s", placed.Cause, formatPath(m, path))
	}
	return fmt.Errorf("%w\n%s", err, formatPath(m, path))
}

func formatPath(m *model.Model, path []Step) string {
	var b strings.Builder
	fmt.Fprintf(&b, "A shortest path to that state:\n  0: %s", m.Format(path[0].State))
	for i := 1; i < len(path); i++ {
		if skipped := len(path) - i - shownSteps; i == shownSteps && skipped > 1 {
			fmt.Fprintf(&b, "\n  ... %d more steps", skipped)
			i += skipped
		}
		fmt.Fprintf(&b, "\n  %d: [%s] %s", i, path[i].Action, m.Format(path[i].State))
	}
	return b.String()
}
