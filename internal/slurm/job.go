package slurm

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	lookInterval = 100 * time.Millisecond // between looks at the store
	// The controller is shared, so each question to it waits a step longer than the last.
	askStep, maxAskInterval = 500 * time.Millisecond, 30 * time.Second
	// outageTime lets a controller restart, or hand over to its backup, while the tasks run on.
	outageTime = 10 * time.Minute
	// lateTime is how long a point may take to appear after its task has ended. An NFS client
	// remembers that a file is absent for up to acdirmax, which is 60 s by default.
	lateTime = 90 * time.Second
)

// failedStates are those of squeue(1) in which a task has ended, other than COMPLETED.
var failedStates = []string{"BOOT_FAIL", "CANCELLED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"}

// Job is a submitted array.
type Job struct {
	ID      string
	Cluster string // empty for the local one. Each cluster has its own job of this ID
	Tasks   int
	points  []int

	interval     time.Duration
	nextAsk      time.Time
	failingSince time.Time    // zero while squeue answers
	ended        time.Time    // zero until no task is queued or running
	failed       map[int]bool // by task, as of the last answer
}

func (j *Job) String() string {
	if j.Cluster == "" {
		return j.ID
	}
	return j.ID + " on cluster " + j.Cluster
}

// Await waits until stored reports that a point has arrived, or it no longer can, or ctx is done.
// An error means that the state of the job cannot be learnt.
func (j *Job) Await(ctx context.Context, point int, stored func() bool) error {
	for !stored() && ctx.Err() == nil && j.expects(point) {
		if !j.ended.IsZero() || time.Now().Before(j.nextAsk) {
			time.Sleep(lookInterval)
			continue
		}
		err := j.ask(ctx)
		j.interval = min(j.interval+askStep, maxAskInterval)
		j.nextAsk = time.Now().Add(j.interval)
		switch {
		case err == nil:
			j.failingSince = time.Time{}
		case j.failingSince.IsZero():
			j.failingSince = time.Now()
		case time.Since(j.failingSince) > outageTime:
			return err
		}
	}
	return nil
}

// expects reports whether a point may yet arrive. A task that failed may have stored some of its
// points, but not its only one.
func (j *Job) expects(point int) bool {
	if j.ended.IsZero() {
		return true
	}
	i, _ := slices.BinarySearch(j.points, point)
	task := i % j.Tasks
	alone := task+j.Tasks >= len(j.points)
	return (!alone || !j.failed[task]) && time.Since(j.ended) < lateTime
}

// ask learns the states of the tasks. Any state that is not known to be final counts as active.
func (j *Job) ask(ctx context.Context) error {
	out, err := j.call(ctx, "squeue", "--noheader", "--array", "--states=all", "--format=%F %K %T", "--jobs="+j.ID)
	if err != nil && !strings.Contains(err.Error(), "Invalid job id") { // which means that it ended long ago
		return err
	}
	active := false
	j.failed = map[int]bool{}
	for line := range strings.Lines(out) {
		fields := strings.Fields(line)
		if len(fields) != 3 || fields[0] != j.ID { // such as the heading "CLUSTER: name"
			continue
		}
		task, _ := strconv.Atoi(fields[1]) // a plain job has "N/A", and is task 0
		j.failed[task] = slices.Contains(failedStates, fields[2])
		active = active || !j.failed[task] && fields[2] != "COMPLETED"
	}
	if !active {
		j.ended = time.Now()
	}
	return nil
}

// Cancel ends the tasks that remain.
func (j *Job) Cancel() error {
	if !j.ended.IsZero() {
		return nil
	}
	ctx, cancel := context.WithTimeoutCause(context.Background(), answerTime, errors.New("it gave no answer"))
	defer cancel()
	_, err := j.call(ctx, "scancel", j.ID)
	return err
}

// call runs a command on the job's own cluster.
func (j *Job) call(ctx context.Context, program string, args ...string) (string, error) {
	if j.Cluster != "" {
		args = append([]string{"--clusters=" + j.Cluster}, args...)
	}
	return call(ctx, "", program, args...)
}
