package format_test

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/format"
)

const memoryLimit = 4 << 20

func readAs(t *testing.T, part format.Part, contents string, exact bool) (*format.Import, error) {
	files := []format.File{{Path: store(t, contents), Part: part}}
	return format.Read(context.Background(), files, format.ReadOptions{Exact: exact, MaxStates: 1000, MaxBytes: memoryLimit})
}

func writeAs(part format.Part, x *format.Import) (string, error) {
	var out strings.Builder
	w := &format.Writer{Options: format.Options{Precision: 17}, Context: context.Background(), Out: bufio.NewWriter(&out)}
	write := map[format.Part]func() error{
		format.UMB:         func() error { return w.UMB(x.Model, true, x.Labels, x.Rewards) },
		format.DRN:         func() error { return w.DRN(x.Model, true, x.Labels, x.Rewards) },
		format.Transitions: func() error { return w.Combined(x.Model, true, x.Labels, x.Rewards) },
	}[part]
	if err := write(); err != nil {
		return "", err
	}
	err := w.Out.Flush()
	return out.String(), err
}

// members are those of an archive: text, or slices of numbers.
type members map[string]any

func (m members) archive(t testing.TB) string {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(m)) {
		contents := m[name]
		if text, ok := contents.(string); ok {
			contents = []byte(text)
		} else if contents == nil {
			continue
		}
		data, err := binary.Append(nil, binary.LittleEndian, contents)
		require.NoError(t, err)
		require.NoError(t, w.WriteHeader(&tar.Header{Name: name, Size: int64(len(data))}))
		_, err = w.Write(data)
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return out.String()
}

func (m members) with(name string, contents any) members {
	changed := maps.Clone(m)
	changed[name] = contents
	return changed
}

func (m members) index(oldNew ...string) members {
	return m.with("index.json", strings.NewReplacer(oldNew...).Replace(m["index.json"].(string)))
}

func gzipped(t *testing.T, contents string) string {
	var out strings.Builder
	w := gzip.NewWriter(&out)
	_, err := w.Write([]byte(contents))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return out.String()
}

// foreign uses what the specification allows and the writer never does: actions and rewards on the choices
// of a chain, offsets, padding between variables, default sizes, and an index that does not come first.
var foreign = members{
	"index.json": `{"format-version": 1, "format-revision": 3, "model-data": {"name": "m"},
	"transition-system": {"time": "stochastic", "#players": 0, "#states": 3, "#initial-states": 1, "#choices": 2,
		"#choice-actions": 2, "#branches": 3, "#branch-actions": 0, "#observations": 0,
		"branch-probability-type": {"type": "rational"}, "exit-rate-type": {"type": "double"}},
	"annotations": {"aps": {"l0": {"alias": "Low", "applies-to": ["states"], "type": {"type": "bool"}}},
		"rewards": {"z": {"applies-to": ["choices", "branches"], "type": {"type": "double"}},
			"a": {"alias": "cost", "applies-to": ["states"], "type": {"type": "rational", "size": 256}}}},
	"valuations": {"states": {"unique": true, "classes": [{"variables": [
		{"name": "up", "type": {"type": "bool", "size": 2}}, {"padding": 3},
		{"name": "n", "type": {"type": "uint", "size": 7}, "offset": -100}, {"name": "k", "type": {"type": "int", "size": 4}}]}]}}}`,
	"state-to-choices.bin":                      []uint64{0, 1, 2, 2},
	"choice-to-branches.bin":                    []uint64{0, 2, 3},
	"branch-to-target.bin":                      []uint64{2, 1, 0},
	"branch-to-probability.bin":                 []int64{1, 3, 2, 3, 1, 1},
	"state-to-exit-rate.bin":                    []float64{1.5, 0.1, 0},
	"./state-is-initial.bin":                    []uint64{0b010},
	"actions/choices/values.bin":                []uint32{1, 0},
	"actions/choices/string-mapping.bin":        []uint64{0, 0, 2},
	"actions/choices/strings.bin":               "go",
	"annotations/aps/l0/states/values.bin":      []uint64{0b101},
	"annotations/rewards/z/choices/values.bin":  []float64{1, 0},
	"annotations/rewards/z/branches/values.bin": []float64{0.25, 0, 0},
	"annotations/rewards/a/states/values.bin":   []uint64{0, 0, 1, 0, 0, 1, 0, 4, 0, 0, 1, 0},
	"valuations/states/valuations.bin":          []uint16{2 | 127<<5 | 7<<12, 0 | 0<<5 | 8<<12, 1 | 100<<5 | 15<<12},
}

