package sim

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzParsePathSpec(f *testing.F) {
	f.Add("10,probs=true,vars=(a,b),sep=comma")
	f.Add("deadlock,repeat=3,loopcheck=false")
	f.Add("time=2.5,snapshot=0.5")
	f.Fuzz(func(t *testing.T, text string) {
		spec, err := ParsePathSpec(text)
		require.NotEqual(t, spec == nil, err == nil)
	})
}
