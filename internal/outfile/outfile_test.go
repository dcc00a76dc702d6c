package outfile

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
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

func TestWriteFollowsDanglingLinksFromWhereTheyAre(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.MkdirAll("a/b", 0o777))
	require.NoError(t, os.Symlink("a/b", "short"))
	require.NoError(t, os.Symlink("../second", "a/b/first"))
	require.NoError(t, os.Symlink("../short/../target", "a/second"))
	require.NoError(t, WriteBytes("short/first", nil, []byte("new")))
	data, err := os.ReadFile("a/target")
	require.NoError(t, err)
	require.Equal(t, "new", string(data))
	require.ErrorContains(t, CheckAll([]string{"a/target", "short/first"}), "two switches name it")

	require.NoError(t, os.Symlink("missing/file", "nowhere"))
	require.ErrorIs(t, Check("nowhere"), os.ErrNotExist)
	require.NoError(t, os.Symlink("loop", "loop"))
	require.Error(t, Check("loop"))
}

func TestOwnDescriptorsAreNoOutputs(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("descriptors have no paths")
	}
	f, err := os.Create(filepath.Join(t.TempDir(), "private"))
	require.NoError(t, err)
	require.ErrorContains(t, Check(fmt.Sprint("/dev/fd/", f.Fd())), "is not open")
	require.NoError(t, f.Close())
}

func TestAbandonLeavesNoFile(t *testing.T) {
	t.Cleanup(func() { drafts.abandoned = false })
	dir := t.TempDir()
	path := filepath.Join(dir, "out")
	err := Write(path, nil, func(*bufio.Writer) error {
		Abandon()
		entries, err := os.ReadDir(dir)
		require.Empty(t, entries)
		return err
	})
	require.Error(t, err)
	require.Error(t, WriteBytes(path, nil, nil))
	require.NoFileExists(t, path)
}
