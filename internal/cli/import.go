package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/refract-mc/refract/internal/check"
	"github.com/refract-mc/refract/internal/explicit"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/outfile"
	"github.com/refract-mc/refract/internal/syntax"
)

// importedPerState estimates the bytes that each state of an imported model takes.
const importedPerState = 200

var importedParts = map[string]explicit.Part{
	".tra": explicit.Transitions, ".pexp": explicit.Transitions, ".sta": explicit.StateValues, ".lab": explicit.Labels,
	".srew": explicit.StateRewards, ".trew": explicit.TransitionRewards,
}

// imports reads a model from explicit files.
type imports struct {
	*config
	lists []string // as -importmodel takes them
	parts []explicit.File
	model *explicit.Import
}

func importSwitches(c *config) switchGroup {
	x := &imports{config: c}
	part := func(part explicit.Part) setter {
		return func(args []string) error {
			x.parts = append(x.parts, explicit.File{Path: args[0], Part: part})
			return nil
		}
	}
	return switchGroup{title: "Importing a model from explicit files", finish: x.finish, switches: []option{
		{"importmodel", "FILES", "read the model from m.tra,sta,lab,srew,trew, m.all or m.pexp; also .gz and .xz", x.addList},
		{"importtrans", "FILE", "read the transitions", part(explicit.Transitions)},
		{"importstates", "FILE", "read the states", part(explicit.StateValues)},
		{"importlabels", "FILE", "read the labels, and so the initial states", part(explicit.Labels)},
		{"importstaterewards", "FILE", "read the state rewards of one more structure", part(explicit.StateRewards)},
		{"importtransrewards", "FILE", "read the transition rewards of one more structure", part(explicit.TransitionRewards)},
	}}
}

func (x *imports) addList(args []string) error {
	path, options := splitOptions(args[0])
	var format string
	if err := setOptions(options, map[string]setter{"format": parsed(&format, oneOf("explicit"))}); err != nil {
		return err
	}
	for _, name := range splitName(path).parts() {
		if _, known := importedParts[name.extension]; !known && format == "" {
			return fmt.Errorf("the extension %q is not one of .tra, .sta, .lab, .srew, .trew, .rew, .all and .pexp", name.extension)
		}
	}
	x.lists = append(x.lists, path)
	return nil
}

func (x *imports) finish() error {
	if len(x.lists)+len(x.parts) == 0 {
		if len(x.files) == 0 || !slices.Contains([]string{".all", ".pexp", ".tra"}, splitName(x.files[0]).extension) {
			return nil
		}
		x.lists, x.files = x.files[:1], x.files[1:]
	}
	if x.estimate != nil || x.slurm.enabled {
		return errors.New("-sim and -slurm need a model in the modelling language, not an imported one")
	}
	x.readModel = x.read
	x.resolve = func(_ *syntax.ModelFile, settings model.Settings) (*model.Model, error) {
		return x.model.Declarations(settings), nil
	}
	x.build = func(ctx context.Context, s *session, options check.Options) (*check.Checker, error) {
		return check.Import(ctx, s.model, x.model, options)
	}
	return nil
}

func (x *imports) read(ctx context.Context, log *logger) (file *syntax.ModelFile, err error) {
	var files []explicit.File
	for _, list := range x.lists {
		files = append(files, expandList(list)...)
	}
	files = append(files, x.parts...)
	var names []string
	for _, file := range files {
		x.inputs, names = append(x.inputs, file.Path), append(names, strconv.Quote(file.Path))
	}
	log.Printf("\nImporting the model from %s...", strings.Join(names, ", "))
	x.model, err = explicit.Read(ctx, files, explicit.ReadOptions{
		Kind: x.kind, Exact: x.options.Exact, NoProbChecks: x.options.NoProbChecks, SumRoundOff: x.options.SumRoundOff,
		MaxStates: int(min(cmp.Or(x.options.MaxMemory, check.AvailableMemory())/importedPerState, 1<<31-1)),
	})
	if err != nil {
		return nil, err
	}
	for _, warning := range x.model.Warnings {
		log.Warnf("%v", warning)
	}
	return &syntax.ModelFile{Source: &syntax.Source{Name: files[0].Path}}, nil
}

// expandList returns the files of a list. Rewards may be numbered from 1, and of ".all" only the transitions must exist.
func expandList(list string) (files []explicit.File) {
	exists := func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	}
	whole := splitName(list)
	for _, name := range whole.parts() {
		part, before := importedParts[name.extension], len(files)
		path := name.base + name.extension + name.compression
		if part >= explicit.StateRewards && !exists(path) {
			for i := 1; exists(name.with(strconv.Itoa(i))) && name.base != outfile.Stdout; i++ {
				files = append(files, explicit.File{Path: name.with(strconv.Itoa(i)), Part: part})
			}
		}
		if optional := whole.extension == ".all" && part != explicit.Transitions; len(files) == before && (!optional || exists(path)) {
			files = append(files, explicit.File{Path: path, Part: part})
		}
	}
	return files
}
