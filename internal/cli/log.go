package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"
)

// logger writes the log, and counts what went wrong. It implements space.Log, and is the writer
// for exports to "stdout". It is safe for concurrent use.
type logger struct {
	mu       sync.Mutex
	out      io.Writer // nil once muted
	tally    tally
	progress func(format string, args ...any) // may be nil
	phases   *phaseTimes
}

// tally counts what decides the last lines of the log and the exit code.
type tally struct{ Warnings, Errors, Failures int }

func (l *logger) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.out == nil {
		return len(data), nil
	}
	return l.out.Write(data)
}

// Flush writes out what is buffered, so that output that bypasses the log comes after it.
func (l *logger) Flush() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if screen, ok := l.out.(*console); ok {
		screen.flush()
	}
}

// Printf adds a line to the log.
func (l *logger) Printf(format string, args ...any) {
	fmt.Fprintln(l, strings.TrimSuffix(fmt.Sprintf(format, args...), "\n"))
}

// Warnf adds a warning.
func (l *logger) Warnf(format string, args ...any) {
	l.Printf("\nWarning: "+format, args...)
	l.count(tally{Warnings: 1})
}

// fail adds an error, which makes the run fail.
func (l *logger) fail(err error) {
	fmt.Fprint(l, "\n", describe(err))
	l.count(tally{Errors: 1})
}

// Progressf describes a long phase, on a terminal.
func (l *logger) Progressf(format string, args ...any) {
	if l.progress != nil {
		l.progress(format, args...)
	}
}

// Phase starts a phase for -timing, and returns the function that ends it.
func (l *logger) Phase(name string) (end func()) { return l.phases.start(name) }

// count adds to the tally, and returns the total.
func (l *logger) count(t tally) tally {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tally.Warnings += t.Warnings
	l.tally.Errors += t.Errors
	l.tally.Failures += t.Failures
	return l.tally
}

// mute drops whatever is written from now on, and returns the final tally.
func (l *logger) mute() tally {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.out = nil
	return l.tally
}

// phaseTimes adds up the time spent in each phase, over all sessions.
type phaseTimes struct {
	mu     sync.Mutex
	phases []*phaseTime // in order of first start
}

type phaseTime struct {
	name  string
	total time.Duration
	times int
}

func (p *phaseTimes) start(name string) (end func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.phases, func(t *phaseTime) bool { return t.name == name })
	if i < 0 {
		i, p.phases = len(p.phases), append(p.phases, &phaseTime{name: name})
	}
	phase, began := p.phases[i], time.Now()
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		phase.total += time.Since(began)
		phase.times++
	}
}

func (p *phaseTimes) write(w io.Writer) {
	p.mu.Lock()
	defer p.mu.Unlock()
	fmt.Fprintln(w, "\nTiming (a phase includes those within it):")
	for _, phase := range p.phases {
		fmt.Fprintf(w, "%10.3f s %6dx  %s\n", phase.total.Seconds(), phase.times, phase.name)
	}
}
