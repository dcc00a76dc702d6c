package dd

// A NodeID names a node. It holds no reference, and is valid while some handle reaches the node.
// Level, Children, Cofactors and Terminal may be called from several goroutines while nothing
// else uses the manager.
type NodeID uint32

// The nodes of the constants 0 and 1, in every manager.
const (
	ZeroNode = zero
	OneNode  = one
)

// Root returns a's first node.
func (a DD) Root() NodeID { return a.read("Root") }

// Handle returns a handle on a valid node, owned like any result.
func (m *Manager) Handle(n NodeID) DD { return m.own(n) }

// NodeLimit returns a bound on every NodeID so far, for tables indexed by node.
func (m *Manager) NodeLimit() int { return m.fresh }

// Level returns the level that n tests, or TerminalLevel.
func (m *Manager) Level(n NodeID) int { return int(m.nodes[n].level) }

// Children returns the else and then children of n, which must not be a terminal.
func (m *Manager) Children(n NodeID) (low, high NodeID) { return m.nodes[n].low, m.nodes[n].high }

// Cofactors returns the children of n if it tests level, and n twice if it lies below level.
func (m *Manager) Cofactors(n NodeID, level int) (low, high NodeID) {
	return m.cofactors(n, uint32(level))
}

// Terminal returns the value of n, which must be a terminal.
func (m *Manager) Terminal(n NodeID) float64 { return m.nodes[n].value() }
