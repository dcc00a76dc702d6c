package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/refract-mc/refract/internal/run"
	"github.com/refract-mc/refract/internal/slurm"
)

const defaultSlurmDir = "refract-slurm"

// slurmConfig says how to use a cluster.
type slurmConfig struct {
	enabled bool
	dir     string
	options []string
	task    []int // in a task of the array, the points to compute
	cluster run.Cluster
}

// settle waits until a stopped run has cancelled its job.
func (s *slurmConfig) settle() { s.cluster.Settle() }

func slurmSwitches(c *config) []option {
	s := &c.slurm
	return []option{
		{"slurm", "", "run the points as a Slurm job array; a rerun computes only what is missing", assign(&s.enabled, true)},
		{"slurmdir", "DIR", "keep finished points here, where all nodes see them (default " + defaultSlurmDir + ")", verbatim(&s.dir)},
		{"sbatch", "OPTION", "pass one option to sbatch, such as --mem=8G or --array=%10; may be repeated", func(args []string) error {
			s.options = append(s.options, args[0])
			return nil
		}},
		{"slurmtask", "POINTS", "compute and store these points, as a task of the array does", func(args []string) error {
			for word := range strings.SplitSeq(args[0], ",") {
				index, err := strconv.Atoi(word)
				if err != nil || index < 0 {
					return fmt.Errorf("%q is not the number of a point", word)
				}
				s.task = append(s.task, index)
			}
			return nil
		}},
	}
}

// submitterSwitches concern the run as a whole. They are not passed on to tasks, and changing them
// leaves finished points valid.
var submitterSwitches = []string{
	"slurm", "slurmdir", "sbatch", "slurmtask", "exportresults", "plot", "json",
	"timeout", "dir", "mainlog", "timing", "cpuprofile",
}

// taskSwitches returns the switches that decide what a session yields, but for those named.
func (c *config) taskSwitches(except ...string) []string {
	var words []string
	index := indexSwitches(switchGroups(new(config)))
	for _, u := range c.used {
		switch {
		case slices.Contains(submitterSwitches, u.name) || slices.Contains(except, u.name):
		case index[u.name].joined():
			words = append(words, "-"+u.name+":"+u.args[0])
		default:
			words = append(append(words, "-"+u.name), u.args...)
		}
	}
	return words
}

// runOnSlurm submits a job, or does one task's share of it.
func (c *config) runOnSlurm(ctx context.Context, j *run.Job, o *observer) (err error) {
	if !j.Independent() {
		return errors.New("-slurm gathers results only, and cannot be used with switches that write other output")
	}
	cluster := &c.slurm.cluster
	cluster.Dir, cluster.Settings, cluster.Files = cmp.Or(c.slurm.dir, defaultSlurmDir), c.taskSwitches("const"), c.inputs
	if c.slurm.task != nil {
		err := run.SlurmTask(ctx, j, cluster, c.slurm.task, o, func(t transcript, kept bool) {
			o.Printf("%s", t.Log)
			if !kept {
				o.count(tally{Errors: 1})
			}
		})
		if errors.Is(err, run.ErrNoPoint) {
			return fmt.Errorf("-slurmtask: %w", err)
		}
		return err
	}
	if cluster.Options, err = slurm.ParseOptions(c.slurm.options); err != nil {
		return fmt.Errorf("-sbatch: %w", err)
	}
	cluster.TaskArgs = slices.Concat([]string{"-slurmdir", cluster.Dir}, c.files, c.taskSwitches(), []string{"-slurmtask"})
	return run.OnSlurm(ctx, j, cluster, o)
}
