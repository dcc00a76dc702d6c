package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/refract-mc/refract/internal/slurm"
)

const defaultSlurmDir = "refract-slurm"

// slurmConfig says how to use a cluster.
type slurmConfig struct {
	enabled bool
	dir     string
	options []string
	task    []int // in a task of the array, the points to compute
}

func slurmSwitches(c *config) []option {
	s := &c.slurm
	return []option{
		{"slurm", "", "run the points as a Slurm job array; a rerun computes only what is missing", assign(&s.enabled, true)},
		{"slurmdir", "DIR", "keep finished points here, where all nodes see them (default " + defaultSlurmDir + ")", verbatim(&s.dir)},
		{"sbatch", "OPTION", "pass one option to sbatch, such as --mem=8G; may be repeated", func(args []string) error {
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

// pointStore is the store of a job's transcripts.
type pointStore struct {
	slurm.Store[transcript]
	job    *job
	inputs string // a digest of what all the points share, this program included
}

func (j *job) openStore() (*pointStore, error) {
	c := j.config
	if !c.independent() {
		return nil, errors.New("-slurm gathers results only, and cannot be used with switches that write other output")
	}
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	inputs := []string{j.model.Source.Name, j.model.Source.Text, j.properties.Source.Name, j.properties.Source.Text}
	for _, path := range append(slices.Clone(c.inputs), program) {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, slurm.Key(string(data)))
	}
	// Of -const only the properties' share counts here, so that a model's range can be extended.
	inputs = append(append(inputs, c.taskSwitches("const")...), fmt.Sprint(j.questions))
	store := &pointStore{slurm.Store[transcript]{Dir: cmp.Or(c.slurm.dir, defaultSlurmDir)}, j, slurm.Key(inputs...)}
	return store, store.Create()
}

func (s *pointStore) key(index int) string {
	return slurm.Key(s.inputs, s.job.grid.At(index).String())
}

// runSlurmTask computes and stores the points of one task.
func (j *job) runSlurmTask(ctx context.Context, log *logger) error {
	store, err := j.openStore()
	if err != nil {
		return err
	}
	for _, index := range j.config.slurm.task {
		if index >= j.grid.Len() {
			return fmt.Errorf("-slurmtask: there is no point %d", index)
		}
		t := j.transcribe(ctx, index, j.config.options.MaxMemory, log)
		if ctx.Err() != nil {
			return nil
		}
		log.Printf("%s", t.Log)
		if t.starved { // another node, or a larger allocation, may do better
			log.count(tally{Errors: 1})
		} else if err := store.Save(store.key(index), t); err != nil {
			return err
		}
	}
	return nil
}

// runOnSlurm submits the points that are not in the store, and shows all of them in order.
func (j *job) runOnSlurm(ctx context.Context, log *logger, results *resultSet) error {
	c := j.config
	store, err := j.openStore()
	if err != nil {
		return err
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	array := slurm.Array{LogDir: store.Dir, Options: c.slurm.options}
	array.Command = slices.Concat([]string{program, "-slurmdir", store.Dir}, c.files, c.taskSwitches(), []string{"-slurmtask"})
	for i := range j.grid.Len() {
		if store.Load(store.key(i)) == nil {
			array.Points = append(array.Points, i)
		}
	}
	log.Printf("\nSlurm: %d of %d points are in %s already", j.grid.Len()-len(array.Points), j.grid.Len(), store.Dir)

	var watch jobWatch
	if len(array.Points) > 0 {
		if watch.job, err = array.Submit(ctx); err != nil {
			return err
		}
		log.Printf("Slurm: submitted job %s for the other %d", watch.job.ID, len(array.Points))
	}
	missing, complete := 0, false
	defer func() {
		if watch.job != nil && (!complete || ctx.Err() != nil) {
			if err := watch.job.Cancel(); err != nil {
				log.Warnf("job %s may still be running: %v", watch.job.ID, err)
			}
		}
	}()
	for i := range j.grid.Len() {
		log.Progressf("Slurm: waiting for point %d of %d", i+1, j.grid.Len())
		t, err := watch.await(ctx, func() *transcript { return store.Load(store.key(i)) })
		if err != nil {
			return err
		}
		if t == nil {
			missing++
		} else if t.replay(log, results); !t.Proceed {
			return nil
		}
	}
	if complete = true; missing > 0 && ctx.Err() == nil {
		return fmt.Errorf("%d of %d points are missing; the logs of the tasks are in %s, and the same command computes what is missing",
			missing, j.grid.Len(), store.Dir)
	}
	return nil
}

// jobWatch waits for the points of a job.
type jobWatch struct {
	job      *slurm.Job // nil once it has ended
	interval time.Duration
	next     time.Time // of asking the controller, which is shared, and so asked ever more rarely
	failures int       // in a row
}

// await returns what load finds, or nil if the job or the run ends first.
func (w *jobWatch) await(ctx context.Context, load func() *transcript) (*transcript, error) {
	for {
		if t := load(); t != nil || w.job == nil || ctx.Err() != nil {
			return t, nil
		}
		if time.Now().Before(w.next) {
			time.Sleep(refreshInterval)
			continue
		}
		w.interval = min(w.interval+time.Second/2, 30*time.Second)
		w.next = time.Now().Add(w.interval)
		active, err := w.job.Active(ctx)
		if err != nil {
			if w.failures++; w.failures == 10 { // a busy controller misses a few
				return nil, err
			}
		} else if w.failures = 0; !active {
			w.job = nil
		}
	}
}
