package noise

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzParseBackends(f *testing.F) {
	f.Add("libinterflop_mca.so --mode=rr --precision-binary64=40 --seed=7")
	f.Add("libinterflop_bitmask.so --operator zero --precision-binary64 9")
	f.Add("libinterflop_cancellation.so --tolerance=3")
	f.Fuzz(func(t *testing.T, text string) {
		if backend, _, err := ParseBackends(text); err == nil {
			_, _, err := ParseBackends(backend.String())
			require.NoError(t, err)
		}
	})
}

func FuzzReadSites(f *testing.F) {
	f.Add([]byte("0x2a: f (column 3) at m.pm:12\r\n\n7\n"))
	path := filepath.Join(f.TempDir(), "sites")
	read := func(t *testing.T, text []byte) ([]Site, error) {
		require.NoError(t, os.WriteFile(path, text, 0o600))
		return ReadSites(path)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if sites, err := read(t, text); err == nil {
			again, err := read(t, FormatSites(sites))
			require.NoError(t, err)
			require.Len(t, again, len(sites))
		}
	})
}
