package sim

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/numfmt"
	"github.com/refract-mc/refract/internal/syntax"
)

// Ending is the reason why a path ends.
type Ending uint8

// The endings.
const (
	Complete   Ending = iota // it has the steps or the time asked for
	Deadlocked               // no transition is enabled
	Looping                  // every transition leads back to the same state
	TooLong                  // it has Options.MaxSteps steps
)

// Path describes a path that was printed.
type Path struct {
	Steps  int64
	Time   float64
	Ending Ending
}

// WritePath draws a path and prints it as a table. To find no deadlock where one is wanted is an error.
func WritePath(ctx context.Context, out io.Writer, m *model.Model, spec *PathSpec, options Options) (Path, error) {
	w, err := newWalk(ctx, m, options.Explore)
	if err != nil {
		return Path{}, err
	}
	t := &tracer{walk: w, model: m, spec: spec, maxSteps: cmp.Or(options.MaxSteps, DefaultMaxSteps)}
	if err := t.selectVars(); err != nil {
		return Path{}, err
	}
	var number uint64
	for ; spec.Deadlock; number++ { // the search prints nothing; the seed then repeats the path that it found
		if int64(number) == spec.Repeat {
			return Path{}, fmt.Errorf("no deadlock was found on %d path(s) of up to %d steps", spec.Repeat, t.maxSteps)
		}
		path, err := t.trace(options.Seed, number)
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			return Path{}, err
		}
		if path.Ending == Deadlocked {
			break
		}
	}
	t.out = out
	t.header()
	return t.trace(options.Seed, number)
}

type tracer struct {
	*walk
	model    *model.Model
	spec     *PathSpec
	maxSteps int64
	vars     []int

	out       io.Writer // nil while searching
	shown     []string  // the values in the last row
	snapshots float64   // printed so far
}

func (t *tracer) selectVars() error {
	var names []string
	for i, v := range t.model.Vars {
		names = append(names, v.Name)
		if t.spec.Vars == nil || slices.Contains(t.spec.Vars, v.Name) {
			t.vars = append(t.vars, i)
		}
	}
	for _, name := range t.spec.Vars {
		if !slices.Contains(names, name) {
			return fmt.Errorf("unknown variable %q in the path option vars%s", name, syntax.DidYouMean(name, names))
		}
	}
	return nil
}

func (t *tracer) ending() (ending Ending, ended bool) {
	switch spec := t.spec; {
	case t.steps == spec.Steps, spec.Time >= 0 && t.time >= spec.Time:
		return Complete, true
	case t.Total() == 0:
		return Deadlocked, true
	case spec.LoopCheck && t.Absorbing():
		return Looping, true
	}
	return TooLong, t.steps >= t.maxSteps
}

func (t *tracer) trace(seed, number uint64) (Path, error) {
	err := t.start(seed, number)
	arrival := []string{"-", "-"} // the action and the weight that led here
	for err == nil {
		ending, ended := t.ending()
		if ended {
			err := t.state(arrival, nil, math.Nextafter(t.time, math.Inf(1)))
			return Path{t.steps, t.time, ending}, err
		}
		departure, step := t.departure(), t.Choose(t.random)
		if err = t.state(arrival, &step, departure); err == nil {
			arrival = t.describe(step)
			err = t.advance(departure)
		}
	}
	return Path{}, err
}

func (t *tracer) describe(step explore.Step) []string {
	action := "[" + step.Event.Action + "]"
	if step.Event.Action == "" {
		action = t.model.Modules[step.Event.Parts[0].Module]
	}
	if t.model.Kind == model.DTMC {
		step.Weight /= t.Total()
	}
	return []string{action, numfmt.Double(step.Weight)}
}

func (t *tracer) header() {
	var names, rewards []string
	for _, v := range t.vars {
		names = append(names, t.model.Vars[v].Name)
	}
	for i := range t.model.Rewards {
		number := ""
		if len(t.model.Rewards) > 1 {
			number = fmt.Sprint(i + 1)
		}
		rewards = append(rewards, "state_reward"+number, "transition_reward"+number)
	}
	t.row([]string{"action", "probability"}, "step", "time", names, rewards)
}

// row prints those of the columns that the spec asks for.
func (t *tracer) row(arrival []string, step, time string, values, rewards []string) {
	var cells []string
	if t.spec.Snapshot == 0 {
		if cells = append(cells, arrival[0]); t.spec.Probs {
			cells = append(cells, arrival[1])
		}
	}
	if cells = append(cells, step); t.continuous {
		cells = append(cells, time)
	}
	if cells = append(cells, values...); t.spec.Rewards {
		cells = append(cells, rewards...)
	}
	fmt.Fprintln(t.out, strings.Join(cells, t.spec.Separator))
}

// state prints the current state, which is left at the given time by next; that is nil at the path's end.
func (t *tracer) state(arrival []string, next *explore.Step, departure float64) error {
	if t.out == nil {
		return nil
	}
	values := make([]string, len(t.vars))
	for i, v := range t.vars {
		values[i] = t.model.Vars[v].Format(t.State()[v])
	}
	rewards, err := t.rewards(next)
	if err != nil {
		return err
	}
	step := strconv.FormatInt(t.steps, 10)
	if t.spec.Snapshot == 0 {
		if !t.spec.Changes || t.steps == 0 || !slices.Equal(values, t.shown) {
			t.row(arrival, step, numfmt.Double(t.time), values, rewards)
		}
		t.shown = values
		return nil
	}
	for ; t.ctx.Err() == nil; t.snapshots++ {
		time := t.snapshots * t.spec.Snapshot
		if time >= departure || t.spec.Time >= 0 && time > t.spec.Time {
			return nil
		}
		t.row(nil, step, numfmt.Double(time), values, rewards)
	}
	return context.Cause(t.ctx)
}

func (t *tracer) rewards(next *explore.Step) (cells []string, err error) {
	if !t.spec.Rewards {
		return nil, nil
	}
	for _, r := range t.model.Rewards {
		state, err := t.StateReward(r, t.State())
		if err != nil {
			return nil, err
		}
		transition := "?"
		if next != nil {
			earned, err := t.TransitionReward(r, t.State(), next.Event.Action)
			if err != nil {
				return nil, err
			}
			transition = numfmt.Double(earned)
		}
		cells = append(cells, numfmt.Double(state), transition)
	}
	return cells, nil
}
