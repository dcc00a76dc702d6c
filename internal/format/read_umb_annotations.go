package format

import (
	"cmp"
	"slices"

	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/model"
)

// names returns what properties call some annotations, and checks that these apply only to certain entities.
func (u *umbReader) names(list umbAnnotations, what string, entities ...string) (names []string) {
	taken := map[string]bool{}
	for _, a := range list {
		name := cmp.Or(a.Alias, a.id)
		switch {
		case name == "":
			u.failf("a %s has no name", what)
		case taken[name]:
			u.failf("there is more than one %s %.80q", what, name)
		case a.Probability != nil:
			u.failf("the %s %.80q is random, which is not supported", what, name)
		case len(a.AppliesTo) == 0 || slices.ContainsFunc(a.AppliesTo, func(e string) bool { return !slices.Contains(entities, e) }):
			u.failf("the %s %.80q applies to %.40q, but must apply to some of %q", what, name, a.AppliesTo, entities)
		}
		taken[name], names = true, append(names, name)
	}
	return names
}

func (u *umbReader) readLabels() {
	initial := u.addLabel("init")
	u.readSet(umbInitialFile, initial)
	if count, promised := initial.Count(), u.index.System.Initial; uint64(count) != promised {
		u.failf("the index promises %d initial states, but there are %d", promised, count)
	} else if count == 0 {
		u.failf("no state is initial")
	}
	list := u.index.Annotations.Labels
	for i, name := range u.names(list, "label", umbStates) {
		if t := list[i].Type; t.Name != "bool" || t.bits() != 1 {
			u.failf("the label %.80q must be a bool of one bit", name)
		}
		states := u.addLabel(name)
		u.readSet(umbAnnotationFile("aps", list[i].id, umbStates), states)
		if name == "init" && !slices.Equal(states, initial) {
			u.failf(`the label "init" does not hold in just the initial states`)
		}
	}
}

func (u *umbReader) readRewards() {
	system, list := &u.index.System, u.index.Annotations.Rewards
	for structure, name := range u.names(list, "reward structure", umbStates, umbChoices, umbBranches) {
		a := list[structure]
		u.checkNumeric(a.Type, "rewards")
		u.addRewards(name)
		given := func(entity string) bool {
			_, present := u.files[umbAnnotationFile("rewards", a.id, entity)]
			return present && slices.Contains(a.AppliesTo, entity)
		}
		values := func(entity string, count uint64) func(uint64) explicit.Number {
			if !given(entity) {
				return func(uint64) explicit.Number { return explicit.Number{} }
			}
			return u.values(umbAnnotationFile("rewards", a.id, entity), count, a.Type)
		}
		if given(umbStates) {
			ofState := values(umbStates, system.States)
			for s := range system.States {
				u.setStateReward(structure, uint32(s), u.intern(ofState(s)))
			}
		}
		if given(umbChoices) || given(umbBranches) {
			u.moveRewards[structure].values = u.branchRewards(name, values(umbChoices, system.Choices), values(umbBranches, system.Branches))
		}
		u.check(u.ctx.Err())
	}
}

// branchRewards returns what each branch earns with its choice.
func (u *umbReader) branchRewards(name string, ofChoice, ofBranch func(uint64) explicit.Number) []uint32 {
	t := u.transitions
	u.reserve(uint64(len(t.all)), rewardBytes, "the rewards")
	values := make([]uint32, len(t.all))
	for choice := range u.index.System.Choices {
		base, from, end := ofChoice(choice), u.firstBranch(choice), u.firstBranch(choice+1)
		for b := from; b < end; b++ {
			switch own := ofBranch(b); {
			case b > from && own.Compare(ofBranch(b-1)) == 0:
				values[b] = values[b-1]
			case b > from && t.kind.Nondeterministic():
				u.failf("the rewards %.80q differ between the branches of choice %d of state %d, which is not supported", name, t.all[b].choice, t.all[b].from)
			default:
				values[b] = u.intern(combine(base, own, explicit.Number.Add))
			}
		}
	}
	return values
}

// readValuations reads the integers and Booleans of each state. Other variables are left out, since no property could use them.
func (u *umbReader) readValuations() {
	valuations := u.index.Valuations.States
	if valuations == nil {
		return
	}
	if len(valuations.Classes) != 1 {
		u.notef("the states do not all have the same variables, so these are left out")
		u.setValuations(nil, nil)
		return
	}
	var vars []*model.Var
	var kept []umbVariable
	var starts []uint64
	var size uint64
	for _, v := range valuations.Classes[0].Variables {
		bits := v.Type.bits()
		switch kind, known := map[string]model.Type{"bool": model.Bool, "int": model.Int, "uint": model.Int}[v.Type.Name]; {
		case v.Padding > 0:
			bits = uint64(v.Padding)
		case bits == 0:
			u.failf("the variable %.80q has the unknown type %.40q", v.Name, v.Type.Name)
		case v.Optional:
			bits++
			fallthrough
		case !known || bits > 64:
			u.notef("the variable %.80q is left out: only integers and Booleans of up to 64 bits that are not optional are supported", v.Name)
		default:
			vars, kept, starts = append(vars, &model.Var{Name: v.Name, Type: kind}), append(kept, v), append(starts, size)
		}
		size += bits
	}
	if size%8 != 0 || size >= 1<<32 || len(vars) > maxVariables {
		u.failf("a valuation has %d variables in %d bits, but must have at most %d, in whole bytes and below 2^32 bits", len(vars), size, maxVariables)
	}
	u.required(umbValuationsFile, size)
	data := u.array(umbValuationsFile, u.index.System.States, size/8)
	u.setValuations(vars, func(state, variable int) int64 {
		v := &kept[variable]
		value, ok := v.decode(bitField(data, uint64(state)*size+starts[variable], v.Type.bits()))
		if !ok {
			u.failf("the value of %.80q in state %d is beyond 2^53 in magnitude", v.Name, state)
		}
		return value
	})
}

// bitField returns up to 64 bits of a little-endian number.
func bitField(data []byte, start, size uint64) uint64 {
	field := uint64(data[start/8]) >> (start % 8)
	for have := 8 - start%8; have < size; have += 8 {
		field |= uint64(data[(start+have)/8]) << have
	}
	return field & (1<<size - 1)
}

// decode returns the value that some bits stand for, and whether it is in range.
func (v *umbVariable) decode(field uint64) (value int64, ok bool) {
	if v.Type.Name == "bool" {
		return int64(min(field, 1)), true
	}
	rough := float64(field)
	value = int64(field)
	if unused := 64 - v.Type.bits(); v.Type.Name == "int" {
		value = value << unused >> unused
		rough = float64(value)
	}
	// The sum is right modulo 2^64, and floating point tells whether it has wrapped.
	value, rough = value+v.Offset, rough+float64(v.Offset)
	return value, -maxValue <= value && value <= maxValue && -2*maxValue < rough && rough < 2*maxValue
}
