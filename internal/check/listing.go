package check

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/internal/space/explicitspace"
	"github.com/refract-mc/refract/sparse"
)

// listing is the model with its states numbered as they are in exports. Each part is made when it is first needed.
type listing struct {
	states *explore.States
	order  []uint32 // the space's own number for each of the states
	space  *explicitspace.Space
}

func (c *Checker) mayList(entries float64) error {
	stats := c.Stats()
	size := plan.Size{States: space.Approximate(stats.States), Entries: entries}
	if !size.Fits(plan.Sparse, math.MaxInt64) || size.ListedBytes(explore.NewLayout(c.source.Model.Vars).Width) > float64(c.options.MaxMemory) {
		return fmt.Errorf("the model is too large to be listed state by state: it has %s states and %s transitions", stats.States, stats.Transitions)
	}
	return nil
}

// States returns the reachable states in PRISM's order, or those of an imported model in its own.
func (c *Checker) States() (*explore.States, error) {
	l := &c.listing
	if l.states != nil {
		return l.states, nil
	} else if err := c.mayList(0); err != nil {
		return nil, err
	}
	defer c.options.Log.Phase("listing states")()
	own, err := c.numbered()
	if err != nil {
		return nil, err
	}
	if c.source.Imported != nil {
		l.states, l.order = own, sparse.FullBits(own.Len()).List()
	} else {
		l.order = own.Order()
		l.states = own.Pick(l.order)
	}
	return l.states, nil
}

// reorder takes a vector from the space's order to that of the States.
func (l *listing) reorder(x []float64) []float64 {
	return explicit.Numbers{Floats: x}.Pick(l.order).Floats
}

// listed returns the explicit space of the States.
func (c *Checker) listed(ctx context.Context) (_ *explicitspace.Space, err error) {
	if c.listing.space != nil {
		return c.listing.space, nil
	} else if err := c.mayList(space.Approximate(c.Stats().Transitions)); err != nil {
		return nil, err
	}
	defer c.options.Log.Phase("listing transitions")()
	x, explicitly := c.Space().(*explicitspace.Space)
	if !explicitly {
		if x, _, err = c.source.Whole(ctx, c.options.MaxMemory, nil, nil); err != nil {
			return nil, err
		}
	}
	c.listing.space = x.InOrder()
	return c.listing.space, nil
}

// Explicit returns the transitions between the States.
func (c *Checker) Explicit(ctx context.Context) (*explicit.Model, error) {
	x, err := c.listed(ctx)
	if err != nil {
		return nil, err
	}
	return x.Model, nil
}

// ExplicitRewards returns the reward structure with some index, for the states and rows of Explicit.
func (c *Checker) ExplicitRewards(ctx context.Context, index int) (rewards explicit.Rewards, err error) {
	x, err := c.listed(ctx)
	if err != nil {
		return rewards, err
	}
	abort := x.Try(ctx, 0, func() { rewards, err = x.Rewards(c.source.Model.Rewards[index]) })
	return rewards, cmp.Or(abort, err)
}
