// Command experiment times refract audit on generated traces, one process for each.
//
// It checks every verdict against the index of the traces, writes times.csv and a plot
// of time against length for each method, and prints a summary. It fails if a verdict
// is wrong or a run times out. "make audit-experiment" runs it on the sensor model.
package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/pflag"

	"github.com/refract-mc/refract/internal/chart"
	"github.com/refract-mc/refract/internal/outfile"
	"github.com/refract-mc/refract/internal/timed"
	"github.com/refract-mc/refract/internal/tool/audit/generate"
)

var methods = []struct {
	name     string
	switches []string
}{
	{"default", nil},
	{"hide-local", []string{"--method", "hide", "--local"}},
	{"simulate-local", []string{"--method", "simulate", "--local"}},
	{"hide", []string{"--method", "hide", "--no-local"}},
	{"simulate", []string{"--method", "simulate", "--no-local"}},
}

var groups = []string{generate.Complete, generate.Prefix, "mutant"}

const timeout = "timeout"

type experiment struct {
	program, model, traces, out string
	repeat                      int
	limit                       time.Duration
}

// measurement is what one method made of one trace.
type measurement struct {
	generate.Case
	method, verdict string
	seconds         float64 // the median of the repetitions
}

func (m measurement) group() string {
	if m.Accepted {
		return m.Kind
	}
	return "mutant"
}

func (m measurement) right() bool {
	switch {
	case !m.Accepted:
		return m.verdict == "Fail"
	case m.Kind == generate.Complete:
		return m.verdict == "Pass"
	}
	return m.verdict == "Pass" || m.verdict == "WeakPass"
}

func main() {
	var e experiment
	pflag.StringVar(&e.program, "program", "bin/refract", "the program to time")
	pflag.StringVar(&e.model, "model", "", "the model")
	pflag.StringVar(&e.traces, "traces", "", "the directory that refract audit generate filled")
	pflag.StringVar(&e.out, "out", ".", "the directory for the results")
	pflag.IntVar(&e.repeat, "repeat", 5, "how often to time each audit")
	pflag.DurationVar(&e.limit, "limit", 10*time.Second, "the time limit of one audit")
	pflag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := e.run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}

func (e experiment) run(ctx context.Context) error {
	if e.repeat < 1 {
		return errors.New("--repeat must be at least 1")
	}
	cases, err := generate.ReadIndex(e.traces)
	if err != nil {
		return err
	}
	table := filepath.Join(e.out, "times.csv")
	if err := outfile.Check(table); err != nil {
		return err
	}
	var all []measurement
	for _, method := range methods {
		fmt.Fprintf(os.Stderr, "%s: %d traces\n", method.name, len(cases))
		for _, c := range cases {
			m := measurement{Case: c, method: method.name}
			args := append([]string{e.program, "audit", e.model, filepath.Join(e.traces, c.File)}, method.switches...)
			if m.verdict, m.seconds, err = e.measure(ctx, args); err != nil {
				return err
			}
			all = append(all, m)
		}
		if err := e.plot(method.name, all[len(all)-len(cases):]); err != nil {
			return err
		}
	}
	return errors.Join(writeTable(table, all), summarise(all))
}

func (e experiment) measure(ctx context.Context, args []string) (verdict string, seconds float64, err error) {
	var times []float64
	for range e.repeat {
		var output strings.Builder
		usage, err := timed.Run(ctx, timed.Command{Args: args, Timeout: e.limit, Stdout: &output})
		if err != nil || usage.TimedOut {
			return timeout, e.limit.Seconds(), err
		}
		if _, err := fmt.Sscanf(output.String(), "Verdict: %s", &verdict); err != nil {
			return "", 0, fmt.Errorf("%s gave no verdict: %s", strings.Join(args, " "), output.String())
		}
		times = append(times, usage.Wall.Seconds())
	}
	return verdict, percentile(times, 50), nil
}

// percentile returns the value of the nearest rank.
func percentile(values []float64, percent int) float64 {
	slices.Sort(values)
	return values[(len(values)*percent+99)/100-1]
}

func writeTable(path string, all []measurement) error {
	records := [][]string{{"trace", "kind", "actions", "method", "verdict", "right", "seconds"}}
	for _, m := range all {
		records = append(records, []string{
			m.File, m.Kind, strconv.Itoa(m.Actions), m.method, m.verdict,
			strconv.FormatBool(m.right()), strconv.FormatFloat(m.seconds, 'f', 5, 64),
		})
	}
	return outfile.Write(path, nil, func(w *bufio.Writer) error { return csv.NewWriter(w).WriteAll(records) })
}

func (e experiment) plot(method string, measurements []measurement) error {
	c := chart.Chart{Kind: chart.Scatter, Title: method, X: chart.Axis{Label: "actions", Whole: true}, Y: chart.Axis{Label: "seconds", Log: true}}
	for _, group := range slices.Backward(groups) {
		series := chart.Series{Name: group}
		for _, m := range measurements {
			if m.group() == group {
				series.Points = append(series.Points, chart.Point{X: float64(m.Actions), Y: m.seconds})
			}
		}
		c.Series = append(c.Series, series)
	}
	return outfile.Write(filepath.Join(e.out, method+".svg"), nil, func(w *bufio.Writer) error { return c.Write(w, chart.SVG) })
}

// summarise prints a table, and returns an error for the first verdict that is not right.
func summarise(all []measurement) error {
	var failure error
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "method\ttraces\tcount\twrong\ttimeouts\tmedian ms\t99% ms\tmax ms")
	for _, method := range methods {
		for _, group := range groups {
			var times []float64
			wrong, timeouts := 0, 0
			for _, m := range all {
				if m.method != method.name || m.group() != group {
					continue
				}
				times = append(times, 1000*m.seconds)
				if m.right() {
					continue
				}
				failure = cmp.Or(failure, fmt.Errorf("%s gave %s on %s", m.method, m.verdict, m.File))
				if m.verdict == timeout {
					timeouts++
				} else {
					wrong++
				}
			}
			if len(times) > 0 {
				fmt.Fprintf(w, "%s\t%s\t%d\t%d\t%d\t%.1f\t%.1f\t%.1f\n", method.name, group, len(times), wrong, timeouts,
					percentile(times, 50), percentile(times, 99), percentile(times, 100))
			}
		}
	}
	return errors.Join(w.Flush(), failure)
}
