package solve

import (
	"context"
	"math"
	"slices"
)

// Elimination solves a chain by removing one state after the other, in the manner of Grassmann,
// Taksar and Heyman: a self-loop is dropped, and a row is divided by the sum of what leaves it.
// Nothing is subtracted, so each entry keeps its relative accuracy however stiff the chain is.
//
// Beside the states there are three columns: Exit, the weight that leaves the chain;
// Reward, what is earned in proportion to the weights; and Time, likewise.
type Elimination[T any] struct {
	// Record, if not nil, is told how Reduce and Values turn rewards x into values: add
	// factor*x[from] to x[to] or, if these are the same, divide it by factor.
	Record func(to, from int32, factor T)

	field Field[T]
	rows  []eliminationRow[T]
	queue *pivots
	order []int32 // the states removed so far

	place   []int32 // of each column in the row being set or removed; otherwise 0
	targets []int32
	work    int64
	updates int // how often a row has been changed
	entries int
}

type eliminationRow[T any] struct {
	cols    []int32
	weights []T
	preds   []int32 // may hold removed states
	indeg   int32
	removed bool
}

// maxEliminationEntries limits the fill-in, and so the memory, of an elimination.
const maxEliminationEntries = 1 << 26

// NewElimination returns a chain without transitions.
func NewElimination[T any](field Field[T], states int) *Elimination[T] {
	return &Elimination[T]{field: field, rows: make([]eliminationRow[T], states), place: make([]int32, states+3)}
}

// Exit returns the column for weight that leaves the chain.
func (e *Elimination[T]) Exit() int32 { return int32(len(e.rows)) }

// Reward returns the column for rewards.
func (e *Elimination[T]) Reward() int32 { return e.Exit() + 1 }

// Time returns the column for time.
func (e *Elimination[T]) Time() int32 { return e.Exit() + 2 }

// SetRow gives a state its non-zero entries. Columns may repeat, and may include the state itself.
func (e *Elimination[T]) SetRow(state int32, cols []int32, weights []T) {
	row := &e.rows[state]
	row.cols, row.weights = make([]int32, 0, len(cols)+1), make([]T, 0, len(cols)+1)
	for i, col := range cols {
		if col != state {
			if e.place[col] == 0 {
				e.place[col] = e.extend(state, col) + 1
			}
			at := e.place[col] - 1
			row.weights[at] = e.field.Add(row.weights[at], weights[i])
		}
	}
	for _, col := range row.cols {
		e.place[col] = 0
	}
	e.updates += 4 + len(cols)/2 // for the error in the weights, and in adding them up
}

// extend adds a column to a row, and returns its position.
func (e *Elimination[T]) extend(state, col int32) int32 {
	row := &e.rows[state]
	row.cols, row.weights = append(row.cols, col), append(row.weights, e.field.Zero())
	e.entries++
	if col < e.Exit() {
		e.rows[col].preds = append(e.rows[col].preds, state)
		e.rows[col].indeg++
	}
	return int32(len(row.cols) - 1)
}

// cost is the number of entries that removing a state touches.
func (e *Elimination[T]) cost(state int32) int64 {
	return int64(e.rows[state].indeg) * int64(len(e.rows[state].cols))
}

// Hopeless reports whether the elimination has outgrown its memory.
func (e *Elimination[T]) Hopeless() bool { return e.entries > maxEliminationEntries }

// Reduce removes states, cheapest first, until one is left, and reports whether it got there.
// It pauses once its total work exceeds the budget, and can be called again with a larger one.
func (e *Elimination[T]) Reduce(ctx context.Context, budget int64) bool {
	if e.queue == nil {
		e.queue = newPivots(len(e.rows), e.cost)
	}
	for len(e.queue.heap) > 1 {
		if e.work > budget || e.Hopeless() || len(e.order)%64 == 63 && ctx.Err() != nil {
			return false
		}
		// A cost that has risen is brought up to date only at the front of the queue.
		top := e.queue.heap[0]
		if cost := e.cost(top.state); cost > top.cost {
			e.queue.raiseFirst(cost)
		} else {
			e.queue.dropFirst()
			e.remove(top.state)
		}
		e.work += 16
	}
	return true
}

// normalise divides a row by the weight that leaves its state.
func (e *Elimination[T]) normalise(row *eliminationRow[T]) (total T) {
	moving := len(row.cols)
	for i := moving - 1; i >= 0; i-- {
		if row.cols[i] > e.Exit() {
			moving--
			row.cols[i], row.cols[moving] = row.cols[moving], row.cols[i]
			row.weights[i], row.weights[moving] = row.weights[moving], row.weights[i]
		}
	}
	total = e.field.Sum(row.weights[:moving])
	for i, w := range row.weights {
		row.weights[i] = e.field.Div(w, total)
	}
	return total
}

