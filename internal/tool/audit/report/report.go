// Package report prints the result of an audit, for people as text and for programs as JSON.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/refract-mc/refract/internal/syntax"
	"github.com/refract-mc/refract/internal/tool/audit"
)

// version is that of the JSON format.
const version = 1

// Report is a result with every number replaced by a name.
type Report struct {
	Version   int        `json:"version"`
	Verdict   string     `json:"verdict"`
	Method    string     `json:"method"`
	Nodes     int        `json:"nodes"`
	Notes     []string   `json:"notes,omitempty"`
	Deviation *Deviation `json:"deviation,omitempty"`
	Run       []Event    `json:"run,omitzero"`
}

// Deviation says where a log parts from the model.
type Deviation struct {
	Log       string     `json:"log"`
	File      string     `json:"file,omitempty"`
	Line      int        `json:"line,omitempty"`
	Column    int        `json:"column,omitempty"`
	Entry     int        `json:"entry"`           // counted from 1
	Found     string     `json:"found,omitempty"` // empty where the log ends too soon
	Allowed   []string   `json:"allowed"`
	Alone     bool       `json:"alone"` // the log fits no run, whatever the others say
	Explained []Progress `json:"explained,omitempty"`

	pos syntax.Pos
}

// Progress says how much of a log the furthest attempt explained.
type Progress struct {
	Log     string `json:"log"`
	Entries int    `json:"entries"`
	Of      int    `json:"of"`
}

// Event is an action of a run.
type Event struct {
	Action     string   `json:"action"`
	Subsystems []string `json:"subsystems"`
	Observed   bool     `json:"observed"`
}

// New describes a result. It includes the run if withRun is set.
func New(alphabet *audit.Alphabet, method audit.Method, result *audit.Result, withRun bool) *Report {
	r := &Report{Version: version, Verdict: result.Verdict.String(), Method: method.String(), Nodes: result.Nodes}
	if result.Note != "" {
		r.Notes = append(r.Notes, result.Note)
	}
	if result.Deviation != nil {
		r.Deviation = describe(alphabet, result.Logs, result.Deviation)
	}
	if withRun && result.Verdict != audit.Inconc {
		actors := make([][]string, len(alphabet.Labels))
		for i, label := range alphabet.Labels {
			actors[i] = alphabet.Names(label.Actors)
		}
		r.Run = make([]Event, 0, len(result.Run))
		for _, event := range result.Run {
			name := "[]"
			if action := alphabet.Labels[event.Label].Action; action != audit.Silent {
				name = alphabet.Actions[action]
			}
			r.Run = append(r.Run, Event{Action: name, Subsystems: actors[event.Label], Observed: event.Observed != 0})
		}
	}
	return r
}

func describe(alphabet *audit.Alphabet, logs []audit.Log, at *audit.Deviation) *Deviation {
	name := func(log audit.Log) string { return strings.Join(alphabet.Names(log.Members), ",") }
	log := logs[at.Log]
	d := &Deviation{Log: name(log), Entry: at.Entry + 1, Allowed: []string{}, Alone: at.Cut == nil, pos: log.Pos(at.Entry)}
	if d.pos.Source != nil {
		d.File = d.pos.Source.Name
		d.Line, d.Column = d.pos.LineColumn()
	}
	if at.Entry < len(log.Entries) {
		d.Found = alphabet.Spell(log, at.Entry)
	}
	for _, action := range at.Allowed {
		d.Allowed = append(d.Allowed, alphabet.Actions[action])
	}
	for i, entries := range at.Cut {
		if len(logs[i].Entries) > 0 {
			d.Explained = append(d.Explained, Progress{name(logs[i]), entries, len(logs[i].Entries)})
		}
	}
	return d
}

// Cause says in one line what is wrong.
func (d *Deviation) Cause() string {
	if d.Found == "" {
		return fmt.Sprintf("the log of %s ends too soon", d.Log)
	}
	return fmt.Sprintf("the log of %s deviates at entry %d, %s", d.Log, d.Entry, d.Found)
}

// Expectation says in one line what the model would have allowed.
func (d *Deviation) Expectation() string {
	if len(d.Allowed) == 0 {
		return "The model allows no action there."
	}
	return "The model allows there: " + strings.Join(d.Allowed, ", ")
}

// WriteJSON writes the report as one JSON object.
func (r *Report) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}

// WriteText writes the report for a reader, beginning with the verdict.
func (r *Report) WriteText(w io.Writer) error {
	var text strings.Builder
	fmt.Fprintf(&text, "Verdict: %s\n", r.Verdict)
	if r.Deviation != nil {
		r.Deviation.write(&text)
	}
	for _, note := range r.Notes {
		fmt.Fprintf(&text, "Note: %s.\n", note)
	}
	if r.Run != nil {
		text.WriteString("Run:\n")
	}
	for _, event := range r.Run {
		text.WriteString("  " + event.Action)
		if !strings.ContainsAny(event.Action, "!?") {
			text.WriteString(" by " + strings.Join(event.Subsystems, ", "))
		}
		if !event.Observed {
			text.WriteString(" (unobserved)")
		}
		text.WriteByte('\n')
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func (d *Deviation) write(w io.Writer) {
	located := syntax.Errorf(d.pos, "%s", d.Cause())
	fmt.Fprintln(w, located)
	if excerpt := located.Excerpt(); excerpt != "" {
		fmt.Fprintln(w, excerpt)
	}
	fmt.Fprintln(w, d.Expectation())
	if d.Alone {
		fmt.Fprintln(w, "No run explains this log, whatever the others say.")
	}
	var parts []string
	for _, p := range d.Explained {
		parts = append(parts, fmt.Sprintf("%d of %d in [%s]", p.Entries, p.Of, p.Log))
	}
	if parts != nil {
		fmt.Fprintf(w, "Entries explained together: %s.\n", strings.Join(parts, ", "))
	}
}
