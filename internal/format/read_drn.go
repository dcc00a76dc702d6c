package format

import (
	"bytes"
	"cmp"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/sparse"
)

// noAction is how DRN spells the action of an unlabelled choice.
const noAction = "__NOLABEL__"

// How far an exit rate may be from the sum of its rates, relatively.
const (
	exitRateRounding = 1e-4 // without remark: Storm's files may have six digits
	exitRateGap      = 0.01 // at the most: that allows for three
)

// drnReader reads Storm's direct encoding: a header of "@" sections, then a line for each state, choice and transition.
type drnReader struct {
	*reader
	placeholders map[string]uint32 // in the dictionary
	rewardNames  []string
	choices      int // as promised; -1 if not
	labelled     map[string]sparse.Bits
	actions      actions
	valuations   drnValuations
	warned       bool // about an exit rate
	counted      bool // a list of rewards has fixed the number of structures

	current       transition // the latest state, choice and action
	inChoice      bool
	choiceLine    place
	choiceStart   int      // in the transitions
	choiceRewards []uint32 // in the dictionary, by structure
	exitRate      float64  // as stated
	rates         float64  // the sum of those read
}

// readDRN reads a model, which Storm puts in a tar archive when it compresses it.
func (r *reader) readDRN() {
	read := func(text io.Reader) {
		r.setLines(text)
		d := &drnReader{reader: r, placeholders: map[string]uint32{}, choices: -1, labelled: map[string]sparse.Bits{}, actions: newActions()}
		d.readHeader()
		d.readStates()
	}
	if !r.isArchive() {
		read(r.input)
		return
	}
	for _, member := range r.members {
		if r.transitions != nil {
			place{file: r.file}.failf("the archive holds more than one file")
		}
		read(member)
	}
	if r.transitions == nil {
		r.failf("the archive is empty")
	}
}

func (d *drnReader) startsWith(prefix string) bool {
	return bytes.HasPrefix(d.text[d.at:], []byte(prefix))
}

// nextHeaderLine moves past comments.
func (d *drnReader) nextHeaderLine() {
	for d.nextLine() {
		if !d.startsWith("//") {
			return
		}
	}
	place{file: d.file}.failf("the file ends before @model")
}

func (d *drnReader) readHeader() {
	var kind model.Kind
	var states uint32
	var statesLine place
	seen := map[string]bool{}
	for d.nextHeaderLine(); ; {
		word := d.word()
		section := string(word)
		if seen[section] {
			d.wordf("%s is given twice", section)
		}
		seen[section] = true
		switch section {
		case "@type":
			kind = d.readType()
		case "@value_type":
			d.expect(':')
			if name := string(d.word()); name != "double" && name != "rational" {
				d.wordf("values of the type %.40q are not supported", name)
			}
		case "@parameters", "@placeholders", "@reward_models":
			d.endLine()
			d.readList(section)
			continue
		case "@nr_states":
			states = d.readCount("the number of states")
			statesLine = d.place
		case "@nr_choices":
			d.choices = int(d.readCount("the number of choices"))
		case "@model":
			if d.endLine(); !seen["@type"] || !seen["@nr_states"] {
				d.failf("@type and @nr_states must come before @model")
			}
			here := d.place
			d.place = statesLine
			d.begin(kind, uint64(states))
			d.place = here
			return
		default:
			d.expected("a section of a DRN file, such as @type", word)
		}
		d.endLine()
		d.nextHeaderLine()
	}
}

func (d *drnReader) readType() model.Kind {
	d.expect(':')
	d.more()
	name := string(bytes.TrimSpace(d.text[d.at:]))
	d.start, d.at = d.at, len(d.text)
	for _, kind := range []model.Kind{model.DTMC, model.CTMC, model.MDP} {
		if strings.EqualFold(name, kind.String()) {
			return kind
		}
	}
	d.wordf("models of the type %.40q are not supported", name)
	return 0
}