const foreignAsText = `# Transitions (CTMC)
3 4
0 1 1 go
0 2 1/2 go
1 0 1/10
2 2 1

# States
(up,n,k)
0:(true,27,7)
1:(false,-100,-8)
2:(true,0,-1)

# Labels
0="init" 1="deadlock" 2="Low"
0: 2
1: 0
2: 1 2

# Reward structure "z"
# State rewards
3 0

# Reward structure "z"
# Transition rewards
3 2
0 1 1
0 2 5/4

# Reward structure "cost"
# State rewards
3 1
1 1/4

# Reward structure "cost"
# Transition rewards
3 0
`

func TestUMBIsReadAsSpecified(t *testing.T) {
	for _, exact := range []bool{false, true} {
		want, err := read(t, foreignAsText, exact)
		require.NoError(t, err)
		for _, file := range []string{foreign.archive(t), gzipped(t, foreign.archive(t))} {
			x, err := readAs(t, format.UMB, file, exact)
			require.NoError(t, err)
			require.Empty(t, x.Warnings)
			require.Equal(t, written(t, want), written(t, x))
		}
	}
}

func TestUMBKeepsAModel(t *testing.T) {
	long := "# Transitions (CTMC)\n2 3\n0 0 1e-400 a\n0 1 1/3 b\n1 0 7e30"
	for _, text := range []string{chain, choices, foreignAsText, long, "2 2 2\n0 0 1 a\n0 1 0"} {
		x, err := read(t, strings.Replace(text, "# Reward structure\n", "# Reward structure \"r\"\n", 1), true)
		require.NoError(t, err)
		file, err := writeAs(format.UMB, x)
		require.NoError(t, err)
		y, err := readAs(t, format.UMB, file, true)
		require.NoError(t, err)
		require.Equal(t, written(t, x), written(t, y))
	}
}

func TestUMBVariablesThatCannotBeUsed(t *testing.T) {
	x, err := readAs(t, format.UMB, foreign.index(`"name": "n", "type": {"type": "uint"`, `"name": "n", "type": {"type": "rational"`,
		`"name": "k", "type": {"type": "int", "size": 4}`, `"name": "k", "is-optional": true, "type": {"type": "int", "size": 3}`,
		`"up"`, `"is up"`).archive(t), false)
	require.NoError(t, err)
	require.Len(t, x.Warnings, 4)
	require.Contains(t, written(t, x), "(is_up,_state)\n0:(true,0)\n1:(false,1)\n2:(true,2)\n")
}

func TestUMBFaults(t *testing.T) {
	mdp := foreign.index(`"stochastic"`, `"discrete"`, `"#players": 0`, `"#players": 1`)
	for want, m := range map[string]members{
		"Markov automata are not supported":             foreign.index(`"stochastic"`, `"urgent-stochastic"`),
		"games are not supported":                       foreign.index(`"#players": 0`, `"#players": 2`),
		"CTMDPs are not supported":                      foreign.index(`"#players": 0`, `"#players": 1`),
		"partially observable models are not supported": foreign.index(`"#observations": 0`, `"#observations": 2`),
		"interval models are not supported":             foreign.index(`"rational"}`, `"rational-interval"}`),
		"version 2 of UMB is not supported":             foreign.index(`version": 1`, `version": 2`),
		"1000000 states do not fit":                     foreign.index(`"#states": 3`, `"#states": 1000000`),
		"1000000 branches do not fit":                   foreign.index(`"#branches": 3`, `"#branches": 1000000`),
		"are too many":                                  foreign.index(`"#branches": 3`, `"#branches": 18446744073709551615`),
		"choices cannot have only 3 branches":           foreign.index(`"#choices": 2`, `"#choices": 2305843009213693954`),
		`#states" cannot be the number -3`:              foreign.index(`"#states": 3`, `"#states": -3`),
		"rewards of 131072 bits are too long":           foreign.index("256", "131072"),
		"promises 2 initial states, but there are 1":    foreign.index(`"#initial-states": 1`, `"#initial-states": 2`),
		`more than one reward structure "z"`:            foreign.index(`"cost"`, `"z"`),
		`"init" does not hold in just the initial`:      foreign.index("Low", "init"),
		`"n" in state 0 is beyond 2^53`:                 foreign.index("-100", "9223372036854775807"),
		"differ between the branches of choice 0":       mdp,
		"the archive has no index.json":                 foreign.with("index.json", nil),
		"the archive has no branch-to-target.bin":       foreign.with("branch-to-target.bin", nil),
		"has 16 bytes, but the index calls for 24":      foreign.with("branch-to-target.bin", []uint64{2, 1}),
		"entry 1 of branch-to-target.bin is 3":          foreign.with("branch-to-target.bin", []uint64{2, 3, 0}),
		"do not rise from 0 to 3":                       foreign.with("choice-to-branches.bin", []uint64{0, 4, 3}),
		"state 0 has 2 choices, in a CTMC":              foreign.with("state-to-choices.bin", []uint64{0, 2, 2, 2}),
		"is NaN, but must be finite":                    foreign.with("state-to-exit-rate.bin", []float64{1, math.NaN(), 0}),
		"probabilities of state 2 sum to 0, not 1":      foreign.with("state-to-exit-rate.bin", []float64{1, 1, 1}),
		"has the denominator 0":                         foreign.with("branch-to-probability.bin", []int64{1, 0, 2, 3, 1, 1}),
		"probabilities of state 0 sum to 0.5, not 1":    foreign.with("branch-to-probability.bin", []int64{1, 4, 1, 4, 1, 1}),
		"the files of the archive do not fit":           foreign.with("large.bin", make([]byte, memoryLimit)),
	} {
		_, err := readAs(t, format.UMB, m.archive(t), false)
		require.ErrorContains(t, err, want)
	}
}

