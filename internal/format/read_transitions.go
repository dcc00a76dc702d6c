package format

import (
	"cmp"
	"slices"
	"strings"

	"github.com/refract-mc/refract/internal/model"
)

// transition is one line of a file.
type transition struct {
	from, choice, to, action uint32
	weight                   uint32 // in the dictionary
}

func compareTransitions(a, b transition) int {
	switch {
	case a.from != b.from:
		return cmp.Compare(a.from, b.from)
	case a.choice != b.choice:
		return cmp.Compare(a.choice, b.choice)
	}
	return cmp.Compare(a.to, b.to)
}

// transitions is the first part of a model.
type transitions struct {
	header          place
	kind            model.Kind
	states, choices int
	all             []transition // sorted
	firstLines      []int        // by state: the line of its first transition
	names           []string
}

// readTransitions reads "STATES [CHOICES] LINES", then lines of "FROM [CHOICE] TO [WEIGHT] [ACTION]".
func (r *reader) readTransitions() {
	t := &transitions{header: r.place, names: []string{""}}
	r.transitions = t
	kind, given := r.givenKind()
	if t.states = int(r.count("the number of states")); t.states == 0 {
		r.wordf("a model needs a state")
	} else if t.states > r.options.MaxStates {
		r.wordf("%d states do not fit in memory; the limit is %d", t.states, r.options.MaxStates)
	}
	lines := int(r.count("the number of transitions"))
	nondeterministic := r.more()
	if nondeterministic {
		t.choices, lines = lines, int(r.count("the number of transitions"))
	}
	r.endLine()
	switch {
	case given && kind.Nondeterministic() != nondeterministic:
		r.failf("the first line of the transitions has the wrong number of counts for the type %s", kind)
	case !given && nondeterministic:
		kind = model.MDP
	}

	t.all, t.firstLines = make([]transition, 0, min(lines, r.options.MaxStates)), make([]int, t.states)
	actions, sorted := map[string]uint32{"": 0}, true
	for r.nextData() {
		if len(t.all) == lines {
			r.failf("there are more transitions than the %d that line %d promises", lines, t.header.line)
		}
		line := transition{from: r.state(t.states), weight: one}
		if nondeterministic {
			line.choice = r.count("a choice")
		}
		line.to = r.state(t.states)
		if !given && nondeterministic && len(t.all) == 0 && (!r.more() || isName(r.text[r.at:r.at+1])) {
			kind = model.LTS
		}
		if kind != model.LTS {
			line.weight = r.number("a probability or rate")
		}
		if r.more() {
			line.action = r.readAction(actions)
		}
		if t.firstLines[line.from] == 0 {
			t.firstLines[line.from] = r.line
		}
		sorted = sorted && (len(t.all) == 0 || compareTransitions(t.all[len(t.all)-1], line) <= 0)
		t.all = append(t.all, line)
	}
	checkCount(t.header, "transitions", lines, len(t.all))
	if !sorted {
		slices.SortStableFunc(t.all, compareTransitions)
	}
	t.kind = kind
	t.checkChoices()
	guessed := !given && !nondeterministic
	if guessed {
		t.kind = r.chainKind()
	}
	r.checkSums(guessed, entryRounding)
}

// givenKind returns the type that the options or the heading name.
func (r *reader) givenKind() (kind model.Kind, given bool) {
	kinds := []model.Kind{model.DTMC, model.CTMC, model.MDP, model.LTS}
	i := slices.IndexFunc(kinds, func(k model.Kind) bool { return strings.EqualFold(k.String(), r.kind) })
	switch {
	case r.kind != "" && i < 0:
		r.failf("models of the type %s are not supported", r.kind)
	case r.options.Kind != nil && (i < 0 || kinds[i] != model.LTS || *r.options.Kind != model.MDP):
		return *r.options.Kind, true
	case i >= 0:
		return kinds[i], true
	}
	return model.DTMC, false
}

func (r *reader) readAction(known map[string]uint32) uint32 {
	word := r.word()
	action, ok := known[string(word)]
	if !ok {
		if !isName(word) {
			r.expected("the name of an action", word)
		}
		t := r.transitions
		action, t.names = uint32(len(t.names)), append(t.names, string(word))
		known[string(word)] = action
	}
	r.endLine()
	return action
}

// isName reports whether a word is an identifier.
func isName(word []byte) bool {
	for i, c := range word {
		if letter := c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_'; !letter && (i == 0 || c < '0' || c > '9') {
			return false
		}
	}
	return len(word) > 0
}

// rowEnd returns where the choice, or the state of a chain, of transition i ends.
func (t *transitions) rowEnd(i int) int {
	first := t.all[i]
	for i++; i < len(t.all) && t.all[i].from == first.from && t.all[i].choice == first.choice; {
		i++
	}
	return i
}

// placeOf returns the first line of the state that a transition leaves.
func (t *transitions) placeOf(line transition) place {
	return place{t.header.file, t.firstLines[line.from]}
}

// checkChoices checks the numbers and the actions of the choices, if there are any.
func (t *transitions) checkChoices() {
	if !t.kind.Nondeterministic() {
		return
	}
	choices, next := 0, uint32(0)
	for i := 0; i < len(t.all); {
		row, first := t.all[i:t.rowEnd(i)], t.all[i]
		if i == 0 || t.all[i-1].from != first.from {
			next = 0
		}
		switch at := t.placeOf(first); {
		case slices.ContainsFunc(row, func(line transition) bool { return line.action != first.action }):
			at.failf("choice %d of state %d has more than one action", first.choice, first.from)
		case first.choice != next:
			at.failf("state %d has a choice %d, but no choice %d", first.from, first.choice, next)
		case t.kind == model.LTS && len(row) > 1:
			at.failf("choice %d of state %d has more than one successor, in an LTS", first.choice, first.from)
		}
		i, choices, next = i+len(row), choices+1, next+1
	}
	checkCount(t.header, "choices", t.choices, choices)
}
