package dd

import (
	"fmt"
	"slices"
	"strings"
)

// The assertions do nothing without Options.Sanity. With it, a failure aborts with a *MisuseError
// that names the operation, the argument and a witness. They make no nodes and count no work, so
// a run takes the same course with and without them.

// AssertZeroOne demands that a be a set.
func (a DD) AssertZeroOne(operation, argument string) {
	if !a.m.options.Sanity {
		return
	}
	path, n, found := a.m.findNode(a.read(operation), func(id NodeID) bool { return id > one && a.m.level(id) == TerminalLevel })
	if found {
		a.m.insane(operation, argument, fmt.Sprintf("is not a 0/1 diagram: it is %v", a.m.Terminal(n)), path)
	}
}

// AssertLevels demands that a depend only on allowed levels.
func (a DD) AssertLevels(operation, argument string, allowed func(level int) bool) {
	m := a.m
	if !m.options.Sanity {
		return
	}
	path, n, found := m.findNode(a.read(operation), func(id NodeID) bool { return m.level(id) != TerminalLevel && !allowed(m.Level(id)) })
	if found {
		m.insane(operation, argument, fmt.Sprintf("must not depend on %s, but does", m.Name(m.Level(n))), path)
	}
}

// AssertOver demands that a depend only on the cube's variables.
func (a DD) AssertOver(operation, argument string, cube DD) {
	if a.m.options.Sanity {
		levels := cube.Support()
		a.AssertLevels(operation, argument, func(level int) bool {
			_, found := slices.BinarySearch(levels, level)
			return found
		})
	}
}

// AssertWithin demands that a be zero outside a set, which the message calls setName.
func (a DD) AssertWithin(operation, argument string, set DD, setName string) {
	m := a.m
	if !m.options.Sanity {
		return
	}
	m.check(operation, anyDiagram, a, set)
	inside := map[[2]NodeID]bool{}
	var search func(x, y NodeID, path []Literal)
	search = func(x, y NodeID, path []Literal) {
		if x == zero || x == y || y == one || inside[[2]NodeID{x, y}] {
			return
		}
		top, x0, x1, y0, y1 := m.split(x, y)
		if top != TerminalLevel {
			search(x0, y0, append(path, Literal{int(top), false}))
			search(x1, y1, append(path, Literal{int(top), true}))
		} else if y == zero {
			m.insane(operation, argument, fmt.Sprintf("is not within %s: it is %v", setName, m.Terminal(x)), path)
		}
		inside[[2]NodeID{x, y}] = true
	}
	search(a.node, set.node, make([]Literal, 0, 256))
}

func (m *Manager) isZeroOne(root NodeID) bool {
	return !slices.ContainsFunc(m.descendants(root), func(id NodeID) bool { return id > one && m.level(id) == TerminalLevel })
}

// findNode returns a node of a diagram that matches, and a path to it.
func (m *Manager) findNode(root NodeID, match func(NodeID) bool) (path []Literal, target NodeID, found bool) {
	nodes := m.descendants(root)
	i := slices.IndexFunc(nodes, match)
	if i < 0 {
		return nil, zero, false
	}
	reached := nodes[i]
	for _, id := range nodes[i+1:] { // parents come later, so this climbs to the root
		if n := m.nodes[id]; n.level != TerminalLevel && (n.low == reached || n.high == reached) {
			path, reached = append(path, Literal{int(n.level), n.low != reached}), id
		}
	}
	slices.Reverse(path)
	return path, nodes[i], true
}

func (m *Manager) insane(operation, argument, problem string, witness []Literal) {
	m.misuse("%s: %s %s %s", operation, argument, problem, m.describePath(witness))
}

func (m *Manager) describePath(path []Literal) string {
	if len(path) == 0 {
		return "everywhere"
	}
	words := make([]string, len(path))
	for i, l := range path {
		words[i] = fmt.Sprintf("%s=%v", m.Name(l.Level), indicator(l.Value))
	}
	return "where " + strings.Join(words, ", ")
}

// checkTables verifies that the nodes are reduced, ordered and unique, and that the cache and the
// free list agree with them.
func (m *Manager) checkTables() {
	isLive := func(id NodeID) bool { return int(id) < m.fresh && m.level(id) != freeLevel }
	demand := func(ok bool, id NodeID, problem string) {
		if !ok {
			m.misuse("Collect: the tables are corrupt: node %d %s", id, problem)
		}
	}
	unused := 0
	for id := m.free; id != zero; id = m.nodes[id].low {
		demand(!isLive(id), id, "is on the free list and in use")
		unused++
	}
	demand(m.used+unused == m.fresh, m.free, "starts a free list of the wrong length")
	for id := one; int(id) < m.fresh; id++ {
		n := m.nodes[id]
		if n.level == freeLevel {
			continue
		}
		demand(m.intern(n.level, n.low, n.high) == id, id, "is not unique")
		demand(n.level == TerminalLevel || isLive(n.low) && isLive(n.high), id, "has a freed child")
		if n.level < TerminalLevel {
			demand(n.low != n.high, id, "is redundant")
			demand(n.level < m.level(n.low) && n.level < m.level(n.high), id, "is out of order")
		}
	}
	for _, e := range m.entries {
		for _, id := range [...]NodeID{e.a, e.b, e.c, e.result} {
			demand(isLive(id), id, "is freed but cached")
		}
	}
}
