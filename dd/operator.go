package dd

// A Unary is a custom operator for Map.
type Unary struct{ operator }

// A Binary is a custom operator for Apply.
type Binary struct{ operator }

// An operator is a tag under which one manager caches results.
type operator struct {
	m  *Manager
	op opcode
}

func (m *Manager) opcodeOf(name string, o operator) opcode {
	if o.m != m {
		m.misuse("%s: the operator was not made by this manager", name)
	}
	return o.op
}

// Laws are facts about a binary operator that let Apply skip work.
type Laws uint8

// The laws. Those about zero hold on both sides.
const (
	Commutative Laws = 1 << iota
	ZeroIsNeutral
	ZeroAbsorbs
)

type customBinary struct {
	f    func(a, b float64) float64
	laws Laws
}

// Unary registers an operator for the life of the manager. Results are cached under it, so f must
// give the same value whenever it gets the same argument. It must not use the manager.
func (m *Manager) Unary(f func(float64) float64) Unary {
	m.unaries = append(m.unaries, f)
	return Unary{operator{m, m.numbered(opUnary, len(m.unaries)-1)}}
}

// Binary registers an operator of two arguments, on the terms of Unary.
func (m *Manager) Binary(f func(a, b float64) float64, laws ...Laws) Binary {
	custom := customBinary{f: f}
	for _, law := range laws {
		custom.laws |= law
	}
	m.binaries = append(m.binaries, custom)
	return Binary{operator{m, m.numbered(opBinary, len(m.binaries)-1)}}
}

// Map returns op(a) at each point.
func (a DD) Map(op Unary) DD {
	a.m.check("Map", anyDiagram, a)
	code := a.m.opcodeOf("Map", op.operator)
	return a.m.run(func() NodeID { return a.m.transform(code, a.node) })
}

// Apply returns op(a, b) at each point.
func (a DD) Apply(op Binary, b DD) DD {
	return a.pointwise("Apply", a.m.opcodeOf("Apply", op.operator), b)
}

// A Permutation renames levels.
type Permutation struct{ operator }

// Permutation registers the renaming of each from[i] to to[i]. Other levels keep their place, so a
// swap lists both directions.
func (m *Manager) Permutation(from, to []int) Permutation {
	if len(from) != len(to) {
		m.misuse("Permutation: %d levels are renamed to %d", len(from), len(to))
	}
	var targets []uint32
	for i, level := range from {
		for uint32(len(targets)) <= m.validLevel(level) {
			targets = append(targets, uint32(len(targets)))
		}
		targets[level] = m.validLevel(to[i])
	}
	m.permutations = append(m.permutations, targets)
	return Permutation{operator{m, m.numbered(opPermute, len(m.permutations)-1)}}
}

// Permute returns a with its variables renamed. It takes linear time if they keep their order.
func (a DD) Permute(p Permutation) DD {
	a.m.check("Permute", anyDiagram, a)
	op := a.m.opcodeOf("Permute", p.operator)
	return a.m.run(func() NodeID { return a.m.permute(op, a.m.permutations[op.index()], a.node) })
}

func (m *Manager) permute(op opcode, targets []uint32, a NodeID) NodeID {
	n := m.nodes[a]
	if int(n.level) >= len(targets) {
		return a
	}
	if e := m.entryFor(op, a, zero, zero); e.holds(op, a, zero, zero) {
		return e.result
	}
	low, high := m.permute(op, targets, n.low), m.permute(op, targets, n.high)
	return m.remember(op, a, zero, zero, m.choose(targets[n.level], low, high))
}
