package regress

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/refract-mc/refract/internal/experiment"
	"github.com/refract-mc/refract/internal/outfile"
	"github.com/refract-mc/refract/internal/report"
	"github.com/refract-mc/refract/internal/timed"
)

// PropertiesOptional names a variable of the environment. It is set for a case that may have no
// properties, since it is judged by its exports or by running at all.
const PropertiesOptional = "REFRACT_TEST_PROPERTIES_OPTIONAL"

// Runner runs cases.
type Runner struct {
	Program string
	Timeout time.Duration // for one case; none if zero
	// Outputs finds the words of a command line that name files to export. In a case these are the
	// expected files, so the exports go elsewhere and are compared with them.
	Outputs func(words []string) (indices []int)
}

// Run is a case with its outcomes.
type Run struct {
	Case
	Outcomes []Outcome
	Seconds  float64
	Stopped  bool // before its end, or its start
}

// Outcome is the verdict on one result, on one exported file, or on a run that went wrong.
type Outcome struct {
	Name     string
	Verdict  report.Verdict
	Reason   string
	Record   *report.Record // nil unless it is about a result
	Recorded string         // the value that Update wrote to make it pass, if any
}

// Run runs one case. If ctx ends first, the verdicts so far are kept and the rest is skipped.
func (r Runner) Run(ctx context.Context, c Case) Run {
	run := Run{Case: c}
	if err := r.execute(ctx, &run); err != nil && ctx.Err() != nil {
		run.Stopped = true
		run.Outcomes = append(run.Outcomes, Outcome{Name: "run", Verdict: report.Skipped, Reason: context.Cause(ctx).Error()})
	} else if err != nil {
		run.Outcomes = append(run.Outcomes, Outcome{Name: "run", Verdict: report.Fail, Reason: err.Error()})
	} else if len(run.Outcomes) == 0 {
		run.Outcomes = []Outcome{{Name: "run", Verdict: report.Skipped}}
	}
	return run
}

func (r Runner) execute(ctx context.Context, run *Run) (err error) {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	words := run.words()
	var exports string
	expected := map[string]string{} // the directory of the expected files, by that of the exported ones
	for _, i := range r.Outputs(words) {
		if strings.HasPrefix(words[i], outfile.Stdout) {
			continue
		}
		if exports == "" {
			if exports, err = os.MkdirTemp("", "refract-test-"); err != nil {
				return err
			}
			defer os.RemoveAll(exports) //nolint:errcheck // it is in the temporary directory
		}
		dir, err := os.MkdirTemp(exports, "")
		if err != nil {
			return err
		}
		expected[dir] = filepath.Join(run.Dir, filepath.Dir(words[i]))
		words[i] = filepath.Join(dir, filepath.Base(words[i]))
	}

	var environment []string
	if run.Properties == "" || len(expected) > 0 {
		environment = []string{PropertiesOptional + "=1"}
	}
	var records, log bytes.Buffer
	usage, err := timed.Run(ctx, timed.Command{
		Args: slices.Concat([]string{r.Program}, words, []string{"-testall", "-json"}),
		Dir:  run.Dir, Env: environment, Timeout: r.Timeout, Stdout: &records, Stderr: &log,
	})
	run.Seconds = usage.Wall.Seconds()
	for line := range bytes.Lines(records.Bytes()) {
		record := new(report.Record)
		if json.Unmarshal(line, record) == nil && record.Verdict != "" { // a killed run may leave half a line
			run.Outcomes = append(run.Outcomes, Outcome{Name: title(record), Verdict: record.Verdict, Reason: record.Reason, Record: record})
		}
	}
	if err != nil {
		return err
	}
	judged := slices.ContainsFunc(run.Outcomes, func(o Outcome) bool { return o.Verdict == report.Fail })
	excused := slices.ContainsFunc(run.Outcomes, func(o Outcome) bool { return o.Verdict == report.Skipped && o.Record.Error != "" })
	code := usage.ExitCode
	switch explained := code == 0 || code == 2 && judged || code == 1 && excused; {
	case usage.TimedOut:
		return fmt.Errorf("no answer within %v", r.Timeout)
	case crashed(log.String()) || !explained:
		return fmt.Errorf("%s (exit status %d)", complaint(log.String()), code)
	}
	var files []Outcome
	for dir, want := range expected {
		files = append(files, compareFiles(dir, want)...)
	}
	slices.SortFunc(files, func(a, b Outcome) int { return strings.Compare(a.Name, b.Name) })
	run.Outcomes = append(run.Outcomes, files...)
	return nil
}

// crashed recognises the Go runtime's last words, whose exit status is that of a failed test.
func crashed(log string) bool {
	return strings.Contains(log, "\npanic: ") || strings.Contains(log, "\nfatal error: ")
}

// complaint picks the line of a log that best explains a failure.
func complaint(log string) string {
	best := "the checker ended without a message"
	for line := range strings.Lines(log) {
		for _, prefix := range []string{"Error: ", "Assertion failed: ", "panic: ", "fatal error: "} {
			if strings.HasPrefix(line, prefix) {
				best = strings.TrimSpace(line)
			}
		}
	}
	return best
}

// title names a result within its case.
func title(r *report.Record) string {
	if len(r.Constants) == 0 {
		return r.Property
	}
	return fmt.Sprintf("%s (%s)", r.Property, pointOf(r))
}

func pointOf(r *report.Record) (point experiment.Point) {
	for _, name := range slices.Sorted(maps.Keys(r.Constants)) {
		point = append(point, experiment.Setting{Name: name, Value: r.Constants[name]})
	}
	return point
}

// Describe lists the failures of a run and what was recorded, or all its outcomes.
func (r Run) Describe(w io.Writer, all bool) {
	for _, o := range r.Outcomes {
		switch {
		case o.Verdict == report.Fail:
			fmt.Fprintf(w, "FAIL %s\n     %s\n     %s\n", r.Case, o.Name, o.Reason)
		case o.Recorded != "":
			fmt.Fprintf(w, "recorded %s: %s: %s\n", r.Case, o.Name, o.Recorded)
		case all:
			fmt.Fprintf(w, "%s %s: %s\n", o.Verdict, r.Case, o.Name)
		}
	}
}

// Total counts outcomes. Each is in one count.
type Total struct{ Passed, Failed, Skipped, Recorded int }

func (t Total) String() string {
	text := fmt.Sprintf("%d passed, %d failed, %d skipped", t.Passed, t.Failed, t.Skipped)
	if t.Recorded > 0 {
		text += fmt.Sprintf(", %d recorded", t.Recorded)
	}
	return text
}

// Count adds up the outcomes of runs.
func Count(runs []Run) (t Total) {
	for _, run := range runs {
		for _, o := range run.Outcomes {
			switch {
			case o.Recorded != "":
				t.Recorded++
			case o.Verdict == report.Pass:
				t.Passed++
			case o.Verdict == report.Fail:
				t.Failed++
			default:
				t.Skipped++
			}
		}
	}
	return t
}
