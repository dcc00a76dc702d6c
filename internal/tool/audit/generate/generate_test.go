package generate_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/syntax"
	"github.com/refract-mc/refract/internal/tool/audit"
	"github.com/refract-mc/refract/internal/tool/audit/generate"
	"github.com/refract-mc/refract/internal/tool/audit/interaction"
)

func sensor(t *testing.T) *interaction.Model {
	source, err := syntax.ReadFile("../../../../examples/audit/sensor.hsf")
	require.NoError(t, err)
	model, err := interaction.Parse(source)
	require.NoError(t, err)
	return model
}

func TestEveryMethodAgreesWithTheIndex(t *testing.T) {
	model := sensor(t)
	plan := generate.Plan{MinSize: 1, MaxSize: 8, Inner: 4, Runs: 1, Observed: []int{100, 70, 30}, Mutations: generate.Mutations}
	kinds, subtle := map[string]int{}, 0
	require.NoError(t, generate.Each(t.Context(), model, plan, func(trace generate.Trace) error {
		kinds[trace.Kind]++
		if !trace.Accepted && trace.ValidAlone {
			subtle++
		}
		reader := audit.NewReader(model.Alphabet())
		require.NoError(t, reader.MultiTrace(&syntax.Source{Text: model.Alphabet().Format(trace.Logs)}))
		for _, method := range []audit.Method{audit.Hide, audit.Simulate} {
			for _, local := range []bool{true, false} {
				result, err := audit.Check(t.Context(), model, reader.Logs, audit.Options{Method: method, Local: &local})
				require.NoError(t, err)
				assert.Equal(t, trace.Accepted, result.Verdict >= audit.WeakPass, trace.File)
				assert.True(t, trace.Kind != generate.Complete || result.Verdict == audit.Pass, trace.File)
			}
		}
		return nil
	}))
	assert.Equal(t, []int{8, 16, 24}, []int{kinds[generate.Complete], kinds[generate.Prefix], kinds["append"]})
	assert.Len(t, kinds, 6)
	assert.Positive(t, subtle, "mutants whose logs are each valid alone")
}

func TestWriteIsRepeatable(t *testing.T) {
	plan := generate.Plan{MinSize: 3, MaxSize: 3, Runs: 1, Observed: []int{100, 50}, Seed: 7}
	var texts []string
	for range 2 {
		directory := t.TempDir()
		written, err := generate.Write(t.Context(), directory, sensor(t), plan)
		require.NoError(t, err)
		listed, err := generate.ReadIndex(directory)
		require.NoError(t, err)
		require.Equal(t, written, listed)
		// Without inner iterations, an outer one passes nine messages.
		assert.Equal(t, []int{3 * 18, 3 * 9}, []int{listed[0].Actions, listed[1].Actions})
		text, err := os.ReadFile(filepath.Join(directory, listed[1].File))
		require.NoError(t, err)
		texts = append(texts, string(text))
	}
	assert.Equal(t, texts[0], texts[1])
}
