package regress

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/build"
	"github.com/refract-mc/refract/internal/model/modeltest"
	"github.com/refract-mc/refract/internal/report"
	"github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/internal/syntax"
)

func FuzzJudge(f *testing.F) {
	for _, seed := range []string{"RESULT: 1/6", "RESULT (N=3): ~0.5", "RESULT: [0.2,0.6]", "RESULT: 1-pow(0.5,N)", "RESULT: Error:range,x", "RESULT: ?",
		"RESULT: [0.4,1/2] (proved by refract)", "RESULT: [0,1] (proved by refract: from [0,0.5] to 1)"} {
		f.Add(seed)
	}
	m := modeltest.Model(f, "dtmc const N=3; module m x:bool; [] true -> 0.5:(x'=true) + 0.5:true; endmodule")
	checker, err := build.Model(f.Context(), m, space.Options{})
	require.NoError(f, err)
	result, err := checker.Check(f.Context(), modeltest.Property(f, m, "P=? [ X x ]"))
	require.NoError(f, err)
	file, err := syntax.ParseProperties(&syntax.Source{})
	require.NoError(f, err)
	scope := Scope{Model: m, File: file, Given: map[string]string{"N": "3"}}
	f.Fuzz(func(t *testing.T, comment string) {
		onResult, reason := Judge([]string{comment}, scope, result, nil)
		require.Equal(t, onResult == report.Fail, reason != "")
		onError, _ := Judge([]string{comment}, scope, nil, errors.New("x is out of range"))
		require.False(t, onResult == report.Pass && onError == report.Pass, "no comment expects both")
	})
}
