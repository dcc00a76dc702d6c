package cli

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"refract": func() { os.Exit(Main()) }})
}

// runScripts runs the command-line scripts in a directory. They find the repository at $ROOT.
func runScripts(t *testing.T, dir string) {
	root, err := filepath.Abs("../..")
	require.NoError(t, err)
	testscript.Run(t, testscript.Params{
		Dir:                 dir,
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("ROOT", root)
			if os.Getenv("REFRACT_TEST_SLURM") != "" && dir == "testdata/slurm" {
				env.Setenv("SLURM_CONF", os.Getenv("SLURM_CONF"))
				return nil
			}
			env.Setenv("PATH", filepath.Join(root, "internal/slurm/testdata/mock")+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("MOCK_SLURM", filepath.Join(env.WorkDir, ".slurm"))
			env.Setenv("MOCK_MAX_ARRAY_SIZE", "4") // as in scripts/with-slurm.sh
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "race" {
				return false, errors.New("unknown condition " + name)
			}
			info, _ := debug.ReadBuildInfo()
			return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}), nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "utf16": saveAsUTF16},
	})
}

// exits is the script command "exits CODE PROGRAM ARGS...".
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM ARGS...")
	}
	code := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("the exit code is %d, not %s", code, args[0])
	}
}

// saveAsUTF16 is the script command "utf16 FILES...".
func saveAsUTF16(ts *testscript.TestScript, _ bool, names []string) {
	for _, name := range names {
		text, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(ts.ReadFile(name))
		ts.Check(err)
		ts.Check(os.WriteFile(ts.MkAbs(name), []byte(text), 0o666))
	}
}

func TestScripts(t *testing.T) { runScripts(t, "testdata/script") }

// TestSlurm runs on the mocks, or on the cluster that make test-slurm starts.
func TestSlurm(t *testing.T) { runScripts(t, "testdata/slurm") }