func (e *Elimination[T]) record(to, from int32, factor T) {
	if e.Record != nil {
		e.Record(to, from, factor)
	}
}

func (e *Elimination[T]) remove(state int32) {
	gone := &e.rows[state]
	gone.removed = true
	e.order = append(e.order, state)
	e.record(state, state, e.normalise(gone))
	for _, col := range gone.cols {
		if col < e.Exit() {
			e.rows[col].indeg--
		}
	}
	// Columns that the removed row lacks share the place 0.
	for i, col := range gone.cols {
		e.place[col] = int32(i + 2)
	}
	e.place[state] = 1
	e.targets = slices.Grow(e.targets[:0], len(gone.cols)+2)[:len(gone.cols)+2]
	for _, pred := range gone.preds {
		row := &e.rows[pred]
		if row.removed {
			continue
		}
		spent := e.aim(pred, gone.cols)
		e.record(pred, state, row.weights[spent])
		e.field.AddScaled(row.weights, e.targets[2:], row.weights[spent], gone.weights)
		last := len(row.cols) - 1
		row.cols[spent], row.weights[spent] = row.cols[last], row.weights[last]
		row.cols, row.weights = row.cols[:last], row.weights[:last]
		e.work += int64(last + len(gone.cols) + 8)
		e.updates++
		e.queue.lower(pred, e.cost(pred))
	}
	e.place[state] = 0
	for _, col := range gone.cols {
		if e.place[col] = 0; col < e.Exit() {
			e.queue.lower(col, e.cost(col))
		}
	}
	gone.preds = nil
}

// aim sets the targets to where a row has the columns of the state being removed, adding those that it
// lacks. It returns the position of the entry for that state, which is spent and collects the new self-loop.
func (e *Elimination[T]) aim(pred int32, cols []int32) (spent int32) {
	targets, place, row := e.targets, e.place, e.rows[pred].cols
	for i, col := range row {
		targets[place[col]] = int32(i)
	}
	spent = targets[1]
	// A target left over from another row does not point at its column.
	targets = targets[2:][:len(cols)]
	for i, col := range cols {
		if at := targets[i]; int(at) < len(row) && row[at] == col {
			continue
		} else if col == pred {
			targets[i] = spent
		} else {
			targets[i] = e.extend(pred, col)
		}
	}
	return spent
}

// Values returns the expected reward until the exit, from each state, once Reduce has succeeded.
// Every state must be able to reach the exit.
func (e *Elimination[T]) Values() []T {
	e.remove(e.queue.heap[0].state)
	return e.substitute(e.Reward())
}

// Times returns the expected time until the exit, from each state, once Values has been called.
func (e *Elimination[T]) Times() []T { return e.substitute(e.Time()) }

func (e *Elimination[T]) substitute(earned int32) []T {
	values := make([]T, len(e.rows))
	var terms []T
	for i := len(e.order) - 1; i >= 0; i-- {
		row := &e.rows[e.order[i]]
		terms = terms[:0]
		for j, col := range row.cols {
			if col < e.Exit() {
				if earned == e.Reward() {
					e.record(e.order[i], col, row.weights[j])
				}
				terms = append(terms, e.field.Mul(row.weights[j], values[col]))
			} else if col == earned {
				terms = append(terms, row.weights[j])
			}
		}
		values[e.order[i]] = e.field.Sum(terms)
	}
	return values
}

// Gain returns the long-run reward per unit of time in an irreducible chain, once Reduce has
// succeeded: the ratio of the two over one return to the last state.
func (e *Elimination[T]) Gain() T {
	row := &e.rows[e.queue.heap[0].state]
	reward, time := e.field.Zero(), e.field.Zero()
	for i, col := range row.cols {
		if col == e.Reward() {
			reward = row.weights[i]
		} else {
			time = row.weights[i]
		}
	}
	return e.field.Div(reward, time)
}

// Rounding bounds the relative error of the results, if no reward is negative. By the matrix-tree
// theorem, each is a ratio of sums of products with one factor from each row. So an error in the
// entries of one row changes it by at most twice as much (O'Cinneide, 1993).
func (e *Elimination[T]) Rounding() float64 {
	return math.Expm1(float64(e.updates+len(e.rows)) * 12 * Ulp)
}