func (d *drnReader) readCount(what string) uint32 {
	d.endLine()
	d.nextHeaderLine()
	return d.count(what)
}

// readList reads the lines of a section up to the next one.
func (d *drnReader) readList(section string) {
	for d.nextHeaderLine(); !d.startsWith("@"); d.nextHeaderLine() {
		d.reserve(uint64(len(d.text)), rewardBytes, "the sections of the header")
		switch {
		case section == "@parameters":
			d.failf("parametric models are not supported")
		case section == "@placeholders":
			name := string(d.word())
			if _, known := d.placeholders[name]; known || !strings.HasPrefix(name, "$") {
				d.expected("a new placeholder, such as $0", []byte(name))
			}
			d.expect(':')
			d.placeholders[name] = d.value("a number")
			d.endLine()
		case d.rewardNames != nil:
			d.failf("the names of the reward structures must be on one line")
		default: // one blank follows each name, which may be empty
			d.rewardNames = strings.Split(strings.ReplaceAll(string(bytes.TrimRight(d.text, " \t\r")), "\t", " "), " ")
		}
	}
}

// value reads a number or a placeholder, which may end at a bracket, and returns its place in the dictionary.
func (d *drnReader) value(what string) uint32 {
	word := d.word()
	if end := bytes.IndexByte(word, ']'); end >= 0 {
		word, d.at = word[:end], d.start+end
	}
	if !bytes.HasPrefix(word, []byte("$")) {
		return d.numberOf(word, what)
	}
	value, known := d.placeholders[string(word)]
	if !known {
		d.wordf("there is no placeholder %.40s", word)
	}
	return value
}

func (d *drnReader) readStates() {
	t, states := d.transitions, 0
	for _, name := range d.rewardNames {
		d.addRewards(name)
	}
	for d.nextLine() {
		if d.startsWith("//") {
			d.valuations.read(d.reader, states-1, d.text[d.at+2:])
			continue
		}
		switch word := d.word(); {
		case string(word) == "state":
			d.endState(states)
			d.readState(states)
			states++
		case states == 0:
			d.expected(`"state"`, word)
		case string(word) == "action":
			d.readChoice()
		case !d.inChoice:
			d.expected(`"action"`, word)
		default:
			d.at = d.start
			d.readTransition()
		}
	}
	d.endState(states)
	checkCount(t.header, "states", t.states, states)
	if d.choices >= 0 && d.choices != t.choices {
		place{file: d.file}.failf("@nr_choices promises %d choices, but there are %d", d.choices, t.choices)
	}
	d.line = 0
	d.checkSums(false, drnEntryRounding)
	d.valuations.finish(d.reader)
}

// readState reads "state NUMBER [!EXIT RATE] [[REWARD, ...]] [LABEL ...]".
func (d *drnReader) readState(expected int) {
	t := d.transitions
	s := d.state(t.states)
	if int(s) != expected {
		d.wordf("expected state %d, found %d", expected, s)
	}
	d.current, d.inChoice, d.rates, t.firstLines[s] = transition{from: s}, false, 0, d.line
	if t.kind == model.CTMC {
		d.expect('!')
		d.exitRate = d.numbers.At(d.value("an exit rate")).Float
	} else if d.accept('!') {
		d.wordf("only the states of a CTMC have an exit rate")
	}
	if d.accept('{') {
		d.wordf("partially observable models are not supported")
	}
	for structure, value := range d.readRewards() {
		d.setStateReward(structure, s, value)
	}
	for d.more() {
		name := d.readLabel()
		if d.labelled[string(name)] == nil {
			d.labelled[string(name)] = d.addLabel(string(name))
		}
		d.labelled[string(name)].Add(s)
	}
}

// field returns the text up to the next blank.
func (d *drnReader) field() []byte {
	d.more()
	for d.start = d.at; d.at < len(d.text) && !isBlank(d.text[d.at]); {
		d.at++
	}
	return d.text[d.start:d.at]
}

