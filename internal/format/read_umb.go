package format

import (
	"math"
	"strconv"
	"strings"

	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/solve"
)

// umbReader reads a UMB file. Its transitions are the branches, in their order.
type umbReader struct {
	*reader
	index    umbIndex
	files    map[string][]byte
	interned map[explicit.Number]uint32

	firstChoice, firstBranch func(uint64) uint64 // of a state, and of a choice
}

func (r *reader) readUMB() {
	u := &umbReader{reader: r, files: map[string][]byte{}, interned: map[explicit.Number]uint32{}}
	u.readArchive()
	u.readBranches()
	u.readLabels()
	u.readRewards()
	u.readValuations()
}

// readIndex checks the type and the sizes of the model.
func (u *umbReader) readIndex(text []byte) {
	u.decodeIndex(text)
	if u.index.Version != umbVersion {
		u.failf("version %d of UMB is not supported, only version %d", u.index.Version, umbVersion)
	}
	system, kind := &u.index.System, u.kind()
	if kind != model.LTS {
		u.checkNumeric(*system.Probability, "probabilities")
	}
	if kind == model.CTMC {
		u.checkNumeric(*system.ExitRate, "exit rates")
	}
	if system.Branches >= math.MaxInt32-min(system.States, math.MaxInt32) && system.States < math.MaxInt32 {
		u.failf("%d branches and %d states are too many; the limit is %d together", system.Branches, system.States, math.MaxInt32-1)
	}
	u.reserve(system.Branches, transitionBytes, strconv.FormatUint(system.Branches, 10)+" branches")
	u.begin(kind, system.States)
	if system.Choices > system.Branches+system.States {
		u.failf("%d choices cannot have only %d branches", system.Choices, system.Branches)
	}
}

// kind returns the type of the model, which the index gives by its traits.
func (u *umbReader) kind() model.Kind {
	system := &u.index.System
	continuous, weighted := system.Time == "stochastic", system.Probability != nil
	var unsupported string
	switch {
	case system.Time == "urgent-stochastic":
		unsupported = "Markov automata"
	case system.Time != "discrete" && !continuous:
		u.failf("%s: the time %.40q is not discrete, stochastic or urgent-stochastic", umbIndexFile, system.Time)
	case system.Players > 1:
		unsupported = "games"
	case system.Observations > 0:
		unsupported = "partially observable models"
	case weighted && strings.HasSuffix(system.Probability.Name, "-interval"):
		unsupported = "interval models"
	case continuous && system.Players == 1:
		unsupported = "CTMDPs"
	case system.Players == 1 && weighted:
		return model.MDP
	case system.Players == 1:
		return model.LTS
	case !weighted || continuous && system.ExitRate == nil:
		u.failf("%s: the type of the probabilities or of the exit rates is missing", umbIndexFile)
	case continuous:
		return model.CTMC
	default:
		return model.DTMC
	}
	u.failf("%s are not supported", unsupported)
	return 0
}

func (u *umbReader) readBranches() {
	t, system := u.transitions, &u.index.System
	u.firstChoice = u.offsets(umbChoicesFile, system.States, system.Choices)
	u.firstBranch = u.offsets(umbBranchesFile, system.Choices, system.Branches)
	if system.States > 1 {
		u.required(umbTargetsFile, system.Branches)
	}
	target := u.indices(umbTargetsFile, system.Branches, 8, system.States)
	action, weigh := u.readActions(), u.readWeights()
	t.all, t.choices = make([]transition, system.Branches), int(system.Choices)
	for s := range system.States {
		first, end := u.firstChoice(s), u.firstChoice(s+1)
		if end-first > 1 && !t.kind.Nondeterministic() {
			u.failf("state %d has %d choices, in a %s", s, end-first, t.kind)
		}
		if first == end {
			weigh(s, 0, 0) // which checks that it has no exit rate
		}
		for choice := first; choice < end; choice++ {
			from, to := u.firstBranch(choice), u.firstBranch(choice+1)
			if from == to && t.kind.Nondeterministic() {
				u.failf("choice %d of state %d has no branches", choice-first, s)
			}
			for b := from; b < to; b++ {
				t.all[b] = transition{from: uint32(s), choice: uint32(choice - first), to: target(b), action: action(choice, b), weight: one}
			}
			weigh(s, from, to)
		}
		if s%blockSize == 0 {
			u.check(u.ctx.Err())
		}
	}
	t.checkChoices()
	u.checkSums(false, entryRounding)
}

// readWeights returns a function that gives a range of a state's branches their probabilities or rates.
func (u *umbReader) readWeights() func(state, from, to uint64) {
	t, system := u.transitions, &u.index.System
	if system.Probability == nil {
		return func(_, _, _ uint64) {}
	}
	u.required(umbProbabilityFile, system.Branches)
	probability := u.values(umbProbabilityFile, system.Branches, *system.Probability)
	if t.kind != model.CTMC {
		return func(_, from, to uint64) {
			for b := from; b < to; b++ {
				t.all[b].weight = u.intern(probability(b))
			}
		}
	}
	u.required(umbExitRatesFile, system.Branches)
	exitRate := u.values(umbExitRatesFile, system.States, *system.ExitRate)
	u.weightError = 4 * solve.Ulp // a rounding in each factor and in their product, and the products of these
	return func(state, from, to uint64) {
		rate, total := exitRate(state), 0.0
		for b := from; b < to; b++ {
			p := probability(b)
			t.all[b].weight, total = u.intern(combine(p, rate, explicit.Number.Mul)), total+p.Float
		}
		if rate.Float != 0 && math.Abs(total-1) > u.roundOff() && !u.options.NoProbChecks {
			u.failf("the probabilities of state %d sum to %.15g, not 1", state, total)
		}
	}
}

// readActions returns the action of each branch. Choices and branches may both have one: then
// that of the choice counts in an MDP, and that of the branch in a chain.
func (u *umbReader) readActions() func(choice, branch uint64) uint32 {
	system := &u.index.System
	byChoice := system.BranchActions == 0 || system.ChoiceActions > 0 && u.transitions.kind.Nondeterministic()
	folder, entities, count := "actions/"+umbBranches, system.Branches, uint64(system.BranchActions)
	if byChoice {
		folder, entities, count = "actions/"+umbChoices, system.Choices, uint64(system.ChoiceActions)
	}
	if count == 0 {
		return func(_, _ uint64) uint32 { return 0 }
	}
	name := func(i uint64) []byte { return strconv.AppendUint([]byte("_"), i+1, 10) } // as in PRISM
	if _, named := u.files[folder+umbOffsetsFile]; named {
		text := u.files[folder+umbStringsFile]
		start := u.offsets(folder+umbOffsetsFile, count, uint64(len(text)))
		name = func(i uint64) []byte { return text[start(i):start(i+1)] }
	}
	u.reserve(count, nameBytes, "the actions")
	known, numbers := newActions(), make([]uint32, count)
	for i := range count {
		numbers[i] = known.number(u.reader, name(i))
	}
	index := u.indices(folder+umbValuesFile, entities, 4, count)
	return func(choice, branch uint64) uint32 {
		if byChoice {
			return numbers[index(choice)]
		}
		return numbers[index(branch)]
	}
}
