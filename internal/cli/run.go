package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/pprof"
	"slices"
	"strings"
	"time"

	"github.com/refract-mc/refract/internal/outfile"
	"github.com/refract-mc/refract/internal/run"
	"github.com/refract-mc/refract/internal/slurm"
)

// runRoot carries out what the root command's switches ask for.
func runRoot(ctx context.Context, c *config, stdout, stderr io.Writer) error {
	if err := c.prepareFiles(); err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	inBackground(cancel, func() { watchMemory(ctx, c.Options.MaxMemory, cancel) })
	if c.timeout > 0 {
		defer time.AfterFunc(c.timeout, func() { cancel(timeoutAfter(c.timeout)) }).Stop()
	}

	destination := stdout
	if c.json {
		destination = stderr
	}
	if c.logFile != "" && c.logFile != outfile.Stdout {
		file, err := outfile.OpenLog(c.logFile, c.appendLog)
		if err != nil {
			return err
		}
		defer file.Close() //nolint:errcheck // each write was checked
		destination = &watchedWriter{to: file, failed: cancel}
	}
	screen := newConsole(destination, stderr)
	inBackground(cancel, screen.keepFresh)
	total := runLogged(ctx, c, screen, stdout)
	screen.close()

	switch cause := context.Cause(ctx); {
	case errors.As(cause, new(*outputError)):
		return cause
	case cause != nil:
		return exitStatus(exitCode(cause))
	case total.Errors > 0:
		return exitStatus(exitError)
	case total.Failures > 0:
		return exitStatus(exitFailed)
	}
	return nil
}

// prepareFiles finds an output that cannot be written before any work is done for it.
func (c *config) prepareFiles() error {
	if c.directory != "" {
		if err := os.Chdir(c.directory); err != nil {
			return fmt.Errorf("-dir: %w", err)
		}
	}
	return outfile.CheckAll(c.outputs, c.inputFiles()...)
}

func (c *config) inputFiles() []string { return slices.Concat(c.files, c.inputs) }

// runLogged writes the log from its banner to its last note. Finished results are kept even if the
// work is stopped, and the work has a logger of its own so that it can be silenced if left behind.
func runLogged(ctx context.Context, c *config, screen *console, stdout io.Writer) tally {
	phases := new(phaseTimes)
	log := &logger{out: screen, phases: phases}
	work := &logger{out: screen, phases: phases, progress: screen.progressf}
	log.Printf("refract\n=======\n\nVersion: %s", version())
	log.Printf("Date: %s", time.Now().Format(time.UnixDate))
	log.Printf("Command line: refract %s", strings.Join(strings.Fields(slurm.Quote(c.args...)), " "))
	stopProfile := func() {}
	if c.cpuProfile != "" {
		stopProfile = startProfile(c.cpuProfile, log)
	}

	results := &resultSet{}
	if c.json {
		results.json = stdout
	}
	if err := abandonIfStopped(ctx, func() error { return gather(ctx, c, work, results) }); err != nil && !run.Stopped(ctx, err) {
		work.fail(err)
	}
	c.slurm.settle()
	log.count(work.mute())
	stopProfile()

	c.results.write(results.close(), log)
	if c.timing {
		phases.write(log)
	}
	if n := log.count(tally{}).Warnings; n == 1 {
		log.Printf("\nNote: There was 1 warning during computation.")
	} else if n > 1 {
		log.Printf("\nNote: There were %d warnings during computation.", n)
	}
	if reason, ok := errors.AsType[*stopReason](context.Cause(ctx)); ok {
		log.fail(reason)
	}
	return log.count(tally{})
}

// gather fills results, by reading them or by running the job in one way or another.
func gather(ctx context.Context, c *config, log *logger, results *resultSet) error {
	if c.results.importFile != "" {
		if len(c.files) > 0 || c.json {
			log.Warnf("nothing is checked, because the results are imported")
		}
		return results.read(c.results.importFile, log)
	}
	listSites, err := c.joinSearch(log)
	if err != nil {
		return err
	}
	o := &observer{log, c, results.add}
	j, err := loadJob(ctx, o)
	if err != nil {
		return err
	}
	results.expect(j.Tables())
	if err := c.results.checkPlot(j); err != nil {
		return err
	}
	if c.slurm.enabled || c.slurm.task != nil {
		return c.runOnSlurm(ctx, j, o)
	}
	run.Locally(ctx, j, o)
	return listSites()
}

// startProfile returns the function that ends the profile and writes it.
func startProfile(path string, log *logger) (stop func()) {
	var profile bytes.Buffer
	if err := pprof.StartCPUProfile(&profile); err != nil {
		log.fail(err)
		return func() {}
	}
	return func() {
		pprof.StopCPUProfile()
		if err := outfile.WriteBytes(path, log, profile.Bytes()); err != nil {
			log.fail(err)
		}
	}
}
