package format

import (
	"archive/tar"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
)

// umbWriter collects the index of an archive, and the members that follow it.
type umbWriter struct {
	index   umbIndex
	members []umbMember
	exact   bool
	err     error
}

// umbMember is encoded only when its turn comes, so that one is in memory at a time.
type umbMember struct {
	name   string
	encode func() ([]byte, error)
}

// UMB writes a model as an archive in the unified Markov binary format, not compressed. Equal models give equal bytes.
func (w *Writer) UMB(m *explicit.Model, states bool, labels []explicit.Label, rewards []explicit.Rewards) error {
	u := &umbWriter{exact: m.Exact()}
	u.index.Version, u.index.File.Tool = umbVersion, "refract"
	b := listBranches(m, !w.NoActions, rewards)
	u.addSystem(m, b)
	if !w.NoActions {
		u.addActions(m, b)
	}
	u.addLabels(labels)
	u.addRewards(m, b, rewards)
	if states && len(m.States.Vars) > 0 {
		u.addValuations(m.States)
	}
	if u.err != nil {
		return u.err
	}
	index := umbMember{umbIndexFile, func() ([]byte, error) { return json.MarshalIndent(&u.index, "", "  ") }}
	archive := tar.NewWriter(w.Out)
	for _, member := range slices.Insert(u.members, 0, index) {
		data, err := member.encode()
		if err := cmp.Or(err, context.Cause(w.Context)); err != nil {
			return err
		}
		if err := archive.WriteHeader(&tar.Header{Name: member.name, Size: int64(len(data)), Mode: 0o644}); err != nil {
			return err
		}
		if _, err := archive.Write(data); err != nil {
			return err
		}
	}
	return archive.Close()
}

// add adds a slice of numbers of a fixed size.
func (u *umbWriter) add(name string, slice any) {
	u.members = append(u.members, umbMember{name, func() ([]byte, error) { return binary.Append(nil, binary.LittleEndian, slice) }})
}

// addIndices adds numbers as 64 bits each.
func (u *umbWriter) addIndices(name string, indices []uint32) {
	u.members = append(u.members, umbMember{name, func() ([]byte, error) {
		data := make([]byte, 0, 8*len(indices))
		for _, i := range indices {
			data = binary.LittleEndian.AppendUint64(data, uint64(i))
		}
		return data, nil
	}})
}

// typeOf returns the smallest type that holds the numbers of some vectors.
func (u *umbWriter) typeOf(vectors ...explicit.Numbers) *umbType {
	longest := 1
	for _, v := range vectors {
		for i := range uint32(len(v.Floats)) {
			switch x := v.At(i); {
			case x.Fraction != nil:
				longest = max(longest, x.Fraction.Num().BitLen()+1, x.Fraction.Denom().BitLen()+1) // PRISM reads both as signed
			case math.IsInf(x.Float, 0):
				u.err = errors.New("an exit rate is too large for floating point; give -exact to export it")
			case suspect(x):
				u.err = cmp.Or(u.err, errTiny)
			}
		}
	}
	if !u.exact {
		return &umbType{"double", 64}
	}
	size := (longest + 63) / 64 * 128
	if size > maxRationalBits {
		u.err = fmt.Errorf("a fraction needs %d bits in UMB; the limit is %d", size, maxRationalBits)
	}
	return &umbType{"rational", uint32(size)}
}

// addNumbers adds a vector of numbers, none of which is negative.
func (u *umbWriter) addNumbers(name string, v explicit.Numbers, t *umbType) {
	if !u.exact {
		u.add(name, v.Floats)
		return
	}
	u.members = append(u.members, umbMember{name, func() ([]byte, error) {
		half := int(t.Size / 16)
		data := make([]byte, 2*half*len(v.Floats))
		for i := range v.Floats {
			x := v.At(uint32(i)).Rat()
			slices.Reverse(x.Num().FillBytes(data[2*i*half:][:half]))
			slices.Reverse(x.Denom().FillBytes(data[(2*i+1)*half:][:half]))
		}
		return data, nil
	}})
}

func (u *umbWriter) addSystem(m *explicit.Model, b *branches) {
	system := &u.index.System
	*system = umbSystem{
		Time: "discrete", States: uint64(m.Len()), Initial: uint64(m.Initial.Count()),
		Choices: uint64(len(b.starts) - 1), Branches: uint64(len(b.targets)),
	}
	if m.Kind.Nondeterministic() {
		system.Players = 1
		u.addIndices(umbChoicesFile, m.Choices)
	}
	u.add(umbInitialFile, []uint64(m.Initial))
	if m.Kind == model.CTMC {
		system.Time, system.ExitRate = "stochastic", u.typeOf(b.exitRates)
		u.addNumbers(umbExitRatesFile, b.exitRates, system.ExitRate)
	}
	if m.Kind != model.LTS {
		system.Probability = u.typeOf(b.weights)
		u.addIndices(umbBranchesFile, b.starts)
		u.addNumbers(umbProbabilityFile, b.weights, system.Probability)
	}
	u.addIndices(umbTargetsFile, b.targets)
}

