package pinpoint

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/refract-mc/refract/internal/timed"
	"github.com/refract-mc/refract/noise"
)

// Scripts is the Subject that two scripts stand for: "run DIR" writes a program's output
// into DIR, and "compare REFERENCE DIR" exits with 0 if that output is acceptable.
type Scripts struct {
	run, compare string
	backends     string
	seed         *uint64 // nil if backends is to be passed on as it is
	dir          Directory
	sites        []noise.Site

	lists    sync.Map // setKey -> func() error, which writes the set's lists once
	verdicts sync.Map // a run's directory -> whether it deviates
}

// NewScripts makes the reference run, which also lists the sites. backends is the value of
// VFC_BACKENDS for the other runs. If it is one known back end without a seed, each run gets its own.
func NewScripts(ctx context.Context, run, compare, backends string, seed uint64, dir Directory) (*Scripts, error) {
	for _, name := range []string{noise.ListVariable, noise.IncludeVariable} {
		if _, set := os.LookupEnv(name); set {
			return nil, fmt.Errorf("%s must not be set: the search sets it for each run", name)
		}
	}
	s := &Scripts{backends: backends}
	if backend, given, err := noise.ParseBackends(backends); err == nil && backend.Kind != "" && given == nil && !strings.Contains(backends, ";") {
		s.seed = &seed
	}
	absolute, err := filepath.Abs(string(dir))
	if err != nil {
		return nil, err
	}
	s.dir = Directory(absolute)
	if s.run, err = findScript(run); err != nil {
		return nil, err
	}
	if s.compare, err = findScript(compare); err != nil {
		return nil, err
	}
	if err := s.dir.clearRuns(); err != nil {
		return nil, err
	}
	return s, s.reference(ctx)
}

// findScript takes a bare name for a file in the current directory, and not for a command in PATH.
func findScript(name string) (string, error) {
	path, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return exec.LookPath(path)
}

func (s *Scripts) reference(ctx context.Context) error {
	reference, again := s.dir.path(referenceName), s.dir.path(referenceName+"-again")
	for _, dir := range []string{reference, again} {
		ok, err := execute(ctx, filepath.Join(dir, "dd.run"), []string{s.run, dir},
			noise.BackendsVariable+"="+noise.IEEE, noise.ListVariable+"="+filepath.Join(dir, listName))
		if err != nil {
			return err
		} else if !ok {
			return fmt.Errorf("%s fails even without noise; see %s", s.run, filepath.Join(dir, "dd.run.err"))
		}
	}
	if ok, err := s.accepts(ctx, again); err != nil {
		return err
	} else if !ok {
		return fmt.Errorf("the reference disagrees with itself: %s rejects a second run without noise; "+
			"the program is not repeatable, or the comparison is too strict (see %s)", s.compare, again)
	}
	var err error
	s.sites, err = noise.ReadSites(filepath.Join(reference, listName))
	if errors.Is(err, os.ErrNotExist) || err == nil && len(s.sites) == 0 {
		return fmt.Errorf("%s listed no site: it must start a program that honours %s", s.run, noise.ListVariable)
	}
	return err
}

// Sites returns the sites that the reference run listed.
func (s *Scripts) Sites() []noise.Site { return s.sites }

func setName(set Set) string { return fmt.Sprintf("%s%.8x", trialPrefix, set.key()) }

func (s *Scripts) runDirectory(set Set, run int) string {
	return s.dir.path(setName(set), fmt.Sprint("dd.run", run+1))
}

// Trial runs the program. If that fails where the reference did not, it deviates.
func (s *Scripts) Trial(ctx context.Context, set Set, run int) (bool, error) {
	dir := s.runDirectory(set, run)
	if deviates, known := s.verdicts.Load(dir); known {
		return deviates.(bool), nil
	}
	write, _ := s.lists.LoadOrStore(set.key(), sync.OnceValue(func() error { return s.dir.writeLists(setName(set), s.sites, set) }))
	// A cancelled run may have left some of its output behind.
	if err := errors.Join(write.(func() error)(), os.RemoveAll(dir)); err != nil {
		return false, err
	}
	backends := s.backends
	if s.seed != nil {
		backends += fmt.Sprint(" --seed=", noise.Mix(*s.seed, uint64(run))>>33)
	}
	ok, err := execute(ctx, filepath.Join(dir, "dd.run"), []string{s.run, dir},
		noise.BackendsVariable+"="+backends, noise.IncludeVariable+"="+s.dir.path(setName(set), listName+".include"))
	if ok {
		ok, err = s.accepts(ctx, dir)
	}
	if err != nil {
		return false, err
	}
	s.verdicts.Store(dir, !ok)
	return !ok, nil
}

// Describe names the first run that deviates.
func (s *Scripts) Describe(ctx context.Context, set Set, runs int) (string, error) {
	for run := range runs {
		if deviates, err := s.Trial(ctx, set, run); deviates || err != nil {
			return "the run in " + s.runDirectory(set, run) + " is not accepted", err
		}
	}
	return filepath.Base(s.compare) + " accepts every run", nil
}

func (s *Scripts) accepts(ctx context.Context, dir string) (bool, error) {
	return execute(ctx, filepath.Join(dir, "dd.compare"), []string{s.compare, s.dir.path(referenceName), dir})
}

// execute runs a script with its output in log.out and log.err, and reports whether it succeeds.
func execute(ctx context.Context, log string, args []string, env ...string) (bool, error) {
	if err := os.MkdirAll(filepath.Dir(log), 0o777); err != nil {
		return false, err
	}
	var files [2]*os.File
	for i, suffix := range []string{".out", ".err"} {
		f, err := os.Create(log + suffix)
		if err != nil {
			return false, err
		}
		defer f.Close() //nolint:errcheck // only the script writes to it
		files[i] = f
	}
	defer fixAddresses()()
	usage, err := timed.Run(ctx, timed.Command{Args: args, Env: env, Stdout: files[0], Stderr: files[1]})
	return err == nil && usage.ExitCode == 0, err
}
