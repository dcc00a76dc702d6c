package lump

// none is the number of no state, row or class.
const none = ^uint32(0)

// rings holds disjoint sets of numbers as circular, doubly linked lists.
type rings []struct{ previous, next uint32 }

// insert puts x into the ring of a member, or into one of its own if that is none.
func (r rings) insert(x, member uint32) {
	if member == none {
		r[x].previous, r[x].next = x, x
		return
	}
	last := r[member].previous
	r[x].previous, r[x].next = last, member
	r[last].next, r[member].previous = x, x
}

// remove takes x out of its ring, and returns a member that is left, or none.
func (r rings) remove(x uint32) uint32 {
	previous, next := r[x].previous, r[x].next
	if next == x {
		return none
	}
	r[previous].next, r[next].previous = next, previous
	return next
}
