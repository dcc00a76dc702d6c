package solve

type pivot struct {
	cost  int64
	state int32
}

func (p pivot) before(other pivot) bool {
	return p.cost < other.cost || p.cost == other.cost && p.state < other.state
}

// pivots is a heap of the states that an elimination has left, cheapest first.
type pivots struct {
	heap  []pivot
	index []int32 // of each state in the heap
}

func newPivots(states int, cost func(state int32) int64) *pivots {
	p := &pivots{make([]pivot, states), make([]int32, states)}
	for s := range int32(states) {
		p.rise(s, pivot{cost(s), s})
	}
	return p
}

func (p *pivots) put(at int32, entry pivot) { p.heap[at], p.index[entry.state] = entry, at }

// rise puts an entry at a free place, or as far above it as it belongs.
func (p *pivots) rise(at int32, entry pivot) {
	for ; at > 0 && entry.before(p.heap[(at-1)/2]); at = (at - 1) / 2 {
		p.put(at, p.heap[(at-1)/2])
	}
	p.put(at, entry)
}

// replaceFirst overwrites the first entry, and restores the order.
func (p *pivots) replaceFirst(entry pivot) {
	at := 0
	for child := 1; child < len(p.heap); child = 2*at + 1 {
		if child+1 < len(p.heap) && p.heap[child+1].before(p.heap[child]) {
			child++
		}
		p.put(int32(at), p.heap[child])
		at = child
	}
	p.rise(int32(at), entry)
}

func (p *pivots) raiseFirst(cost int64) { p.replaceFirst(pivot{cost, p.heap[0].state}) }

// dropFirst removes the first of at least two entries.
func (p *pivots) dropFirst() {
	last := p.heap[len(p.heap)-1]
	p.heap = p.heap[:len(p.heap)-1]
	p.replaceFirst(last)
}

// lower gives a state in the heap a new cost, if that is less than its old one.
func (p *pivots) lower(state int32, cost int64) {
	if at := p.index[state]; cost < p.heap[at].cost {
		p.rise(at, pivot{cost, state})
	}
}
