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

// An eventSplit divides a list at its first bit, for one value of that bit in the set at hand.
type eventSplit struct {
	sink NodeID // steps that keep the bit, and join the recursion below it
	stay NodeID // steps that keep the bit, and are fired as images
	flip NodeID // steps that change the bit
}

// listsPerLevel bounds the lists whose events may sink past one level. Events that read different
// bits high up and write far below would otherwise make a list for each value of those bits.
const listsPerLevel = 256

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

func (s *saturation) splitEvents(list NodeID, row uint32) *[2]eventSplit {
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
	parts := new([2]eventSplit)
	s.lists[row]++
	for from := range parts {
		p := &parts[from]
		if s.lists[row] <= listsPerLevel {
			p.sink = s.prepend(keep[from], rest)
		} else {
			p.sink, p.stay = rest, s.prepend(keep[from], zero)
		}
		p.flip = s.eventList(flip[from], zero)
	}
	s.splits[list] = parts
	return parts
}
