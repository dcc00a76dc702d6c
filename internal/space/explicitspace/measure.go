package explicitspace

import (
	"math/big"
	"slices"

	"github.com/refract-mc/refract/internal/exact"
	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/quantity"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/sparse"
)

type (
	request = space.Request[sparse.Bits]
	outcome = space.Outcome[sparse.Bits, Function]
)

// problem is a request with its rewards evaluated.
type problem struct {
	quantity.Query[sparse.Bits, sparse.Bits]
	earnings   explicit.Numbers // by row; zero for quantity.Until
	final      explicit.Numbers // by state, for an instantaneous reward
	inputError float64          // relative, of these
	lifted     []uint32         // the states of a CTMC in which a rate multiplies a suspect reward
	lift       float64          // the greatest total of such rates
}

func (x *system) pose(r *request) (p problem, err error) {
	p.Query = space.Convert[sparse.Bits](r.Query, func(set sparse.Bits) sparse.Bits { return set })
	var rewards explicit.Rewards
	switch {
	case r.Rewards != nil:
		if rewards, err = x.rewards(r.Rewards); err != nil {
			return p, err
		}
	case r.Kind == quantity.Until:
		return p, nil
	default:
		rewards.States = explicit.NewNumbers(x.Len(), x.Exact())
		for s := range r.Counted.All() {
			rewards.States.Set(s, x.One())
		}
	}
	if r.Instant {
		if p.final, p.inputError = rewards.States, solve.ValueError; p.final.IsZero() {
			p.final = explicit.NewNumbers(x.Len(), x.Exact())
		}
		p.Goal = sparse.Positive(p.final.Floats)
		return p, nil
	}
	p.earnings, p.inputError = x.Earnings(rewards)
	p.Earning = sparse.Positive(p.earnings.Floats)
	if x.Kind == model.CTMC && !x.Exact() && slices.ContainsFunc(rewards.Rows.Floats, model.Suspect) {
		for s := range uint32(x.Len()) {
			if first, end := x.RowsOf(s); slices.ContainsFunc(rewards.Rows.Floats[first:end], model.Suspect) {
				p.lifted, p.lift = append(p.lifted, s), max(p.lift, x.Sum(x.Entries(s)).Float)
			}
		}
	}
	return p, nil
}

// completed returns the system in which the probability that a row lacks goes to a sink. That is x itself if none is lacking.
func (x *system) completed(s *space.Solver) *system {
	if !s.NoProbChecks {
		return x
	} else if x.withSink != nil {
		return x.withSink
	}
	m := x.WithSink(s.Exploring().SumRoundOff)
	if x.withSink = x; m != x.Model {
		x.withSink = newSystem(m, x.attempt, x.valuations)
		x.withSink.work = x.work
	}
	return x.withSink
}

// Measure takes it that in a sink nothing holds or is earned, and the wait for a goal's reward ends.
func (x *system) Measure(s *space.Solver, r *request) (*outcome, error) {
	p, err := x.pose(r)
	if err != nil {
		return nil, err
	}
	with := x.completed(s)
	if with == x {
		return x.measure(s, r, p)
	}
	widen := func(set sparse.Bits) sparse.Bits {
		wide := with.None()
		copy(wide, set)
		return wide
	}
	wider := *r
	p.Query, wider.Focus = space.Convert[sparse.Bits](p.Query, widen), widen(r.Focus)
	if p.Kind == quantity.Reach {
		p.Goal.Add(uint32(x.Len()))
	}
	if p.earnings, p.final = p.earnings.Extended(), p.final.Extended(); !p.earnings.IsZero() {
		p.Earning = sparse.Positive(p.earnings.Floats)
	}
	o, err := with.measure(s, &wider, p)
	if o != nil {
		narrow := func(set sparse.Bits) sparse.Bits { return set[:len(x.all)] }
		o.Classes, o.TinyWeights, o.TinyRewards = space.ConvertClasses(o.Classes, narrow), narrow(o.TinyWeights), narrow(o.TinyRewards)
	}
	return o, err
}

