package run

import (
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/ulikunitz/xz"

	"github.com/refract-mc/refract/internal/format"
	"github.com/refract-mc/refract/internal/outfile"
	"github.com/refract-mc/refract/internal/syntax"
)

// export writes one file, or to the observer. A name that ends in .gz, .gzip or .xz gets compressed text.
func (s *Session) export(ctx context.Context, path, what string, options format.Options, fill func(w *format.Writer) error) error {
	return s.exportAs(ctx, path, SplitName(path).method(), what, options, fill)
}

// exportAs is export with the compression that an extension names, whatever the path is.
func (s *Session) exportAs(ctx context.Context, path, compression, what string, options format.Options, fill func(w *format.Writer) error) error {
	// Some names, and some inputs, are known only by now.
	if err := outfile.Check(path, s.job.Inputs...); err != nil {
		return err
	}
	defer s.observer.Phase("export")()
	s.observer.Observe(ExportStarted{what, path})
	return outfile.Write(path, s.observer, func(out *bufio.Writer) (err error) {
		var compressor io.WriteCloser
		switch compression {
		case ".gz":
			compressor = gzip.NewWriter(out)
		case ".xz":
			if compressor, err = xz.NewWriter(out); err != nil {
				return err
			}
		default:
			return fill(&format.Writer{Options: options, Context: ctx, Out: out})
		}
		text := bufio.NewWriter(compressor)
		return errors.Join(fill(&format.Writer{Options: options, Context: ctx, Out: text}), text.Flush(), compressor.Close())
	})
}

// Components names a kind of component of a model's graph.
type Components string

// The kinds of component.
const (
	SCCs  Components = "SCC"
	BSCCs Components = "BSCC"
	MECs  Components = "MEC"
)

// Export writes the components of this kind.
func (c Components) Export(ctx context.Context, s *Session, path string) error {
	m, err := s.explicit(ctx)
	if err != nil {
		return err
	}
	find := map[Components]func() [][]uint32{SCCs: m.SCCs, BSCCs: m.BSCCs, MECs: m.MECs}[c]
	return s.export(ctx, path, string(c)+"s", s.job.Export, func(w *format.Writer) error { return w.Components(m.States, string(c), find()) })
}

// ExportSource writes the model in the modelling language, with or without the values of the session's point.
func ExportSource(ctx context.Context, s *Session, path string, withConstants bool) error {
	if s.job.Imported != nil {
		return errors.New("an imported model has no commands to export")
	}
	if s.job.Model.FrontEnd != nil {
		return errors.New("a JANI model cannot be exported in the PRISM language")
	}
	file := *s.job.Model
	file.Constants = slices.Clone(file.Constants)
	for i, constant := range file.Constants {
		if text := s.point.Value(constant.Name.Text); withConstants && text != "" {
			value, err := syntax.ParseProperties(&syntax.Source{Name: s.job.ConstantsOrigin, Text: text})
			if err != nil {
				return err
			}
			file.Constants[i] = &syntax.Constant{Name: constant.Name, Type: constant.Type, Value: value.Properties[0].Expr}
		}
	}
	return s.export(ctx, path, "the parsed model", s.job.Export, func(w *format.Writer) error {
		_, err := w.Out.WriteString(file.String())
		return err
	})
}
