package format

import (
	"bytes"
	"strconv"

	"github.com/refract-mc/refract/internal/model"
)

// drnValuations collects the comments such as "//[n=2\t& !up]" with which Storm follows each state.
// It spells a true Boolean as nothing at all, so variables go by their position.
type drnValuations struct {
	vars   []*model.Var // one that is always true may have no name
	values []int64      // by state, then by variable
	states int
	faulty int // the first line that does not fit, or zero
}

// read takes note of a comment after a state. Being a comment, it causes no error.
func (v *drnValuations) read(r *reader, state int, comment []byte) {
	list, opened := bytes.CutPrefix(bytes.TrimSpace(comment), []byte("["))
	list, closed := bytes.CutSuffix(list, []byte("]"))
	if !opened || !closed || state < v.states || v.faulty > 0 {
		return
	}
	count := bytes.Count(list, []byte("&")) + 1
	if state > v.states || count > maxVariables || state > 0 && count != len(v.vars) {
		v.faulty = r.line
		return
	}
	r.reserve(uint64(count), 16, "the values of the states")
	for i, item := range bytes.Split(list, []byte("&")) {
		name, kind, value, ok := parseAssignment(bytes.TrimSpace(item))
		if state == 0 {
			v.vars = append(v.vars, &model.Var{Type: kind})
		}
		variable := v.vars[i]
		if variable.Name == "" {
			variable.Name = string(name)
		}
		if !ok || kind != variable.Type || len(name) > 0 && string(name) != variable.Name {
			v.faulty = r.line
			return
		}
		v.values = append(v.values, value)
	}
	v.states++
}

// parseAssignment reads "NAME=INTEGER", "!NAME", "NAME" or nothing.
func parseAssignment(item []byte) (name []byte, kind model.Type, value int64, ok bool) {
	if name, digits, found := bytes.Cut(item, []byte("=")); found {
		value, err := strconv.ParseInt(string(digits), 10, 64)
		return name, model.Int, value, err == nil && isName(name) && -maxValue <= value && value <= maxValue
	}
	if name, negated := bytes.CutPrefix(item, []byte("!")); negated {
		return name, model.Bool, 0, isName(name)
	}
	return item, model.Bool, 1, len(item) == 0 || isName(item)
}

// finish gives the states their values, if the file has any.
func (v *drnValuations) finish(r *reader) {
	if v.states == 0 && v.faulty == 0 {
		return
	}
	var named []*model.Var
	var positions []int
	if v.faulty > 0 || v.states < r.transitions.states {
		r.line = v.faulty
		r.notef("the comments do not give every state a value of the same integers and Booleans, so they are left out")
		r.line, v.vars = 0, nil
	}
	for i, variable := range v.vars {
		if variable.Name != "" {
			named, positions = append(named, variable), append(positions, i)
		}
	}
	r.setValuations(named, func(state, variable int) int64 { return v.values[state*len(v.vars)+positions[variable]] })
}
