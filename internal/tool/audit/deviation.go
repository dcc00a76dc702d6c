package audit

import (
	"errors"
	"slices"
)

// Deviation says where logs part from the model.
type Deviation struct {
	Log     int      // index into Result.Logs
	Entry   int      // the entry that does not fit; the log's length if it ends too soon
	Allowed []Action // what the model allows in its place

	// Cut holds, for each log, how many entries the furthest attempt explained.
	// It is nil if the log fits no run at all, whatever the others say.
	Cut []int
}

// explain fills in the deviation of logs that have failed.
func (c *checker) explain(result *Result) error {
	valid := slices.Clone(c.logs) // each log as far as it fits alone
	for i := range c.logs {
		if c.options.Method == Slice || result.Deviation != nil && !c.options.WantRun {
			break
		}
		deviation, err := c.deviationAlone(i)
		if err != nil {
			return err
		}
		if deviation != nil {
			valid[i].Entries = valid[i].Entries[:deviation.Entry]
			if result.Deviation == nil {
				result.Deviation = deviation
			}
		}
	}
	if result.Deviation != nil && !c.options.WantRun {
		return nil
	}

	// Local analyses would stop this search long before it comes to the deviation.
	r := c.rulesOf(c.options.Method)
	if result.Deviation != nil {
		r = c.rulesOf(Exact)
	}
	r.local, r.breadth, r.maxNodes = never, false, modestNodes(c.entries)
	s := c.newSearch(valid, r)
	_, err := s.run()
	if err != nil && !errors.Is(err, ErrLimit) {
		return err
	}
	if result.Deviation == nil {
		if result.Deviation, err = s.blame(); err != nil {
			return err
		}
	}
	if c.options.WantRun {
		result.Run = c.leadUp(s.path(s.furthest), c.logs[result.Deviation.Log].Members)
	}
	return nil
}

// deviationAlone returns the first entry of a log that no run explains, if it finds one.
func (c *checker) deviationAlone(log int) (*Deviation, error) {
	a := c.localAnalysis(log)
	for _, state := range c.system.Initial() {
		if fits, err := a.fits(state, 0); fits || err != nil {
			return nil, err
		}
	}
	allowed, err := a.offersAlone(a.furthestStates(), c.logs[log].Members)
	return &Deviation{Log: log, Entry: a.progress, Allowed: allowed}, err
}

// leadUp shortens a run so that it ends soon after the last entry of a group's log.
func (c *checker) leadUp(run []Event, group Set) []Event {
	const context = 8
	end := len(run)
	for end > 0 && run[end-1].Observed&group == 0 {
		end--
	}
	for limit := min(len(run), end+context); end < limit; end++ {
		if c.alphabet.Labels[run[end].Label].Actors&group != 0 {
			break
		}
	}
	return run[:end]
}

// furthestStates returns the states that were reached with the furthest cut.
func (s *search) furthestStates() []State {
	var states []State
	cut := node(s.nodes.At(s.furthest)).cut()
	for id := range uint32(s.nodes.Len()) {
		if n := node(s.nodes.At(id)); slices.Equal(n.cut(), cut) {
			states = append(states, n.state())
		}
	}
	return states
}

// suspicion ranks the reasons for which a log may be where the search got stuck.
type suspicion uint8

const (
	blameless suspicion = iota
	mayGoOn             // it has ended, and the model could go on
	waiting             // its next entry needs something that the others do not supply
	mustGoOn            // it has ended, and the model cannot stop
	wrong               // its next entry is impossible whatever the others do next
)

// blame picks the log most likely to be at fault at the furthest node.
func (s *search) blame() (*Deviation, error) {
	n, states := node(s.nodes.At(s.furthest)), s.furthestStates()
	var cut []int
	for _, position := range n.cut() {
		cut = append(cut, int(position))
	}
	var worst *Deviation
	var most suspicion
	for log := range s.logs {
		level, allowed, err := s.suspect(n, states, log)
		if err != nil {
			return nil, err
		}
		if worst == nil || level > most || level == most && len(worst.Allowed) == 0 && len(allowed) > 0 {
			worst, most = &Deviation{Log: log, Entry: cut[log], Allowed: allowed, Cut: cut}, level
		}
	}
	return worst, nil
}

func (s *search) suspect(n node, states []State, log int) (suspicion, []Action, error) {
	live, _ := s.survey(n)
	members := s.logs[log].Members
	allowed, err := s.offers(states, func(label Label) (offered, passed bool) {
		for other := range s.logsOf(label.Actors & live &^ members).All() {
			if !s.head(n, other).matches(label) {
				return false, false
			}
		}
		return label.Actors&members != 0, s.unseen && label.Actors&live == 0
	})
	alone, errAlone := s.offersAlone(states, members)
	err = errors.Join(err, errAlone)
	if members&live == 0 {
		switch {
		case s.unseen:
			return blameless, allowed, err
		case !slices.ContainsFunc(states, func(state State) bool { return s.system.Needs(state)&members == 0 }):
			return mustGoOn, alone, err
		case len(allowed) > 0:
			return mayGoOn, allowed, err
		}
		return blameless, nil, err
	}
	next := s.head(n, log).Action
	if !slices.Contains(alone, next) {
		return wrong, alone, err
	}
	if i := slices.Index(allowed, next); i >= 0 {
		return mayGoOn, slices.Delete(allowed, i, i+1), err
	}
	return waiting, allowed, err
}

// offersAlone returns what a group can do next if the other subsystems cooperate.
func (c *checker) offersAlone(states []State, group Set) ([]Action, error) {
	views := make([]State, len(states))
	for i, state := range states {
		views[i] = c.system.Hide(state, c.alphabet.Everyone()&^group)
	}
	return c.offers(views, func(label Label) (offered, passed bool) {
		return label.Actors&group != 0, label.Actors&group == 0
	})
}

// offers collects the actions that classify calls offered, in the given states and in
// those that follow by silent steps and by steps that it calls passed.
func (c *checker) offers(states []State, classify func(Label) (offered, passed bool)) ([]Action, error) {
	const maxStates = 5000 // unobserved steps may lead on for ever
	var actions []Action
	seen := map[State]bool{}
	for queue := slices.Clone(states); len(queue) > 0 && len(seen) < len(states)+maxStates; queue = queue[1:] {
		if seen[queue[0]] {
			continue
		}
		seen[queue[0]] = true
		steps, err := c.system.Steps(queue[0])
		if err != nil && !errors.Is(err, ErrLimit) {
			return nil, err
		}
		for _, step := range steps {
			label := c.alphabet.Labels[step.Label]
			offered, passed := false, true
			if label.Action != Silent {
				offered, passed = classify(label)
			}
			if offered {
				actions = append(actions, label.Action)
			}
			if passed {
				queue = append(queue, step.Next)
			}
		}
	}
	slices.Sort(actions)
	return slices.Compact(actions), nil
}
