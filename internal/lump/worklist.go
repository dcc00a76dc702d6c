package lump

import (
	"slices"

	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/pages"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/sparse"
)

// worklist takes rounds that follow the changes of labels backwards, and touch nothing else.
//
// A row that is touched has a new label in its fingerprint, and so differs from all that are not.
// The states of an MDP's block agreed before. So they are told apart by the fingerprints that they
// gain and lose, whatever the number of their other choices. A fingerprint is lost when the last row
// with it has changed, which is the counting of Paige and Tarjan.
type worklist struct {
	*refiner
	starts  []uint32 // the entries into the state t are sources[starts[t]:starts[t+1]]
	sources []source

	touched []uint32    // states
	marked  sparse.Bits // the rows that this round has touched

	// Only for an MDP:
	owners []uint32 // by row
	twins  rings    // by row: those of its state with the same fingerprint
	latest []uint32 // by state: its last visit, or none
	visits []visit

	buffers [][]choice // by worker
	keyTask func(worker, task int)
}

type source struct{ row, code uint32 }

// visit notes that a row of an MDP was touched.
type visit struct {
	before       uint64 // its fingerprint
	row, earlier uint32 // the visit before it to the same state, or none
}

// newWorklist transposes the rows of the open states. It returns nil if the budget rules that out.
func newWorklist(r *refiner) *worklist {
	if !r.spend(plan.TransposeSweeps * r.size(r.open)) {
		return nil
	}
	m := r.Shape
	w := &worklist{refiner: r, marked: sparse.NewBits(len(r.fingerprints)), buffers: make([][]choice, kernel.Workers())}
	w.keyTask = w.computeKeys // bound once, since there may be a round for each state
	w.starts = pages.Make[uint32](m.States() + 2)
	for _, s := range r.open {
		from, to := m.RowsOf(s)
		for _, t := range m.Cols[m.Rows[from]:m.Rows[to]] {
			w.starts[t+2]++
		}
	}
	w.sources = pages.Make[source](int(kernel.RunningTotals(w.starts)))
	if m.Choices != nil {
		w.owners, w.twins = pages.Make[uint32](len(r.fingerprints)), make(rings, len(r.fingerprints))
		w.latest = slices.Repeat([]uint32{none}, m.States())
	}
	for _, s := range r.open {
		for row, end := m.RowsOf(s); row < end; row++ {
			if w.owners != nil {
				w.owners[row] = s
			}
			for e := m.Rows[row]; e < m.Rows[row+1]; e++ {
				next := &w.starts[m.Cols[e]+1]
				w.sources[*next] = source{row, r.code(e)}
				*next++
			}
		}
	}
	return w
}

// round brings the fingerprints up to the labels, and splits the blocks of the states that this touches.
func (w *worklist) round() bool {
	work := 0
	if !w.linked {
		w.resume()
		work += len(w.open)
	}
	w.touched, w.visits = w.touched[:0], w.visits[:0]
	for _, c := range w.changes {
		b := w.blocks[c.block]
		for i, t := uint32(0), b.member; i < b.size; i, t = i+1, w.members[t].next {
			work += w.follow(t, c.by)
		}
	}
	if !w.spend(work + len(w.touched)) {
		return false
	}
	for _, v := range w.visits {
		w.marked.Remove(v.row)
	}
	if w.owners == nil {
		for _, s := range w.touched {
			w.marked.Remove(s)
		}
	}
	w.touched = slices.DeleteFunc(w.touched, w.isAlone)
	w.keys = resize(w.keys, len(w.touched))
	kernel.Tasks((len(w.touched)+stateGrain-1)/stateGrain, w.keyTask)
	return w.split(w.touched, w.keys)
}

// resume makes the lists that a sweep does not keep.
func (w *worklist) resume() {
	w.link(w.open)
	if w.owners == nil {
		return
	}
	kernel.For(len(w.open), stateGrain, func(lo, hi int) {
		var choices []choice
		for _, s := range w.open[lo:hi] {
			choices = w.choices(s, choices)
			w.linkTwins(choices)
		}
	})
}

func (w *worklist) linkTwins(sorted []choice) {
	for i, c := range sorted {
		twin := none
		if repeats(sorted, i) {
			twin = sorted[i-1].row
		}
		w.twins.insert(c.row, twin)
	}
}

// follow adds the change of a state's label to the rows that depend on it, and returns the work.
func (w *worklist) follow(state uint32, by uint64) int {
	sources := w.sources[w.starts[state]:w.starts[state+1]]
	for _, s := range sources {
		if weight := w.Weights[s.code]; weight != 0 {
			w.touch(s.row, w.Field.Mul(weight, by))
		}
	}
	if w.Leaving == nil {
		return 1 + len(sources)
	}
	from, to := w.Shape.RowsOf(state)
	for row := from; row < to; row++ {
		w.touch(row, w.Field.Sub(0, w.Field.Mul(w.Leaving[row], by)))
	}
	return 1 + len(sources) + int(to-from)
}

func (w *worklist) touch(row uint32, by uint64) {
	if !w.marked.Has(row) {
		w.marked.Add(row)
		if w.owners == nil {
			w.touched = append(w.touched, row)
		} else {
			s := w.owners[row]
			if w.latest[s] == none {
				w.touched = append(w.touched, s)
			}
			w.visits = append(w.visits, visit{w.fingerprints[row], row, w.latest[s]})
			w.latest[s] = uint32(len(w.visits) - 1)
		}
	}
	w.fingerprints[row] = w.Field.Add(w.fingerprints[row], w.scaled(row, by))
}

// computeKeys handles one chunk of the touched states. The latest visit of a state that
// is alone is never reset, which keeps it from being touched again.
func (w *worklist) computeKeys(worker, task int) {
	choices := w.buffers[worker]
	for i := task * stateGrain; i < min((task+1)*stateGrain, len(w.touched)); i++ {
		s := w.touched[i]
		if w.owners == nil {
			w.keys[i] = w.fingerprints[s]
			continue
		}
		choices = choices[:0]
		key := w.Field.One() // the polynomial whose roots are the fingerprints lost and gained
		for at := w.latest[s]; at != none; at = w.visits[at].earlier {
			v := w.visits[at]
			choices = append(choices, choice{w.fingerprints[v.row], v.row})
			if w.twins.remove(v.row) == none {
				key = w.withRoot(key, v.before)
			}
		}
		sortChoices(choices)
		w.linkTwins(choices)
		for j, c := range choices {
			if !repeats(choices, j) {
				key = w.withRoot(key, c.fingerprint)
			}
		}
		w.keys[i], w.latest[s] = key, none
	}
	w.buffers[worker] = choices
}
