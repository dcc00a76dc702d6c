package bench

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"

	"github.com/refract-mc/refract/internal/textfile"
)

const (
	resultsFormat  = "refract-bench"
	resultsVersion = 1
)

// Plan is what a report needs to know of a suite.
type Plan struct {
	Machine        string                 `json:"machine"`
	Repetitions    int                    `json:"repetitions"`
	Timeout        float64                `json:"timeout"` // in seconds
	Tolerance      float64                `json:"tolerance"`
	MinSeconds     float64                `json:"min_seconds"`
	Baseline       string                 `json:"baseline"`
	Configurations []PlannedConfiguration `json:"configurations"`
	Pairs          []Pair                 `json:"pairs"`
	Cases          []PlannedCase          `json:"cases"`
}

// PlannedConfiguration is a configuration in a plan.
type PlannedConfiguration struct {
	Name     string `json:"name"`
	Hash     string `json:"hash"`
	Command  string `json:"command"`
	External bool   `json:"external"` // it is not a set of refract's switches
}

// PlannedCase is a case in a plan.
type PlannedCase struct {
	Name     string   `json:"name"`
	Hash     string   `json:"hash"`
	Expected []string `json:"expected,omitempty"`
}

// configuration returns the index of the named configuration, or -1.
func (p *Plan) configuration(name string) int {
	return slices.IndexFunc(p.Configurations, func(c PlannedConfiguration) bool { return c.Name == name })
}

func (p *Plan) valid() bool {
	unknown := func(pair Pair) bool { return p.configuration(pair.Old) < 0 || p.configuration(pair.New) < 0 }
	return p.Repetitions > 0 && p.Timeout > 0 && p.configuration(p.Baseline) >= 0 && !slices.ContainsFunc(p.Pairs, unknown)
}

// Run is one measurement.
type Run struct {
	Case          string  `json:"case"`
	Configuration string  `json:"configuration"`
	Hash          string  `json:"hash"` // the case's and the configuration's
	Seconds       float64 `json:"seconds"`
	CPUSeconds    float64 `json:"cpu_seconds,omitempty"` // absent from older files
	PeakBytes     int64   `json:"peak_bytes"`
	Answer        string  `json:"answer,omitempty"`
	Error         string  `json:"error,omitempty"`
	TimedOut      bool    `json:"timed_out,omitempty"` // Seconds is then the limit
}

func runHash(c PlannedCase, configuration PlannedConfiguration) string {
	return c.Hash + "-" + configuration.Hash
}

// record is a line of a results file: the header, a plan or a run.
type record struct {
	Format  string `json:"format,omitempty"`
	Version int    `json:"version,omitempty"`
	Plan    *Plan  `json:"plan,omitempty"`
	Run     *Run   `json:"run,omitempty"`
}

// Results is the content of a results file.
type Results struct {
	Plan *Plan // the last one in the file
	runs map[string][]Run
}

// ReadResults reads a results file.
func ReadResults(path string) (*Results, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	r, _, err := parseResults(path, text)
	if err == nil && r.Plan == nil {
		err = fmt.Errorf("%s holds no results", path)
	}
	return r, err
}

// parseResults also returns how many bytes of text it used, which leaves out
// a last line that an interrupted write has cut short.
func parseResults(path string, text []byte) (r *Results, used int, err error) {
	r = &Results{runs: map[string][]Run{}}
	number, headed := 0, false
	for line := range bytes.Lines(text) {
		number++
		if content := bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))); len(content) > 0 {
			var rec record
			err := json.Unmarshal(content, &rec)
			switch {
			case !headed && (err != nil || rec.Format != resultsFormat):
				return nil, 0, fmt.Errorf("%s is not a results file of refract bench", path)
			case !headed && rec.Version != resultsVersion:
				return nil, 0, fmt.Errorf("%s has version %d, but this refract reads version %d", path, rec.Version, resultsVersion)
			case err != nil && !bytes.HasSuffix(line, []byte("\n")):
				return r, used, nil
			case err != nil:
				return nil, 0, fmt.Errorf("%s:%d: %w", path, number, err)
			case rec.Plan != nil && !rec.Plan.valid(), rec.Run != nil && rec.Run.Seconds <= 0:
				return nil, 0, fmt.Errorf("%s:%d: the record is damaged", path, number)
			}
			headed = true
			r.add(rec)
		}
		used += len(line)
	}
	return r, used, nil
}

func (r *Results) add(rec record) {
	if rec.Plan != nil {
		r.Plan = rec.Plan
	}
	if rec.Run != nil {
		r.runs[rec.Run.Hash] = append(r.runs[rec.Run.Hash], *rec.Run)
	}
}

// runsOf returns the runs that count under the current plan, whose time limit may differ from theirs.
func (r *Results) runsOf(c PlannedCase, configuration PlannedConfiguration) []Run {
	var runs []Run
	for _, run := range r.runs[runHash(c, configuration)] {
		if run.Seconds > r.Plan.Timeout {
			run.Seconds, run.TimedOut = r.Plan.Timeout, true
		}
		if !run.TimedOut || run.Seconds == r.Plan.Timeout {
			runs = append(runs, run)
		}
	}
	return runs
}

// journal is a results file that is open for appending.
type journal struct {
	*Results
	file *os.File
}

// openJournal opens or creates a results file, and makes plan its current plan.
func openJournal(path string, plan *Plan) (*journal, error) {
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	results, used, err := parseResults(path, text)
	if err != nil {
		return nil, err
	}
	if used < len(text) {
		if err := os.Truncate(path, int64(used)); err != nil {
			return nil, err
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	j := &journal{results, file}
	if len(bytes.TrimSpace(text)) == 0 {
		err = j.append(record{Format: resultsFormat, Version: resultsVersion})
	} else if text[used-1] != '\n' {
		_, err = file.WriteString("\n")
	}
	if err == nil && !reflect.DeepEqual(plan, j.Plan) {
		err = j.append(record{Plan: plan})
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return j, nil
}

func (j *journal) append(rec record) error {
	j.add(rec)
	return json.NewEncoder(j.file).Encode(rec)
}
