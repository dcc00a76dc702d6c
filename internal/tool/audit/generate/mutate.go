package generate

import (
	"slices"

	"github.com/refract-mc/refract/internal/tool/audit"
)

// Mutation is a way to spoil one log.
type Mutation string

// The mutations.
const (
	Append Mutation = "append" // an action that the model lacks, at the end
	Swap   Mutation = "swap"   // two neighbouring actions change places
	Drop   Mutation = "drop"   // an action is left out
	Repeat Mutation = "repeat" // an action occurs twice
)

// Mutations lists them all.
var Mutations = []Mutation{Append, Swap, Drop, Repeat}

// attempts is how many changes are tried for one mutant.
const attempts = 12

// mutant returns a trace that no run explains, or nil if it finds none. It prefers one
// whose logs are each valid alone, since those are the hard ones and the rare ones.
func (g generator) mutant(logs []audit.Log, mutation Mutation) (*Trace, error) {
	var best *Trace
	for range attempts {
		changed, victim := slices.Clone(logs), g.random.IntN(len(logs))
		if !g.mutate(&changed[victim], mutation) {
			continue
		}
		trace := &Trace{Case{Kind: string(mutation), Actions: length(changed)}, changed}
		if mutation == Append {
			return trace, nil
		}
		together, err := g.verdict(changed)
		if err != nil {
			return nil, err
		}
		if together != audit.Fail {
			continue
		}
		alone, err := g.verdict(changed[victim : victim+1])
		if err != nil {
			return nil, err
		}
		if trace.ValidAlone = alone == audit.WeakPass; trace.ValidAlone {
			return trace, nil
		}
		best = trace
	}
	return best, nil
}

func (g generator) verdict(logs []audit.Log) (audit.Verdict, error) {
	result, err := audit.Check(g.ctx, g.model, logs, audit.Options{SettleForWeak: true, MaxNodes: 20_000 + 16*length(logs)})
	if err != nil {
		return 0, err
	}
	return result.Verdict, nil
}

// mutate gives a log new entries, and reports whether it was long enough for that.
func (g generator) mutate(log *audit.Log, mutation Mutation) bool {
	entries := slices.Clone(log.Entries)
	switch {
	case mutation == Append:
		entries = append(entries, audit.Entry{Action: audit.Unknown, Actor: int32(log.Members.First())})
	case mutation == Repeat && len(entries) > 0:
		i := g.random.IntN(len(entries))
		entries = slices.Insert(entries, i, entries[i])
	case len(entries) < 2:
		return false
	case mutation == Swap:
		i := g.random.IntN(len(entries) - 1)
		entries[i], entries[i+1] = entries[i+1], entries[i]
	case mutation == Drop:
		i := g.random.IntN(len(entries) - 1) // without its last entry, a log is only cut short
		entries = slices.Delete(entries, i, i+1)
	}
	log.Entries = entries
	return true
}