func (x *system) measure(s *space.Solver, r *request, p problem) (*outcome, error) {
	o := &outcome{Classes: quantity.Classes[sparse.Bits]{Unknown: x.None(), One: x.None(), Infinite: x.None()}}
	o.TinyWeights = x.tinyWeights()
	o.TinyRewards = x.Or(suspects(p.final, x.Len()), x.graph.Owners(suspects(p.earnings, len(x.graph.Rows)-1)))
	for _, state := range p.lifted {
		o.TinyRewards.Add(state)
	}
	o.Lift = p.lift
	switch {
	case r.Instant && r.High == 0:
		o.Unknown = x.And(p.Goal, r.Focus)
		if x.Exact() {
			listFractions(o, func(state uint32) *big.Rat { return p.final.Fractions[state] })
		} else {
			o.Values, o.Accuracy.Rel = tabulate(o.Unknown, func(state uint32) float64 { return p.final.Floats[state] }), p.inputError
		}
		return o, nil
	case r.Qualitative && !r.Unbounded():
		o.Unknown = x.And(quantity.Positive(x.graph, &p.Query), r.Focus)
		return o, nil
	}

	end := s.Log.Phase("graph analysis")
	classes := quantity.Classify(x.graph, &p.Query)
	o.Classes = space.ConvertClasses(classes, func(set sparse.Bits) sparse.Bits { return x.And(set, r.Focus) })
	settled := r.Qualitative || x.IsEmpty(o.Unknown)
	switch {
	case settled:
	case !p.Continuous && p.High == 1:
		classes.Unknown = o.Unknown
	case !x.Equal(classes.Unknown, x.all) || !x.Equal(r.Focus, x.Model.Initial):
		classes.Unknown = x.Forward(o.Unknown, classes.Unknown)
	}
	end()
	if settled {
		return o, nil
	}
	t := &task{system: x, problem: p, solver: s, classes: classes, series: r.Series, outcome: *o}
	if x.Exact() {
		return t.solveExactly()
	}
	return space.Execute(s, t)
}

// suspects returns the indices of the suspect ones among some numbers in floating point.
func suspects(numbers explicit.Numbers, length int) sparse.Bits {
	if numbers.Fractions != nil || !slices.ContainsFunc(numbers.Floats, model.Suspect) {
		return sparse.NewBits(length)
	}
	return sparse.Filter(sparse.FullBits(length), func(i uint32) bool { return model.Suspect(numbers.Floats[i]) })
}

// findTinyWeights returns the states with a suspect weight.
func (x *system) findTinyWeights() sparse.Bits {
	if x.Exact() || !slices.ContainsFunc(x.Weights, model.Suspect) {
		return x.None()
	}
	return sparse.Filter(x.all, func(s uint32) bool {
		for entry, end := x.Entries(s); entry < end; entry++ {
			if model.Suspect(x.Weight(entry)) {
				return true
			}
		}
		return false
	})
}

func (t *task) solveExactly() (*outcome, error) {
	s := t.solver
	s.Announce("exact", t.Features().States, "rational arithmetic")
	limits := exact.Limits{Bytes: s.MaxMemory, Work: t.work}
	engine := exact.New(s.Context, t.graph.Graph, t.Fractions, t.Model.Kind == model.CTMC, limits)
	job := &space.Job[sparse.Bits, sparse.Bits, []*exact.Number]{Query: t.Query, Classes: &t.classes}
	if job.Focus = t.outcome.Unknown; !t.earnings.IsZero() {
		job.Rewards = new(exact.Vector(t.earnings.Fractions))
	}
	if !t.final.IsZero() {
		job.Final = new(exact.Vector(t.final.Fractions))
	}
	solution, err := space.Run(s, s.NewRun(), engine, job)
	if err != nil {
		return nil, err
	}
	fractions := map[*exact.Number]*big.Rat{}
	listFractions(&t.outcome, func(state uint32) *big.Rat {
		value := (*solution.X)[state]
		if fractions[value] == nil {
			fractions[value] = value.Rat()
		}
		return fractions[value]
	})
	return &t.outcome, nil
}

// listFractions gives an outcome its exact values.
func listFractions(o *outcome, value func(state uint32) *big.Rat) {
	ids := map[*big.Rat]float64{}
	o.Values = tabulate(o.Unknown, func(state uint32) float64 {
		fraction := value(state)
		if ids[fraction] == 0 {
			o.Fractions = append(o.Fractions, fraction)
			ids[fraction] = float64(len(o.Fractions))
		}
		return ids[fraction]
	})
}
