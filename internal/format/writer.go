// Package format reads and writes explicit models in PRISM's text formats, in UMB and in Storm's DRN, and writes sets of
// states, vectors and strategies.
//
// A reader keeps the numbering of its files (read*.go). Text is never held whole: every writer appends the
// lines of one state to a buffer; blocks of states are spelled on all cores, and written in their order (writer.go).
package format

import (
	"bufio"
	"context"
	"fmt"
	"math"
	"strconv"

	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/model"
)

// Layout is a way to write a matrix or a vector.
type Layout uint8

// The layouts.
const (
	Plain  Layout = iota // a line for each entry
	Rows                 // a line for each row
	Matlab               // assignments to a sparse matrix
)

// Options are the details of a format.
type Options struct {
	Layout    Layout
	Precision int // significant digits of weights and rewards; 16 if zero
	NoActions bool
	NoHeaders bool
}

// Writer writes parts of a model. Whoever flushes Out learns of a failure to write.
type Writer struct {
	Options
	Context context.Context
	Out     *bufio.Writer
}

func (w *Writer) printf(format string, args ...any) { fmt.Fprintf(w.Out, format, args...) }

func (w *Writer) heading(format string, args ...any) {
	if !w.NoHeaders {
		w.printf("# "+format+"\n", args...)
	}
}

// text is one goroutine's buffer.
type text struct {
	bytes     []byte
	precision int
	spelled   [256]struct { // a model has few distinct weights, and spelling one is slow
		number explicit.Number
		text   []byte
	}
	entries []entry
	tiny    bool // a suspect number has been appended
}

var errTiny = fmt.Errorf("a probability, rate or reward is below %.2g, where floating point does not keep its value; give -exact to export it", model.SuspectWeight)

// suspect reports whether a number may stand for any smaller one.
func suspect(x explicit.Number) bool {
	return x.Fraction == nil && model.Suspect(x.Float)
}

func (t *text) str(s string) *text {
	t.bytes = append(t.bytes, s...)
	return t
}

func (t *text) char(c byte) *text {
	t.bytes = append(t.bytes, c)
	return t
}

func (t *text) int(i uint32) *text {
	t.bytes = strconv.AppendUint(t.bytes, uint64(i), 10)
	return t
}

func (t *text) values(states *explore.States, s uint32) *text {
	t.bytes = states.AppendValues(t.bytes, s)
	return t
}

func (t *text) tuple(states *explore.States, s uint32) *text {
	return t.char('(').values(states, s).char(')')
}

// number appends a weight or a reward.
func (t *text) number(x explicit.Number) *text {
	bits := math.Float64bits(x.Float)
	slot := &t.spelled[bits*0x9e3779b97f4a7c15>>56]
	if slot.number != x || slot.text == nil {
		slot.number, t.tiny = x, t.tiny || suspect(x)
		if x.Fraction != nil {
			slot.text = []byte(x.Fraction.RatString())
		} else {
			slot.text = strconv.AppendFloat(slot.text[:0], x.Float, 'g', t.precision, 64)
		}
	}
	t.bytes = append(t.bytes, slot.text...)
	return t
}

const blockSize = 2048

// each writes what spell appends for each of n states.
func (w *Writer) each(n int, spell func(t *text, s uint32)) error {
	blocks := (n + blockSize - 1) / blockSize
	texts := make([]text, min(blocks, 4*kernel.Workers()))
	for first := 0; first < blocks; first += len(texts) {
		round := texts[:min(len(texts), blocks-first)]
		kernel.Tasks(len(round), func(_, i int) {
			t := &round[i]
			t.bytes, t.precision = t.bytes[:0], w.Precision
			if t.precision == 0 {
				t.precision = 16
			}
			for s := (first + i) * blockSize; s < min(n, (first+i+1)*blockSize); s++ {
				spell(t, uint32(s))
			}
		})
		for i := range round {
			if round[i].tiny {
				return errTiny
			}
			if _, err := w.Out.Write(round[i].bytes); err != nil {
				return err
			}
		}
		if err := context.Cause(w.Context); err != nil {
			return err
		}
	}
	return nil
}
