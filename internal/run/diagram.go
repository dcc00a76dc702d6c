package run

import (
	"bufio"
	"context"
	"errors"

	"github.com/refract-mc/refract/internal/build"
	"github.com/refract-mc/refract/internal/outfile"
	"github.com/refract-mc/refract/internal/symbolic"
)

// WriteDiagramInfo is the Step that lists the diagram variables, with node counts, to the Observer.
func WriteDiagramInfo(ctx context.Context, s *Session) error {
	return build.WithDiagrams(ctx, s.checker, s.options, func(sys *symbolic.System) error { return sys.WriteInfo(s.observer) })
}

// ExportDiagram draws the diagram of the transition matrix for Graphviz.
func ExportDiagram(ctx context.Context, s *Session, path string) error {
	s.observer.Observe(DiagramExportStarted{path})
	return build.WithDiagrams(ctx, s.checker, s.options, func(sys *symbolic.System) error {
		return outfile.Write(path, s.observer, func(w *bufio.Writer) (err error) {
			abort := sys.Manager.Try(ctx, 0, func() { err = sys.WriteDot(w) })
			return errors.Join(abort, err)
		})
	})
}
