package regress

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/refract-mc/refract/internal/experiment"
	"github.com/refract-mc/refract/internal/numfmt"
	"github.com/refract-mc/refract/internal/outfile"
	"github.com/refract-mc/refract/internal/report"
	"github.com/refract-mc/refract/internal/syntax"
	"github.com/refract-mc/refract/internal/textfile"
)

// revision is the value to record for the outcomes of one property at one point.
type revision struct {
	*report.Record // any of them, for the property and the point
	value          string
	outcomes       []*Outcome
}

// Update records in the property files the results whose comments are missing or wrong, and turns
// their failures into passes. It leaves alone the comments that pass in every run, and never records
// an error, an estimate, or a result on which runs disagree.
func Update(runs []Run) error {
	type place struct {
		file  string
		index int
		point string
	}
	var places []place
	outcomes := map[place][]*Outcome{}
	for _, run := range runs {
		for i, o := range run.Outcomes {
			if o.Record != nil && run.Properties != "" {
				p := place{filepath.Join(run.Dir, run.Properties), o.Record.Index, pointOf(o.Record).String()}
				if outcomes[p] = append(outcomes[p], &run.Outcomes[i]); len(outcomes[p]) == 1 {
					places = append(places, p)
				}
			}
		}
	}
	revisions := map[string][]revision{}
	for _, p := range places {
		if value := consensus(outcomes[p]); value != "" {
			revisions[p.file] = append(revisions[p.file], revision{outcomes[p][0].Record, value, outcomes[p]})
		}
	}
	for _, file := range slices.Sorted(maps.Keys(revisions)) {
		if err := updateFile(file, revisions[file]); err != nil {
			return err
		}
		for _, r := range revisions[file] {
			for _, o := range r.outcomes {
				if o.Verdict == report.Fail {
					o.Verdict, o.Reason, o.Recorded = report.Pass, "", r.value
				}
			}
		}
	}
	return nil
}

// consensus returns the value to record for the outcomes of one property at one point, or "".
// For a real number, that is what all their proofs show together.
func consensus(outcomes []*Outcome) string {
	if !slices.ContainsFunc(outcomes, func(o *Outcome) bool { return o.Verdict == report.Fail }) ||
		slices.ContainsFunc(outcomes, func(o *Outcome) bool { return !o.Record.Proved }) {
		return ""
	}
	first := outcomes[0].Record
	common, bounded := proofOf(first, numfmt.Widen)
	if !bounded || first.Type == "int" {
		if slices.ContainsFunc(outcomes, func(o *Outcome) bool { return o.Record.Cell() != first.Cell() }) {
			return ""
		}
		return first.Cell()
	}
	for _, o := range outcomes[1:] {
		next, ok := proofOf(o.Record, numfmt.Widen)
		if ok {
			common, ok = common.meet(next)
		}
		if !ok {
			return ""
		}
	}
	return common.String()
}

func updateFile(path string, revisions []revision) error {
	source, err := syntax.ReadFile(path)
	if err != nil {
		return err
	}
	file, err := syntax.ParseProperties(source)
	if err != nil {
		return err
	}
	byIndex := map[int][]revision{}
	for _, r := range revisions {
		if r.Index > len(file.Properties) || file.Properties[r.Index-1].String() != r.Property {
			return fmt.Errorf("%s changed while it was being tested, and is left as it is", path)
		}
		byIndex[r.Index-1] = append(byIndex[r.Index-1], r)
	}
	newline := "\n"
	if strings.Contains(source.Text, "\r\n") {
		newline = "\r\n"
	}
	var text strings.Builder
	done := 0
	for _, i := range slices.Sorted(maps.Keys(byIndex)) {
		start, end, fresh := commentSpan(source.Text, file.Properties[i])
		block := source.Text[start:end]
		for _, r := range byIndex[i] {
			block = record(block, r, newline)
		}
		text.WriteString(source.Text[done:start])
		if !fresh {
			text.WriteString(newline)
		}
		text.WriteString(block)
		done = end
	}
	text.WriteString(source.Text[done:])
	encoded, err := textfile.EncodeLike(path, text.String())
	if err != nil {
		return err
	}
	return outfile.WriteBytes(path, nil, encoded)
}

// commentSpan locates the comments before a property, which may be none, as whole lines.
// fresh says that the span starts a line, and so that a comment can be put there.
func commentSpan(text string, p *syntax.Property) (start, end int, fresh bool) {
	lineStart := func(at int) int {
		if i := strings.LastIndexByte(text[:at], '\n'); i >= 0 {
			return i + 1
		}
		return len(text) - len(strings.TrimPrefix(text, "\ufeff"))
	}
	end = lineStart(p.Pos.Offset)
	if strings.TrimSpace(text[end:p.Pos.Offset]) != "" { // it shares its line with what comes before
		return p.Pos.Offset, p.Pos.Offset, false
	}
	if len(p.Comments) == 0 {
		return end, end, true
	}
	start = len(strings.TrimRight(text[:end], " \t\r\n"))
	end = start + strings.IndexByte(text[start:], '\n') + 1
	for range len(p.Comments) - 1 {
		start = lineStart(start) - 1
	}
	return lineStart(start), end, true
}

// record puts a result into a block of comments: in place of the value for exactly its constants,
// or else as a line of its own, before any that is more general and would match first.
func record(block string, r revision, newline string) string {
	at := len(block)
	for _, e := range expectations(block) {
		agreeing, differing := 0, 0
		for _, pair := range e.where {
			if given, ok := r.Constants[pair[0]]; ok && sameConstant(given, pair[1]) {
				agreeing++
			} else if ok {
				differing++
			}
		}
		if differing > 0 {
			continue
		}
		if agreeing == len(e.where) && agreeing == len(r.Constants) {
			return block[:e.span[0]] + r.value + block[e.span[1]:]
		}
		at = strings.LastIndexByte(block[:e.start], '\n') + 1
		break
	}
	return block[:at] + experiment.ResultComment(pointOf(r.Record), r.value) + newline + block[at:]
}

func sameConstant(a, b string) bool {
	x, y := experiment.Rational(a), experiment.Rational(b)
	return a == b || x != nil && y != nil && x.Cmp(y) == 0
}
