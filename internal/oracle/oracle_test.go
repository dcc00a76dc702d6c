package oracle

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/check"
	"github.com/refract-mc/refract/internal/exact"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/model/modeltest"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first model")
	cases     = flag.Int("cases", 400, "how many properties to check")
	duration  = flag.Duration("duration", 0, "if not zero, check properties for so long instead")
	patience  = flag.Duration("patience", 5*time.Minute, "when to report a check as endless, and go on")
)

const (
	propertiesPerModel = 10
	memory             = 4 << 30
)

// tally counts what has been compared.
type tally struct{ Models, Cases, Forced, Runs, Undecided int }

func TestBoundsHoldTheExactValue(t *testing.T) {
	var count tally
	start := time.Now()
	for seed := *firstSeed; *duration == 0 && count.Cases < *cases || time.Since(start) < *duration; seed++ {
		newTrial(t, seed, New(seed), &count).run()
		if count.Models++; count.Models%200 == 0 {
			t.Logf("up to seed %d: %+v", seed, count)
		}
	}
	t.Logf("%+v", count)
}

// trial checks the properties of one model.
type trial struct {
	*testing.T
	*Generator
	*tally
	seed   uint64
	random *rand.Rand
	fair   bool
}

// claim is a property with the least and the greatest value that it reports; nil is infinity.
type claim struct {
	text      string
	low, high *big.Rat
	rounded   bool // the values are not rational, so exact arithmetic cannot help with them
}

func newTrial(t *testing.T, seed uint64, g *Generator, count *tally) *trial {
	r := &trial{T: t, Generator: g, tally: count, seed: seed, random: rand.New(rand.NewPCG(seed, 1))}
	r.fair = r.Kind == model.MDP && r.random.IntN(12) == 0
	return r
}

func (r *trial) fail(property, how, format string, args ...any) {
	r.Errorf("seed %d: %s: %s\n%s\n%s", r.seed, property, fmt.Sprintf(format, args...), how, r.Model)
}

func (r *trial) run() {
	claims := r.claims()
	r.Cases += len(claims)
	m := modeltest.Model(r, r.Model)
	properties := make([]*model.Property, len(claims))
	for i, c := range claims {
		properties[i] = modeltest.Property(r, m, c.text)
	}
	for _, options := range r.configurations() {
		checker, err := check.Build(r.Context(), m, options)
		require.NoError(r, err, r.Model)
		checker.Anticipate(properties)
		for i, c := range claims {
			r.Runs++
			if problem := r.judge(checker, properties[i], c, options.Epsilon); problem != "" {
				r.fail(c.text, describe(options), "%s, but the value is %v (to %v)", problem, float(c.low), float(c.high))
			}
		}
		require.NoError(r, checker.Close())
	}
}

func describe(o check.Options) string {
	return fmt.Sprintf("engine=%s method=%s omega=%v bisimulation=%d nopre=%v epsilon=%v fair=%v", o.Engine, o.Method, o.Omega, o.Bisimulation, o.NoPre, o.Epsilon, o.Fair)
}

// configurations returns the default options, and random ones for each engine.
func (r *trial) configurations() []check.Options {
	all := []check.Options{{MaxMemory: memory, Fair: r.fair, Epsilon: 1e-6}}
	for _, engine := range []check.Engine{check.Sparse, check.Hybrid, check.MTBDD} {
		if engine == check.MTBDD && r.Large && r.random.IntN(8) > 0 {
			continue // it takes a hundred times as long
		}
		o := all[0]
		o.Engine, o.NoPre = engine, r.random.IntN(4) == 0
		o.Bisimulation = []check.Choice{check.Never, check.Always}[r.random.IntN(2)]
		o.Method = []check.Method{check.AutoMethod, check.AutoMethod, check.Power, check.Jacobi, check.GaussSeidel, check.BackwardSeidel, check.PolicyIteration}[r.random.IntN(7)]
		// The wider the bounds, the more of them is proof rather than margin.
		o.Epsilon = []float64{1e-6, 1e-6, 1e-2, 1e-9}[r.random.IntN(4)]
		if o.Method != check.AutoMethod && r.random.IntN(4) == 0 {
			o.Omega = 0.9
		}
		all = append(all, o)
	}
	return all
}

