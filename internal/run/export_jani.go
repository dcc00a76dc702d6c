package run

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/refract-mc/refract/internal/format"
	"github.com/refract-mc/refract/internal/jani"
	"github.com/refract-mc/refract/internal/model"
)

// ExportJANI writes the model and the job's properties, with the values that their constants have.
func ExportJANI(ctx context.Context, s *Session, path string) error {
	queries := s.queries(ctx)
	if s.job.Grid.Len() > 1 || len(queries) > len(s.job.Questions) {
		return errors.New("a JANI file cannot be exported for a range of constants")
	}
	var properties []*model.Property
	for _, q := range queries {
		if q.err != nil {
			return q.err
		}
		properties = append(properties, q.property)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return s.export(ctx, path, "the model in JANI", s.job.Export, func(w *format.Writer) error {
		return jani.Write(w.Out, filepath.Base(s.job.Model.Source.Name), s.model, properties)
	})
}