func (d *drnReader) readLabel() []byte {
	if !d.accept('"') {
		return d.field()
	}
	name, _, closed := bytes.Cut(d.text[d.at:], []byte(`"`))
	if !closed || len(name) == 0 {
		d.expected("a label in quotes", d.text[d.start:])
	}
	d.at += len(name) + 1
	return name
}

// readRewards reads a list with a reward for each structure, if there is one. The first may add structures without names.
func (d *drnReader) readRewards() []uint32 {
	d.choiceRewards = d.choiceRewards[:0]
	if !d.accept('[') {
		return nil
	}
	for more := true; more; more = d.accept(',') {
		d.choiceRewards = append(d.choiceRewards, d.value("a reward"))
	}
	d.expect(']')
	for !d.counted && len(d.stateRewards) < len(d.choiceRewards) {
		d.addRewards("")
	}
	d.counted = true
	if len(d.choiceRewards) != len(d.stateRewards) {
		d.wordf("there are %d rewards for %d reward structures", len(d.choiceRewards), len(d.stateRewards))
	}
	return d.choiceRewards
}

// readChoice reads "action NAME [[REWARD, ...]]". A choice without a name has its number instead.
func (d *drnReader) readChoice() {
	t := d.transitions
	if d.inChoice {
		if d.endChoice(); !t.kind.Nondeterministic() {
			d.failf("a state of a %s has only one choice", t.kind)
		}
		d.current.choice++
	}
	d.inChoice, d.choiceLine, d.choiceStart = true, d.place, len(t.all)
	t.choices++
	d.current.action = 0
	if name := d.field(); len(name) == 0 || name[0] == '[' {
		d.expected("the name or the number of an action", name)
	} else if string(name) != noAction && string(name) != strconv.Itoa(int(d.current.choice)) {
		d.current.action = d.actions.number(d.reader, name)
	}
	d.readRewards()
	d.endLine()
}

// readTransition reads "STATE : WEIGHT".
func (d *drnReader) readTransition() {
	t, line := d.transitions, d.current
	line.to = d.state(t.states)
	d.expect(':')
	line.weight = d.value("a probability or rate")
	d.endLine()
	if len(t.all)+t.states >= math.MaxInt32 {
		d.failf("there are too many transitions")
	}
	d.reserve(1, transitionBytes+rewardBytes*uint64(len(d.moveRewards)), "the transitions")
	t.all = append(t.all, line)
	d.rates += d.numbers.Floats[line.weight]
}

func (d *drnReader) endChoice() {
	count := len(d.transitions.all)
	if count == d.choiceStart {
		d.choiceLine.failf("this choice has no transitions")
	}
	for structure := range d.moveRewards {
		values, value := &d.moveRewards[structure].values, uint32(zero)
		if len(d.choiceRewards) > 0 {
			value = d.choiceRewards[structure]
		}
		if *values == nil && value != zero {
			*values = make([]uint32, d.choiceStart, count)
		}
		for *values != nil && len(*values) < count {
			*values = append(*values, value)
		}
	}
}

// endState finishes the latest of so many states. The rates define a CTMC, and its exit rates are only a check.
func (d *drnReader) endState(states int) {
	if d.inChoice {
		d.endChoice()
	}
	t := d.transitions
	if states == 0 || t.kind != model.CTMC {
		return
	}
	const mismatch = "the rates of state %d sum to %.15g, but its exit rate is %.15g"
	switch gap, size := math.Abs(d.rates-d.exitRate), max(d.rates, d.exitRate, model.SuspectWeight); {
	case gap > cmp.Or(d.options.SumRoundOff, exitRateGap)*size && !d.options.NoProbChecks:
		t.placeOf(d.current).failf(mismatch, d.current.from, d.rates, d.exitRate)
	case gap > exitRateRounding*size && !d.warned:
		d.warnf(d.current, mismatch+"; only the rates count", d.current.from, d.rates, d.exitRate)
		d.warned = true
	}
}
