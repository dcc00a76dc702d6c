package cli

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/refract-mc/refract/internal/format"
	"github.com/refract-mc/refract/internal/run"
)

// imports reads a model from explicit files.
type imports struct {
	*config
	lists []fileList
	parts []format.File
}

// fileList is what -importmodel takes.
type fileList struct{ paths, format string }

func importSwitches(c *config) switchGroup {
	x := &imports{config: c}
	part := func(part format.Part) setter {
		return func(args []string) error {
			x.parts = append(x.parts, format.File{Path: args[0], Part: part})
			return nil
		}
	}
	return switchGroup{title: "Importing a model from explicit files", finish: x.finish, switches: []option{
		{"importmodel", "FILES", "read the model from m.tra,sta,lab,srew,trew, m.all, m.pexp, m.umb or m.drn; also .gz and .xz", x.addList},
		{"importtrans", "FILE", "read the transitions", part(format.Transitions)},
		{"importstates", "FILE", "read the states", part(format.StateValues)},
		{"importlabels", "FILE", "read the labels, and so the initial states", part(format.Labels)},
		{"importstaterewards", "FILE", "read the state rewards of one more structure", part(format.StateRewards)},
		{"importtransrewards", "FILE", "read the transition rewards of one more structure", part(format.TransitionRewards)},
	}}
}

func (x *imports) addList(args []string) error {
	path, options := splitOptions(args[0])
	var format string
	if err := setOptions(options, map[string]setter{"format": parsed(&format, oneOf("explicit", "umb", "drn"))}); err != nil {
		return err
	}
	if err := run.ValidateList(path); err != nil && format == "" {
		return err
	}
	x.lists = append(x.lists, fileList{path, format})
	return nil
}

func (x *imports) finish() error {
	if len(x.lists)+len(x.parts) == 0 {
		if len(x.files) == 0 || !run.IsImport(x.files[0]) {
			return nil
		}
		x.lists, x.files = []fileList{{paths: x.files[0]}}, x.files[1:]
	}
	if x.Simulation != nil || x.slurm.enabled {
		return errors.New("-sim and -slurm need a model in the modelling language, not an imported one")
	}
	x.importModel = x.read
	return nil
}

func (x *imports) read(ctx context.Context, o *observer) error {
	var files []format.File
	for _, list := range x.lists {
		files = append(files, run.ExpandList(list.paths, list.format)...)
	}
	files = append(files, x.parts...)
	var names []string
	for _, file := range files {
		x.inputs, names = append(x.inputs, file.Path), append(names, strconv.Quote(file.Path))
	}
	o.Printf("\nImporting the model from %s...", strings.Join(names, ", "))
	return x.Import(ctx, files, o)
}
