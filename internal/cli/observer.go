package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/refract-mc/refract/internal/check"
	"github.com/refract-mc/refract/internal/outfile"
	"github.com/refract-mc/refract/internal/run"
)

// observer words the events of a run for the log, and passes its records on. It is a run.Recorder.
type observer struct {
	*logger
	config *config
	emit   func(entry)
}

var separator = strings.Repeat("-", 69)

// Observe logs an event.
func (o *observer) Observe(event run.Event) {
	switch e := event.(type) {
	case run.Assumed:
		o.Warnf("%v", e.Warning)
	case run.PointStarted:
		o.Printf("\n%s\n\nModel constants: %s", separator, e.Point)
	case run.ClocksDigitised:
		o.Printf("\nDigital clocks count in units of %d.", e.Unit)
	case run.ZonesFound:
		o.Printf("\nThe automaton reaches %d locations, in %d zones.", e.Locations, e.Zones)
	case run.BuildStarted:
		o.Printf("\nBuilding model...")
	case run.Built:
		o.Printf("\nTime for model construction: %.3f seconds.", e.Time.Seconds())
		o.Printf("\nType:        %s", e.Kind)
		o.Printf("States:      %s (%s initial)", e.Size.States, e.Size.Initial)
		o.Printf("Transitions: %s", e.Size.Transitions)
		if e.Size.Choices != nil {
			o.Printf("Choices:     %s", e.Size.Choices)
		}
	case run.CheckStarted:
		o.Printf("\n%s\n\nModel checking: %s", separator, e.Property)
		if len(e.ModelPoint) > 0 {
			o.Printf("Model constants: %s", e.ModelPoint)
		}
		if len(e.PropertyPoint) > 0 {
			o.Printf("Property constants: %s", e.PropertyPoint)
		}
	case run.Checked:
		o.logAnswer(e.Answer)
	case run.Failed:
		o.fail(e.Err)
	case run.ReleaseFailed:
		if err := judgeLeaks(e.Err, o.config.Options.DD, o.Warnf); err != nil {
			o.fail(err)
		}

	case run.ExportStarted:
		if e.Path == outfile.Stdout {
			o.Printf("\nExporting %s below:", e.What)
		} else {
			o.Printf("\nExporting %s to file %q...", e.What, e.Path)
		}
	case run.DiagramExportStarted:
		o.Printf("\nExporting the transition matrix's diagram to %q...", e.Path)
	case run.NothingToExport:
		o.Printf("\nThe model has no %s to export.", e.What)
	case run.DistributionStarted:
		o.Printf("\n%s\n\nComputing %s probabilities...", separator, e.What)
	case run.DistributionProved:
		// The margin keeps two digits from rounding the bound down.
		o.Printf("\nEach probability is proved within a relative error of %.2g, plus %g.", 1.05*e.Relative, e.Absolute)

	case run.SamplingStarted:
		o.Printf("\nSimulation seed: %d", e.Seed)
	case run.Sampled:
		paths := e.Result.Paths
		o.Printf("Simulation method: %s", strings.ToUpper(string(e.Result.Method)))
		o.Printf("\nSampling complete: %d iterations in %.3f seconds", paths.Count, e.Time.Seconds())
		o.Printf("Path length statistics: average %.4g, min %d, max %d", float64(paths.Steps)/float64(paths.Count), paths.Shortest, paths.Longest)
	case run.PathStarted:
		o.Printf("\nGenerating a random path with seed %d...\n", e.Seed)
	case run.PathWritten:
		logPath(o.logger, e)

	case run.StoreRead:
		o.Printf("\nSlurm: %d of %d points are in %s already", e.Stored, e.Points, e.Dir)
	case run.Submitted:
		o.Printf("Slurm: submitted job %s for the other %d", e.Job, e.Points)
		if e.Job.Tasks < e.Points {
			o.Printf("Slurm: they are shared among %d task(s), to fit the cluster's limits", e.Job.Tasks)
		}
	}
}

// logAnswer leaves the counting of an error to Conclude, since a test may expect it.
func (o *observer) logAnswer(a *run.Answer) {
	_, bounded := errors.AsType[*check.UnprovedError](a.Err)
	switch {
	case a.Err == nil:
		if text := a.Result.Explanation; strings.HasSuffix(text, ".") {
			o.Printf("\n%s", text)
		} else if text != "" {
			o.Printf("\n%s: %s", text, a.Record.Text)
		}
		o.Printf("\nTime for model checking: %.3f seconds.", a.Record.CheckSeconds)
		o.Printf("\nResult: %s", strings.TrimSpace(a.Record.Text+" "+a.Note))
	case a.Stopped && !bounded: // that is said once, at the end of the run
	case a.Repeated:
		o.Printf("\nError: the model has an error, as shown above")
	default:
		fmt.Fprint(o, "\n", describe(a.Err))
	}
}

// transcript is what the observer of one session has made of it.
type transcript struct {
	Log     string
	Tally   tally
	Entries []entry
}

// Record returns an observer that fills a transcript.
func (o *observer) Record(index, points int) (_ run.Observer, end func() transcript) {
	var t transcript
	var text strings.Builder
	log := &logger{out: &text, phases: o.phases, progress: func(format string, args ...any) {
		o.Progressf("point %d of %d: "+format, append([]any{index + 1, points}, args...)...)
	}}
	return &observer{log, o.config, func(e entry) { t.Entries = append(t.Entries, e) }}, func() transcript {
		t.Tally = log.mute()
		t.Log = text.String()
		return t
	}
}

// Replay adds a transcript to the log and to the results.
func (o *observer) Replay(t transcript) {
	_, _ = io.WriteString(o, t.Log) // a watchedWriter reports the failure
	o.count(t.Tally)
	for _, e := range t.Entries {
		o.emit(e)
	}
}
