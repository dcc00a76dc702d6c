package dd

import (
	"cmp"
	"slices"
)

// An event is a relation, or what is left of one below some level.
//
// Lists of events are hash-consed in the node table, so that a list is a cache key and is collected
// like a diagram. A list is zero or the pair of an event and a list; an event is the pair of its
// two diagrams. Lists are sorted by first level.
type event struct{ pairs, writes NodeID }

// An eventSplit divides a list at its first bit. Both arrays are indexed by the value of the bit in
// the set at hand: keep lists the steps that leave it alone, flip those that change it.
type eventSplit struct{ keep, flip [2]NodeID }

func (m *Manager) firstEvent(list NodeID) event {
	n := &m.nodes[m.nodes[list].low]
	return event{n.low, n.high}
}

// rowOf returns the row level of the first bit that e reads or writes.
func (m *Manager) rowOf(e event) uint32 { return min(m.level(e.pairs), m.level(e.writes)) &^ 1 }

func (m *Manager) compareEvents(a, b event) int {
	return cmp.Or(cmp.Compare(m.rowOf(a), m.rowOf(b)), cmp.Compare(a.writes, b.writes), cmp.Compare(a.pairs, b.pairs))
}

// prepend merges events into a list, leaving out those that cannot change a state.
func (m *Manager) prepend(events []event, list NodeID) NodeID {
	events = slices.DeleteFunc(events, func(e event) bool { return e.pairs == zero || m.level(e.writes) == TerminalLevel })
	if len(events) == 0 {
		return list
	}
	last := slices.MaxFunc(events, m.compareEvents)
	for ; list != zero && m.compareEvents(m.firstEvent(list), last) <= 0; list = m.nodes[list].high {
		events = append(events, m.firstEvent(list))
	}
	return m.eventList(events, list)
}

// eventList puts events, sorted and without repeats, before tail.
func (m *Manager) eventList(events []event, tail NodeID) NodeID {
	slices.SortFunc(events, m.compareEvents)
	for _, e := range slices.Backward(slices.Compact(events)) {
		tail = m.intern(pairLevel, m.intern(pairLevel, e.pairs, e.writes), tail)
	}
	m.Charge(int64(len(events)))
	return tail
}

func (s *saturation) splitEvents(list NodeID, row uint32) *eventSplit {
	if known := s.splits[list]; known != nil {
		return known
	}
	var keep, flip [2][]event
	rest := list
	for ; rest != zero && s.rowOf(s.firstEvent(rest)) == row; rest = s.nodes[rest].high {
		e := s.firstEvent(rest)
		r00, r01, r10, r11 := s.quadrants(e.pairs, row)
		if w := s.nodes[e.writes]; w.level == row {
			e.writes = w.high
			if s.step == opPreimage {
				r01, r10 = r10, r01
			}
			for from, pairs := range [2]NodeID{r01, r10} {
				if pairs != zero {
					flip[from] = append(flip[from], event{pairs, e.writes})
				}
			}
		}
		keep[0] = append(keep[0], event{r00, e.writes})
		keep[1] = append(keep[1], event{r11, e.writes})
	}
	parts := new(eventSplit)
	for from := range 2 {
		parts.keep[from], parts.flip[from] = s.prepend(keep[from], rest), s.eventList(flip[from], zero)
	}
	s.splits[list] = parts
	return parts
}
