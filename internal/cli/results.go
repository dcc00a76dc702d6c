package cli

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/refract-mc/refract/internal/chart"
	"github.com/refract-mc/refract/internal/experiment"
	"github.com/refract-mc/refract/internal/outfile"
	"github.com/refract-mc/refract/internal/report"
	"github.com/refract-mc/refract/internal/run"
)

// resultsConfig says where tables of results come from and go.
type resultsConfig struct {
	importFile string
	exports    []resultsExport
	plotFile   string
	plotFormat chart.Format
}

type resultsExport struct {
	path   string
	format experiment.Format
}

func experimentSwitches(c *config) switchGroup {
	r := &c.results
	switches := []option{
		{"exportresults", "FILE[:OPTIONS]", "write the results as a table; options: csv, matrix, dataframe, comment", func(args []string) error {
			path, options := splitOptions(args[0])
			if before, after, found := strings.Cut(path, ","); options == "" && found {
				if _, err := experiment.ParseFormat(after); err == nil {
					path, options = before, after // the older spelling, FILE,OPTIONS
				}
			}
			format, err := experiment.ParseFormat(options)
			r.exports, c.outputs = append(r.exports, resultsExport{path, format}), append(c.outputs, path)
			return err
		}},
		{"importresults", "FILE", "read results from a data frame, to export or plot them", func(args []string) error {
			r.importFile, c.inputs = args[0], append(c.inputs, args[0])
			return nil
		}},
		{"plot", "FILE", "draw the results of a sweep, as .svg or .png", func(args []string) (err error) {
			r.plotFile, c.outputs = args[0], append(c.outputs, args[0])
			r.plotFormat, err = chart.FormatOf(args[0])
			return err
		}},
	}
	return switchGroup{
		title:    "Experiments (ranges in -const)",
		switches: append(switches, slurmSwitches(c)...),
		finish: func() error {
			if r.importFile != "" && (c.assert || c.test != noTest || c.slurm.enabled) {
				return errors.New("-importresults checks nothing, and cannot be used with -assert, -test or -slurm")
			}
			return nil
		},
	}
}

// checkPlot refuses a plot that would have no axis or too many curves, before the work is done.
func (r *resultsConfig) checkPlot(j *run.Job) error {
	if r.plotFile == "" {
		return nil
	}
	tables := j.Tables()
	if !slices.ContainsFunc(tables, func(t experiment.Table) bool { return len(t.Ranging) > 0 }) {
		return errors.New("-plot needs a property and a range of values, such as -const N=1:10")
	}
	for i, q := range j.Questions { // the curves are the same whatever numbers come out
		grid := slices.Concat(j.Grid, q.Grid)
		for point := range grid.Len() {
			tables[i].Rows = append(tables[i].Rows, experiment.Row{Point: grid.At(point), Value: "0"})
		}
	}
	_, _, err := experiment.Chart(tables)
	return err
}

// write exports and plots the tables. A run that ended before its first result replaces no file.
func (r *resultsConfig) write(tables []experiment.Table, log *logger) {
	if !slices.ContainsFunc(tables, func(t experiment.Table) bool { return len(t.Rows) > 0 }) {
		if (len(r.exports) > 0 || r.plotFile != "") && log.count(tally{}).Errors == 0 {
			log.Warnf("there are no results to export or plot")
		}
		return
	}
	save := func(path string, fill func(*bufio.Writer) error) {
		if err := run.Guard(func() error { return outfile.Write(path, log, fill) }); err != nil {
			log.fail(err)
		}
	}
	for _, export := range r.exports {
		if export.path == outfile.Stdout {
			log.Printf("\nExporting results as %s below:\n\n", export.format)
		} else {
			log.Printf("\nExporting results as %s to file %q...", export.format, export.path)
		}
		save(export.path, func(w *bufio.Writer) error {
			export.format.Write(w, tables)
			return nil
		})
	}
	if r.plotFile != "" {
		log.Printf("\nPlotting results to file %q...", r.plotFile)
		save(r.plotFile, func(w *bufio.Writer) error {
			picture, omitted, err := experiment.Chart(tables)
			if err != nil {
				return err
			}
			for _, property := range omitted {
				log.Warnf("the plot leaves out %s, which has no numbers along %s", property, picture.X.Label)
			}
			return picture.Write(w, r.plotFormat)
		})
	}
}

// entry is a record with its place in the job.
type entry struct {
	Question int // into the job's questions
	Point    experiment.Point
	Record   report.Record
	Stopped  bool // the run ended before there was a result
}

// resultSet collects results while the work goes on. It can be closed at any moment.
type resultSet struct {
	mu     sync.Mutex
	json   io.Writer // receives each record; may be nil
	tables []experiment.Table
	closed bool
}

func (r *resultSet) expect(tables []experiment.Table) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tables = tables
}

func (r *resultSet) add(e entry) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return
	}
	if r.json != nil {
		encoder := json.NewEncoder(r.json)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(e.Record) // a watchedWriter reports the failure
	}
	if !e.Stopped {
		table := &r.tables[e.Question]
		table.Rows = append(table.Rows, experiment.Row{Point: e.Point, Value: e.Record.Cell()})
	}
}

func (r *resultSet) read(path string, log *logger) error {
	log.Printf("\nImporting results from data frame in %q...", path)
	source, err := run.ReadSource(path)
	if err != nil {
		return err
	}
	tables, err := experiment.ReadDataFrame(source.Text)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	r.expect(tables)
	return nil
}

func (r *resultSet) close() []experiment.Table {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closed = true
	return r.tables
}
