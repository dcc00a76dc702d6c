package exact

import (
	"context"
	"encoding/binary"
	"fmt"
	"math/big"
	"slices"

	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/symbolic"
	"github.com/refract-mc/refract/internal/syntax"
)

// Estimates of the memory that a Space and an Engine on it take, in bytes.
const (
	bytesPerState    = 300
	bytesPerVariable = 12
	bytesPerEntry    = 100
)

// Fits reports whether a model of some size can be built within the limits.
func (l Limits) Fits(states, variables, entries float64) bool {
	return states*(bytesPerState+variables*bytesPerVariable)+entries*bytesPerEntry <= float64(l.Bytes) && entries < 1<<31
}

// search lists the states of a model, breadth first.
type search struct {
	*Space
	symbolic.Explicit
	model   *model.Model
	numbers map[string]uint32
	moves   map[moveKey]uint32
	arrival []struct{ from, move uint32 } // by state; an initial one comes from itself

	key     []byte
	weights []*big.Rat // of the row being listed
	slots   []uint32   // by state: its latest entry
}

// moveKey tells apart the choices that one event gives a state of an MDP.
type moveKey struct{ event, occurrence int }

func (b *search) run(ctx context.Context, bytes int64, progress func(string, ...any)) error {
	check := func(done int) error {
		if !(Limits{Bytes: bytes}).Fits(float64(len(b.States)), float64(len(b.model.Vars)), float64(len(b.Rows.Cols))) {
			return fmt.Errorf("%w: the model has more than %d states, which have to be listed", ErrTooCostly, len(b.States))
		}
		if progress != nil {
			progress("%d states explored", done)
		}
		return context.Cause(ctx)
	}
	for state, err := range b.explorer.Initial() {
		if err == nil && len(b.States)%1024 == 0 {
			err = check(0)
		}
		if err != nil {
			return err
		}
		b.Initial = append(b.Initial, int(b.number(state, uint32(len(b.States)), 0)))
	}
	if len(b.Initial) == 0 {
		return syntax.Errorf(b.model.Init.Pos, "the model has no initial state")
	}
	b.Rows.Choices, b.Rows.Starts = []uint32{0}, []uint32{0}
	for s := 0; s < len(b.States); s++ {
		if s%1024 == 0 {
			if err := check(s); err != nil {
				return err
			}
		}
		moves, err := b.explorer.Moves(b.States[s])
		if err != nil {
			return symbolic.WithPath(err, b.model, b.pathTo(uint32(s)))
		}
		b.list(uint32(s), moves)
	}
	return nil
}

// list adds the rows of a state. No successor repeats within one, since names cannot be added up.
func (b *search) list(state uint32, moves []explore.Move[*big.Rat]) {
	rows, occurrence := &b.Rows, 0
	for i, move := range moves {
		key := moveKey{move.Event, occurrence}
		id, known := b.moves[key]
		if !known {
			id = uint32(len(b.Actions))
			b.moves[key], b.Actions = id, append(b.Actions, move.Action)
		}
		start := rows.Starts[len(rows.Starts)-1]
		for _, branch := range move.Branches {
			t := b.number(branch.Next, state, id)
			if slot := b.slots[t]; slot >= start && int(slot) < len(rows.Cols) && rows.Cols[slot] == t {
				b.weights[slot-start] = new(big.Rat).Add(b.weights[slot-start], branch.Weight)
			} else {
				b.slots[t] = uint32(len(rows.Cols))
				rows.Cols, b.weights = append(rows.Cols, t), append(b.weights, branch.Weight)
			}
		}
		switch {
		case i+1 == len(moves) || moves[i+1].Event != move.Event:
			occurrence = 0
		case b.model.Kind.Nondeterministic():
			occurrence++
		default:
			continue
		}
		for _, weight := range b.weights {
			rows.Weights = append(rows.Weights, b.names.of(weight))
		}
		rows.Moves, rows.Starts, b.weights = append(rows.Moves, id), append(rows.Starts, uint32(len(rows.Cols))), b.weights[:0]
	}
	rows.Choices = append(rows.Choices, uint32(len(rows.Moves)))
}

// number returns the number of a state, which it adds if it is new.
func (b *search) number(state model.State, from, move uint32) uint32 {
	b.key = b.key[:0]
	for _, value := range state {
		b.key = binary.AppendVarint(b.key, value)
	}
	n, known := b.numbers[string(b.key)]
	if !known {
		n = uint32(len(b.States))
		b.numbers[string(b.key)] = n
		b.States, b.slots = append(b.States, slices.Clone(state)), append(b.slots, 0)
		b.arrival = append(b.arrival, struct{ from, move uint32 }{from, move})
	}
	return n
}

func (b *search) pathTo(s uint32) (path []symbolic.Step) {
	for ; b.arrival[s].from != s; s = b.arrival[s].from {
		path = append(path, symbolic.Step{State: b.States[s], Action: b.Actions[b.arrival[s].move]})
	}
	path = append(path, symbolic.Step{State: b.States[s]})
	slices.Reverse(path)
	return path
}
