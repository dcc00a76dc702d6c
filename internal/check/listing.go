package check

import (
	"context"
	"errors"
	"fmt"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/offset"
	"github.com/refract-mc/refract/sparse"
)

// Estimates of the memory that listing a model takes, in bytes.
const (
	listedPerState = 48
	listedPerEntry = 40
)

// listing is the model with its states numbered as they are in exports. Each part is made when it is first needed.
type listing struct {
	states *explicit.States
	rows   *explicit.Model

	index   *offset.Index
	numbers []uint32 // by position in index

	imported *explicit.Import // nil unless the model was read from explicit files
	moves    []uint32         // by row of imported
}

func (c *Checker) mayList(entries float64) error {
	states := approximate(c.stats.States)
	if states > offset.MaxStates || states*(listedPerState+float64(c.sys.Bits)/4)+entries*listedPerEntry > float64(c.options.MaxMemory) {
		return fmt.Errorf("the model is too large to be listed state by state: it has %s states and %s transitions", c.stats.States, c.stats.Transitions)
	}
	return nil
}

// States returns the reachable states in PRISM's order, or those of an imported model in its own.
func (c *Checker) States() (*explicit.States, error) {
	if c.listing.states == nil {
		if err := c.mayList(0); err != nil {
			return nil, err
		}
		defer c.options.Log.Phase("listing states")()
		c.listing.states = explicit.List(c.sys)
	}
	return c.listing.states, nil
}

// Explicit returns the transitions between the States.
func (c *Checker) Explicit(ctx context.Context) (*explicit.Model, error) {
	if c.listing.rows != nil {
		return c.listing.rows, nil
	}
	if err := c.mayList(approximate(c.stats.Transitions)); err != nil {
		return nil, err
	}
	states, err := c.States()
	if err != nil {
		return nil, err
	}
	defer c.options.Log.Phase("listing transitions")()
	rows, err := explicit.Explore(ctx, c.sys.Model, states, explore.Options{NoProbChecks: c.options.NoProbChecks, SumRoundOff: c.options.SumRoundOff})
	if err == nil {
		c.listing.rows = rows
	}
	return rows, err
}

// ExplicitRewards returns the reward structure with some index, for the states and rows of Explicit.
func (c *Checker) ExplicitRewards(ctx context.Context, index int) (explicit.Rewards, error) {
	if c.listing.imported != nil {
		return c.listing.imported.Rewards[index], nil
	}
	m, err := c.Explicit(ctx)
	if err != nil {
		return explicit.Rewards{}, err
	}
	return m.Evaluate(ctx, c.sys.Model, c.sys.Model.Rewards[index])
}

// relate prepares the conversions between diagrams and the numbers of the States.
func (c *Checker) relate() error {
	l := &c.listing
	states, err := c.States()
	if err != nil || l.index != nil {
		return err
	}
	l.numbers = states.InDiagramOrder(c.sys)
	l.index, err = offset.NewIndex(c.sys, c.sys.Reach)
	return err
}

// relateLike is relate for c, which is original or its exact twin, and must number the states as original does.
func (c *Checker) relateLike(original *Checker) error {
	if c.stats.States.Cmp(original.stats.States) != 0 {
		return errors.New("the model has other states in exact arithmetic")
	}
	return c.relate()
}

func (l *listing) bits(set dd.DD) sparse.Bits {
	bits := sparse.NewBits(len(l.numbers))
	for i := range sparse.Bits(l.index.Bits(set)).All() {
		bits.Add(l.numbers[i])
	}
	return bits
}

// renumber takes a vector from the order of the index to that of the states.
func (l *listing) renumber(x []float64) []float64 {
	listed := make([]float64, len(x))
	for i, s := range l.numbers {
		listed[s] = x[i]
	}
	return listed
}

// diagram returns a function of the states' numbers in some reachable states, and zero elsewhere.
func (l *listing) diagram(where dd.DD, value func(s uint32) float64) dd.DD {
	return l.index.Diagram(where, func(i int) float64 { return value(l.numbers[i]) })
}
