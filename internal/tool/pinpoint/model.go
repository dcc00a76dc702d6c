package pinpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/refract-mc/refract/internal/check"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/numfmt"
	"github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/internal/syntax"
	"github.com/refract-mc/refract/noise"
)

// MinTolerance leaves the solver an accuracy that it can still prove in floating point.
const MinTolerance = 1e-9

// solverShares are the accuracies to try, as shares of the tolerance. A stiff model may not allow the first.
var solverShares = [...]float64{1e-3, 1e-2, 1e-1}

// Model is the Subject that checks a model in this process.
//
// Its reference computes every site in plain floating point, constants too, which refract
// otherwise folds in rationals. Noise at no site then gives exactly the reference, and an
// unstable constant is found although refract's own answer may not suffer from it.
type Model struct {
	problem   Problem
	backend   noise.Backend
	seed      uint64
	tolerance float64
	shares    []float64 // from the first of solverShares that the reference could be proved to

	sites      []noise.Site
	operations []*syntax.Expr // of the sites
	reference  []*check.Result
	deviations sync.Map // runKey -> deviation
}

type runKey struct {
	set setKey
	run int
}

// NewModel makes the reference run. A run deviates if a result is off by more than the relative tolerance.
func NewModel(ctx context.Context, p Problem, backend noise.Backend, seed uint64, tolerance float64) (*Model, error) {
	m := &Model{problem: p, backend: backend, seed: seed, tolerance: tolerance, shares: solverShares[:]}
	if _, _, err := p.resolve(nil); err != nil {
		return nil, err
	}
	seen := map[*syntax.Expr]bool{}
	list := func(operation *syntax.Expr, _ model.Op) *model.Perturbation {
		seen[operation] = true
		return nil
	}
	var err error
	if m.reference, m.shares, err = m.evaluate(ctx, list, false); err != nil {
		return nil, fmt.Errorf("without noise, in plain floating point: %w", err)
	}
	again, _, err := m.evaluate(ctx, list, false)
	if err != nil {
		return nil, err
	}
	if d := compare(m.reference, again); d.least > 0 {
		return nil, fmt.Errorf("the reference disagrees with itself: %s", m.describe(d))
	}

	file := func(e *syntax.Expr) int {
		return slices.Index([]*syntax.Source{p.Model.Source, p.Properties.Source}, e.Pos.Source)
	}
	m.operations = slices.SortedFunc(maps.Keys(seen), func(a, b *syntax.Expr) int {
		return cmp.Or(cmp.Compare(file(a), file(b)), cmp.Compare(a.Pos.Offset, b.Pos.Offset))
	})
	for _, operation := range m.operations {
		m.sites = append(m.sites, siteOf(operation))
	}
	return m, nil
}

// evaluate also returns the shares from the one that it could prove.
// It does not check the sums of noisy probabilities, which miss 1 at a low precision.
func (m *Model) evaluate(ctx context.Context, n model.Noise, noisy bool) (results []*check.Result, shares []float64, err error) {
	resolved, properties, err := m.problem.resolve(n)
	if err != nil {
		return nil, nil, err
	}
	for shares = m.shares; len(shares) > 0; shares = shares[1:] {
		results, err = m.problem.answer(ctx, resolved, properties, space.Options{Epsilon: m.tolerance * shares[0], NoProbChecks: noisy})
		if _, unproved := errors.AsType[*check.UnprovedError](err); !unproved || ctx.Err() != nil {
			return results, shares, err
		}
	}
	return nil, nil, fmt.Errorf("the solver must reach a tenth of the tolerance, but %w", err)
}

// Sites returns the operations, in the order of the text.
func (m *Model) Sites() []noise.Site { return m.sites }

// Position returns where a site is written.
func (m *Model) Position(s noise.Site) syntax.Pos { return m.operations[slices.Index(m.sites, s)].Pos }

// Reference returns a line for each property with its result.
func (m *Model) Reference() []string {
	var lines []string
	for i, result := range m.reference {
		lines = append(lines, m.property(i).String()+" is "+spell(result))
	}
	return lines
}

func (m *Model) property(i int) *syntax.Property {
	return m.problem.Properties.Properties[m.problem.Selected[i]]
}

// Trial goes by the gap between the proved intervals, so the solver's error is never blamed on a site.
func (m *Model) Trial(ctx context.Context, s Set, run int) (bool, error) {
	d, err := m.measure(ctx, s, run)
	return d.least > m.tolerance, err
}

func (m *Model) measure(ctx context.Context, s Set, run int) (deviation, error) {
	key := runKey{s.key(), run}
	if d, known := m.deviations.Load(key); known {
		return d.(deviation), nil
	}
	keys := make(map[*syntax.Expr]uint64, len(s))
	for _, i := range s {
		keys[m.operations[i]] = noise.Mix(m.seed, uint64(run), uint64(i))
	}
	results, _, err := m.evaluate(ctx, func(operation *syntax.Expr, op model.Op) *model.Perturbation {
		if key, noisy := keys[operation]; noisy {
			return perturbation(m.backend, key, op)
		}
		return nil
	}, true)
	var d deviation
	if fault, ok := errors.AsType[*syntax.Error](err); ok && ctx.Err() == nil {
		d = deviation{least: math.Inf(1), most: math.Inf(1), fault: fault}
	} else if err != nil {
		return d, err
	} else {
		d = compare(m.reference, results)
	}
	m.deviations.Store(key, d)
	return d, nil
}

// Describe gives the digits that the worst run loses or, if none deviates, the digits that all keep.
func (m *Model) Describe(ctx context.Context, s Set, runs int) (string, error) {
	var worst deviation
	most := m.tolerance * m.shares[0]
	for run := range runs {
		d, err := m.measure(ctx, s, run)
		if err != nil {
			return "", err
		}
		if most = max(most, d.most); d.least > worst.least {
			worst = d
		}
	}
	if worst.least > m.tolerance {
		return m.describe(worst), nil
	}
	return fmt.Sprintf("the results keep at least %.0f digits", max(math.Floor(1e-9-math.Log10(most)), 0)), nil
}

func (m *Model) describe(d deviation) string {
	if d.fault != nil {
		return fmt.Sprintf("all digits lost: the model becomes invalid (%v)", d.fault)
	}
	name := m.property(d.property).String()
	if given := m.property(d.property).Name; given != "" {
		name = `"` + given + `"`
	}
	change := fmt.Sprintf("%s goes from %s to %s", name, spell(m.reference[d.property]), spell(d.result))
	if d.least >= 1 {
		return "all digits lost: " + change
	}
	digits := float64(m.backend.Precision) * math.Log10(2)
	return fmt.Sprintf("%.1f of %.1f digits lost: %s", max(digits+math.Log10(d.least), 0), digits, change)
}

func spell(r *check.Result) string {
	switch {
	case r.Upper != nil:
		return "[" + numfmt.Double(r.Value.Float) + "," + numfmt.Double(r.Upper.Float) + "]"
	case r.Value.Type == model.Bool:
		return fmt.Sprint(r.Value.Float != 0)
	}
	return numfmt.Double(r.Value.Float)
}
