package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/refract-mc/refract/examples"
	"github.com/refract-mc/refract/internal/outfile"
	"github.com/refract-mc/refract/internal/slurm"
	"github.com/refract-mc/refract/internal/syntax"
)

func newExampleCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "example [NAME [DIR]]",
		Short:   "List the examples, or write one out",
		Long:    "List the examples, or write one and its properties to DIR, by default the current directory.",
		Example: "  refract example\n  refract example die",
		Args:    cobra.MaximumNArgs(2),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveFilterDirs
			}
			names, _ := exampleModels()
			return names, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			names, files := exampleModels()
			if len(args) == 0 {
				for i, name := range names {
					title, _, _ := strings.Cut(string(exampleFile(files[i])), "\n")
					fmt.Fprintf(cmd.OutOrStdout(), "%-10s %s\n", name, strings.Trim(title, "/ "))
				}
				return nil
			}
			i := max(slices.Index(names, args[0]), slices.Index(files, args[0]))
			if i < 0 {
				return fmt.Errorf("there is no example %q%s", args[0], cmp.Or(syntax.DidYouMean(args[0], names), "; refract example lists them"))
			}
			return writeExample(cmd.OutOrStdout(), files[i], filepath.Join(args[1:]...))
		},
	}
}

// exampleModels lists the names of the examples, and their model files.
func exampleModels() (names, files []string) {
	files, _ = fs.Glob(examples.Files, "*.?m") // the pattern is sound
	for _, file := range files {
		names = append(names, strings.TrimSuffix(file, path.Ext(file)))
	}
	return names, files
}

// exampleFile returns nil for a companion that the model does not have.
func exampleFile(name string) []byte {
	data, _ := examples.Files.ReadFile(name)
	return data
}

// writeExample never replaces a file that the user may have edited.
func writeExample(stdout io.Writer, model, dir string) error {
	files, _ := fs.Glob(examples.Files, model+"*")
	for _, file := range files {
		target := filepath.Join(dir, file)
		if old, err := os.ReadFile(target); err == nil && !bytes.Equal(old, exampleFile(file)) {
			return fmt.Errorf("%s exists and differs from the example; move it, or name another directory", target)
		}
	}
	if err := os.MkdirAll(filepath.Clean(dir), 0o777); err != nil {
		return err
	}
	for _, file := range files {
		if err := outfile.WriteBytes(filepath.Join(dir, file), nil, exampleFile(file)); err != nil {
			return err
		}
		fmt.Fprintln(stdout, "Wrote", filepath.Join(dir, file))
	}
	command := []string{"refract", filepath.Join(dir, model), filepath.Join(dir, model+".props")}
	command = append(command, strings.Fields(string(exampleFile(model+".args")))...)
	fmt.Fprintf(stdout, "\nTry: %s\n", slurm.Quote(command...))
	return nil
}
