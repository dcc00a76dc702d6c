package run

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/refract-mc/refract/internal/format"
	"github.com/refract-mc/refract/internal/outfile"
	"github.com/refract-mc/refract/internal/space"
	"github.com/refract-mc/refract/internal/syntax"
)

// importedPerState estimates the bytes that each state of an imported model takes.
const importedPerState = 200

var importedParts = map[string]format.Part{
	".tra": format.Transitions, ".pexp": format.Transitions, ".sta": format.StateValues, ".lab": format.Labels,
	".srew": format.StateRewards, ".trew": format.TransitionRewards, ".umb": format.UMB, ".drn": format.DRN,
}

// Import reads explicit files as the Spec's model, under its Kind and Options.
func (s *Spec) Import(ctx context.Context, files []format.File, o Observer) (err error) {
	memory := cmp.Or(s.Options.MaxMemory, space.AvailableMemory())
	s.Imported, err = format.Read(ctx, files, format.ReadOptions{
		Kind: s.Kind, Exact: s.Options.Exact, NoProbChecks: s.Options.NoProbChecks, SumRoundOff: s.Options.SumRoundOff,
		MaxStates: int(min(memory/importedPerState, 1<<31-1)), MaxBytes: memory,
	})
	if err != nil {
		return err
	}
	for _, warning := range s.Imported.Warnings {
		o.Observe(Assumed{warning})
	}
	s.Model = &syntax.ModelFile{Source: &syntax.Source{Name: files[0].Path}}
	return nil
}

// IsImport reports whether the name of a file says that it holds the transitions of an explicit model.
func IsImport(path string) bool {
	return slices.Contains([]string{".all", ".pexp", ".tra", ".umb", ".drn"}, SplitName(path).Extension())
}

// ValidateList reports an extension in a list such as "m.tra,sta" that names no part of a model.
// A single file may have any name, and is then read as a combined file.
func ValidateList(list string) error {
	names := SplitName(list).Parts()
	for _, name := range names {
		if _, known := importedParts[name.Extension()]; !known && len(names) > 1 {
			return fmt.Errorf("the extension %q is not one of .tra, .sta, .lab, .srew, .trew, .rew, .all, .pexp, .umb and .drn", name.extension)
		}
	}
	return nil
}

// ExpandList returns the files of a list. Rewards may be numbered from 1, and of ".all" only the transitions must exist.
// A formatName of "explicit", "umb" or "drn" overrides what the extension says.
func ExpandList(list, formatName string) (files []format.File) {
	if part, whole := importedParts["."+formatName]; whole {
		return []format.File{{Path: list, Part: part}}
	}
	exists := func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	}
	whole := SplitName(list)
	for _, name := range whole.Parts() {
		part, before := importedParts[name.Extension()], len(files)
		path := name.base + name.extension + name.compression
		if part >= format.UMB && formatName == "explicit" {
			part = format.Transitions
		}
		if (part == format.StateRewards || part == format.TransitionRewards) && !exists(path) {
			for i := 1; exists(name.with(strconv.Itoa(i))) && name.base != outfile.Stdout; i++ {
				files = append(files, format.File{Path: name.with(strconv.Itoa(i)), Part: part})
			}
		}
		if optional := whole.Extension() == ".all" && part != format.Transitions; len(files) == before && (!optional || exists(path)) {
			files = append(files, format.File{Path: path, Part: part})
		}
	}
	return files
}
