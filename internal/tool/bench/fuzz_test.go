package bench

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzReadSuite(f *testing.F) {
	example, err := os.ReadFile("example.yaml")
	require.NoError(f, err)
	f.Add(string(example))
	f.Add("configurations: [&a {name: a, command: 'x {model}'}]\ncases: [{name: p, source: x, property: y, expected: [1/3, 2]}]\n")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		suite, err := ReadSuite(writeFile(t, dir, "suite.yaml", text))
		if err != nil {
			require.ErrorContains(t, err, "suite.yaml:")
			return
		}
		require.NotEmpty(t, suite.Cases)
		require.Positive(t, suite.Repetitions)
	})
}

func FuzzParseResults(f *testing.F) {
	f.Add([]byte(`{"format":"refract-bench","version":1}
{"plan":{"repetitions":1,"timeout":1,"baseline":"a","configurations":[{"name":"a","hash":"1"}],"cases":[{"name":"c","hash":"2"}]}}
{"run":{"case":"c","configuration":"a","hash":"2-1","seconds":0.5,"answer":"1"}}
{"run":{"ca`))
	f.Fuzz(func(t *testing.T, text []byte) {
		if results, used, err := parseResults("f", text); err == nil {
			require.LessOrEqual(t, used, len(text))
			require.True(t, results.Plan == nil || results.Plan.valid())
		}
	})
}
