package slurm

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestScriptPassesWordsAndPoints(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("needs a POSIX shell")
	}
	words := []string{"it's", "", "$HOME `x`; *", "two\n#SBATCH lines", `P=? [ F "a" ]`}
	array := Array{Command: append([]string{"printf", "<%s>"}, words...)}
	for i := range 2*maxTasks + 10 {
		array.Points = append(array.Points, i)
	}
	shell := exec.Command("sh")
	shell.Stdin, shell.Env = strings.NewReader(array.script(maxTasks)), append(os.Environ(), "SLURM_ARRAY_TASK_ID=7")
	out, err := shell.Output()
	require.NoError(t, err)
	require.Equal(t, "<"+strings.Join(words, "><")+"><7,1007,2007>", string(out))
}

func TestStoreTrustsOnlyWholeFilesOfItsVersion(t *testing.T) {
	store, key := Store[string]{Dir: t.TempDir()}, Key("a", "bc")
	require.NotEqual(t, key, Key("ab", "c"))
	require.Nil(t, store.Load(key))
	require.NoError(t, store.Save(key, new("point")))
	require.Equal(t, new("point"), store.Load(key))

	data, err := os.ReadFile(store.path(key))
	require.NoError(t, err)
	sound := string(data)
	for _, damaged := range []string{
		sound[:len(sound)-1], strings.Replace(sound, `"version":1`, `"version":2`, 1), strings.Replace(sound, key, "other", 1),
	} {
		require.NoError(t, os.WriteFile(store.path(key), []byte(damaged), 0o666))
		require.Nil(t, store.Load(key))
	}
}
