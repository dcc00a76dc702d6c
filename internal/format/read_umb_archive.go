package format

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"math"
	"math/big"
	"path"
	"slices"
	"strconv"

	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/sparse"
)

const maxIndexBytes = 4 << 20

// readArchive loads the members, which may come in any order. The index is checked as soon as it is met.
func (u *umbReader) readArchive() {
	if !u.isArchive() {
		u.failf("this is not a UMB file, which is a tar archive that may be compressed with gzip or xz")
	}
	for header, member := range u.members {
		name := path.Clean("/" + header.Name)[1:]
		if _, known := u.files[name]; known {
			u.failf("the archive holds %.80q twice", name)
		} else if name == umbIndexFile && header.Size > maxIndexBytes {
			u.failf("%s is larger than %d MiB", name, maxIndexBytes>>20)
		}
		u.reserve(1, uint64(header.Size)+nameBytes+uint64(len(name)), "the files of the archive")
		data, err := io.ReadAll(member) // which allocates for what there is, not for what the header claims
		u.check(err)
		u.files[name] = data
		if name == umbIndexFile {
			u.readIndex(data)
		}
	}
	if u.transitions == nil {
		u.failf("the archive has no %s", umbIndexFile)
	}
}

func (u *umbReader) decodeIndex(text []byte) {
	err := json.Unmarshal(text, &u.index)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		u.failf("%s: %q cannot be the %.60s", umbIndexFile, wrong.Field, wrong.Value)
	} else if wrong, ok := errors.AsType[*json.SyntaxError](err); ok {
		u.failf("%s, byte %d: %v", umbIndexFile, wrong.Offset, err)
	} else if err != nil {
		u.failf("%s: %v", umbIndexFile, err)
	}
}

// array returns a member that must have so many elements of some bytes each, or nil if it is absent.
func (u *umbReader) array(name string, count, bytesEach uint64) []byte {
	data, present := u.files[name]
	if present && uint64(len(data)) != count*bytesEach {
		u.failf("%.200s has %d bytes, but the index calls for %d", name, len(data), count*bytesEach)
	}
	return data
}

// required is array for a member whose default, all zeros, makes no model.
func (u *umbReader) required(name string, count uint64) {
	if _, present := u.files[name]; !present && count > 0 {
		u.failf("the archive has no %s", name)
	}
}

// offsets returns where each of so many runs starts, and the last ends, among a total. By default each has one element.
func (u *umbReader) offsets(name string, runs, total uint64) func(run uint64) uint64 {
	data := u.array(name, runs+1, 8)
	if data == nil {
		if runs != total {
			u.required(name, 1)
		}
		return func(run uint64) uint64 { return run }
	}
	at := func(run uint64) uint64 { return binary.LittleEndian.Uint64(data[8*run:]) }
	rising := at(0) == 0 && at(runs) == total
	for run := range runs {
		rising = rising && at(run) <= at(run+1)
	}
	if !rising {
		u.failf("the offsets in %s do not rise from 0 to %d", name, total)
	}
	return at
}

// indices returns so many numbers of 4 or 8 bytes, each of which must be below a limit. By default they are zero.
func (u *umbReader) indices(name string, count, bytesEach, limit uint64) func(i uint64) uint32 {
	data := u.array(name, count, bytesEach)
	return func(i uint64) uint32 {
		if data == nil {
			return 0
		}
		var word [8]byte
		copy(word[:], data[i*bytesEach:][:bytesEach])
		index := binary.LittleEndian.Uint64(word[:])
		if index >= limit {
			u.failf("entry %d of %s is %d, but must be below %d", i, name, index, limit)
		}
		return uint32(index)
	}
}

// readSet fills a set of states, which by default is empty. Padding is ignored.
func (u *umbReader) readSet(name string, set sparse.Bits) {
	data := u.array(name, uint64(len(set)), 8)
	for i := range len(data) / 8 {
		set[i] = binary.LittleEndian.Uint64(data[8*i:])
	}
	if used := u.transitions.states % 64; used > 0 {
		set[len(set)-1] &= 1<<used - 1
	}
}

// checkNumeric checks the type of probabilities, rates or rewards.
func (u *umbReader) checkNumeric(t umbType, what string) {
	switch bits := t.bits(); {
	case t.Name != "double" && t.Name != "rational":
		u.failf("%s of the type %.40q are not supported", what, t.Name)
	case t.Name == "double" && bits != 64, t.Name == "rational" && bits%128 != 0:
		u.failf("%s of the type %s cannot have %d bits", what, t.Name, bits)
	case bits > maxRationalBits:
		u.failf("%s of %d bits are too long; the limit is %d", what, bits, maxRationalBits)
	}
}

// values returns so many numbers that are finite and not negative, by default zeros.
// They have a Fraction in exact arithmetic, and wherever Float alone might not do.
func (u *umbReader) values(name string, count uint64, t umbType) func(i uint64) explicit.Number {
	size := t.bits() / 8
	data, known := u.array(name, count, size), map[string]explicit.Number{}
	return func(i uint64) (x explicit.Number) {
		if data == nil {
			return x
		}
		raw := data[i*size:][:size]
		if t.Name == "double" {
			x.Float = math.Float64frombits(binary.LittleEndian.Uint64(raw))
			if !(x.Float >= 0 && x.Float <= math.MaxFloat64) {
				u.failf("entry %d of %.200s is %v, but must be finite and not negative", i, name, x.Float)
			} else if x.Float == 0 || !u.numbers.exact() && !suspect(x) {
				return x
			}
		}
		if cached, ok := known[string(raw)]; ok {
			return cached
		}
		if t.Name == "double" {
			x = explicit.Exactly(fraction(x))
		} else if bottom := littleEndian(raw[size/2:]); bottom.Sign() == 0 || raw[size/2-1] >= 0x80 {
			u.failf("entry %d of %.200s is negative, or has the denominator 0", i, name)
		} else if top := littleEndian(raw[:size/2]); top.Sign() > 0 {
			x = explicit.Exactly(new(big.Rat).SetFrac(top, bottom))
		}
		if len(known) < maxRemembered {
			known[string(raw)] = x
		}
		return x
	}
}

func littleEndian(raw []byte) *big.Int {
	reversed := slices.Clone(raw)
	slices.Reverse(reversed)
	return new(big.Int).SetBytes(reversed)
}

// fraction returns the value of a number. A double stands for the shortest decimal that rounds to it, as it would in text.
func fraction(x explicit.Number) *big.Rat {
	if x.Fraction != nil {
		return x.Fraction
	}
	return rational(strconv.FormatFloat(x.Float, 'e', -1, 64))
}

// combine applies an operator to two values: to their fractions if either has one.
func combine(a, b explicit.Number, operator func(a, b explicit.Number) explicit.Number) explicit.Number {
	if a.Float != 0 && b.Float != 0 && (a.Fraction != nil || b.Fraction != nil) {
		a.Fraction, b.Fraction = fraction(a), fraction(b)
	}
	return operator(a, b)
}

// intern returns the place of a value in the dictionary.
func (u *umbReader) intern(x explicit.Number) uint32 {
	place, known := u.interned[x]
	if known || x.Float == 0 {
		return place
	}
	if x.Float >= math.MaxFloat64 && !u.numbers.exact() {
		u.failf("a rate or reward is too large for floating point; give -exact")
	}
	place = u.numbers.add(x)
	if len(u.interned) < maxRemembered {
		u.interned[x] = place
	}
	return place
}