// claims makes up properties and finds their values, in two ways where it can.
func (r *trial) claims() (claims []claim) {
	m, err := modeltest.Resolve(r.Model, model.Settings{Exact: true})
	require.NoError(r, err, r.Model)
	checker, err := check.Build(r.Context(), m, check.Options{Exact: true, MaxMemory: memory, Fair: r.fair})
	require.NoError(r, err, r.Model)
	defer func() { require.NoError(r, checker.Close()) }()
	force := newBrute(m)

	texts := r.Series()
	for range propertiesPerModel {
		texts = append(texts, r.Property())
	}
	for _, text := range texts {
		p, err := modeltest.ResolveProperty(m, text)
		require.NoError(r, err, text)
		result, err := checker.Check(r.Context(), p)
		timed := err != nil && strings.Contains(err.Error(), exact.ErrTimed.Error())
		if err != nil && !timed {
			if !r.fair || !strings.Contains(err.Error(), "under fairness") {
				r.fail(text, "exact", "%v", err)
			}
			continue
		}
		c, forced := claim{text: text}, false
		if timed || len(force.states) <= maxDenseStates && !r.fair {
			forced = force.can(func() { c.low, c.high = force.answer(p.Expr) })
		}
		if c.rounded = timed; forced {
			r.Forced++
		} else if timed {
			continue
		}
		if !timed {
			low, high := rationalOf(result.Value), rationalOf(upper(result))
			if forced && (!agree(low, c.low, force.rounded) || !agree(high, c.high, force.rounded)) {
				r.fail(text, "exact", "%v (to %v), but the brute force finds %v (to %v)", low, high, c.low, c.high)
			}
			c.low, c.high = low, high
		}
		claims = append(claims, c)
		if !timed && c.low != nil && p.Expr.Type == model.Double && result.Upper == nil && c.low.Denom().BitLen()+c.low.Num().BitLen() < 31 && r.random.IntN(6) == 0 {
			i := r.random.IntN(4)
			met := fmt.Sprintf("(%s) %s %s", text, []string{"<", ">", "<=", ">="}[i], c.low)
			if !strings.Contains(text, "range") {
				claims = append(claims, claim{text: met, low: indicator(i >= 2), high: indicator(i >= 2)})
			}
		}
	}
	return claims
}

func upper(result *check.Result) check.Value {
	if result.Upper != nil {
		return *result.Upper
	}
	return result.Value
}

func rationalOf(v check.Value) *big.Rat {
	if v.Exact != nil {
		return v.Exact
	}
	return new(big.Rat).SetFloat64(v.Float)
}

// noise is the absolute error of the brute force's matrix exponential.
const noise = 1e-115

func agree(a, b *big.Rat, rounded bool) bool {
	return compare(a, b) == 0 || rounded && a != nil && b != nil && math.Abs(float(minus(a, b))) < noise
}

// judge returns what is wrong with the answer to a property, if anything.
func (r *trial) judge(checker *check.Checker, p *model.Property, c claim, epsilon float64) string {
	ctx, cancel := context.WithTimeout(r.Context(), *patience)
	defer cancel()
	result, err := checker.Check(ctx, p)
	if unproved, ok := errors.AsType[*check.UnprovedError](err); ok && c.rounded && ctx.Err() == nil && excused(unproved, p, c, epsilon) {
		r.Undecided++
		return ""
	} else if err != nil {
		return err.Error()
	}
	for i, v := range []check.Value{result.Value, upper(result)} {
		if !contains(v, []*big.Rat{c.low, c.high}[i], c.rounded) {
			return fmt.Sprintf("%v in [%v, %v]", v.Float, v.Low, v.High)
		}
	}
	return ""
}

// excused reports whether floating point may fail to prove a value: it meets a threshold, cancels, or
// underflows, or the error asked for is less than the default.
func excused(unproved *check.UnprovedError, p *model.Property, c claim, epsilon float64) bool {
	if strings.Contains(unproved.Error(), "too close") || p.Expr.Op == model.OpSub {
		return true
	}
	bounds := check.Value{Low: unproved.Low, High: unproved.High}
	honest := p.Expr.Query == nil || p.Expr.Type == model.Bool || contains(bounds, c.low, true) || contains(bounds, c.high, true)
	return honest && (epsilon < 1e-6 || float(c.low) < noise)
}

func contains(v check.Value, truth *big.Rat, rounded bool) bool {
	x, slack := float(truth), 0.0
	switch {
	case v.Exact != nil:
		return agree(v.Exact, truth, rounded)
	case math.IsInf(x, 1):
		return v.Low == x
	case v.Low == v.High:
		slack = 1e-15 * math.Abs(x) // it is the value of an expression in floating point
	}
	if rounded {
		slack += noise
	}
	return v.Low-slack <= x && x <= v.High+slack
}
