package bench

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/refract-mc/refract/internal/timed"
)

// Options say how to run a suite.
type Options struct {
	Refract    string  // the program that a configuration of switches runs
	Results    string  // the file to resume and append to
	MinSeconds float64 // leave out the cases that the baseline answers sooner
	Progress   io.Writer
}

// Run makes the runs that the results file lacks, one at a time, and returns all its results.
// Each round runs every configuration once on every case, starting with another one than
// the round before, so that a drift in the machine's speed is shared out evenly.
func (s *Suite) Run(ctx context.Context, o Options) (_ *Results, err error) {
	r := runner{suite: s}
	if r.scratch, err = os.MkdirTemp("", "refract-bench-"); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(r.scratch)) }()
	if r.programs, err = s.programs(o.Refract); err != nil {
		return nil, err
	}
	if r.models, err = s.models(r.scratch); err != nil {
		return nil, err
	}
	plan, err := s.plan(r.programs, r.models, o.MinSeconds)
	if err != nil {
		return nil, err
	}
	j, err := openJournal(o.Results, plan)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, j.file.Close()) }()

	baseline := plan.configuration(plan.Baseline)
	for round := range plan.Repetitions {
		for i, c := range plan.Cases {
			for turn := range plan.Configurations {
				k := (baseline + round + turn) % len(plan.Configurations)
				done := j.runsOf(c, plan.Configurations[k])
				// What has failed once cannot win, so it is not worth repeating.
				if len(done) > round || slices.ContainsFunc(done, Run.failed) || j.tooQuick(c) {
					continue
				}
				run, err := r.measure(ctx, i, k)
				if err != nil {
					return nil, err
				}
				run.Hash = runHash(c, plan.Configurations[k])
				if err := j.append(record{Run: &run}); err != nil {
					return nil, err
				}
				fmt.Fprintf(o.Progress, "round %d/%d, case %d/%d: %s\n", round+1, plan.Repetitions, i+1, len(plan.Cases), run)
			}
		}
	}
	return j.Results, nil
}

// tooQuick reports whether the baseline's runs so far rule a case out.
func (r *Results) tooQuick(c PlannedCase) bool {
	baseline := summarize(r.runsOf(c, r.Plan.Configurations[r.Plan.configuration(r.Plan.Baseline)]))
	return baseline.status == solved && baseline.mean < r.Plan.MinSeconds
}

func (r Run) failed() bool { return r.TimedOut || r.Error != "" }

func (r Run) String() string {
	outcome := cmp.Or(r.Error, r.Answer)
	if r.TimedOut {
		outcome = "timeout"
	}
	return printable(fmt.Sprintf("%s, %s: %s s, %s", r.Case, r.Configuration, rounded(r.Seconds), outcome))
}

type runner struct {
	suite    *Suite
	scratch  string
	programs []string // of each configuration
	models   []string // of each case
}

// measure runs the k-th configuration on the i-th case. The output goes to a file,
// because reading a pipe would compete with the program for a core.
func (r runner) measure(ctx context.Context, i, k int) (Run, error) {
	c, configuration := r.suite.Cases[i], r.suite.Configurations[k]
	output, err := os.Create(filepath.Join(r.scratch, "output"))
	if err != nil {
		return Run{}, err
	}
	defer func() { _ = output.Close() }()
	usage, err := timed.Run(ctx, timed.Command{
		Args: append([]string{r.programs[k]}, configuration.arguments(c, r.models[i])...),
		Dir:  filepath.Dir(r.suite.Path), Env: configuration.Env, Timeout: r.suite.Timeout,
		Stdout: output, Stderr: output,
	})
	if err != nil {
		return Run{}, err
	}
	run := Run{
		Case: c.Name, Configuration: configuration.Name,
		Seconds: usage.Wall.Seconds(), CPUSeconds: usage.CPU.Seconds(), PeakBytes: usage.PeakBytes,
	}
	if usage.TimedOut {
		run.Seconds, run.TimedOut = r.suite.Timeout.Seconds(), true
		return run, nil
	}
	if _, err := output.Seek(0, io.SeekStart); err != nil {
		return Run{}, err
	}
	answer, complaint := scanOutput(output, configuration.Result)
	switch {
	case usage.ExitCode < 0:
		run.Error = "killed by a signal"
	case usage.ExitCode > 0:
		run.Error = fmt.Sprintf("exit status %d", usage.ExitCode)
	case answer == "":
		run.Error = "no answer in the output"
	default:
		run.Answer = answer
	}
	if run.Error != "" && complaint != "" {
		run.Error += fmt.Sprintf(": %.200s", complaint)
	}
	return run, nil
}

// scanOutput returns the last answer in a program's output, and the line most likely to explain a failure.
func scanOutput(output io.Reader, result *regexp.Regexp) (answer, complaint string) {
	var firstError, lastLine string
	for lines := bufio.NewReaderSize(output, 1<<16); ; {
		text, _, err := lines.ReadLine()
		if err != nil {
			return answer, cmp.Or(firstError, lastLine)
		}
		line := strings.TrimSpace(string(text))
		if match := result.FindStringSubmatch(line); match != nil {
			answer = match[1]
		}
		if firstError == "" && strings.HasPrefix(strings.ToLower(line), "error") {
			firstError = line
		}
		lastLine = cmp.Or(line, lastLine)
	}
}
