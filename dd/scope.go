package dd

import "slices"

// A Scope owns the results made while it is the innermost open one.
type Scope struct {
	m      *Manager
	depth  int
	serial uint64
}

// A hold is one reference that a scope will release.
type hold struct {
	node NodeID
	id   handleID
}

type frame struct {
	serial uint64
	held   []hold
	kept   []hold // these pass to the enclosing scope
}

// Scope opens a scope.
func (m *Manager) Scope() Scope {
	depth := len(m.frames)
	m.frames = slices.Grow(m.frames, 1)[:depth+1] // reuses the lists of an earlier frame
	m.scopes++
	m.frames[depth].serial = m.scopes
	return Scope{m, depth, m.scopes}
}

func (s Scope) isOpen() bool {
	return s.depth < len(s.m.frames) && s.m.frames[s.depth].serial == s.serial
}

func (s Scope) frame(operation string) *frame {
	if !s.isOpen() {
		s.m.misuse("%s: the scope is closed", operation)
	}
	return &s.m.frames[s.depth]
}

// Close releases what the scope holds, after closing any scope inside it. Closing again does nothing.
func (s Scope) Close() {
	if s.isOpen() {
		s.m.closeScopes(s.depth)
	}
}

// Keep gives the enclosing scope (the caller, if there is none) a reference to a, and returns a.
// The handle need not belong to s.
func (s Scope) Keep(a DD) DD {
	f := s.frame("Keep")
	if a.m == nil {
		return a
	}
	s.m.check("Keep", anyDiagram, a)
	s.m.nodes[a.node].refs++
	f.kept = append(f.kept, hold{a.node, a.id})
	if a.id != 0 {
		s.m.trackKeep(a.id)
	}
	return a
}

// Prune releases all that the scope holds except keep. A loop calls it to drop its temporaries.
func (s Scope) Prune(keep ...DD) {
	f := s.frame("Prune")
	spared := make(map[hold]bool, len(keep))
	for _, a := range keep {
		if a.m != nil {
			s.m.check("Prune", anyDiagram, a)
			spared[hold{a.node, a.id}] = true
		}
	}
	held := f.held
	f.held = f.held[:0]
	for _, h := range held {
		if spared[h] {
			delete(spared, h)
			f.held = append(f.held, h)
		} else {
			s.m.drop(h)
		}
	}
}

func (m *Manager) closeScopes(depth int) {
	for top := len(m.frames) - 1; top >= depth; top-- {
		f := &m.frames[top]
		held, kept := f.held, f.kept
		f.held, f.kept, m.frames = held[:0], kept[:0], m.frames[:top]
		for _, h := range held {
			m.drop(h)
		}
		if top > 0 {
			m.frames[top-1].held = append(m.frames[top-1].held, kept...)
			continue
		}
		for _, h := range kept {
			if m.unwinding { // the caller will never see it
				m.drop(h)
			} else if h.id != 0 {
				m.tracker.handles[h.id].scoped--
			}
		}
	}
}

func (m *Manager) drop(h hold) {
	m.release(h.node)
	if h.id != 0 {
		m.trackDrop(h.id)
	}
}
