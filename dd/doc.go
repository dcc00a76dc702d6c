// Package dd implements multi-terminal binary decision diagrams: canonical, shared graphs for
// functions from Boolean variables to float64. A diagram whose values are 0 and 1 is a set.
//
// # Variables and values
//
// A variable is its level: smaller levels lie nearer the root, and a level exists once it is used.
// Terminals are compared bit for bit, except that there is one zero and one NaN. Zero times
// anything is zero, so a set masks any diagram.
//
// # Ownership
//
// Operations borrow their arguments. Each result belongs to the innermost open [Scope], or to the
// caller, who must Deref it, if no scope is open:
//
//	s := m.Scope()
//	defer s.Close()
//	return s.Keep(a.And(b).Or(c))
//
// [DD.Ref] adds a reference that no scope releases, and [DD.Deref] drops it. [Manager.CheckLeaks]
// reports what remains. With [Options.Debug] each handle has an ID, a misuse is reported at the
// faulty call, and a leak names the line that made it.
//
// # Aborts
//
// Operations return no errors. Running out of memory, a cancelled context, an exhausted work budget
// and a misuse all unwind to the innermost [Manager.Try], and panic if there is none.
//
// # Relations
//
// State bit i has the row level 2i and the column level 2i+1. Sets and vectors use row levels. A
// [Relation] mentions only the bits that it reads or writes; see [DD.Image], [DD.Multiply] and
// [Manager.Saturate].
//
// # Design
//
// Nodes live in one pointer-free slice, found through an open-addressed table. Results are
// remembered in a direct-mapped, lossy cache. Only handles are counted: the recursions count
// nothing, and the tables grow under them. Garbage is marked and swept at safe points, which are
// the start of an operation and each step of saturation. Nothing depends on time or addresses, so
// node numbers, handle IDs and work counts repeat from run to run.
//
// A Manager serves one goroutine, but see [NodeID] for concurrent reading.
package dd
