// Package slurm runs the points of an experiment as a Slurm job array.
//
// The submitter and the tasks meet only in a Store, a directory that all the nodes share. A point is
// filed under a digest of everything that decides its outcome, and its file appears whole or not at
// all. So a second run finds what the first finished, and never a point whose inputs have changed.
package slurm

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// maxTasks fits Slurm's default MaxArraySize. A larger experiment has several points in each task.
const maxTasks = 1000

// Array describes a job array.
type Array struct {
	Command []string // run by each task in the current directory, with its points as a last argument
	Points  []int    // in ascending order
	LogDir  string   // receives what the tasks print
	Options Options
}

var (
	// tooManyTasks matches the refusals for MaxArraySize or max_array_tasks, and for the limits of
	// an account or a QOS on queued jobs, among which each task counts.
	tooManyTasks = regexp.MustCompile(`Invalid job array specification|(Max|Grp)SubmitJob`)
	// receipt is what sbatch --parsable prints. A site's wrapper may add lines of its own.
	receipt = regexp.MustCompile(`(?m)^(\d+)(?:;(\S+))?$`)
)

// Submit queues the array. While that is refused as too large, it tries half as many tasks: the
// limits cannot all be looked up, and the cluster may be for sbatch to choose.
func (a Array) Submit(ctx context.Context) (*Job, error) {
	for tasks := min(len(a.Points), maxTasks); ctx.Err() == nil; tasks = (tasks + 1) / 2 {
		job, err := a.submit(ctx, tasks)
		if err == nil || tasks == 1 || !tooManyTasks.MatchString(err.Error()) {
			return job, err
		}
	}
	return nil, context.Cause(ctx)
}

func (a Array) submit(ctx context.Context, tasks int) (*Job, error) {
	logs := filepath.Join(strings.ReplaceAll(a.LogDir, "%", "%%"), "task-")
	args := []string{"--parsable", "--job-name=refract"}
	if tasks > 1 {
		args = append(args, "--output="+logs+"%A_%a.log", fmt.Sprintf("--array=0-%d%s", tasks-1, a.Options.throttle))
	} else { // a plain job, since a cluster may allow no arrays at all
		args = append(args, "--output="+logs+"%j.log")
	}

	// An interruption must not come between the queueing of the job and our learning its number.
	patient, giveUp := context.WithCancelCause(context.WithoutCancel(ctx))
	defer giveUp(nil)
	defer context.AfterFunc(ctx, func() {
		time.AfterFunc(answerTime, func() { giveUp(errors.New("it gave no answer, and may have queued the job")) })
	})()
	out, err := call(patient, a.script(tasks), "sbatch", append(args, a.Options.words...)...)
	if err != nil {
		return nil, err
	}
	receipts := receipt.FindAllStringSubmatch(out, -1)
	if receipts == nil {
		return nil, fmt.Errorf("sbatch gave no job number, but %q", strings.TrimSpace(out))
	}
	last := receipts[len(receipts)-1]
	return &Job{ID: last[1], Cluster: last[2], Tasks: tasks, points: a.Points}, nil
}

// script deals the points out to the tasks in turn.
func (a Array) script(tasks int) string {
	var script strings.Builder
	index := "$SLURM_ARRAY_TASK_ID"
	if tasks == 1 {
		index = "0"
	}
	fmt.Fprintf(&script, "#!/bin/sh\ncase %s in\n", index)
	for task := range tasks {
		var points []string
		for i := task; i < len(a.Points); i += tasks {
			points = append(points, strconv.Itoa(a.Points[i]))
		}
		fmt.Fprintf(&script, "%d) points=%s ;;\n", task, strings.Join(points, ","))
	}
	fmt.Fprintf(&script, "esac\nexec %s \"$points\"\n", Quote(a.Command...))
	return script.String()
}
