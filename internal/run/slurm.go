package run

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/refract-mc/refract/internal/slurm"
)

// Cluster says how to run the sessions of an independent job as a Slurm job array.
type Cluster struct {
	Dir     string        // keeps the finished points, where all nodes see them
	Options slurm.Options // for sbatch
	// TaskArgs make this program call SlurmTask, with the points that follow them.
	TaskArgs []string
	// Settings and the contents of Files decide what a session yields, beside the job's texts and constants.
	Settings, Files []string

	unsettled sync.Mutex // held from the submission of a job until it has ended or is cancelled
}

// Settle waits until a stopped run has cancelled its job, which must not be left behind like other work.
func (c *Cluster) Settle() {
	c.unsettled.Lock()
	defer c.unsettled.Unlock()
}

// ErrNoPoint starts the error for a task whose point is not in the job's Grid.
var ErrNoPoint = errors.New("there is no point")

// pointStore is the store of a job's transcripts.
type pointStore[T any] struct {
	slurm.Store[transcript[T]]
	job     *Job
	program string
	inputs  string // a digest of what all the points share, the program included
}

func openStore[T any](j *Job, c *Cluster) (*pointStore[T], error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	inputs := []string{j.Model.Source.Name, j.Model.Source.Text, j.Properties.Source.Name, j.Properties.Source.Text}
	for _, path := range append(slices.Clone(c.Files), program) {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, slurm.Key(string(data)))
	}
	// Of the constants only the properties' count here, so that a model's range can be extended.
	inputs = append(append(inputs, c.Settings...), fmt.Sprint(j.Questions))
	store := &pointStore[T]{slurm.Store[transcript[T]]{Dir: c.Dir}, j, program, slurm.Key(inputs...)}
	return store, store.Create()
}

func (s *pointStore[T]) key(index int) string {
	return slurm.Key(s.inputs, s.job.Grid.At(index).String())
}

// SlurmTask computes and stores the points of one task. It passes each transcript to finished, and
// does not keep one whose memory ran out: another node, or a larger allocation, may do better.
func SlurmTask[T any](ctx context.Context, j *Job, c *Cluster, points []int, r Recorder[T], finished func(output T, kept bool)) error {
	store, err := openStore[T](j, c)
	if err != nil {
		return err
	}
	for _, index := range points {
		if index >= j.Grid.Len() {
			return fmt.Errorf("%w %d", ErrNoPoint, index)
		}
		t := transcribe(ctx, j, index, j.Options.MaxMemory, r)
		if ctx.Err() != nil {
			return nil
		}
		finished(t.Output, !t.outOfMemory)
		if t.outOfMemory {
			continue
		}
		if err := store.Save(store.key(index), t); err != nil {
			return err
		}
	}
	return nil
}

// OnSlurm submits the points that are not in the store, and shows all of them in order.
func OnSlurm[T any](ctx context.Context, j *Job, c *Cluster, r Recorder[T]) error {
	store, err := openStore[T](j, c)
	if err != nil {
		return err
	}
	array := slurm.Array{Command: append([]string{store.program}, c.TaskArgs...), LogDir: c.Dir, Options: c.Options}
	for i := range j.Grid.Len() {
		if store.Load(store.key(i)) == nil {
			array.Points = append(array.Points, i)
		}
	}
	r.Observe(StoreRead{c.Dir, j.Grid.Len() - len(array.Points), j.Grid.Len()})

	if len(array.Points) == 0 {
		_, err := store.collect(ctx, nil, r)
		return err
	}
	c.unsettled.Lock()
	defer c.unsettled.Unlock()
	submitted, err := array.Submit(ctx)
	if err != nil {
		if ctx.Err() != nil && !Stopped(ctx, err) {
			r.Warnf("%v", err) // a stopped run no longer waits for our error
		}
		return err
	}
	r.Observe(Submitted{submitted, len(array.Points)})
	complete, err := store.collect(ctx, submitted, r)
	if !complete {
		if err := submitted.Cancel(); err != nil {
			r.Warnf("job %s may still be running: %v", submitted, err)
		}
	}
	return err
}

// collect shows the points in order, as the job, if there is one, stores them. When it can wait no
// longer it still shows those that have arrived. It reports whether it has shown all.
func (s *pointStore[T]) collect(ctx context.Context, from *slurm.Job, r Recorder[T]) (complete bool, err error) {
	points, missing := s.job.Grid.Len(), 0
	for i := range points {
		r.Progressf("Slurm: waiting for point %d of %d", i+1, points)
		var t *transcript[T]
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
		r.Replay(t.Output)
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
