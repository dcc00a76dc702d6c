package audit

import (
	"strings"

	"github.com/refract-mc/refract/internal/syntax"
	"github.com/refract-mc/refract/internal/tool/audit/scan"
)

// Reader collects the logs of one run, from any number of files.
type Reader struct {
	Logs []Log

	alphabet   *Alphabet
	actions    map[string]Action
	subsystems map[string]int
	taken      Set // the subsystems that have a log
}

// NewReader returns a reader of logs over the given alphabet.
func NewReader(alphabet *Alphabet) *Reader {
	r := &Reader{alphabet: alphabet, actions: map[string]Action{}, subsystems: map[string]int{}}
	for i, name := range alphabet.Actions {
		r.actions[name] = Action(i)
	}
	for i, name := range alphabet.Subsystems {
		r.subsystems[name] = i
	}
	return r
}

// MultiTrace reads logs in the notation of .htf files.
func (r *Reader) MultiTrace(source *syntax.Source) error {
	s := scan.New(source)
	if s.Accept("{") {
		r.part(s, source)
		for s.Accept(";") && !s.At("}") {
			r.part(s, source)
		}
		if !s.Accept("}") {
			s.Expected(`".", ";" or "}"`)
		}
	} else {
		r.part(s, source)
	}
	if !s.Done() {
		s.Expected("the end of the file")
	}
	return s.Err()
}

// Lines reads one log, with one action on each line. The group names the subsystems
// that it belongs to, as the head of a log in a multi-trace does.
func (r *Reader) Lines(group, source *syntax.Source) error {
	head := scan.New(group)
	log := Log{Members: r.group(head), Start: syntax.Pos{Source: source}}
	if !head.Done() {
		head.Expected(`","`)
	}
	if head.Err() != nil {
		return head.Err()
	}
	s := scan.New(source)
	for !s.Done() {
		r.entry(s, &log)
		if !s.Done() && !strings.ContainsAny(source.Text[s.End():s.Offset()], "\r\n") {
			s.Expected("the end of the line")
		}
	}
	r.finish(s, log)
	return s.Err()
}

func (r *Reader) part(s *scan.Scanner, source *syntax.Source) {
	s.Expect("[")
	log := Log{Members: r.group(s)}
	s.Expect("]")
	log.Start = syntax.Pos{Source: source, Offset: s.End()}
	for more := s.AtName(); more; more = s.Accept(".") {
		r.entry(s, &log)
	}
	r.finish(s, log)
}

// group reads the head of a log. For #any it returns no one: the entries will tell.
func (r *Reader) group(s *scan.Scanner) Set {
	if s.Accept("#any") {
		return 0
	}
	at := s.Offset()
	if s.Accept("#all") {
		r.claim(s, at, r.alphabet.Everyone())
		return r.alphabet.Everyone()
	}
	var members Set
	for more := true; more; more = s.Accept(",") {
		at := s.Offset()
		members |= Only(r.subsystem(s, at, s.Name("a "+r.alphabet.Noun())))
	}
	r.claim(s, at, members)
	return members
}

func (r *Reader) claim(s *scan.Scanner, at int, members Set) {
	if twice := members & r.taken; twice != 0 && s.Err() == nil {
		s.Failf(at, "%s %q is in two logs", r.alphabet.Noun(), r.alphabet.Subsystems[twice.First()])
	}
	r.taken |= members
}

func (r *Reader) subsystem(s *scan.Scanner, at int, name string) int {
	i, ok := r.subsystems[name]
	if !ok {
		s.Failf(at, "the model has no %s %q%s", r.alphabet.Noun(), name, syntax.DidYouMean(name, r.alphabet.Subsystems))
	}
	return i
}

func (r *Reader) entry(s *scan.Scanner, log *Log) {
	at := s.Offset()
	entry := Entry{Actor: -1, start: uint32(at)}
	name := s.Name("an action")
	direction := ""
	if s.Accept("!") {
		direction = "!"
	} else if s.Accept("?") {
		direction = "?"
	}
	switch {
	case direction != "":
		actor := r.subsystem(s, at, name)
		if log.Members != 0 && !log.Members.Has(actor) {
			s.Failf(at, "%s %q does not belong to this log", r.alphabet.Noun(), name)
		}
		entry.Actor = int32(actor)
		if message := s.Name("a message"); r.alphabet.Directed {
			name += direction + message
		} else {
			name = message
		}
	case r.alphabet.Directed:
		s.Expected(`"!" or "?"`)
	case log.Members == 0:
		s.Failf(at, "in a log of #any, an action must name its module, as in module!%s", name)
	}
	var known bool
	if entry.Action, known = r.actions[name]; !known {
		entry.Action = Unknown
	}
	entry.end = uint32(s.End())
	log.Entries = append(log.Entries, entry)
}

func (r *Reader) finish(s *scan.Scanner, log Log) {
	if s.Err() != nil {
		return
	}
	if log.Members == 0 {
		for _, entry := range log.Entries {
			log.Members |= Only(int(entry.Actor))
		}
		r.claim(s, log.Start.Offset, log.Members)
	}
	if log.Members != 0 {
		r.Logs = append(r.Logs, log)
	}
}
