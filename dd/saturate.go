package dd

// Saturate returns the least superset of set that is closed under the relations, followed in the
// given direction, when only states of within may be added. Pass One to allow all.
//
// It closes the two halves of the set under the steps that keep the top bit, recursively, and lets
// the steps that flip the bit carry states across, until neither half grows. A relation that starts
// high up thus sinks to the bits it really changes, and a counter takes logarithmic depth.
func (m *Manager) Saturate(set DD, relations []Relation, direction Direction, within DD) DD {
	m.check("Saturate", zeroOne, set, within)
	m.checkVector("Saturate", set)
	m.checkVector("Saturate", within)
	for _, r := range relations {
		m.checkMatrix("Saturate", zeroOne, r)
	}
	return m.run(func() NodeID {
		s := saturation{
			Manager: m, op: m.numbered(opSaturate, int(direction)), step: opImage,
			splits: map[NodeID]*[2]eventSplit{}, lists: map[uint32]int{},
		}
		if direction == Backward {
			s.step = opPreimage
		}
		events := make([]event, len(relations))
		for i, r := range relations {
			events[i] = event{r.Pairs.node, r.Writes.node}
		}
		return s.close(set.node, within.node, s.prepend(events, zero))
	})
}

type saturation struct {
	*Manager
	op, step opcode
	splits   map[NodeID]*[2]eventSplit // by list
	lists    map[uint32]int            // how many were split at each level
}

// close saturates set under a list of events. It is a safe point, so its callers pin what they hold.
func (s *saturation) close(set, within, events NodeID) NodeID {
	if set <= one || events == zero || within == zero || set == within {
		return set
	}
	if e := s.entryFor(s.op, set, within, events); e.holds(s.op, set, within, events) {
		return e.result
	}
	base := len(s.pins)
	s.pins = append(s.pins, set, within, events)
	if s.used >= s.collectInSaturationAt {
		s.collect()
	}

	row := s.rowOf(s.firstEvent(events))
	top := min(s.level(set), s.level(within), row)
	var halves, allowed [2]NodeID
	halves[0], halves[1] = s.cofactors(set, top)
	allowed[0], allowed[1] = s.cofactors(within, top)
	parts := [2]eventSplit{{sink: events}, {sink: events}}
	if row == top {
		parts = *s.splitEvents(events, top)
	}

	s.pins = append(s.pins, zero)
	grown := [2]bool{true, true}
	from := 0
	if parts[0].flip == zero { // nothing leaves the low half, so one visit suffices if it comes last
		from = 1
	}
	for ; grown[0] || grown[1]; from = 1 - from {
		if !grown[from] {
			continue
		}
		to, p := 1-from, parts[from]
		s.pins[base+3] = halves[to]
		closed := s.close(halves[from], allowed[from], p.sink)
		halves[from] = s.fire(closed, p.stay, closed, allowed[from])
		grown[from] = halves[from] != closed
		if larger := s.fire(halves[from], p.flip, halves[to], allowed[to]); larger != halves[to] {
			halves[to], grown[to] = larger, true
		}
	}
	s.pins = s.pins[:base]

	result := s.rebuild(set, top, halves[0], halves[1])
	if result != set {
		s.remember(s.op, result, within, events, result)
	}
	return s.remember(s.op, set, within, events, result)
}

// collect spares the lists, whose numbers the cache and the splits are keyed by.
func (s *saturation) collect() {
	base := len(s.pins)
	for list, parts := range s.splits {
		for _, p := range parts {
			s.pins = append(s.pins, list, p.sink, p.stay, p.flip)
		}
	}
	s.Collect()
	s.pins = s.pins[:base]
}

// fire adds to target the states of within that one of the events leads to from source.
func (s *saturation) fire(source, events, target, within NodeID) NodeID {
	for ; events != zero && source != zero && within != zero && target != within; events = s.nodes[events].high {
		e := s.firstEvent(events)
		target = s.or(target, s.and(s.image(s.step, source, e.pairs, e.writes), within))
	}
	return target
}
