package oracle

import (
	"context"
	"errors"
	"flag"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/check"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/model/modeltest"
)

var wideModels = flag.Int("wide", 1, "how many wide models to check")

// Where there is no exact value, all bounds on it must at least have a point in common.
func TestBoundsOverlapOnWideModels(t *testing.T) {
	var count tally
	for seed := *firstSeed; count.Models < *wideModels; seed++ {
		newTrial(t, seed, NewWide(seed), &count).overlap()
		count.Models++
	}
	t.Logf("%+v", count)
}

func (r *trial) overlap() {
	m := modeltest.Model(r, r.Model)
	texts := r.Series()
	for range 4 {
		texts = append(texts, r.query(0))
	}
	var properties []*model.Property
	var common []check.Value
	for _, text := range texts {
		properties, common = append(properties, modeltest.Property(r, m, text)), append(common, check.Value{High: math.Inf(1)})
	}
	r.Cases += len(texts)
	for _, options := range r.configurations() {
		if options.Engine == check.MTBDD {
			continue
		}
		options.Fair = false
		checker, err := check.Build(r.Context(), m, options)
		require.NoError(r, err, r.Model)
		checker.Anticipate(properties)
		for i, p := range properties {
			r.Runs++
			ctx, cancel := context.WithTimeout(r.Context(), *patience)
			result, err := checker.Check(ctx, p)
			cancel()
			if _, unproved := errors.AsType[*check.UnprovedError](err); unproved || errors.Is(err, context.DeadlineExceeded) {
				r.Undecided++
				r.Logf("seed %d: %s: %s: %v", r.seed, texts[i], describe(options), err)
				continue
			}
			require.NoError(r, err, "seed %d: %s", r.seed, texts[i])
			v, c := result.Value, &common[i]
			if v.Low > c.High || v.High < c.Low {
				r.fail(texts[i], describe(options), "[%v, %v], but others find [%v, %v]", v.Low, v.High, c.Low, c.High)
			} else {
				c.Low, c.High = max(c.Low, v.Low), min(c.High, v.High)
			}
		}
		require.NoError(r, checker.Close())
	}
}
