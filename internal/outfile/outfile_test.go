package outfile

import (
	"bufio"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFailureLeavesTheOldFileWhole(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "out")
	require.NoError(t, WriteBytes(path, nil, []byte("old")))

	broken := errors.New("broken")
	err := Write(path, nil, func(w *bufio.Writer) error {
		_, _ = w.WriteString(strings.Repeat("new", 1<<16))
		return broken
	})
	require.ErrorIs(t, err, broken)
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, "old", string(data))
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, entries, 1)
}

func TestWriteFollowsLinks(t *testing.T) {
	file, link := filepath.Join(t.TempDir(), "file"), filepath.Join(t.TempDir(), "link")
	require.NoError(t, WriteBytes(file, nil, []byte("old")))
	require.NoError(t, os.Symlink(file, link))
	require.NoError(t, WriteBytes(link, nil, []byte("new")))
	data, err := os.ReadFile(file)
	require.NoError(t, err)
	require.Equal(t, "new", string(data))
	require.ErrorContains(t, Check(link, file), "it is an input")
}

func TestCheck(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, Check(filepath.Join(dir, "new")))
	require.NoError(t, Check(Stdout))
	require.NoError(t, Check(os.DevNull))
	require.ErrorContains(t, Check(dir), "it is a directory")
	require.ErrorIs(t, Check(filepath.Join(dir, "missing", "new")), os.ErrNotExist)
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Empty(t, entries)
}

func TestStdout(t *testing.T) {
	var out strings.Builder
	require.NoError(t, WriteBytes(Stdout, &out, []byte("text")))
	require.Equal(t, "text", out.String())
}
