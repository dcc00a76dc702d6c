package sim

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/refract-mc/refract/internal/syntax"
)

// PathSpec says which path to draw, and how to print it.
type PathSpec struct {
	// Where the path ends: after Steps, at Time or in a deadlock. The unused limits are negative.
	Steps    int64
	Time     float64
	Deadlock bool
	Repeat   int64 // attempts to find a deadlock

	LoopCheck bool     // stop in a state that cannot be left
	Vars      []string // nil for all
	Changes   bool     // print only the steps that change one of Vars
	Snapshot  float64  // if positive, print the state at the multiples of this time
	Probs     bool
	Rewards   bool
	Separator string
}

// ParsePathSpec reads the first argument of -simpath, such as "time=7.5,vars=(a,b),sep=comma".
func ParsePathSpec(text string) (*PathSpec, error) {
	spec := &PathSpec{Steps: -1, Time: -1, Repeat: 1, LoopCheck: true, Separator: " "}
	var changes *bool
	for rest := strings.ReplaceAll(text, " ", ""); rest != ""; {
		var item string
		if list, isList := strings.CutPrefix(rest, "vars=("); isList {
			if item, rest, isList = strings.Cut(list, ")"); !isList {
				return nil, errors.New(`the path option vars=(...) lacks its ")"`)
			}
			spec.Vars, rest = strings.Split(item, ","), strings.TrimPrefix(rest, ",")
			continue
		}
		item, rest, _ = strings.Cut(rest, ",")
		if err := spec.set(item); err != nil {
			return nil, err
		}
		if strings.HasPrefix(item, "changes=") {
			changes = &spec.Changes
		}
	}
	if changes == nil {
		spec.Changes = spec.Vars != nil
	}
	if indicator(spec.Steps >= 0)+indicator(spec.Time >= 0)+indicator(spec.Deadlock) != 1 {
		return nil, errors.New("a path needs exactly one of: a number of steps, time=T, deadlock")
	}
	if spec.Repeat > 1 && !spec.Deadlock {
		return nil, errors.New("the path option repeat goes only with deadlock")
	}
	return spec, nil
}

func (spec *PathSpec) set(item string) (err error) {
	key, value, _ := strings.Cut(item, "=")
	valid := true
	switch key {
	case "deadlock":
		spec.Deadlock, valid = true, item == key
	case "time":
		spec.Time, err = strconv.ParseFloat(value, 64)
		valid = spec.Time >= 0 && spec.Time <= math.MaxFloat64
	case "snapshot":
		spec.Snapshot, err = strconv.ParseFloat(value, 64)
		valid = spec.Snapshot > 0 && spec.Snapshot <= math.MaxFloat64
	case "repeat":
		spec.Repeat, err = strconv.ParseInt(value, 10, 64)
		valid = spec.Repeat > 0
	case "sep":
		spec.Separator, valid = map[string]string{"space": " ", "tab": "\t", "comma": ","}[value]
	case "loopcheck":
		spec.LoopCheck, err = strconv.ParseBool(value)
	case "changes":
		spec.Changes, err = strconv.ParseBool(value)
	case "probs":
		spec.Probs, err = strconv.ParseBool(value)
	case "rewards":
		spec.Rewards, err = strconv.ParseBool(value)
	default:
		if spec.Steps, err = strconv.ParseInt(item, 10, 64); err != nil {
			known := []string{"deadlock", "time", "snapshot", "repeat", "sep", "loopcheck", "changes", "probs", "rewards", "vars"}
			return fmt.Errorf("unknown path option %q%s", item, syntax.DidYouMean(key, known))
		}
		valid = spec.Steps >= 0
	}
	if err != nil || !valid {
		return fmt.Errorf("invalid path option %q", item)
	}
	return nil
}
