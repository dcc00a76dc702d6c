package format

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/solve"
)

// Part names what a file, or a section of one, holds.
type Part uint8

// The parts.
const (
	Transitions Part = iota
	StateValues
	Labels
	StateRewards
	TransitionRewards
	UMB // a whole model, as is the next
	DRN
)

// File is an explicit file. It starts with its Part unless a heading says otherwise, and further
// headings start further parts. It may be compressed with gzip or xz.
type File struct {
	Path string
	Part Part
}

// ReadOptions say how to read a model.
type ReadOptions struct {
	Kind         *model.Kind // if not nil, overrides what the files say or suggest
	Exact        bool        // numbers are rationals
	NoProbChecks bool
	SumRoundOff  float64 // how far from 1 probabilities may sum; if zero, as far as rounding explains
	MaxStates    int
	MaxBytes     int64 // the memory limit, which also bounds what a file unpacks to; none if zero
}

// Import is a model that was read from files.
type Import struct {
	explicit.Import
	Warnings []*Error // what had to be assumed

	files   []File
	options ReadOptions
}

// reader collects the parts of a model.
type reader struct {
	*scanner
	options ReadOptions

	transitions  *transitions
	states       *explore.States
	labels       []explicit.Label
	stateRewards []explicit.Rewards
	moveRewards  []moveRewards
	warnings     []*Error
	weightError  float64
	reserved     float64 // bytes

	// What the headings before the current part have said.
	part       Part
	kind, name string
}

// Read reads a model. The n-th state rewards and the n-th transition rewards form one structure.
// A fault in a file is an *Error.
func Read(ctx context.Context, files []File, options ReadOptions) (result *Import, err error) {
	r, numbers := &reader{options: options, weightError: solve.Ulp}, newDictionary(options.Exact)
	files = slices.Clone(files)
	slices.SortStableFunc(files, func(a, b File) int { return cmp.Compare(a.Part, b.Part) })
	switch {
	case len(files) > 1 && files[len(files)-1].Part >= UMB:
		return nil, errors.New("a UMB or DRN file holds a whole model, and cannot be imported with other files")
	case len(files) == 0 || files[0].Part != Transitions && files[0].Part < UMB:
		return nil, errors.New("an import needs a file of transitions")
	}
	for _, file := range files {
		if err := scan(ctx, file.Path, options.MaxBytes, numbers, func(s *scanner) { r.readFile(s, file.Part) }); err != nil {
			return nil, err
		}
	}
	defer catch(&err)
	result = r.assemble()
	result.Warnings, result.files, result.options = r.warnings, files, options
	return result, nil
}

// Exactly reads the files of a model again, with rationals for numbers.
func (x *Import) Exactly(ctx context.Context) (*explicit.Import, error) {
	options := x.options
	options.Exact, options.Kind = true, &x.Kind
	again, err := Read(ctx, x.files, options)
	if err != nil {
		return nil, err
	}
	return &again.Import, nil
}

var heading = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^#\s*(?:(Transitions)(?:\s*\((\w+)\))?|(Reward structure):?(?:\s*"(.*)")?|(States|Labels|State rewards|Transition rewards|Observations))\s*$`)
})

// readHeading takes note of the current line, a comment, and reports whether it is a heading.
func (r *reader) readHeading() bool {
	match := heading().FindStringSubmatch(string(r.text[r.at:]))
	switch {
	case match == nil:
		return false
	case match[1] != "":
		r.part, r.kind = Transitions, match[2]
	case match[3] != "":
		r.name = match[4]
	case match[5] == "Observations":
		r.failf("partially observable models are not supported")
	default:
		r.part = Part(slices.Index([]string{"", "States", "Labels", "State rewards", "Transition rewards"}, match[5]))
	}
	return true
}

// nextData moves to the next line of the current part, and reports whether there is one.
func (r *reader) nextData() bool {
	for r.nextLine() {
		if r.text[r.at] != '#' {
			return true
		} else if r.readHeading() {
			break
		}
	}
	return false
}

func (r *reader) readFile(s *scanner, first Part) {
	r.scanner, r.part, r.name = s, first, ""
	switch first {
	case UMB:
		r.readUMB()
	case DRN:
		r.readDRN()
	default:
		r.readParts()
	}
}

// readParts reads a file in PRISM's text formats.
func (r *reader) readParts() {
	empty := true
	for {
		if !r.nextData() {
			if r.text != nil {
				continue
			} else if empty {
				place{file: r.file}.failf("the file is empty")
			}
			return
		}
		empty = false
		name := r.name
		r.name = ""
		switch part := r.part; {
		case part == Transitions && r.transitions == nil:
			r.readTransitions()
		case r.transitions == nil:
			r.failf("the transitions must come first")
		case part == StateValues && r.states == nil:
			r.readStates()
		case part == Labels && r.labels == nil:
			r.readLabels()
		case part == StateRewards:
			r.readStateRewards(name)
		case part == TransitionRewards:
			r.readMoveRewards(name)
		default:
			r.failf("the %s are given twice", strings.Fields("transitions states labels")[part])
		}
	}
}

// checkCount compares the number of lines in a part with what its first line has promised.
func checkCount(header place, what string, promised, found int) {
	if promised != found {
		header.failf("this line promises %d %s, but there are %d", promised, what, found)
	}
}

// ReadDistribution reads the probability of each of so many states. A line is either a probability,
// for the next state, or "STATE=P" or "STATE:(VALUES)=P". A fault in the file is an *Error.
func ReadDistribution(ctx context.Context, path string, states int) ([]float64, error) {
	x := make([]float64, states)
	return x, scan(ctx, path, 0, newDictionary(false), func(s *scanner) {
		next, total, numbered := 0, 0.0, false
		for s.nextLine() {
			if s.text[s.at] == '#' {
				continue
			}
			if equals := slices.Index(s.text, '='); equals >= 0 {
				state := int(s.state(states))
				if state < next {
					s.wordf("state %d is out of order", state)
				}
				next, s.at, numbered = state, equals+1, true
			} else if next == states {
				s.failf("there are more probabilities than the %d states", states)
			}
			x[next] = s.numbers.At(s.number("a probability")).Float
			s.endLine()
			total, next = total+x[next], next+1
		}
		if whole := (place{file: path}); !numbered && next < states {
			whole.failf("there are %d probabilities for %d states", next, states)
		} else if total < 1-1e-5 || total > 1+1e-5 {
			whole.failf("the probabilities sum to %v, not 1", total)
		}
	})
}
