package hybrid

import (
	"cmp"
	"context"
	"slices"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/symbolic"
	"github.com/refract-mc/refract/mtbdd"
)

// Diagonals are long if the variables that vary fastest have many values. The order that suits the
// diagrams may end with flags instead, so a long evolution tries one that ends with the counters.
const counterValues = 8

// withLongDiagonals returns a machine for c's system whose steps are quicker, or else c.
func withLongDiagonals(ctx context.Context, c *machine) mtbdd.Machine[[]float64] {
	if steps := c.Time * cmp.Or(c.rate, 1); steps < plan.RenumberingSteps || steps*float64(c.n) < plan.RenumberingWork {
		return c
	}
	m := c.Source.Manager
	var other *machine
	var r renaming
	// A trial that runs out of work or of memory is lost. A cancellation shows again at the next step.
	_ = m.Try(ctx, int64(c.n)+20_000, func() {
		if bits := countersLast(c.Source, c.System.States); !slices.IsSorted(bits) {
			r = newRenaming(m, bits)
			other, _ = build(ctx, r.system(c.System))
		}
	})
	if other == nil || 4*other.cost() > 3*c.cost() {
		return c
	}
	return renamedMachine{other, r}
}

// countersLast returns the state bits, with those of the variables that have most values at the end.
func countersLast(sys *symbolic.System, states dd.DD) []int {
	bits, levels := make([]int, sys.Bits), map[int][]int{}
	variable := func(bit int) int {
		v, _ := sys.Digit(bit)
		return v
	}
	for bit := range bits {
		bits[bit], levels[variable(bit)] = bit, append(levels[variable(bit)], 2*bit)
	}
	values := map[int]int64{}
	for _, bit := range bits {
		if own := levels[variable(bit)]; own[0] == 2*bit && 1<<min(len(own), 32) >= counterValues {
			cube := sys.Manager.Cube(own...)
			if count := states.Exists(sys.Rows.Exists(cube)).Count(cube).Int64(); count >= counterValues {
				values[variable(bit)] = count
			}
		}
	}
	slices.SortStableFunc(bits, func(a, b int) int { return cmp.Compare(values[variable(a)], values[variable(b)]) })
	return bits
}

// cost estimates the time of a step.
func (c *machine) cost() int {
	total := c.n * entryCost / 2
	for _, l := range c.layers {
		for _, cell := range l.cells {
			total += cell.inner.cost()
			for _, p := range cell.outer {
				total += p.cost()
			}
		}
	}
	return total
}

// A renaming takes diagrams to another order of the state bits, and back.
type renaming struct{ to, back dd.Permutation }

func newRenaming(m *dd.Manager, bits []int) renaming {
	var before, after []int
	for place, bit := range bits {
		before, after = append(before, 2*bit, 2*bit+1), append(after, 2*place, 2*place+1)
	}
	return renaming{m.Permutation(before, after), m.Permutation(after, before)}
}

func (r renaming) all(fs []dd.DD) []dd.DD {
	renamed := make([]dd.DD, len(fs))
	for i, f := range fs {
		renamed[i] = f.Permute(r.to)
	}
	return renamed
}

// system renames what a machine reads of a System.
func (r renaming) system(s *mtbdd.System) *mtbdd.System {
	own := *s
	own.Source = &symbolic.System{Manager: s.Source.Manager, Bits: s.Source.Bits, Rows: s.Source.Rows}
	for _, move := range s.Source.Moves {
		own.Source.Moves = append(own.Source.Moves, symbolic.Move{
			Weights: move.Weights.Permute(r.to), Relation: dd.Relation{Writes: move.Relation.Writes.Permute(r.to)},
		})
	}
	own.States, own.Groups, own.Focus, own.Layers = s.States.Permute(r.to), s.Groups.Permute(r.to), s.Focus.Permute(r.to), nil
	for _, l := range s.Layers {
		own.Layers = append(own.Layers, mtbdd.Layer{States: l.States.Permute(r.to), Active: r.all(l.Active), Bare: l.Bare.Permute(r.to)})
	}
	return &own
}

// renamedMachine hides that a machine works on a renamed system.
type renamedMachine struct {
	*machine
	renaming
}

func (c renamedMachine) States(f dd.DD) []float64        { return c.machine.States(f.Permute(c.to)) }
func (c renamedMachine) Rows(layers []dd.DD) []float64   { return c.machine.Rows(c.all(layers)) }
func (c renamedMachine) Scaled(layers []dd.DD) []float64 { return c.machine.Scaled(c.all(layers)) }

func (c renamedMachine) Save(x []float64) mtbdd.Patch {
	return renamedPatch{c.machine.Save(x), c.renaming}
}

func (c renamedMachine) Restore(x []float64, from mtbdd.Patch, states dd.DD) {
	c.machine.Restore(x, renamedPatch{from, renaming{c.back, c.to}}, states.Permute(c.to))
}

type renamedPatch struct {
	mtbdd.Patch
	renaming
}

func (p renamedPatch) Diagram(states dd.DD) dd.DD {
	scope := states.Manager().Scope()
	defer scope.Close()
	return scope.Keep(p.Patch.Diagram(states.Permute(p.to)).Permute(p.back))
}
