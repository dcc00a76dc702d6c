// Package generate makes multi-traces from a model: accepted ones, prefixes of them, and mutants.
//
// Runs and prefixes are right by construction, and so is the failure of a mutant that
// has an action from outside the model. Any other change may happen to give logs of
// another run, so such a mutant is kept only if an exact audit rejects it.
package generate

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/refract-mc/refract/internal/tool/audit"
)

// MaxSteps is the length of the longest run.
const MaxSteps = 5_000_000

// Model is a system that can draw its own runs.
type Model interface {
	audit.System

	// Sample returns the labels of a random complete run. What size and inner count
	// depends on the kind of model. Past limit steps it may return audit.ErrLimit.
	Sample(random *rand.Rand, size, inner, limit int) ([]uint32, error)
}

// Plan says what to make.
type Plan struct {
	MinSize, MaxSize int
	Inner            int
	Runs             int   // of each size
	Observed         []int // the percentages of each run's actions that a trace keeps
	Mutations        []Mutation
	Seed             uint64
}

// Kinds of trace other than mutants, whose kind is their Mutation.
const (
	Complete = "complete"
	Prefix   = "prefix"
)

// Trace is a multi-trace with one log for each subsystem.
type Trace struct {
	Case
	Logs []audit.Log
}

// Each calls yield for each trace of a plan. The same plan gives the same traces.
func Each(ctx context.Context, model Model, plan Plan, yield func(Trace) error) error {
	for size := plan.MinSize; size <= plan.MaxSize; size++ {
		for number := 1; number <= plan.Runs; number++ {
			g := generator{ctx, model, rand.New(rand.NewPCG(plan.Seed, uint64(size)<<32|uint64(number))), yield}
			run, err := model.Sample(g.random, size, plan.Inner, MaxSteps)
			if errors.Is(err, audit.ErrLimit) {
				return fmt.Errorf("a run of size %d is longer than the limit of %d steps", size, MaxSteps)
			} else if err != nil {
				return err
			}
			if err := g.derive(plan, fmt.Sprintf("size%d-run%d", size, number), Project(model.Alphabet(), run)); err != nil {
				return err
			}
		}
	}
	return nil
}

// Project returns each subsystem's log of a run.
func Project(alphabet *audit.Alphabet, run []uint32) []audit.Log {
	logs := make([]audit.Log, len(alphabet.Subsystems))
	for i := range logs {
		logs[i].Members = audit.Only(i)
	}
	for _, index := range run {
		if label := alphabet.Labels[index]; label.Action != audit.Silent {
			for i := range label.Actors.All() {
				logs[i].Entries = append(logs[i].Entries, audit.Entry{Action: label.Action, Actor: int32(i)})
			}
		}
	}
	return logs
}

type generator struct {
	ctx    context.Context
	model  Model
	random *rand.Rand
	yield  func(Trace) error
}

// derive yields the traces that come from one run.
func (g generator) derive(plan Plan, stem string, complete []audit.Log) error {
	for _, percent := range plan.Observed {
		if g.ctx.Err() != nil {
			return context.Cause(g.ctx)
		}
		logs := g.cut(complete, length(complete)*percent/100)
		name := fmt.Sprintf("%s-seen%d", stem, percent)
		c := Case{File: name + ".htf", Kind: Prefix, Actions: length(logs), Accepted: true, ValidAlone: true}
		if percent == 100 {
			c.Kind = Complete
		}
		if err := g.yield(Trace{c, logs}); err != nil {
			return err
		}
		for _, mutation := range plan.Mutations {
			mutant, err := g.mutant(logs, mutation)
			if mutant != nil {
				mutant.File = fmt.Sprintf("%s-%s.htf", name, mutation)
				err = g.yield(*mutant)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// cut removes the last entry of a random log until only keep entries are left.
func (g generator) cut(logs []audit.Log, keep int) []audit.Log {
	logs = slices.Clone(logs)
	for left := length(logs); left > keep; {
		if log := &logs[g.random.IntN(len(logs))]; len(log.Entries) > 0 {
			log.Entries = log.Entries[:len(log.Entries)-1]
			left--
		}
	}
	return logs
}

func length(logs []audit.Log) (entries int) {
	for _, log := range logs {
		entries += len(log.Entries)
	}
	return entries
}
