package audit

import "errors"

// localPolicy says when a search consults local analyses.
type localPolicy uint8

const (
	never localPolicy = iota
	whenWasteful
	always
)

// modestNodes is the limit of a search that is worth its cost only if it is about linear.
func modestNodes(entries int) int { return 20_000 + 8*entries }

// localAnalysis checks one log against the model with all other subsystems hidden.
// Its search is kept, so that all the questions together cost about one pass over the log.
type localAnalysis struct {
	*search
	abandoned bool // it grew too large, and now lets everything pass
}

func (c *checker) localAnalysis(log int) *localAnalysis {
	if c.locals[log] == nil {
		r := rules{goal: allConsumed, unseen: true, hide: true, maxNodes: modestNodes(len(c.logs[log].Entries))}
		c.locals[log] = &localAnalysis{search: c.newSearch(c.logs[log:log+1], r)}
	}
	return c.locals[log]
}

// fits returns false only if no run from a state explains the log from a position on.
func (a *localAnalysis) fits(state State, position uint32) (bool, error) {
	if a.abandoned || int(position) == a.length {
		return true, nil
	}
	found, err := a.runFrom(state, []uint32{position})
	if errors.Is(err, ErrLimit) {
		a.abandoned = true
		return true, nil
	}
	return found, err
}

// fitsLocally returns false if some log, taken alone, rules out the node n.
func (s *search) fitsLocally(root uint32, n node) (bool, error) {
	if !s.pruning {
		wasteful := s.nodes.Len() > 4*s.progress+64
		if s.local == never || s.local == whenWasteful && !wasteful {
			return true, nil
		}
		s.pruning = true
		// If the root does not fit then neither does anything on the stack.
		if fits, err := s.eachLogFits(s.nodes.At(root)); !fits || err != nil {
			s.doomed = root
			s.clipped = s.clipped && root != 0 // only earlier roots can gain from a larger budget
			return false, err
		}
	}
	if s.doomed == root {
		return false, nil
	}
	return s.eachLogFits(n)
}

func (s *search) eachLogFits(n node) (bool, error) {
	for log, position := range n.cut() {
		if fits, err := s.localAnalysis(log).fits(n.state(), position); !fits || err != nil {
			return false, err
		}
	}
	return true, nil
}
