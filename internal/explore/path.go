package explore

import (
	"errors"
	"fmt"
	"strings"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

// shownSteps is how many steps are shown at each end of a long path.
const shownSteps = 10

// Arrival is a state on a path, with the action that leads to it. That of the first state is empty.
type Arrival struct {
	Action string
	State  model.State
}

// ErrDeadlock is wrapped by the error for a deadlock where none is allowed.
var ErrDeadlock = errors.New("deadlock")

// DeadlockError returns the error for so many deadlocks, given one of them.
func DeadlockError(m *model.Model, count any, example model.State) error {
	return fmt.Errorf("the model has %v %w state(s), such as %s", count, ErrDeadlock, m.Format(example))
}

// WithPath adds a shortest path to a state to the error about it.
func WithPath(err error, m *model.Model, path []Arrival) error {
	if len(path) == 1 {
		return err
	}
	if placed, ok := errors.AsType[*syntax.Error](err); ok {
		return syntax.Errorf(placed.Pos, "%s\n%s", placed.Cause, formatPath(m, path))
	}
	return fmt.Errorf("%w\n%s", err, formatPath(m, path))
}

func formatPath(m *model.Model, path []Arrival) string {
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
