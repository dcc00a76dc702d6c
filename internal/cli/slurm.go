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
	"sync"

	"github.com/refract-mc/refract/internal/slurm"
)

const defaultSlurmDir = "refract-slurm"

// slurmConfig says how to use a cluster.
type slurmConfig struct {
	enabled bool
	dir     string
	options []string
	task    []int // in a task of the array, the points to compute

	unsettled sync.Mutex // held from the submission of a job until it has ended or is cancelled
}

// settle waits until a stopped run has cancelled its job, which must not be left behind like other work.
func (s *slurmConfig) settle() {
	s.unsettled.Lock()
	defer s.unsettled.Unlock()
}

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
	options, err := slurm.ParseOptions(c.slurm.options)
	if err != nil {
		return fmt.Errorf("-sbatch: %w", err)
	}
	array := slurm.Array{LogDir: store.Dir, Options: options}
	array.Command = slices.Concat([]string{program, "-slurmdir", store.Dir}, c.files, c.taskSwitches(), []string{"-slurmtask"})
	for i := range j.grid.Len() {
		if store.Load(store.key(i)) == nil {
			array.Points = append(array.Points, i)
		}
	}
	log.Printf("\nSlurm: %d of %d points are in %s already", j.grid.Len()-len(array.Points), j.grid.Len(), store.Dir)

	if len(array.Points) == 0 {
		_, err := store.collect(ctx, nil, log, results)
		return err
	}
	c.slurm.unsettled.Lock()
	defer c.slurm.unsettled.Unlock()
	submitted, err := array.Submit(ctx)
	if err != nil {
		if ctx.Err() != nil && !stopped(ctx, err) {
			log.Warnf("%v", err) // a stopped run no longer waits for our error
		}
		return err
	}
	log.Printf("Slurm: submitted job %s for the other %d", submitted, len(array.Points))
	if submitted.Tasks < len(array.Points) {
		log.Printf("Slurm: they are shared among %d task(s), to fit the cluster's limits", submitted.Tasks)
	}
	complete, err := store.collect(ctx, submitted, log, results)
	if !complete {
		if err := submitted.Cancel(); err != nil {
			log.Warnf("job %s may still be running: %v", submitted, err)
		}
	}
	return err
}

// collect shows the points in order, as the job, if there is one, stores them. When it can wait no
// longer it still shows those that have arrived. It reports whether it has shown all.
func (s *pointStore) collect(ctx context.Context, from *slurm.Job, log *logger, results *resultSet) (complete bool, err error) {
	points, missing := s.job.grid.Len(), 0
	for i := range points {
		log.Progressf("Slurm: waiting for point %d of %d", i+1, points)
		var t *transcript
		stored := func() bool {
			t = s.Load(s.key(i))
			return t != nil
		}
		if !stored() && from != nil && err == nil && ctx.Err() == nil {
			err = from.Await(ctx, i, stored)
		}
		if t == nil {
			missing++
			continue
		}
		t.replay(log, results)
		if !t.Proceed {
			return false, err
		}
	}
	if missing > 0 && err == nil && ctx.Err() == nil {
		err = fmt.Errorf("%d of %d points are missing; the logs of the tasks are in %s, and the same command computes what is missing",
			missing, points, s.Dir)
	}
	return missing == 0, err
}
