package dd

import (
	"fmt"
	"strings"
)

// A MisuseError reports a faulty call.
type MisuseError struct {
	Problem string
	Caller  string // the line of the call
}

func (e *MisuseError) Error() string { return e.Problem + "\n  called at " + e.Caller }

// misuse aborts. CheckLeaks repeats the first misuse, in case a caller of Try dropped the error.
func (m *Manager) misuse(format string, args ...any) {
	err := &MisuseError{Problem: fmt.Sprintf(format, args...), Caller: describeCaller(stack())}
	if m.firstMisuse == nil {
		m.firstMisuse = err
	}
	m.unwind(err, innermost)
}

// A tracker holds the books of Options.Debug.
type tracker struct {
	handles []handleRecord // by ID; 0 is unused
	sites   []callChain
	siteIDs map[callChain]siteID
	traced  map[handleID]bool
}

type handleRecord struct {
	node   NodeID
	refs   int32
	scoped int32 // how many of refs a scope will release
	made   siteID
	refed  siteID // the last Ref, or 0
}

func newTracker(trace []int) *tracker {
	t := &tracker{
		handles: make([]handleRecord, 1), sites: make([]callChain, 1),
		siteIDs: map[callChain]siteID{}, traced: map[handleID]bool{},
	}
	for _, id := range trace {
		if id > 0 && id < int(viewFlag) {
			t.traced[handleID(id)] = true
		}
	}
	return t
}

func (m *Manager) trackNew(n NodeID, source handleID) handleID {
	t := m.tracker
	id := handleID(len(t.handles))
	if id == viewFlag {
		m.misuse("there are too many handles to give each an ID")
	}
	t.handles = append(t.handles, handleRecord{node: n, refs: 1, scoped: int32(min(len(m.frames), 1)), made: t.site()})
	if source == 0 {
		m.trace("ptrToNode", id)
		return id
	}
	if m.options.FollowCopies && t.traced[source] {
		t.traced[id] = true
	}
	m.trace(fmt.Sprint("Copy to ", id), source)
	m.trace(fmt.Sprint("Copied from ", source), id)
	return id
}

func (m *Manager) trackRef(id handleID) {
	h := &m.tracker.handles[id]
	h.refs++
	h.refed = m.tracker.site()
	m.trace("Ref", id)
}

func (m *Manager) trackKeep(id handleID) {
	h := &m.tracker.handles[id]
	h.refs++
	h.scoped++
	m.trace("Ref (by Keep)", id)
}

func (m *Manager) trackDrop(id handleID) {
	h := &m.tracker.handles[id]
	h.refs--
	h.scoped--
	m.trace("Deref (by its scope)", id)
}

// trackDeref releases a tracked handle. A release too many is only a warning while other handles
// hold the node, because the program may have meant one of those; it then takes a reference from
// the oldest, as it would without Debug.
func (m *Manager) trackDeref(a DD) {
	t := m.tracker
	if a.id&viewFlag != 0 {
		m.misuse("Deref: the handle is a then or else view of %s, and holds no reference", t.origin(a.id))
	}
	h := &t.handles[a.id]
	if h.refs > h.scoped {
		h.refs--
		m.release(a.node)
		m.trace("Deref", a.id)
		return
	}
	m.trace("Deref", a.id)
	problem := "Deref: one release too many of " + t.origin(a.id)
	if h.scoped > 0 {
		m.misuse("%s: its only reference belongs to a scope", problem)
	}
	lender := t.holderOf(a.node)
	if lender == 0 {
		m.misuse("%s", problem)
	}
	problem += ", while ID " + fmt.Sprint(lender) + " still holds the node"
	switch m.options.Warnings {
	case WarningsFatal:
		m.misuse("%s", problem)
	case WarningsPrinted:
		fmt.Fprintf(m.options.Log, "Warning: %v\n", &MisuseError{problem, describeCaller(stack())})
	case WarningsOff:
	}
	if l := &t.handles[lender]; l.refs > l.scoped {
		l.refs--
		m.release(a.node)
	}
}

// holderOf returns the oldest handle with a reference to n, or 0.
func (t *tracker) holderOf(n NodeID) handleID {
	for id, h := range t.handles {
		if h.node == n && h.refs > 0 {
			return handleID(id)
		}
	}
	return 0
}

func (t *tracker) origin(id handleID) string {
	id &^= viewFlag
	return fmt.Sprintf("ID %d, made at %s", id, t.describe(t.handles[id].made))
}

// checkHeld reports the use of a released handle, or of a view of one.
func (m *Manager) checkHeld(operation string, position int, a DD) {
	if m.tracker.handles[a.id&^viewFlag].refs <= 0 {
		m.misuse("%s: operand %d is used after its release: %s", operation, position+1, m.tracker.origin(a.id))
	}
}

// traceUnmade says which of the IDs to trace no handle has got.
func (m *Manager) traceUnmade() {
	made := len(m.tracker.handles) - 1
	for _, id := range m.options.Trace {
		if id > made {
			fmt.Fprintf(m.options.Log, "trace(ID=%d) => no such handle: only %d were made\n", id, made)
		}
	}
}

func (m *Manager) trace(event string, id handleID) {
	if !m.options.TraceAll && (len(m.tracker.traced) == 0 || !m.tracker.traced[id]) {
		return
	}
	h := m.tracker.handles[id]
	var fromHandles int32
	for _, other := range m.tracker.handles {
		if other.node == h.node {
			fromHandles += other.refs
		}
	}
	var b strings.Builder
	fmt.Fprintf(&b, "trace(%s, ID=%d) => node %d, references: %d by this handle, %d by all handles, %d with parents\n",
		event, id, h.node, h.refs, fromHandles, int(fromHandles)+m.parentEdges(h.node))
	for _, f := range clientFrames(stack()) {
		fmt.Fprintf(&b, "  %s\n      %s:%d\n", f.Function, f.File, f.Line)
	}
	fmt.Fprint(m.options.Log, b.String())
}

// parentEdges counts the edges from live nodes to n.
func (m *Manager) parentEdges(n NodeID) int {
	m.markLive()
	defer clear(m.marks)
	edges := 0
	for id, parent := range m.nodes[:m.fresh] {
		if parent.level < TerminalLevel && (parent.low == n || parent.high == n) && m.marks.has(NodeID(id)) {
			edges++
		}
	}
	return edges
}
