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
		s := saturation{Manager: m, op: m.numbered(opSaturate, int(direction)), step: opImage, splits: map[NodeID]*eventSplit{}}
		if direction == Backward {
			s.step = opPreimage
		}
		events := make([]event, len(relations))
		for i, r := range relations {
			events[i] = event{r.Pairs.node, r.Writes.node}
		}
		result := s.close(set.node, within.node, s.prepend(events, zero))
		m.pins = m.pins[:0]
		return result
	})
}

type saturation struct {
	*Manager
	op, step opcode
	splits   map[NodeID]*eventSplit // by list; a collection empties it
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
	if s.used >= s.collectAt {
		s.Collect()
		clear(s.splits)
	}

	first := s.firstEvent(events)
	top := min(s.level(set), s.level(within), s.rowOf(first))
	var halves, allowed [2]NodeID
	halves[0], halves[1] = s.cofactors(set, top)
	allowed[0], allowed[1] = s.cofactors(within, top)
	parts := eventSplit{keep: [2]NodeID{events, events}}
	if s.rowOf(first) == top {
		parts = *s.splitEvents(events, top)
	}
	s.pins = append(s.pins, halves[0], halves[1], parts.keep[0], parts.keep[1], parts.flip[0], parts.flip[1])

	grown := [2]bool{true, true}
	for from := 0; grown[0] || grown[1]; from = 1 - from {
		if !grown[from] {
			continue
		}
		to := 1 - from
		s.pins[base+3], s.pins[base+4] = halves[0], halves[1]
		halves[from], grown[from] = s.close(halves[from], allowed[from], parts.keep[from]), false
		if larger := s.fire(halves[from], parts.flip[from], halves[to], allowed[to]); larger != halves[to] {
			halves[to], grown[to] = larger, true
		}
	}
	s.pins = s.pins[:base]

	result := s.branch(top, halves[0], halves[1])
	if result != set {
		s.remember(s.op, result, within, events, result)
	}
	return s.remember(s.op, set, within, events, result)
}

// fire adds to target the states of within that one of the events leads to from source.
func (s *saturation) fire(source, events, target, within NodeID) NodeID {
	for ; events != zero && source != zero && within != zero && target != within; events = s.nodes[events].high {
		e := s.firstEvent(events)
		target = s.or(target, s.and(s.image(s.step, source, e.pairs, e.writes), within))
	}
	return target
}
