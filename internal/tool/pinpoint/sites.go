package pinpoint

import (
	"fmt"
	"math"
	"path/filepath"
	"sync"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
	"github.com/refract-mc/refract/noise"
)

// siteOf describes an operation. Its ID does not depend on the directory, so a script may copy the model.
func siteOf(e *syntax.Expr) noise.Site {
	const longest = 60
	s := noise.Site{Where: e.String(), File: e.Pos.Source.Name}
	if len(s.Where) > longest {
		s.Where = fmt.Sprintf("%.*s...", longest, s.Where)
	}
	s.Line, s.Column = e.Pos.LineColumn()
	s.ID = noise.NewID(filepath.Base(s.File), s.Line, s.Column)
	return s
}

var noiseOps = [...]noise.Op{
	model.OpAdd: noise.Add, model.OpSub: noise.Sub, model.OpMul: noise.Mul,
	model.OpDiv: noise.Div, model.OpPow: noise.Pow, model.OpLog: noise.Log,
}

// perturbation draws its noise from the key and the operands. Like a real rounding error it is
// then the same wherever the operands are, whatever the order in which states are visited.
func perturbation(backend noise.Backend, key uint64, op model.Op) *model.Perturbation {
	return &model.Perturbation{Compute: func(a, b float64) float64 {
		// An exact 0 or 1 decides which transitions exist: 1-x/N must stay 0 where x is N.
		plain, _ := model.Apply(op, model.Double, a, b)
		if (plain == 0 || plain == 1) && whole(a) && whole(b) || op == model.OpPow && b == 0 {
			return plain
		}
		return backend.Apply(noiseOps[op], a, b, noise.Mix(key, math.Float64bits(a), math.Float64bits(b)))
	}}
}

func whole(x float64) bool { return x == math.Trunc(x) && math.Abs(x) <= model.MaxInt }

// EnvironmentNoise returns the noise with which a model takes part in a search that drives this process.
func EnvironmentNoise(e *noise.Environment) model.Noise {
	var sites sync.Map // *syntax.Expr -> noise.Site
	return func(operation *syntax.Expr, op model.Op) *model.Perturbation {
		known, ok := sites.Load(operation)
		if !ok {
			known = siteOf(operation)
			sites.Store(operation, known)
		}
		if s := known.(noise.Site); e.Visit(s) {
			return perturbation(e.Backend, noise.Mix(e.Seed, s.ID), op)
		}
		return nil
	}
}
