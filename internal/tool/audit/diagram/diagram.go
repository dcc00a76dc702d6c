// Package diagram draws the run of an audit as a sequence diagram in SVG.
//
// Each subsystem has a column and each action a row. A message is an arrow from its
// sending to its reception, and a synchronisation a bar across its modules. What no log
// records is grey, and the deviation is a red cross in the last row.
package diagram

import (
	"bufio"
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/refract-mc/refract/internal/tool/audit"
	"github.com/refract-mc/refract/internal/tool/audit/report"
)

// MaxRows is the most actions that are drawn. Of a longer run, only the end is.
const MaxRows = 500

// Sizes, in pixels.
const (
	rowHeight = 26
	charWidth = 8 // at least that of the monospaced font
	margin    = 20
	headerTop = 56
	firstRow  = headerTop + 56
)

// The colours.
const (
	ink   = "#1a1a1a"
	grey  = "#8a8a8a"
	alarm = "#c62828"
)

type drawing struct {
	*bufio.Writer
	alphabet    *audit.Alphabet
	columnWidth int
}

// Write draws a result that holds a run. The report must be that of the same result.
func Write(w *bufio.Writer, alphabet *audit.Alphabet, result *audit.Result, summary *report.Report) {
	run := slices.DeleteFunc(slices.Clone(result.Run), func(e audit.Event) bool {
		return alphabet.Labels[e.Label].Action == audit.Silent
	})
	skipped := max(0, len(run)-MaxRows)
	title, subtitle := "Verdict: "+summary.Verdict, strings.Join(summary.Notes, "; ")
	if skipped > 0 {
		title += fmt.Sprintf(" (the first %d actions are not drawn)", skipped)
	}
	longest, rows := 10, len(run)-skipped
	if deviation := summary.Deviation; deviation != nil {
		title, subtitle = title+": "+deviation.Cause(), deviation.Expectation()
		longest, rows = max(longest, len(deviation.Found)), rows+1
	}
	for _, name := range slices.Concat(alphabet.Subsystems, alphabet.Actions) {
		longest = max(longest, len(name))
	}

	d := drawing{w, alphabet, (longest + 4) * charWidth}
	width := max(d.x(len(alphabet.Subsystems)), charWidth*max(len(title), len(subtitle))) + 2*margin
	height := y(rows) + margin
	fmt.Fprintf(w, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="monospace" font-size="13">`+"\n", width, height)
	fmt.Fprintln(w, `<rect width="100%" height="100%" fill="white"/>`)
	for _, colour := range []string{ink, grey} {
		fmt.Fprintf(w, `<marker id="head%s" markerWidth="12" markerHeight="8" refX="12" refY="4" orient="auto"><path d="M0 0L9 4L0 8z" fill="%s"/></marker>`+"\n", colour[1:], colour)
	}
	d.text(margin, 22, "start", ink, title)
	d.text(margin, 42, "start", ink, subtitle)
	d.columns(y(rows))
	d.arrows(run, skipped)
	for row, event := range run[skipped:] {
		d.event(row, event)
	}
	if at := result.Deviation; at != nil {
		d.cross(rows-1, result.Logs[at.Log], at.Entry, summary.Deviation.Found)
	}
	fmt.Fprintln(w, "</svg>")
}

func (d drawing) x(subsystem int) int { return margin + d.columnWidth/2 + subsystem*d.columnWidth }

func y(row int) int { return firstRow + row*rowHeight }

func colourOf(observed bool) string {
	if observed {
		return ink
	}
	return grey
}

func (d drawing) text(x, y int, anchor, colour, text string) {
	fmt.Fprintf(d, `<text x="%d" y="%d" text-anchor="%s" fill="%s" stroke="white" stroke-width="3" paint-order="stroke">%s</text>`+"\n", x, y, anchor, colour, html.EscapeString(text))
}

func (d drawing) line(x1, y1, x2, y2 int, colour, attributes string) {
	fmt.Fprintf(d, `<line x1="%d" y1="%d" x2="%d" y2="%d" stroke="%s" %s/>`+"\n", x1, y1, x2, y2, colour, attributes)
}

func (d drawing) columns(bottom int) {
	for i, name := range d.alphabet.Subsystems {
		width := (len(name) + 2) * charWidth
		d.line(d.x(i), headerTop, d.x(i), bottom, "#c8c8c8", "")
		fmt.Fprintf(d, `<rect x="%d" y="%d" width="%d" height="26" fill="#eef2f7" stroke="%s"/>`+"\n", d.x(i)-width/2, headerTop, width, ink)
		d.text(d.x(i), headerTop+18, "middle", ink, name)
	}
}

// arrows joins each reception to the oldest unreceived sending that can have caused it.
func (d drawing) arrows(run []audit.Event, skipped int) {
	type inbox struct {
		receiver int
		message  string
	}
	pending := map[inbox][]int{}
	for i, event := range run {
		label := d.alphabet.Labels[event.Label]
		name := d.alphabet.Actions[label.Action]
		if _, message, sent := strings.Cut(name, "!"); sent {
			for receiver := range label.Receivers.All() {
				pending[inbox{receiver, message}] = append(pending[inbox{receiver, message}], i)
			}
		} else if _, message, received := strings.Cut(name, "?"); received {
			box := inbox{label.Actors.First(), message}
			if len(pending[box]) == 0 {
				continue
			}
			sending := pending[box][0]
			pending[box] = pending[box][1:]
			if sending >= skipped {
				sender := d.alphabet.Labels[run[sending].Label].Actors.First()
				colour := colourOf(event.Observed != 0 && run[sending].Observed != 0)
				d.line(d.x(sender), y(sending-skipped), d.x(box.receiver), y(i-skipped), colour, `marker-end="url(#head`+colour[1:]+`)"`)
			}
		}
	}
}

func (d drawing) event(row int, event audit.Event) {
	label := d.alphabet.Labels[event.Label]
	colour, first := colourOf(event.Observed != 0), label.Actors.First()
	for actor := range label.Actors.All() {
		if actor != first {
			d.line(d.x(first), y(row), d.x(actor), y(row), colour, `stroke-width="2"`)
		}
		fmt.Fprintf(d, `<circle cx="%d" cy="%d" r="4" fill="%s"/>`+"\n", d.x(actor), y(row), colourOf(event.Observed.Has(actor)))
	}
	d.text(d.x(first)+8, y(row)-6, "start", colour, d.alphabet.Actions[label.Action])
}

func (d drawing) cross(row int, log audit.Log, entry int, found string) {
	column := log.Members.First()
	if entry == len(log.Entries) {
		found = "end of log"
	} else if actor := log.Entries[entry].Actor; actor >= 0 {
		column = int(actor)
	}
	fmt.Fprintf(d, `<path id="deviation" d="M%d %dl12 12m0 -12l-12 12" stroke="%s" stroke-width="3"/>`+"\n", d.x(column)-6, y(row)-6, alarm)
	d.text(d.x(column)+12, y(row)+4, "start", alarm, found)
}
