// Package slurm runs the points of an experiment as a Slurm job array.
//
// The submitter and the tasks meet only in a Store, a directory that all the nodes share. A point is
// filed under a digest of everything that decides its outcome, and its file appears whole or not at
// all. So a second run finds what the first finished, and never a point whose inputs have changed.
package slurm

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// maxTasks fits Slurm's default MaxArraySize. A larger experiment has several points in each task.
const maxTasks = 1000

// Array describes a job array.
type Array struct {
	Command []string // run by each task in the current directory, with its points as a last argument
	Points  []int
	LogDir  string   // receives what the tasks print
	Options []string // more arguments for sbatch
}

// Job is a submitted array.
type Job struct{ ID string }

// Submit queues the array.
func (a Array) Submit(ctx context.Context) (*Job, error) {
	logs := filepath.Join(strings.ReplaceAll(a.LogDir, "%", "%%"), "task-%A_%a.log")
	args := []string{"--parsable", "--job-name=refract", "--output=" + logs}
	args = append(append(args, a.Options...), fmt.Sprintf("--array=0-%d", a.tasks()-1))
	// An interruption must not come between the queueing of the job and our learning its number.
	out, err := call(context.WithoutCancel(ctx), a.script(), "sbatch", args...)
	if err != nil {
		return nil, err
	}
	id, _, _ := strings.Cut(out, ";") // a cluster's name may follow
	if _, err := strconv.Atoi(id); err != nil {
		return nil, fmt.Errorf("sbatch gave no job number, but %q", out)
	}
	return &Job{ID: id}, nil
}

func (a Array) tasks() int { return min(len(a.Points), maxTasks) }

func (a Array) script() string {
	var script strings.Builder
	script.WriteString("#!/bin/sh\ncase $SLURM_ARRAY_TASK_ID in\n")
	for task := range a.tasks() {
		var points []string
		for i := task; i < len(a.Points); i += a.tasks() {
			points = append(points, strconv.Itoa(a.Points[i]))
		}
		fmt.Fprintf(&script, "%d) points=%s ;;\n", task, strings.Join(points, ","))
	}
	fmt.Fprintf(&script, "esac\nexec %s \"$points\"\n", Quote(a.Command...))
	return script.String()
}

// Active reports whether any task of the job is still queued or running.
func (j *Job) Active(ctx context.Context) (bool, error) {
	out, err := call(ctx, "", "squeue", "--noheader", "--format=%i", "--jobs="+j.ID)
	if err != nil && strings.Contains(err.Error(), "Invalid job id") {
		return false, nil // it ended long enough ago to be forgotten
	}
	return out != "", err
}

// Cancel ends the tasks that remain.
func (j *Job) Cancel() error {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	_, err := call(ctx, "", "scancel", j.ID)
	return err
}

func call(ctx context.Context, input, program string, args ...string) (string, error) {
	var complaint bytes.Buffer
	command := exec.CommandContext(ctx, program, args...)
	command.Stdin, command.Stderr = strings.NewReader(input), &complaint
	out, err := command.Output()
	if text := strings.Join(strings.Fields(complaint.String()), " "); err != nil && text != "" {
		return "", fmt.Errorf("%s failed: %s", program, text)
	} else if err != nil {
		return "", fmt.Errorf("cannot run %s: %w", program, err)
	}
	return strings.TrimSpace(string(out)), nil
}

// Quote joins words into text that a POSIX shell reads as exactly those words.
func Quote(words ...string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@"
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; word == "" || strings.Trim(word, plain) != "" {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
