package check

import (
	"errors"
	"sync"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/solve"
)

const (
	// slowSweeps is the number of sweeps beside which an attempt at bisimulation costs little.
	slowSweeps = 200
	// diagramSweeps is the number of sweeps that the mtbdd engine gets whatever they cost.
	diagramSweeps = 24
)

// runRequested runs the engine that the user has asked for on the states as they are,
// and looks for a quotient only if that takes many sweeps, or costly ones.
func (ev *evaluation) runRequested(t *task, s size) (*outcome, error) {
	// The quotient found here would not outlive the scopes that the engine has open.
	lumps := sync.OnceValue(func() error {
		defer t.sys.Manager.Scope().Close()
		quotient, err := ev.lump(t, s, 0)
		if quotient != nil {
			return errLumped
		}
		return err
	})
	m := t.sys.Manager
	costly := m.Work() + int64(1e6+2*s.entries)
	ev.onSweeps = func(run *solve.Run) error {
		if run.Sweeps < slowSweeps && (run.Sweeps < diagramSweeps || m.Work() < costly) {
			return nil
		}
		return lumps()
	}
	defer func() { ev.onSweeps = nil }()
	o, err := ev.run(t, s)
	if !errors.Is(err, errLumped) {
		return o, err
	}
	ev.onSweeps = nil
	t.restart()
	quotient, err := ev.lump(t, s, 0)
	if err != nil {
		return nil, err
	}
	if quotient == nil {
		return ev.run(t, s)
	}
	return ev.runQuotient(t, quotient)
}

// limitDiagrams makes a run stall once its diagrams have cost as much as thousands of sweeps over arrays.
func limitDiagrams(run *solve.Run, m *dd.Manager, s size) {
	limit, watch := m.Work()+int64(1e7+20*s.entries), run.Watch
	run.Watch = func(run *solve.Run) error {
		if run.Sweeps >= diagramSweeps && m.Work() > limit {
			return solve.ErrStalled
		} else if watch != nil {
			return watch(run)
		}
		return nil
	}
}

// restart forgets what an engine that gave up has written.
func (t *task) restart() {
	if t.series != nil {
		clear(t.series.Values)
	}
}
