package exact

import (
	"math/big"
	"slices"

	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/sparse"
)

const (
	// hintEpsilon is the accuracy of the hints that floating point gives.
	hintEpsilon = 1e-10
	// outside is the local number of a state that is not in the component at hand.
	outside = ^uint32(0)
)

// equations solves one job, component by component.
type equations struct {
	*Engine
	job     solve.Equations[sparse.Bits, []*Number]
	run     *solve.Run
	live    sparse.Bits // the rows that are not inside a collapsed component
	classes []uint32    // if not nil, the label of each state's collapsed component, or 0
	local   []uint32
	given   []*Number // X as it was at first
	floats  []float64 // approximate solution, or 0; nil until needed
	words   int       // of the values found
}

// Solve implements solve.Engine.
func (e *Engine) Solve(run *solve.Run, job solve.Equations[sparse.Bits, []*Number]) (solve.Accuracy, error) {
	q := &equations{Engine: e, job: job, run: run, live: job.Choices, given: slices.Clone(job.X)}
	q.local = slices.Repeat([]uint32{outside}, e.States())
	if job.Inner != nil {
		q.live, q.classes = e.Without(job.Choices, *job.Inner), e.Components(*job.Inner).Labels(e.States())
	}
	for members := range e.Components(job.Choices).All() {
		err := q.component(members)
		if err == nil {
			err = e.check(q.words)
		}
		if err != nil {
			return solve.Unproved, err
		}
	}
	return solve.Accuracy{}, nil
}

func (q *equations) component(members []uint32) error {
	groups := q.group(members)
	defer func() {
		for _, s := range members {
			q.local[s] = outside
		}
	}()
	if len(groups) == 1 {
		value := q.single(members)
		for _, s := range members {
			q.job.X[s] = value
		}
		q.words += value.words()
		return nil
	}

	q.run.Report("solving a component of %d states exactly", len(members))
	sys := newSystem(&q.calculator, q.job.Aim)
	for _, group := range groups {
		q.addState(sys, group)
	}
	solution, err := sys.solve(func(state uint32) float64 { return q.approximate()[groups[state][0]] })
	if err != nil {
		return err
	}
	values, words := q.numbers(solution)
	for _, s := range members {
		q.job.X[s] = values[q.local[s]]
	}
	q.words += words
	return nil
}

// group gives the members their local numbers, and returns the states of each. A collapsed component has one.
func (q *equations) group(members []uint32) (groups [][]uint32) {
	numbers := map[uint32]uint32{}
	for i, s := range members {
		q.local[s] = uint32(len(groups))
		if q.classes != nil && q.classes[s] != 0 {
			if number, seen := numbers[q.classes[s]]; seen {
				q.local[s], groups[number] = number, append(groups[number], s)
				continue
			}
			numbers[q.classes[s]] = q.local[s]
		}
		groups = append(groups, members[i:i+1:i+1])
	}
	return groups
}

func (q *equations) mayStay(s uint32) bool { return q.job.MayStay && q.classes[s] != 0 }

// gather starts a sum with what a row gains outside its component, and returns the weight that leaves its group.
// If that is zero, the row can never be the best, and no sum is started.
func (q *equations) gather(r, self uint32) *big.Int {
	row := q.scaled(r)
	leaving := row.total
	for i, t := range q.Successors(r) {
		switch q.local[t] {
		case outside:
			q.add(row.weights[i], q.job.X[t])
		case self:
			leaving = new(big.Int).Sub(leaving, row.weights[i])
		}
	}
	if q.job.Rewards != nil && leaving.Sign() > 0 {
		q.add(row.duration, (*q.job.Rewards)[r])
	}
	return leaving
}

// single returns the value of a group that is a component by itself.
func (q *equations) single(group []uint32) (best *Number) {
	if q.mayStay(group[0]) {
		best = q.given[group[0]]
	}
	for _, s := range group {
		for r, end := q.RowsOf(s); r < end; r++ {
			if !q.live.Has(r) {
				continue
			}
			if leaving := q.gather(r, 0); leaving.Sign() > 0 {
				best = q.best(q.job.Aim, best, q.over(leaving))
			}
		}
	}
	return best
}

func (q *equations) addState(sys *system, group []uint32) {
	self := q.local[group[0]]
	if q.mayStay(group[0]) {
		sys.endRow(unit, q.given[group[0]], true)
	}
	for _, s := range group {
		for r, end := q.RowsOf(s); r < end; r++ {
			if !q.live.Has(r) {
				continue
			}
			leaving := q.gather(r, self)
			if leaving.Sign() == 0 {
				continue
			}
			exits := false
			for i, t := range q.Successors(r) {
				if col := q.local[t]; col == outside {
					exits = true
				} else if col != self {
					sys.addEntry(col, q.scaled(r).weights[i])
				}
			}
			sys.endRow(leaving, q.over(unit), exits)
		}
	}
	sys.endState()
}

// approximate solves the whole job in floating point, as far as that gets.
func (q *equations) approximate() []float64 {
	if q.floats != nil {
		return q.floats
	}
	q.floats = approximations(q.given)
	job := solve.Equations[sparse.Bits, []float64]{Aim: q.job.Aim, Choices: q.job.Choices, X: q.floats, Inner: q.job.Inner, MayStay: q.job.MayStay}
	if q.job.Rewards != nil {
		job.Rewards = new(approximations(*q.job.Rewards))
	}
	run := &solve.Run{Context: q.ctx, Epsilon: hintEpsilon, MaxSweeps: plan.HintSweeps, Progress: q.run.Progress}
	_, _ = sparse.New(q.Matrix, q.continuous).Solve(run, job) // a wrong hint only costs time
	return q.floats
}

func approximations(xs []*Number) []float64 {
	floats := make([]float64, len(xs))
	for i, x := range xs {
		floats[i] = x.float()
	}
	return floats
}
