package format

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/sparse"
)

// maxLabelBits bounds the number of labels times the number of states.
const maxLabelBits = 1 << 35

// readStates reads "(NAME,...)", then lines of "STATE:(VALUE,...)" in the order of the states.
func (r *reader) readStates() {
	header, n := r.place, r.transitions.states
	var vars []*model.Var
	names := map[string]bool{}
	r.expect('(')
	for !r.accept(')') {
		if len(vars) > 0 {
			r.expect(',')
		}
		name := r.word()
		if !isName(name) {
			r.expected("the name of a variable", name)
		} else if names[string(name)] {
			r.wordf("there are two variables %s", name)
		}
		names[string(name)], vars = true, append(vars, &model.Var{Name: string(name), Module: -1})
	}
	r.endLine()

	var values []int32
	var lines []int
	for r.nextData() {
		if s := r.state(n); int(s) != len(lines) {
			r.wordf("expected state %d, found %d", len(lines), s)
		}
		r.expect(':')
		r.expect('(')
		for i, v := range vars {
			if i > 0 {
				r.expect(',')
			}
			values = append(values, r.readValue(v, len(lines) == 0))
		}
		r.expect(')')
		r.endLine()
		lines = append(lines, r.line)
	}
	if len(lines) != n {
		header.failf("%d states are listed, but the transitions have %d", len(lines), n)
	}

	layout := explore.NewLayout(vars)
	keys := make([]uint64, 0, n*layout.Width)
	state := make(model.State, len(vars))
	for s := range n {
		for i := range state {
			state[i] = int64(values[s*len(vars)+i])
		}
		keys = layout.Pack(keys, state)
	}
	r.states = explore.NewStates(layout, keys)
	if first, second, repeated := r.states.Index(); repeated {
		place{header.file, lines[second]}.failf("state %d has the same values as state %d", second, first)
	}
}

// readValue widens the range of a variable to its next value. The first decides its type.
func (r *reader) readValue(v *model.Var, first bool) int32 {
	word := r.word()
	isTrue := string(word) == "true"
	isBool := isTrue || string(word) == "false"
	if first && isBool {
		v.Type, v.High = model.Bool, 1
	} else if first {
		v.Type = model.Int
	}
	switch {
	case v.Type == model.Bool && !isBool:
		r.expected("true or false for "+v.Name, word)
	case v.Type == model.Bool && isTrue:
		return 1
	case v.Type == model.Bool:
		return 0
	}
	value, err := strconv.ParseInt(string(word), 10, 32)
	if err != nil {
		r.expected("a 32-bit integer for "+v.Name, word)
	}
	if first {
		v.Low, v.High = value, value
	}
	v.Low, v.High = min(v.Low, value), max(v.High, value)
	return int32(value)
}

// readLabels reads `INDEX="NAME" ...`, then lines of "STATE: INDEX ...".
func (r *reader) readLabels() {
	header, n := r.place, r.transitions.states
	byIndex, names := map[uint32]sparse.Bits{}, map[string]bool{}
	for r.more() {
		index := r.count("the number of a label")
		r.expect('=')
		word := r.word()
		name := string(bytes.Trim(word, `"`))
		switch {
		case len(name)+2 != len(word) || word[0] != '"' || word[len(word)-1] != '"' || !isName([]byte(name)):
			r.expected("the name of a label, in quotes", word)
		case byIndex[index] != nil || names[name]:
			r.wordf("the label %d or %q is declared twice", index, name)
		case int64(len(names))*int64(n) > maxLabelBits:
			r.wordf("there are too many labels for %d states", n)
		}
		byIndex[index], names[name] = sparse.NewBits(n), true
		r.labels = append(r.labels, explicit.Label{Name: name, States: byIndex[index]})
	}
	for r.nextData() {
		s := r.state(n)
		for r.expect(':'); r.more(); {
			index := r.count("the number of a label")
			if byIndex[index] == nil {
				r.wordf("there is no label %d", index)
			}
			byIndex[index].Add(s)
		}
	}
	if slices.ContainsFunc(r.labels, func(l explicit.Label) bool { return l.Name == "init" && l.States.Count() == 0 }) {
		header.failf(`no state has the label "init"`)
	}
}

func (r *reader) expectCount(what string, want int) {
	if found := int(r.count("the number of " + what)); found != want {
		r.wordf("these rewards are for %d %s, but the transitions have %d", found, what, want)
	}
}

// readStateRewards reads "STATES LINES", then lines of "STATE REWARD".
func (r *reader) readStateRewards(name string) {
	header, n := r.place, r.transitions.states
	r.expectCount("states", n)
	promised, found := int(r.count("the number of rewards")), 0
	r.endLine()
	rewards := explicit.Rewards{Name: name}
	for ; r.nextData(); found++ {
		if rewards.States.IsZero() {
			rewards.States = explicit.NewNumbers(n, r.numbers.exact())
		}
		s := r.state(n)
		if rewards.States.Floats[s] != 0 {
			r.wordf("state %d has a reward already", s)
		}
		rewards.States.Set(s, r.numbers.At(r.number("a reward")))
		r.endLine()
	}
	checkCount(header, "rewards", promised, found)
	r.stateRewards = append(r.stateRewards, rewards)
}

// moveRewards are transition rewards before the rows are formed.
type moveRewards struct {
	header place
	name   string
	values []uint32 // in the dictionary, by transition, or in an MDP at the first of each choice; nil if there are none
}

// readMoveRewards reads "STATES [CHOICES] LINES", then lines of "FROM [CHOICE] TO REWARD".
func (r *reader) readMoveRewards(name string) {
	t, rewards := r.transitions, moveRewards{header: r.place, name: name}
	r.expectCount("states", t.states)
	if t.kind.Nondeterministic() {
		r.expectCount("choices", t.choices)
	}
	promised, found := int(r.count("the number of rewards")), 0
	r.endLine()
	given := sparse.NewBits(len(t.all))
	for ; r.nextData(); found++ {
		if rewards.values == nil {
			rewards.values = make([]uint32, len(t.all))
		}
		key := transition{from: r.state(t.states)}
		if t.kind.Nondeterministic() {
			key.choice = r.count("a choice")
		}
		key.to = r.state(t.states)
		i, exists := slices.BinarySearchFunc(t.all, key, compareTransitions)
		if !exists {
			r.wordf("the model has no such transition from %d to %d", key.from, key.to)
		}
		value := r.number("a reward")
		if t.kind.Nondeterministic() {
			key.to = 0
			i, _ = slices.BinarySearchFunc(t.all, key, compareTransitions)
		}
		if given.Has(uint32(i)) && r.numbers.At(rewards.values[i]).Compare(r.numbers.At(value)) != 0 {
			r.wordf("this differs from an earlier reward of the same transition or choice")
		}
		given.Add(uint32(i))
		for first := t.all[i]; i < len(t.all) && compareTransitions(t.all[i], first) == 0; i++ {
			rewards.values[i] = value
		}
		if r.more() {
			r.word() // an action, which says nothing new
		}
		r.endLine()
	}
	checkCount(rewards.header, "rewards", promised, found)
	r.moveRewards = append(r.moveRewards, rewards)
}
