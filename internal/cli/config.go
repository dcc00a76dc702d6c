package cli

import (
	"context"
	"time"

	"github.com/refract-mc/refract/internal/run"
)

// config is what the switches of the root command ask for.
type config struct {
	run.Spec

	args  []string // the whole command line
	files []string // the words that are not switches: the model and its properties
	used  []use    // the switches, in order

	help, version bool
	helpTopic     string

	formula    *string // -pf
	timeout    time.Duration
	test       testMode
	assert     bool
	json       bool
	timing     bool
	directory  string
	logFile    string
	appendLog  bool
	cpuProfile string
	results    resultsConfig
	slurm      slurmConfig

	inputs  []string // files that are read, besides those in files
	outputs []string // files that will be written: checked before any work, and never an input

	// importModel replaces the reading of a model file. The first file is then the properties.
	importModel func(ctx context.Context, o *observer) error
}

type testMode uint8

const (
	noTest testMode = iota
	testUntilFailure
	testAll
)
