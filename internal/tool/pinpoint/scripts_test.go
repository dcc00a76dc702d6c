//go:build unix

package pinpoint

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/noise"
)

func writeScripts(t *testing.T, run, compare string) {
	t.Helper()
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("ddRun", []byte("#!/bin/sh\n"+run), 0o777))
	require.NoError(t, os.WriteFile("ddCmp", []byte("#!/bin/sh\n"+compare), 0o777))
}

func TestArchimedes(t *testing.T) {
	program := filepath.Join(t.TempDir(), "archimedes")
	output, err := exec.Command("go", "build", "-o", program, "../../../examples/pinpoint/archimedes").CombinedOutput()
	require.NoError(t, err, string(output))
	source := strings.Split(example(t, "archimedes/main.go"), "\n")
	writeScripts(t, example(t, "archimedes/ddRun"), example(t, "archimedes/ddCmp"))
	require.NoError(t, os.Symlink(program, "archimedes"))

	listed := func(path string) (lines []string) {
		sites, err := noise.ReadSites(path)
		require.NoError(t, err)
		for _, s := range sites {
			lines = append(lines, s.Where[:3]+": "+strings.TrimSpace(source[s.Line-1]))
		}
		return lines
	}
	search := func(kind noise.Kind) {
		subject, err := NewScripts(t.Context(), "ddRun", "ddCmp", noise.New(kind).String(), 1, "dd.line")
		require.NoError(t, err)
		culprits(t, subject, "dd.line")
	}
	const sum, difference = "Add: s := math.Sqrt(n.Add(n.Mul(t, t), 1))", "Sub: t = n.Div(n.Sub(s, 1), t)"

	search(noise.MCA)
	require.Equal(t, []string{sum}, listed("dd.line/ddmin0/dd.line.include"))
	require.Equal(t, []string{difference}, listed("dd.line/ddmin1/dd.line.include"))
	require.Equal(t, []string{sum, difference}, listed("dd.line/rddmin-cmp/dd.line.exclude"))

	require.NoError(t, os.WriteFile("dd.line/notes", nil, 0o666))
	search(noise.Cancellation)
	require.Equal(t, []string{difference}, listed("dd.line/rddmin-cmp/dd.line.exclude"))
	require.NoDirExists(t, "dd.line/ddmin1")
	require.FileExists(t, "dd.line/notes")
}

func TestSearchesThatCannotStart(t *testing.T) {
	const list = `[ -z "$VFC_DDEBUG_GEN" ] || echo '0x1: f at f.c:1' >"$VFC_DDEBUG_GEN"` + "\n"
	for run, message := range map[string]string{
		"exit 3":                                "fails even without noise",
		`echo >"$1/out"`:                        "listed no site",
		list + `echo $$ >"$1/out"`:              "the reference disagrees with itself",
		list + `echo "$VFC_BACKENDS" >"$1/out"`: "noise at no site at all",
	} {
		writeScripts(t, run, `cmp "$1/out" "$2/out"`)
		subject, err := NewScripts(t.Context(), "ddRun", "ddCmp", "libinterflop_vprec.so", 1, "dd.line")
		if err == nil {
			_, err = Search(t.Context(), subject, Options{Runs: 2, Workers: 2}, "dd.line", nil)
		}
		require.ErrorContains(t, err, message)
	}
}
