package interaction

import (
	"math/rand/v2"

	"github.com/refract-mc/refract/internal/tool/audit"
)

// Sample returns the labels of a random complete run, in which each outermost loop has
// size iterations and each other loop from none to inner. It gives up with
// audit.ErrLimit after about limit steps.
func (m *Model) Sample(random *rand.Rand, size, inner, limit int) ([]uint32, error) {
	s := sampler{Model: m, random: random, size: size, inner: inner, work: 16 * limit}
	run := s.run(m.root, false)
	if s.work < 0 || len(run) > limit {
		return nil, audit.ErrLimit
	}
	return run, nil
}

type sampler struct {
	*Model
	random      *rand.Rand
	size, inner int
	work        int // how many more terms may be visited
}

func (s *sampler) run(t term, inLoop bool) []uint32 {
	s.work--
	switch op, x, y := s.split(t); {
	case op == opEmpty:
		return nil
	case op == opAction:
		return []uint32{uint32(x)}
	case op == opAlt && s.random.IntN(s.branches(t)) < s.branches(x):
		return s.run(x, inLoop)
	case op == opAlt:
		return s.run(y, inLoop)
	case op == opCopies:
		return s.repeat(opPar, x, int(y), inLoop)
	case op.isLoop() && inLoop:
		return s.repeat(op.between(), x, s.random.IntN(s.inner+1), true)
	case op.isLoop():
		return s.repeat(op.between(), x, s.size, true)
	default:
		return s.merge(op, s.run(x, inLoop), s.run(y, inLoop))
	}
}

// branches counts the alternatives of a term, so that each is equally likely.
func (s *sampler) branches(t term) int {
	if op, x, y := s.split(t); op == opAlt {
		return s.branches(x) + s.branches(y)
	}
	return 1
}

func (s *sampler) repeat(op operator, t term, times int, inLoop bool) []uint32 {
	switch {
	case times == 0 || s.work < 0:
		return nil
	case times == 1:
		return s.run(t, inLoop)
	}
	return s.merge(op, s.repeat(op, t, times/2, inLoop), s.repeat(op, t, times-times/2, inLoop))
}

// merge combines two runs. It interleaves them only where that can show in the log
// of one lifeline.
func (s *sampler) merge(op operator, x, y []uint32) []uint32 {
	if op == opStrict || op == opSeq {
		return append(x, y...)
	}
	actor := func(label uint32) audit.Set { return s.alphabet.Labels[label].Actors }
	var pending [audit.MaxSubsystems]int // how often each lifeline still acts in x
	for _, label := range x {
		pending[actor(label).First()]++
	}
	run := make([]uint32, 0, len(x)+len(y))
	for len(x) > 0 && len(y) > 0 {
		mayOvertake := s.unordered(op, actor(y[0])) || pending[actor(y[0]).First()] == 0
		if mayOvertake && s.random.IntN(len(x)+len(y)) < len(y) {
			run, y = append(run, y[0]), y[1:]
		} else {
			pending[actor(x[0]).First()]--
			run, x = append(run, x[0]), x[1:]
		}
	}
	return append(append(run, x...), y...)
}
