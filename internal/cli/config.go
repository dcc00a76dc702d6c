package cli

import (
	"context"
	"time"

	"github.com/refract-mc/refract/internal/check"
	"github.com/refract-mc/refract/internal/experiment"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

// config is what the switches of the root command ask for.
type config struct {
	args  []string // the whole command line
	files []string // the words that are not switches: the model and its properties
	used  []use    // the switches, in order

	help, version bool
	helpTopic     string

	formula    *string  // -pf
	selection  []string // -prop
	constants  []experiment.Axis
	kind       *model.Kind
	noise      model.Noise // set if the environment asks for it
	options    check.Options
	noBuild    bool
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
	hooks
}

type testMode uint8

const (
	noTest testMode = iota
	testUntilFailure
	testAll
)

// hooks attach features to a run. A switch, or the finish function of its group, sets them.
// An error from a hook is logged, and fails the run.
type hooks struct {
	// readModel replaces the reading of a model file. The first file is then the properties.
	readModel func(ctx context.Context, log *logger) (*syntax.ModelFile, error)
	// resolve replaces model.Resolve.
	resolve func(file *syntax.ModelFile, settings model.Settings) (*model.Model, error)
	// build replaces check.Build.
	build func(ctx context.Context, s *session, options check.Options) (*check.Checker, error)
	// estimate replaces the checker, and the model is not built for it. Its bounds are not proved.
	estimate func(ctx context.Context, s *session, p *model.Property) (*check.Result, error)

	// Sessions run one at a time if there is any of the following.
	onModel  []func(ctx context.Context, s *session) error // the model is resolved
	onBuilt  []func(ctx context.Context, s *session) error // the model is built, before any property
	onResult []func(ctx context.Context, s *session, p *model.Property, r *check.Result) error
}

// independent reports whether sessions yield nothing but their logs and records.
func (h *hooks) independent() bool { return len(h.onModel)+len(h.onBuilt)+len(h.onResult) == 0 }
