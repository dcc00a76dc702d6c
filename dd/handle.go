package dd

// A DD is a handle on a diagram. It is a small value; compare diagrams with Equal, never with ==.
// The zero DD is no diagram: IsNil, Ref, Deref, Keep and Prune accept it, and nothing else does.
type DD struct {
	m    *Manager
	node NodeID
	id   handleID
}

// A handleID tells handles apart under Options.Debug. It is 0 otherwise, and for Zero and One.
type handleID uint32

// viewFlag marks a then or else view. The other bits are the ID of the handle that it came from.
const viewFlag handleID = 1 << 31

// own returns a new handle that belongs to the innermost scope.
func (m *Manager) own(n NodeID) DD { return m.ownCopy(n, 0) }

func (m *Manager) ownCopy(n NodeID, source handleID) DD {
	h := DD{m: m, node: n}
	m.nodes[n].refs++
	if m.tracker != nil {
		h.id = m.trackNew(n, source)
	}
	if depth := len(m.frames); depth > 0 {
		f := &m.frames[depth-1]
		f.held = append(f.held, hold{n, h.id})
	}
	return h
}

// Manager returns the manager that a belongs to.
func (a DD) Manager() *Manager { return a.m }

// ID returns the number that traces and leak reports give a, or 0 without Options.Debug.
func (a DD) ID() int { return int(a.id &^ viewFlag) }

// Ref adds a reference that no scope releases, and returns a.
func (a DD) Ref() DD {
	if a.m == nil {
		return a
	}
	a.m.check("Ref", anyDiagram, a)
	a.m.nodes[a.node].refs++
	if a.id != 0 {
		a.m.trackRef(a.id)
	}
	return a
}

// Deref drops a reference that Ref added, or that of a result made while no scope was open.
func (a DD) Deref() {
	switch {
	case a.m == nil:
	case a.id != 0:
		a.m.trackDeref(a)
	default:
		a.m.release(a.node)
	}
}

func (m *Manager) release(n NodeID) {
	if m.nodes[n].refs == 0 && n > one {
		m.misuse("a diagram was released once too often")
	}
	m.nodes[n].refs--
}

// Copy returns a new handle on the same diagram, owned like any result. It accepts a view.
func (a DD) Copy() DD {
	a.read("Copy")
	return a.m.ownCopy(a.node, a.id&^viewFlag)
}

// read returns the root of a handle or a view.
func (a DD) read(operation string) NodeID {
	if a.id != 0 {
		a.m.checkHeld(operation, 0, a)
	}
	return a.node
}

// IsNil reports whether a is the zero DD, which is no diagram.
func (a DD) IsNil() bool { return a.m == nil }

// Equal reports whether a and b are the same function.
func (a DD) Equal(b DD) bool {
	if a.m != b.m && a.m != nil && b.m != nil {
		a.m.misuse("Equal: the argument belongs to another manager")
	}
	return a.read("Equal") == b.read("Equal") && a.m == b.m
}

// IsZero reports whether a is the constant 0, the empty set.
func (a DD) IsZero() bool { return a.read("IsZero") == zero }

// IsOne reports whether a is the constant 1, the full set.
func (a DD) IsOne() bool { return a.read("IsOne") == one }

// IsConstant reports whether a tests no variable.
func (a DD) IsConstant() bool { return a.m.level(a.read("IsConstant")) == TerminalLevel }

// Level returns the first level that a tests, or TerminalLevel.
func (a DD) Level() int { return a.m.Level(a.read("Level")) }

// Value returns the value of a constant.
func (a DD) Value() float64 {
	if !a.IsConstant() {
		a.m.misuse("Value: the diagram is not a constant")
	}
	return a.m.Terminal(a.node)
}

// Then returns a view of a where its first variable is true. A view holds no reference and lasts as
// long as a does. It can be inspected, but only its Copy can be counted or be an operand.
func (a DD) Then() DD { return a.view("Then", a.m.nodes[a.node].high) }

// Else returns a view of a where its first variable is false. See Then.
func (a DD) Else() DD { return a.view("Else", a.m.nodes[a.node].low) }

func (a DD) view(operation string, child NodeID) DD {
	if a.m.level(a.read(operation)) == TerminalLevel {
		a.m.misuse("%s: the diagram is a constant", operation)
	}
	if a.id != 0 {
		a.id |= viewFlag
	}
	a.node = child
	return a
}
