package model_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

func TestNoiseReachesQuantitiesOnly(t *testing.T) {
	file, err := syntax.ParseModel(&syntax.Source{Text: `ctmc
		const double half = 4/2;
		formula share = x/4;
		module a
			x : [0..floor(half)];
			[] share<0.5 & x+1<9 -> half : (x'=x+1);
			[] true -> share : true;
			[] true -> 0.1+0.2 : true;
		endmodule
		module b = a [x=y] endmodule`})
	require.NoError(t, err)
	sites := map[string]bool{}
	m, err := model.Resolve(file, model.Settings{Noise: func(site *syntax.Expr, op model.Op) *model.Perturbation {
		if sites[site.String()] = true; op != model.OpDiv {
			return nil
		}
		return &model.Perturbation{Compute: func(a, b float64) float64 { return a/b + 100 }}
	}})
	require.NoError(t, err)
	require.Equal(t, map[string]bool{"4/2": true, "x/4": true, "0.1+0.2": true}, sites)
	require.Equal(t, int64(2), m.Vars[1].High)
	for _, event := range m.Events {
		c := event.Parts[0].Commands
		for e, want := range map[*model.Expr]float64{
			c[0].Guard: 1, c[0].Branches[0].Weight: 102, c[1].Branches[0].Weight: 100.25, c[2].Branches[0].Weight: 0.30000000000000004,
		} {
			walked, err := model.Eval(e, model.State{1, 1})
			require.NoError(t, err)
			compiled, _ := model.NewCompiler(m.Vars).Compile(e)(model.State{1, 1})
			require.Equal(t, [2]float64{want, want}, [2]float64{walked, compiled})
		}
	}
}
