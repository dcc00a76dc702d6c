package check

import (
	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/hybrid"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/mtbdd"
)

// symbolicBridge is the bridge to an engine whose sets are diagrams already.
type symbolicBridge struct{ *mtbdd.Engine }

// runSymbolic runs a task on an engine that leaves the matrix a diagram.
func (ev *evaluation) runSymbolic(t *task, engine Engine, run *solve.Run) (*outcome, error) {
	create := mtbdd.New
	if engine == Hybrid {
		create = hybrid.New
	}
	e := create(t.sys, t.states, t.active)
	defer e.Close()
	return runOn(ev, symbolicBridge{e}, t, run)
}

func (b symbolicBridge) Set(set dd.DD) dd.DD { return set.And(b.Universe()) }
func (symbolicBridge) Unset(set dd.DD) dd.DD { return set }

func (b symbolicBridge) Rewards(state dd.DD, perMove []dd.DD) (*mtbdd.Vector, mtbdd.Choices) {
	return b.RowVector(state, perMove), b.Earning(state, perMove)
}
