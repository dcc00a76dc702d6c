package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/refract-mc/refract/internal/chart"
	"github.com/refract-mc/refract/internal/outfile"
	"github.com/refract-mc/refract/internal/tool/bench"
)

// benchFlags are the switches of refract bench.
type benchFlags struct {
	example, report, compare bool
	results, csv, html       string
	maxSlowdown              string
	minSeconds               float64
}

func newBenchCommand() *cobra.Command {
	var f benchFlags
	cmd := &cobra.Command{
		Use:   "bench SUITE",
		Short: "Compare configurations, or other programs, on a suite of cases",
		Long: `Run every configuration of a suite on every case, and report times, memory and winners.
Each run is appended to a results file as it ends, so the same command resumes a suite.`,
		Example: `  refract bench --example > suite.yaml
  refract bench suite.yaml --html report.html
  refract bench --report suite.results.jsonl --csv report.csv
  refract bench --compare old.jsonl new.jsonl --max-slowdown 10%`,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.BoolVar(&f.example, "example", false, "print a suite that runs as it is")
	flags.BoolVar(&f.report, "report", false, "run nothing, and report the results file given in place of SUITE")
	flags.BoolVar(&f.compare, "compare", false, "compare two results files, OLD and NEW, and exit with 2 on a regression")
	flags.StringVar(&f.results, "results", "", "the results `file` (default: beside SUITE, ending in .results.jsonl)")
	flags.StringVar(&f.csv, "csv", "", "also write the report as CSV to `file`")
	flags.StringVar(&f.html, "html", "", "also write the report as one page with plots to `file`")
	flags.StringVar(&f.maxSlowdown, "max-slowdown", "10%", "the `percentage` that --compare allows")
	flags.Float64Var(&f.minSeconds, "min-seconds", 0, "keep only the cases on which the baseline needs this many `seconds`")
	cmd.MarkFlagsMutuallyExclusive("example", "report", "compare", "results")
	for _, name := range []string{"csv", "html", "min-seconds"} {
		cmd.MarkFlagsMutuallyExclusive("example", name)
	}
	cmd.MarkFlagsMutuallyExclusive("compare", "min-seconds")
	return cmd
}

func (f *benchFlags) run(cmd *cobra.Command, args []string) error {
	switch {
	case !(f.minSeconds >= 0) || math.IsInf(f.minSeconds, 0):
		return errors.New("--min-seconds must be a number that is not negative")
	case cmd.Flags().Changed("max-slowdown") && !f.compare:
		return errors.New("--max-slowdown needs --compare")
	case f.example && len(args) == 0:
		_, err := io.WriteString(cmd.OutOrStdout(), bench.Example)
		return err
	case f.compare && len(args) == 2:
		return f.runCompare(cmd, args)
	case f.example || f.compare || len(args) != 1:
		return errors.New("expected refract bench SUITE, --report RESULTS, --compare OLD NEW, or --example")
	}
	load := f.runSuite
	if f.report {
		load = f.readResults
	}
	results, err := load(cmd, args[0])
	if err != nil {
		return err
	}
	report := results.Report()
	return f.write(cmd.OutOrStdout(), report.Tables(), report.Charts())
}

func (f *benchFlags) runSuite(cmd *cobra.Command, path string) (*bench.Results, error) {
	suite, err := bench.ReadSuite(path)
	if err != nil {
		return nil, err
	}
	if f.results == "" {
		f.results = strings.TrimSuffix(path, filepath.Ext(path)) + ".results.jsonl"
	}
	if err := f.checkOutputs(append(suite.Inputs(), f.results)); err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	fmt.Fprintln(cmd.ErrOrStderr(), "Results are kept in", f.results)
	return suite.Run(cmd.Context(), bench.Options{
		Refract: self, Results: f.results, MinSeconds: f.minSeconds, Progress: cmd.ErrOrStderr(),
	})
}

func (f *benchFlags) readResults(cmd *cobra.Command, path string) (*bench.Results, error) {
	results, err := bench.ReadResults(path)
	if err != nil {
		return nil, err
	}
	if cmd.Flags().Changed("min-seconds") {
		results.Plan.MinSeconds = f.minSeconds
	}
	return results, f.checkOutputs([]string{path})
}

func (f *benchFlags) runCompare(cmd *cobra.Command, paths []string) error {
	digits, isPercentage := strings.CutSuffix(f.maxSlowdown, "%")
	percent, err := strconv.ParseFloat(digits, 64)
	if err != nil || !isPercentage || !(percent >= 0) {
		return fmt.Errorf("--max-slowdown must be a percentage such as 10%%, not %q", f.maxSlowdown)
	}
	before, oldErr := bench.ReadResults(paths[0])
	after, newErr := bench.ReadResults(paths[1])
	if err := errors.Join(oldErr, newErr, f.checkOutputs(paths)); err != nil {
		return err
	}
	comparison, err := bench.Compare(before, after, percent/100)
	if err != nil {
		return err
	}
	if err := f.write(cmd.OutOrStdout(), []bench.Table{comparison.Table}, nil); err != nil {
		return err
	}
	if comparison.Regressions > 0 {
		return exitStatus(2)
	}
	return nil
}

// checkOutputs refuses reports that cannot be written, or would replace an input or each other.
func (f *benchFlags) checkOutputs(inputs []string) error {
	for _, path := range []string{f.csv, f.html} {
		if path == "" {
			continue
		}
		for _, other := range inputs {
			if filepath.Clean(other) == filepath.Clean(path) { // they need not exist yet
				return fmt.Errorf("cannot write %s: this run uses it for something else", path)
			}
		}
		if err := outfile.Check(path, inputs...); err != nil {
			return err
		}
		inputs = append(inputs, path)
	}
	return nil
}

func (f *benchFlags) write(stdout io.Writer, tables []bench.Table, charts []chart.Chart) error {
	var errs []error
	if f.csv != outfile.Stdout && f.html != outfile.Stdout {
		colour := term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("NO_COLOR") == ""
		errs = append(errs, bench.WriteText(stdout, tables, colour))
	}
	if f.csv != "" {
		errs = append(errs, outfile.Write(f.csv, stdout, func(w *bufio.Writer) error { return bench.WriteCSV(w, tables) }))
	}
	if f.html != "" {
		errs = append(errs, outfile.Write(f.html, stdout, func(w *bufio.Writer) error { return bench.WriteHTML(w, tables, charts) }))
	}
	return errors.Join(errs...)
}
