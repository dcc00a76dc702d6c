package textfile

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEncodingsAreReadAndKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "text")
	for saved, want := range map[string]string{
		"":                            "",
		"x":                           "x",
		"x\xe9\n":                     "x\xe9\n",
		"\xef\xbb\xbfxé\n":            "xé\n",
		"\xff\xfex\x00\xe9\x00\n\x00": "xé\n",
		"\xfe\xff\x00x\x00\xe9\x00\n": "xé\n",
	} {
		require.NoError(t, os.WriteFile(path, []byte(saved), 0o666))
		text, err := Read(path)
		require.NoError(t, err)
		require.Equal(t, want, string(text))
		again, err := EncodeLike(path, want)
		require.NoError(t, err)
		require.Equal(t, saved, string(again))
	}
}
