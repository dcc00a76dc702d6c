package cli

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/solve"
	"github.com/refract-mc/refract/internal/space"
)

func TestSwitchesSetTheOptions(t *testing.T) {
	for line, want := range map[string]space.Options{
		"-m --ex":                    {Road: plan.ExplicitRoad, Settings: plan.Settings{Engine: plan.Sparse}},
		"-h -bisim -maxmem 1.5GiB":   {Road: plan.SymbolicRoad, Settings: plan.Settings{Engine: plan.Hybrid, Bisimulation: plan.Always}, MaxMemory: 3 << 29},
		"-e 1e-9 -abs -maxiters 7":   {Epsilon: 1e-9, Absolute: true, MaxIters: 7},
		"-omega 1.2 -bsor":           {Method: solve.BackwardSeidel, Omega: 1.2},
		"-omega 1.2 -gs":             {Method: solve.Seidel},
		"-ii:upper -noprob1 -fair":   {Method: solve.Jacobi, NoPre: true, Fair: true},
		"-nofixdl -exact -sbl 3 -o2": {KeepDeadlocks: true, Exact: true},
	} {
		c, err := parseSwitches(strings.Fields("model.pm " + line))
		require.NoError(t, err)
		require.Equal(t, want, c.Options, line)
		require.Equal(t, []string{"model.pm"}, c.files)
	}
}

func TestEachSwitchHasOneMeaning(t *testing.T) {
	seen := map[string]bool{}
	for _, group := range switchGroups(new(config)) {
		for _, o := range group.switches {
			for name := range strings.FieldsSeq(o.names) {
				require.False(t, seen[name], "-%s is in the table twice", name)
				require.Empty(t, missingFeature(name), "-%s is both in the table and listed as missing", name)
				seen[name] = true
			}
		}
	}
}

func TestSplitOptions(t *testing.T) {
	for text, want := range map[string][2]string{
		"out.txt": {"out.txt", ""}, "out:csv,matrix": {"out", "csv,matrix"},
		`C:\out`: {`C:\out`, ""}, `C:\out:csv`: {`C:\out`, "csv"},
	} {
		path, options := splitOptions(text)
		require.Equal(t, want, [2]string{path, options})
	}
}

func TestStoppedWorkIsLeftBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancelCause(t.Context())
		cancel(errInterrupted)
		require.NoError(t, abandonIfStopped(ctx, func() error { return nil }))
		stuck := make(chan error)
		defer close(stuck)
		require.Equal(t, errInterrupted, abandonIfStopped(ctx, func() error { return <-stuck }))
	})
}

func FuzzParseSwitches(f *testing.F) {
	f.Add("m.pm p.props -const N=1:3 -maxmem 1.5g -timeout 5m -ii:x -exportresults r:csv,matrix")
	f.Add("m.pm -sim -simsamples 10 -simpath 10,sep=tab stdout -ddtrace 2 -help sim")
	f.Fuzz(func(t *testing.T, line string) {
		c, err := parseSwitches(strings.Split(line, " "))
		if err == nil {
			require.GreaterOrEqual(t, c.Options.MaxMemory, int64(0))
			require.GreaterOrEqual(t, int64(c.timeout), int64(0))
		}
	})
}
