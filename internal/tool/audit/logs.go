package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/refract-mc/refract/internal/syntax"
)

// Log is the sequence of actions in which a group of subsystems took part.
type Log struct {
	Members Set
	Entries []Entry
	Start   syntax.Pos // where the entries begin; nowhere for a log that was not read
}

// Entry is one action of a log.
type Entry struct {
	Action     Action
	Actor      int32  // a subsystem that is said to take part, or -1
	start, end uint32 // offsets in the log's source, which syntax.MaxFileSize bounds
}

func (e Entry) matches(label Label) bool {
	return e.Action == label.Action && (e.Actor < 0 || label.Actors.Has(int(e.Actor)))
}

// Pos returns where entry i stands, or for i == len(l.Entries) where the log ends.
func (l Log) Pos(i int) syntax.Pos {
	pos := l.Start
	if i < len(l.Entries) {
		pos.Offset = int(l.Entries[i].start)
	} else if i > 0 {
		pos.Offset = int(l.Entries[i-1].end)
	}
	return pos
}

// Spell returns the name of the action of entry i.
func (a *Alphabet) Spell(l Log, i int) string {
	e := l.Entries[i]
	switch {
	case e.Action != Unknown:
		return a.Actions[e.Action]
	case l.Start.Source != nil:
		return strings.Join(strings.Fields(l.Start.Source.Text[e.start:e.end]), "")
	}
	// An entry that was made up rather than read gets a name that the model lacks.
	prefix := ""
	if a.Directed {
		prefix = a.Subsystems[e.Actor] + "!"
	}
	name := prefix + "err"
	for slices.Contains(a.Actions, name) {
		name += "_"
	}
	return name
}

// Names returns the names of a set of subsystems.
func (a *Alphabet) Names(subsystems Set) []string {
	names := make([]string, 0, subsystems.Len())
	for i := range subsystems.All() {
		names = append(names, a.Subsystems[i])
	}
	return names
}

// Everyone returns the set of all subsystems.
func (a *Alphabet) Everyone() Set { return Only(len(a.Subsystems)) - 1 }

// Noun returns what the model calls a subsystem.
func (a *Alphabet) Noun() string {
	if a.Directed {
		return "lifeline"
	}
	return "module"
}

// Format writes logs as a multi-trace, one log on each line.
func (a *Alphabet) Format(logs []Log) string {
	var text strings.Builder
	separator := "{\n"
	for _, log := range logs {
		fmt.Fprintf(&text, "%s  [%s] ", separator, strings.Join(a.Names(log.Members), ","))
		for i := range log.Entries {
			if i > 0 {
				text.WriteByte('.')
			}
			text.WriteString(a.Spell(log, i))
		}
		separator = ";\n"
	}
	return text.String() + "\n}\n"
}
