package symbolic

import (
	"math"
	"slices"

	"github.com/refract-mc/refract/dd"
)

// overlay walks several diagrams at once, and sorts states into classes by their values in all.
// Its nodes are private and numbered children first, so that later passes are plain loops.
type overlay struct {
	manager *dd.Manager
	field   *field
	nodes   []overlayNode // node 0 stands for the states that are in no class

	// classify numbers the class of a tuple of terminals.
	classify func(terminals []dd.NodeID) int
	fixed    int  // how many diagrams lead a tuple; the rest are a bag, in which zeros do not count
	distinct bool // the rest are a set

	stack  []dd.NodeID // the tuples under way
	tuples []dd.NodeID // the finished ones, each after its length
	slots  []overlaySlot
	filled int
}

// overlayNode tests a level, or is a leaf with a class in low.
type overlayNode struct {
	level     int32
	low, high int32
}

type overlaySlot struct {
	hash   uint32
	result int32
	tuple  int // where it starts in tuples; 0 in an empty slot
}

// walk overlays some diagrams where the first is not zero and one of the bag is not, and returns the root.
func (o *overlay) walk(roots []dd.NodeID) int32 {
	o.nodes, o.tuples, o.filled = append(o.nodes[:0], overlayNode{}), o.tuples[:0], 0
	o.slots = make([]overlaySlot, 64)
	o.stack = append(o.stack[:0], roots...)
	return o.visit(0)
}

// visit handles the tuple on top of the stack, and pops it.
func (o *overlay) visit(start int) int32 {
	result := o.resolve(o.normalise(start))
	o.stack = o.stack[:start]
	return result
}

func (o *overlay) normalise(start int) []dd.NodeID {
	bag, n := o.stack[start+o.fixed:], 0
	for _, id := range bag {
		if id != dd.ZeroNode {
			bag[n] = id
			n++
		}
	}
	slices.Sort(bag[:n])
	if o.distinct {
		n = len(slices.Compact(bag[:n]))
	}
	o.stack = o.stack[:start+o.fixed+n]
	return o.stack[start:]
}

func (o *overlay) resolve(tuple []dd.NodeID) int32 {
	if tuple[0] == dd.ZeroNode || len(tuple) == o.fixed {
		return 0
	}
	m := o.manager
	hash, top := uint64(0), dd.TerminalLevel
	for _, id := range tuple {
		hash = (hash ^ uint64(id)) * 0x9E3779B97F4A7C15
		hash ^= hash >> 32
	}
	if slot := o.find(uint32(hash), tuple); slot.tuple != 0 {
		return slot.result
	}
	m.Charge(int64(1 + len(tuple)/4))
	for _, id := range tuple {
		top = min(top, m.Level(id))
	}
	node := overlayNode{level: int32(top)}
	if top == dd.TerminalLevel {
		node.low = int32(o.classify(tuple))
	} else {
		start := len(o.stack)
		o.stack = slices.Grow(o.stack, 2*len(tuple))[:start+2*len(tuple)]
		highs, lows := o.stack[start:start+len(tuple)], o.stack[start+len(tuple):]
		for i, id := range tuple {
			lows[i], highs[i] = m.Cofactors(id, top)
		}
		node.low = o.visit(start + len(tuple))
		node.high = o.visit(start)
	}
	result := node.low
	if top == dd.TerminalLevel || node.low != node.high {
		result = int32(len(o.nodes))
		o.nodes = append(o.nodes, node)
	}
	o.insert(uint32(hash), tuple, result)
	return result
}

// find returns a tuple's slot, or the empty one where it belongs.
func (o *overlay) find(hash uint32, tuple []dd.NodeID) *overlaySlot {
	mask := uint32(len(o.slots) - 1)
	for i := hash & mask; ; i = (i + 1) & mask {
		slot := &o.slots[i]
		if slot.tuple == 0 || slot.hash == hash && slices.Equal(tuple, o.tuples[slot.tuple:][:o.tuples[slot.tuple-1]]) {
			return slot
		}
	}
}

func (o *overlay) insert(hash uint32, tuple []dd.NodeID, result int32) {
	if o.filled++; 2*o.filled > len(o.slots) {
		old := o.slots
		o.slots = make([]overlaySlot, 4*len(old))
		for _, slot := range old {
			if slot.tuple != 0 {
				*o.find(slot.hash, nil) = slot
			}
		}
	}
	o.tuples = append(o.tuples, dd.NodeID(len(tuple)))
	*o.find(hash, nil) = overlaySlot{hash, result, len(o.tuples)}
	o.tuples = append(o.tuples, tuple...)
}

// share is the fraction of all assignments that lie in a set: exactly, and by size.
type share struct {
	exact element
	size  float64
}

func (f *field) addShares(a, b share) share { return share{f.Add(a.exact, b.exact), a.size + b.size} }

func (f *field) subShares(a, b share) share { return share{f.Sub(a.exact, b.exact), a.size - b.size} }

// shares measures the classes.
func (o *overlay) shares(root int32, classes int) []share {
	byClass, byNode := make([]share, classes), make([]share, len(o.nodes))
	f := o.field
	byNode[root] = share{f.One(), math.MaxFloat64 / 2}
	for i := root; i > 0; i-- {
		n, own := o.nodes[i], byNode[i]
		if n.level == dd.TerminalLevel {
			byClass[n.low] = f.addShares(byClass[n.low], own)
			continue
		}
		half := share{f.Half(own.exact), own.size / 2}
		byNode[n.low], byNode[n.high] = f.addShares(byNode[n.low], half), f.addShares(byNode[n.high], half)
	}
	return byClass
}

// diagram returns the function that gives each class a value, and is zero elsewhere.
func (o *overlay) diagram(root int32, values []element) dd.DD {
	return o.manager.Build(func(b dd.Builder) dd.NodeID {
		built := make([]dd.NodeID, len(o.nodes))
		for i := 1; i < len(built); i++ {
			if n := o.nodes[i]; n.level == dd.TerminalLevel {
				built[i] = b.Constant(terminalOf(values[n.low]))
			} else {
				built[i] = b.Node(int(n.level), built[n.low], built[n.high])
			}
		}
		return built[root]
	})
}
