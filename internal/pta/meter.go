package pta

import (
	"context"
	"fmt"
	"math"

	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/syntax"
)

// stop carries an error that has no place in a file out of a search.
type stop struct{ err error }

// catch turns a stop or a *syntax.Error, raised by panic, into an error.
func catch(err *error) {
	switch raised := recover().(type) {
	case nil:
	case stop:
		*err = raised.err
	case *syntax.Error:
		*err = raised
	default:
		panic(raised)
	}
}

// meter ends a search that is cancelled, or that outgrows its memory or its budget.
type meter struct {
	ctx       context.Context
	progress  func(format string, args ...any)
	dimension int // the clocks of a zone
	maxBytes  int64
	rivalled  bool // digital clocks could take over

	zones          int64
	work, nextLook int64
	budget         float64
}

func newMeter(ctx context.Context, clocks int, o ZoneOptions) *meter {
	m := &meter{ctx: ctx, progress: o.Progress, dimension: clocks, maxBytes: o.MaxBytes, rivalled: o.Rival != nil, budget: math.Inf(1)}
	if m.rivalled {
		m.budget = plan.ZoneSurveyWork
	}
	return m
}

// spend accounts for so many operations on zones.
func (m *meter) spend(operations int) {
	if m.work += int64(operations) * plan.WorkPerZoneOperation(m.dimension); m.work < m.nextLook {
		return
	}
	m.nextLook = m.work + plan.WorkPerLook
	if err := m.ctx.Err(); err != nil {
		panic(stop{context.Cause(m.ctx)})
	} else if float64(m.work) > m.budget {
		panic(stop{ErrDigitalIsCheaper})
	}
	if m.progress != nil {
		m.progress("%d zones found", m.zones)
	}
}

// store accounts for so many zones that are kept.
func (m *meter) store(zones int) {
	m.spend(zones * plan.OperationsPerStoredZone)
	if m.zones += int64(zones); m.maxBytes == 0 || m.zones*plan.ZoneBytes(m.dimension) <= m.maxBytes {
		return
	} else if m.rivalled {
		panic(stop{ErrDigitalIsCheaper})
	}
	panic(stop{fmt.Errorf("%w, after %d zones", explore.ErrTooLarge, m.zones)})
}
