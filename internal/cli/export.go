package cli

import (
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ulikunitz/xz"

	"github.com/refract-mc/refract/internal/export"
	"github.com/refract-mc/refract/internal/outfile"
)

// exports holds what the switches for exports have in common.
type exports struct {
	*config
	defaults export.Options // for the whole run; an export's own options come on top

	steadyState               bool
	times                     []float64
	spelled                   []string // the times as they go into the names of files
	steadyFile, transientFile string
	initialFile               string
}

func exportSwitches(c *config) switchGroup {
	x := &exports{config: c}
	return switchGroup{
		title:    "Exports, distributions and strategies",
		switches: slices.Concat(x.modelSwitches(), x.graphSwitches(), x.distributionSwitches(), x.resultSwitches()),
		finish: func() error {
			if c.estimate != nil && len(c.onResult) > 0 {
				return errors.New("-sim finds no vectors, targets or strategies to export")
			}
			return x.planDistributions()
		},
	}
}

// whenBuilt makes a switch write its one file once the model is built.
func (x *exports) whenBuilt(write func(ctx context.Context, s *session, path string) error) setter {
	return func(args []string) error {
		x.outputs = append(x.outputs, args[0])
		x.onBuilt = append(x.onBuilt, func(ctx context.Context, s *session) error { return write(ctx, s, args[0]) })
		return nil
	}
}

// export writes one file, or into the log. A name that ends in .gz or .xz gets compressed text.
func (s *session) export(ctx context.Context, path, what string, options export.Options, fill func(w *export.Writer) error) error {
	// Some names, and some inputs, are known only by now.
	if err := outfile.Check(path, s.job.config.inputFiles()...); err != nil {
		return err
	}
	defer s.log.Phase("export")()
	if path == outfile.Stdout {
		s.log.Printf("\nExporting %s below:", what)
	} else {
		s.log.Printf("\nExporting %s to file %q...", what, path)
	}
	return outfile.Write(path, s.log, func(out *bufio.Writer) (err error) {
		var compressor io.WriteCloser
		switch filepath.Ext(path) {
		case ".gz":
			compressor = gzip.NewWriter(out)
		case ".xz":
			if compressor, err = xz.NewWriter(out); err != nil {
				return err
			}
		default:
			return fill(&export.Writer{Options: options, Context: ctx, Out: out})
		}
		text := bufio.NewWriter(compressor)
		return errors.Join(fill(&export.Writer{Options: options, Context: ctx, Out: text}), text.Flush(), compressor.Close())
	})
}

// fileName is a path of the form BASE.EXTENSION[.gz|.xz].
type fileName struct{ base, extension, compression string }

func splitName(path string) (n fileName) {
	if last := filepath.Ext(path); last == ".gz" || last == ".xz" {
		path, n.compression = strings.TrimSuffix(path, last), last
	}
	n.extension = filepath.Ext(path)
	n.base = strings.TrimSuffix(path, n.extension)
	return n
}

// with returns the path with some text after its base.
func (n fileName) with(suffix string) string {
	if n.base == outfile.Stdout {
		return outfile.Stdout
	}
	return n.base + suffix + n.extension + n.compression
}

// oneOfSeveral is with for outputs that need a file each. A stream takes them all, in turn.
func (n fileName) oneOfSeveral(suffix string) string {
	if whole := n.with(""); outfile.IsStream(whole) {
		return whole
	}
	return n.with(suffix)
}

// parts returns a name for each of the extensions in a list such as ".tra,sta", with "all" and "rew" spelled out.
func (n fileName) parts() (names []fileName) {
	for word := range strings.SplitSeq(strings.TrimPrefix(n.extension, "."), ",") {
		extensions := map[string][]string{"all": {".tra", ".srew", ".trew", ".sta", ".lab"}, "rew": {".srew", ".trew"}, "": {""}}[word]
		if extensions == nil {
			extensions = []string{"." + word}
		}
		for _, extension := range extensions {
			names = append(names, fileName{n.base, extension, n.compression})
		}
	}
	return names
}

// setOptions reads "NAME,NAME=VALUE,...". A name alone stands for NAME=true.
func setOptions(text string, setters map[string]setter) error {
	for item := range strings.SplitSeq(text, ",") {
		name, value, given := strings.Cut(item, "=")
		if !given {
			value = "true"
		}
		if item == "" {
			continue
		} else if _, err := oneOf(slices.Sorted(maps.Keys(setters))...)(name); err != nil {
			return fmt.Errorf("the option %w", err)
		} else if err := setters[name]([]string{value}); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// boolean makes an option store whether its value is the given one of true and false.
func boolean(field *bool, meaning string) setter {
	return parsed(field, func(text string) (bool, error) {
		word, err := oneOf("true", "false")(text)
		return word == meaning, err
	})
}
