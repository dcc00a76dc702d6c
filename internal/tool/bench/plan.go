package bench

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// plan describes the suite for the results file, given the program of each configuration.
func (s *Suite) plan(programs, models []string, minSeconds float64) (*Plan, error) {
	p := &Plan{
		Machine:     fmt.Sprintf("%s/%s, %d cores", runtime.GOOS, runtime.GOARCH, runtime.NumCPU()),
		Repetitions: s.Repetitions, Timeout: s.Timeout.Seconds(), Tolerance: s.Tolerance,
		MinSeconds: minSeconds, Baseline: s.Baseline, Pairs: s.Pairs,
	}
	for i, c := range s.Configurations {
		sum, err := hash(programs[i], c.Name, c.Switches, c.Command, c.Env, c.Result.String(), p.Machine)
		if err != nil {
			return nil, err
		}
		p.Configurations = append(p.Configurations, PlannedConfiguration{c.Name, sum, c.String(), c.Command != nil})
	}
	for i, c := range s.Cases {
		sum, err := hash(models[i], c.Name, c.Property, c.Constants)
		if err != nil {
			return nil, err
		}
		p.Cases = append(p.Cases, PlannedCase{c.Name, sum, c.Expected})
	}
	return p, nil
}

// hash digests the content of a file together with some text.
func hash(path string, text ...any) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }()
	h := sha256.New()
	fmt.Fprintf(h, "%q", text)
	_, err = io.Copy(h, f)
	return fmt.Sprintf("%.8x", h.Sum(nil)), err
}

// programs finds the executable of each configuration, so that a missing one is known before any run.
func (s *Suite) programs(refract string) ([]string, error) {
	paths := make([]string, len(s.Configurations))
	for i, c := range s.Configurations {
		program := refract
		if c.Command != nil {
			program = c.Command[0]
		}
		var err error
		if filepath.Base(program) != program && !filepath.IsAbs(program) {
			program, err = filepath.Abs(filepath.Join(filepath.Dir(s.Path), program))
		}
		if err == nil {
			paths[i], err = exec.LookPath(program)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: configuration %q: %w", s.Path, c.Name, err)
		}
	}
	return paths, nil
}

// models returns the file of each case, writing those that the suite holds as text into dir.
func (s *Suite) models(dir string) ([]string, error) {
	paths := make([]string, len(s.Cases))
	for i, c := range s.Cases {
		if paths[i] = c.Model; c.Model == "" {
			paths[i] = filepath.Join(dir, fmt.Sprintf("case%d.prism", i+1))
			if err := os.WriteFile(paths[i], []byte(c.Source), 0o666); err != nil {
				return nil, err
			}
		}
	}
	return paths, nil
}
