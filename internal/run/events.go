package run

import (
	"io"
	"time"

	"github.com/refract-mc/refract/internal/experiment"
	"github.com/refract-mc/refract/internal/format"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/sim"
	"github.com/refract-mc/refract/internal/slurm"
	"github.com/refract-mc/refract/internal/space"
)

// Observer is told what happens in a run. The lines of its Log come from the checker.
type Observer interface {
	space.Log
	io.Writer // receives the exports to outfile.Stdout, and the traces of diagrams
	Observe(Event)
	// Conclude receives each answer of a job, after the steps that follow it.
	// It reports whether the job should go on.
	Conclude(*Answer) (proceed bool)
}

// Recorder is an Observer that can hold back what a session yields until it is that session's turn.
// For a Cluster, the transcript T must survive JSON.
type Recorder[T any] interface {
	Observer
	// Record returns the observer for one of several points, and the function that ends its transcript.
	// It is called concurrently.
	Record(index, points int) (o Observer, end func() T)
	// Replay shows a transcript as if its session ran now.
	Replay(T)
}

// Event is one of the types below.
type Event interface{ event() }

// The events of every session.
type (
	// Assumed is a warning about a place in an imported file.
	Assumed struct{ Warning *format.Error }
	// PointStarted precedes work at a point of the model's constants that belongs to no property.
	PointStarted struct{ Point experiment.Point }
	// ClocksDigitised says that a timed automaton has become an MDP, whose clocks count in some unit.
	ClocksDigitised struct{ Unit int64 }
	// ZonesFound counts the reachable locations of a timed automaton, and the zones of their clocks.
	ZonesFound struct{ Locations, Zones int }
	// BuildStarted precedes Built, unless the build fails.
	BuildStarted struct{}
	// Built describes the reachable part of a model.
	Built struct {
		Kind model.Kind
		Size space.Stats
		Time time.Duration
	}
	// CheckStarted precedes Checked.
	CheckStarted struct {
		Property                  string
		ModelPoint, PropertyPoint experiment.Point
	}
	// Checked carries a result or an error, before the steps that follow it.
	Checked struct{ *Answer }
	// Failed is an error that belongs to no answer.
	Failed struct{ Err error }
	// ReleaseFailed is an error from releasing a model, such as a *dd.LeakError.
	ReleaseFailed struct{ Err error }
)

// The events of exports.
type (
	// ExportStarted precedes the writing of a file, or to the Observer if the path is outfile.Stdout.
	ExportStarted struct{ What, Path string }
	// DiagramExportStarted is ExportStarted for the diagram of the transition matrix.
	DiagramExportStarted struct{ Path string }
	// NothingToExport says that the model lacks what an export asks for.
	NothingToExport struct{ What string }
	// DistributionStarted precedes the computation of "steady-state" or "transient" probabilities.
	DistributionStarted struct{ What string }
	// DistributionProved bounds the error of each probability by the sum of two parts.
	DistributionProved struct{ Relative, Absolute float64 }
)

// The events of simulation.
type (
	// SamplingStarted precedes Sampled.
	SamplingStarted struct{ Seed uint64 }
	// Sampled describes the paths behind an estimate.
	Sampled struct {
		Result *sim.Result
		Time   time.Duration
	}
	// PathStarted precedes PathWritten.
	PathStarted struct{ Seed uint64 }
	// PathWritten describes a random path.
	PathWritten struct {
		Kind model.Kind
		Spec *sim.PathSpec
		Path sim.Path
	}
)

// The events of a Cluster.
type (
	// StoreRead counts the points that earlier runs have finished.
	StoreRead struct {
		Dir            string
		Stored, Points int
	}
	// Submitted names the job array for the other points.
	Submitted struct {
		Job    *slurm.Job
		Points int
	}
)

func (Assumed) event()              {}
func (PointStarted) event()         {}
func (ClocksDigitised) event()      {}
func (ZonesFound) event()           {}
func (BuildStarted) event()         {}
func (Built) event()                {}
func (CheckStarted) event()         {}
func (Checked) event()              {}
func (Failed) event()               {}
func (ReleaseFailed) event()        {}
func (ExportStarted) event()        {}
func (DiagramExportStarted) event() {}
func (NothingToExport) event()      {}
func (DistributionStarted) event()  {}
func (DistributionProved) event()   {}
func (SamplingStarted) event()      {}
func (Sampled) event()              {}
func (PathStarted) event()          {}
func (PathWritten) event()          {}
func (StoreRead) event()            {}
func (Submitted) event()            {}
