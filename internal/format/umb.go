package format

import (
	"bytes"
	"encoding/json"
	"errors"
)

// UMB, the unified Markov binary format, is a tar archive of little-endian arrays, which index.json describes.
// Its specification is spec.md in github.com/pmc-tools/umb.

const umbVersion = 1

// The members of an archive.
const (
	umbIndexFile       = "index.json"
	umbChoicesFile     = "state-to-choices.bin"
	umbInitialFile     = "state-is-initial.bin"
	umbExitRatesFile   = "state-to-exit-rate.bin"
	umbBranchesFile    = "choice-to-branches.bin"
	umbTargetsFile     = "branch-to-target.bin"
	umbProbabilityFile = "branch-to-probability.bin"
	umbValuationsFile  = "valuations/states/valuations.bin"

	// In a folder of actions or of an annotation.
	umbValuesFile  = "/values.bin"
	umbOffsetsFile = "/string-mapping.bin"
	umbStringsFile = "/strings.bin"
)

// What actions, annotations and valuations belong to.
const umbStates, umbChoices, umbBranches = "states", "choices", "branches"

func umbAnnotationFile(group, id, entity string) string {
	return "annotations/" + group + "/" + id + "/" + entity + umbValuesFile
}

// maxRationalBits bounds the size of a numerator and its denominator together, near what maxNumber allows in text.
const maxRationalBits = 1 << 16

type umbIndex struct {
	Version  uint32 `json:"format-version"`
	Revision uint32 `json:"format-revision"`
	File     struct {
		Tool string `json:"tool"`
	} `json:"file-data"`
	System      umbSystem `json:"transition-system"`
	Annotations struct {
		Labels  umbAnnotations `json:"aps,omitempty"`
		Rewards umbAnnotations `json:"rewards,omitempty"`
	} `json:"annotations,omitzero"`
	Valuations struct {
		States *umbValuations `json:"states,omitempty"`
	} `json:"valuations,omitzero"`
}

type umbSystem struct {
	Time          string   `json:"time"`
	Players       uint32   `json:"#players"`
	States        uint64   `json:"#states"`
	Initial       uint64   `json:"#initial-states"`
	Choices       uint64   `json:"#choices"`
	ChoiceActions uint32   `json:"#choice-actions"`
	Branches      uint64   `json:"#branches"`
	BranchActions uint32   `json:"#branch-actions"`
	Observations  uint64   `json:"#observations"`
	Probability   *umbType `json:"branch-probability-type,omitempty"`
	ExitRate      *umbType `json:"exit-rate-type,omitempty"`
}

type umbType struct {
	Name string `json:"type"`
	Size uint32 `json:"size,omitempty"`
}

// bits returns the size of a value, which is zero for an unknown type that states none.
func (t umbType) bits() uint64 {
	switch {
	case t.Size > 0:
		return uint64(t.Size)
	case t.Name == "bool":
		return 1
	case t.Name == "int", t.Name == "uint", t.Name == "double", t.Name == "string":
		return 64
	case t.Name == "rational":
		return 128
	}
	return 0
}

type umbAnnotation struct {
	id          string
	Alias       string   `json:"alias,omitempty"`
	AppliesTo   []string `json:"applies-to"`
	Type        umbType  `json:"type"`
	Probability *umbType `json:"probability-type,omitempty"`
}

// umbAnnotations is a JSON object whose order is kept, since properties refer to reward structures by number.
type umbAnnotations []umbAnnotation

func (list umbAnnotations) MarshalJSON() ([]byte, error) {
	var fields [][]byte
	for _, a := range list {
		field, err := json.Marshal(map[string]umbAnnotation{a.id: a})
		if err != nil {
			return nil, err
		}
		fields = append(fields, field[1:len(field)-1])
	}
	return []byte("{" + string(bytes.Join(fields, []byte(","))) + "}"), nil
}

func (list *umbAnnotations) UnmarshalJSON(text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	if first, err := decoder.Token(); err != nil || first == nil {
		return err
	} else if first != json.Delim('{') {
		return errors.New("a group of annotations must be an object")
	}
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return err
		}
		a := umbAnnotation{id: key.(string)}
		if err := decoder.Decode(&a); err != nil {
			return err
		}
		*list = append(*list, a)
	}
	return nil
}

type umbValuations struct {
	Unique  bool       `json:"unique"`
	Classes []umbClass `json:"classes"`
}

type umbClass struct {
	Variables []umbVariable `json:"variables"`
}

// umbVariable is a variable, or else padding.
type umbVariable struct {
	Padding  uint32  `json:"padding,omitempty"`
	Name     string  `json:"name,omitempty"`
	Optional bool    `json:"is-optional,omitempty"`
	Type     umbType `json:"type,omitzero"`
	Offset   int64   `json:"offset,omitempty"`
}