// mover returns what has the actions and the transition rewards of a model.
func mover(m *explicit.Model) string {
	if m.Kind.Nondeterministic() {
		return umbChoices
	}
	return umbBranches
}

func (u *umbWriter) addActions(m *explicit.Model, b *branches) {
	if len(m.Names) == 1 {
		return
	}
	if m.Kind.Nondeterministic() {
		u.index.System.ChoiceActions = uint32(len(m.Names))
	} else {
		u.index.System.BranchActions = uint32(len(m.Names))
	}
	offsets := []uint32{0}
	for i, name := range m.Names {
		offsets = append(offsets, offsets[i]+uint32(len(name)))
	}
	folder := "actions/" + mover(m)
	u.addIndices(folder+umbOffsetsFile, offsets)
	u.add(folder+umbStringsFile, []byte(strings.Join(m.Names, "")))
	u.add(folder+umbValuesFile, b.actions)
}

// annotation returns one with a name, whose identifier is fit for a folder and not yet taken.
func annotation(name, fallback string, taken map[string]bool) umbAnnotation {
	id := strings.Map(func(c rune) rune {
		if c >= 'a' && c <= 'z' || c >= '0' && c <= '9' {
			return c
		}
		return '_'
	}, strings.ToLower(cmp.Or(name, fallback)))
	for id = id[:min(len(id), 64)]; taken[id]; {
		id = fmt.Sprint(id, "_", len(taken))
	}
	taken[id] = true
	return umbAnnotation{id: id, Alias: name}
}

// addLabels leaves out "init", which has its own place, and like PRISM a "deadlock" that holds nowhere.
func (u *umbWriter) addLabels(labels []explicit.Label) {
	taken := map[string]bool{}
	for _, label := range labels {
		if label.Name == "init" || label.Name == "deadlock" && label.States.Count() == 0 {
			continue
		}
		a := annotation(label.Name, "label", taken)
		a.AppliesTo, a.Type = []string{umbStates}, umbType{"bool", 1}
		u.index.Annotations.Labels = append(u.index.Annotations.Labels, a)
		u.add(umbAnnotationFile("aps", a.id, umbStates), []uint64(label.States))
	}
}

func (u *umbWriter) addRewards(m *explicit.Model, b *branches, rewards []explicit.Rewards) {
	taken := map[string]bool{}
	for i, structure := range rewards {
		a := annotation(structure.Name, unnamedRewards(rewards, i), taken)
		ofStates, ofMoves := structure.States, b.rewards[i]
		if ofStates.IsZero() && ofMoves.IsZero() { // an annotation must apply to something
			ofStates = explicit.NewNumbers(m.Len(), u.exact)
		}
		t := u.typeOf(ofStates, ofMoves)
		add := func(entity string, v explicit.Numbers) {
			if !v.IsZero() {
				a.AppliesTo = append(a.AppliesTo, entity)
				u.addNumbers(umbAnnotationFile("rewards", a.id, entity), v, t)
			}
		}
		add(umbStates, ofStates)
		add(mover(m), ofMoves)
		a.Type = *t
		u.index.Annotations.Rewards = append(u.index.Annotations.Rewards, a)
	}
}

// addValuations packs the values of each state. It uses no offsets, which PRISM ignores.
func (u *umbWriter) addValuations(states *explore.States) {
	var variables []umbVariable
	var size uint32
	for i, v := range states.Vars {
		var negative bool
		var magnitudes uint64
		for s := range uint32(states.Len()) {
			value := states.Value(states.Key(s), i)
			negative, magnitudes = negative || value < 0, magnitudes|uint64(max(value, ^value))
		}
		t := umbType{"uint", uint32(max(bits.Len64(magnitudes), 1))}
		if v.Type == model.Bool {
			t.Name = "bool"
		} else if negative {
			t = umbType{"int", t.Size + 1}
		}
		variables, size = append(variables, umbVariable{Name: v.Name, Type: t}), size+t.Size
	}
	if size%8 != 0 {
		variables = append(variables, umbVariable{Padding: 8 - size%8})
	}
	u.index.Valuations.States = &umbValuations{Unique: true, Classes: []umbClass{{variables}}}
	u.members = append(u.members, umbMember{umbValuationsFile, func() ([]byte, error) {
		each := int(size+7) / 8
		data := make([]byte, each*states.Len())
		for s := range states.Len() {
			at := 8 * each * s
			for i := range states.Vars {
				value := states.Value(states.Key(uint32(s)), i)
				for bit := range variables[i].Type.Size {
					data[at/8] |= byte(value>>bit&1) << (at % 8)
					at++
				}
			}
		}
		return data, nil
	}})
}