func TestDamagedArchivesAreRefused(t *testing.T) {
	whole := foreign.archive(t)
	for end := 0; end <= len(whole)-1024; end += 256 {
		_, err := readAs(t, format.UMB, whole[:end], false)
		require.Error(t, err, end)
	}
	packed := []byte(gzipped(t, whole))
	packed[len(packed)-6]++
	_, err := readAs(t, format.UMB, string(packed), false)
	require.ErrorIs(t, err, gzip.ErrChecksum)
}

func TestUnpackingIsBounded(t *testing.T) {
	filler := strings.Repeat(strings.Repeat(" ", 1023)+"\n", 4*memoryLimit/1024)
	for part, contents := range map[format.Part]string{format.UMB: foreign.archive(t), format.DRN: stormChain, format.Transitions: chain} {
		_, err := readAs(t, part, gzipped(t, contents+filler), false)
		require.ErrorContains(t, err, "it unpacks to more than 4 times the memory limit")
	}
}

// survives checks that a file is either refused, or gives a model that can be written and read again.
func survives(t *testing.T, part format.Part, contents string, exact bool) {
	x, err := readAs(t, part, contents, exact)
	if err != nil {
		requireRefusal(t, err)
		return
	}
	file, err := writeAs(format.UMB, x)
	if err != nil {
		require.Regexp(t, "give -exact|a fraction needs", err.Error())
		return
	}
	y, err := readAs(t, format.UMB, file, exact)
	if err != nil { // sizes, and sums that rounding has moved, are at the limits by chance
		require.Regexp(t, "do not fit|not 1|more than one reward structure|too large|infinity", err.Error())
		return
	}
	require.Equal(t, []int{x.Len(), x.Transitions(), len(x.Rewards)}, []int{y.Len(), y.Transitions(), len(y.Rewards)})
	require.Equal(t, x.Initial, y.Initial)
}

// requireRefusal checks that an error is about a file's contents, or about unpacking it.
func requireRefusal(t *testing.T, err error) {
	if !strings.HasPrefix(err.Error(), "cannot read ") {
		require.ErrorAs(t, err, new(*format.Error))
	}
}

func FuzzReadUMB(f *testing.F) {
	f.Add(foreign.archive(f), false)
	f.Add(foreign.archive(f), true)
	f.Fuzz(func(t *testing.T, file string, exact bool) { survives(t, format.UMB, file, exact) })
}

// FuzzReadUMBMembers changes the index and one array of a sound archive, which reaches further than changing its bytes.
func FuzzReadUMBMembers(f *testing.F) {
	names := slices.Sorted(maps.Keys(foreign))
	mdp := foreign.index(`"stochastic"`, `"discrete"`, `"#players": 0`, `"#players": 1`, `, "branches"]`, `]`)
	for i, name := range names {
		data, _ := binary.Append(nil, binary.LittleEndian, foreign[name]) // text starts empty
		f.Add(foreign["index.json"].(string), uint8(i), data, false)
		f.Add(mdp["index.json"].(string), uint8(i), data, true)
	}
	f.Fuzz(func(t *testing.T, index string, which uint8, data []byte, exact bool) {
		survives(t, format.UMB, foreign.with(names[int(which)%len(names)], data).with("index.json", index).archive(t), exact)
	})
}
