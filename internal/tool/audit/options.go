package audit

import (
	"fmt"
	"slices"
	"strings"
)

// Verdict is the outcome of an audit. A greater verdict is a better one.
type Verdict uint8

// The verdicts.
const (
	Fail     Verdict = iota // the logs deviate from the model
	Inconc                  // the method cannot tell, or reached its limit
	WeakPass                // each log is a prefix of what some run would have logged
	Pass                    // the logs are those of a complete run
)

func (v Verdict) String() string { return [...]string{"Fail", "Inconc", "WeakPass", "Pass"}[v] }

// Method says how an audit treats a log that has ended.
type Method uint8

// The methods.
const (
	Exact    Method = iota // its subsystems may go on unobserved, without bound
	Accept                 // they do no more, and the run must be complete
	Prefix                 // they do no more, but the run may be unfinished
	Hide                   // they are removed from the model
	Simulate               // they may go on, within one iteration of each loop
	Slice                  // as Simulate, and they may also have acted before it began
)

var methodNames = []string{"exact", "accept", "prefix", "hide", "simulate", "slice"}

func (m Method) String() string { return methodNames[m] }

// ParseMethod returns the method of the given name.
func ParseMethod(name string) (Method, error) {
	i := slices.Index(methodNames, name)
	if i < 0 {
		return 0, fmt.Errorf("there is no method %q (choose from %s)", name, strings.Join(methodNames, ", "))
	}
	return Method(i), nil
}

// MostNodes is the largest value of Options.MaxNodes.
const MostNodes = 1 << 30

// Options control an audit. The zero value is the default.
type Options struct {
	Method Method

	// Local turns local analyses on or off. If nil, they are on for the methods
	// whose verdict they do not affect, which is all but Prefix.
	Local *bool

	SettleForWeak bool // do not look for a Pass where a WeakPass is found first
	BreadthFirst  bool
	MaxNodes      int  // of each search; 0 means two million, plus 16 for each log entry
	WantRun       bool // fill in Result.Run
}

// Result is the outcome of an audit.
type Result struct {
	Verdict Verdict
	Note    string // why the verdict is Inconc, or might have been better
	Nodes   int    // how many nodes were visited, in all searches together

	Logs      []Log      // those given, then an empty one for each subsystem without
	Deviation *Deviation // for Fail

	// Run is an interleaving that explains the logs, or that leads up to the
	// Deviation. After hiding it lacks the steps of the hidden subsystems.
	Run []Event
}

// Event is a step of a run.
type Event struct {
	Label    uint32 // index into Alphabet.Labels
	Observed Set    // those of its actors whose logs record it
}
