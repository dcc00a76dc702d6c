package sparse

// A relay is a state that earns nothing, and leads to one target whatever is chosen, perhaps by
// way of other relays. It has its target's value, and needs no equation. In a protocol,
// most states are relays: a clock ticks, or independent steps happen in either order.
type relay struct{ state, target uint32 }

// bypass divides a component, in the order of Components, into its relays and the other states.
func (b *builder) bypass(members []uint32) (kept []uint32, relays []relay) {
	kept = make([]uint32, 0, len(members))
	// Meanwhile, local holds the target of each state seen, which is itself unless it is a relay.
	for i, s := range members {
		if i%warmBatch == 0 {
			warm(b.Matrix, members[i:], b.local)
		}
		if target := b.target(s); target != outside {
			b.local[s], relays = target, append(relays, relay{s, target})
		} else {
			b.local[s], kept = s, append(kept, s)
		}
	}
	return kept, relays
}

// target returns the state to which a relay leads, or outside for any other state.
func (b *builder) target(s uint32) uint32 {
	target := uint32(outside)
	if b.classes != nil && b.classes[s] != 0 {
		return outside
	}
	for r, end := b.RowsOf(s); r < end; r++ {
		if !b.live.Has(r) {
			continue
		}
		if b.rewards != nil && (*b.rewards)[r] != 0 {
			return outside
		}
		for _, t := range b.Successors(r) {
			next := b.local[t]
			if next == outside || target != outside && next != target {
				return outside
			}
			target = next
		}
	}
	return target
}

// follow gives each relay the local number of its target.
func (b *builder) follow(relays []relay) {
	for _, r := range relays {
		b.local[r.state] = b.local[r.target]
	}
}
