package format

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/sparse"
)

// What the readers of UMB and DRN share: both formats hold a whole model, and may come from a tool with other rules for names.

// Estimates of the bytes that the parts of a model take while it is read.
const (
	transitionBytes = 64
	rewardBytes     = 16
	nameBytes       = 256
)

const maxVariables = 1 << 16

// reserve counts memory that is about to be allocated, and fails if the total is beyond the limit.
func (r *reader) reserve(count, bytesEach uint64, what string) {
	r.reserved += float64(count) * float64(bytesEach)
	if limit := r.options.MaxBytes; limit > 0 && r.reserved > float64(limit) {
		r.failf("%s do not fit in memory; the limit is %d MiB", what, limit>>20)
	}
}

// begin starts the transitions of a model of the type that its file states.
func (r *reader) begin(kind model.Kind, states uint64) {
	if asked := r.options.Kind; asked != nil && *asked != kind {
		if kind != model.LTS || *asked != model.MDP {
			r.failf("the type of the model is %s, not %s", kind, *asked)
		}
		kind = model.MDP
	}
	if states == 0 {
		r.failf("a model needs a state")
	} else if limit := min(r.options.MaxStates, math.MaxInt32); states > uint64(limit) {
		r.failf("%d states do not fit in memory; the limit is %d", states, limit)
	}
	r.transitions = &transitions{header: r.place, kind: kind, states: int(states), names: []string{""}, firstLines: make([]int, states)}
}

func (r *reader) notef(format string, args ...any) {
	r.warnings = append(r.warnings, &Error{File: r.file, Line: r.line, Cause: fmt.Sprintf(format, args...)})
}

// identifiers gives the actions or the variables of a file distinct names that the languages can spell.
type identifiers struct {
	what    string
	taken   map[string]bool
	renamed bool
}

func newIdentifiers(what string) *identifiers {
	return &identifiers{what: what, taken: map[string]bool{}}
}

// add returns the identifier for a name, and warns of the first that differs.
func (ids *identifiers) add(r *reader, name string) string {
	r.reserve(1, nameBytes+uint64(len(name)), "the names")
	id := strings.Map(func(c rune) rune {
		if c < utf8.RuneSelf && (unicode.IsLetter(c) || unicode.IsDigit(c)) {
			return c
		}
		return '_'
	}, name)
	if !isName([]byte(id)) {
		id = "_" + id
	}
	for ids.taken[id] {
		id = fmt.Sprint(id, "_", len(ids.taken))
	}
	ids.taken[id] = true
	if id != name && !ids.renamed {
		r.notef("the %s %.80q is renamed to %.80s; so is any other that is not an identifier of its own", ids.what, name, id)
		ids.renamed = true
	}
	return id
}

// actions numbers the actions of a file by their names.
type actions struct {
	ids     *identifiers
	numbers map[string]uint32
}

func newActions() actions { return actions{newIdentifiers("action"), map[string]uint32{"": 0}} }

func (a actions) number(r *reader, name []byte) uint32 {
	action, known := a.numbers[string(name)]
	if !known {
		t := r.transitions
		action, t.names = uint32(len(t.names)), append(t.names, a.ids.add(r, string(name)))
		a.numbers[string(name)] = action
	}
	return action
}

// quotable returns the name of a label or a reward structure, which a property must be able to put in quotes.
func (r *reader) quotable(name string) string {
	if !utf8.ValidString(name) || strings.ContainsFunc(name, func(c rune) bool { return c == '"' || unicode.IsControl(c) }) {
		r.failf("the name %.80q cannot be written in quotes", name)
	}
	r.reserve(1, nameBytes+uint64(len(name)), "the names")
	return name
}

// addLabel adds a label that holds nowhere yet.
func (r *reader) addLabel(name string) sparse.Bits {
	n := r.transitions.states
	if int64(len(r.labels))*int64(n) > maxLabelBits {
		r.failf("there are too many labels for %d states", n)
	}
	r.reserve(1, uint64(n/8), "the labels")
	label := explicit.Label{Name: r.quotable(name), States: sparse.NewBits(n)}
	r.labels = append(r.labels, label)
	return label.States
}

// addRewards adds a reward structure that gives nothing yet.
func (r *reader) addRewards(name string) {
	r.stateRewards = append(r.stateRewards, explicit.Rewards{Name: r.quotable(name)})
	r.moveRewards = append(r.moveRewards, moveRewards{header: r.place, name: name})
}

// setStateReward gives a state a number of the dictionary as its reward in a structure.
func (r *reader) setStateReward(structure int, state, value uint32) {
	if value == zero {
		return
	}
	rewards := &r.stateRewards[structure].States
	if rewards.IsZero() {
		r.reserve(uint64(r.transitions.states), rewardBytes, "the rewards")
		*rewards = explicit.NewNumbers(r.transitions.states, r.numbers.exact())
	}
	rewards.Set(state, r.numbers.At(value))
}

// setValuations gives the states their values of some variables, whose ranges it finds. If these
// do not tell the states apart, one more variable holds the number of each.
func (r *reader) setValuations(vars []*model.Var, value func(state, variable int) int64) {
	n, ids := r.transitions.states, newIdentifiers("variable")
	for i, v := range vars {
		v.Name, v.Module, v.High = ids.add(r, v.Name), -1, 1
		if v.Type == model.Int {
			v.Low, v.High = math.MaxInt64, math.MinInt64
			for s := range n {
				x := value(s, i)
				v.Low, v.High = min(v.Low, x), max(v.High, x)
			}
		}
		r.check(r.ctx.Err())
	}
	pack := func(all []*model.Var) (repeated bool) {
		layout := explore.NewLayout(all)
		r.reserve(uint64(n), uint64(8*layout.Width), "the values of the states")
		keys, state := make([]uint64, 0, n*layout.Width), make(model.State, len(vars)+1)
		for s := range n {
			for i := range vars {
				state[i] = value(s, i)
			}
			state[len(vars)] = int64(s)
			keys = layout.Pack(keys, state)
		}
		r.states = explore.NewStates(layout, keys)
		_, _, repeated = r.states.Index()
		return repeated
	}
	if len(vars) == 0 || pack(vars) {
		number := &model.Var{Name: ids.add(r, "_state"), Type: model.Int, High: int64(n - 1), Module: -1}
		r.notef("the variables do not tell the states apart, so %s holds the number of each", number.Name)
		pack(append(slices.Clip(vars), number))
	}
}

// maxValue bounds the magnitude of a variable's value, as in the modelling language.
const maxValue = 1<<53 - 1
