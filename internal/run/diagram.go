package run

import (
	"bufio"
	"context"
	"errors"

	"github.com/refract-mc/refract/internal/outfile"
)

// WriteDiagramInfo is the Step that lists the diagram variables, with node counts, to the Observer.
func WriteDiagramInfo(_ context.Context, s *Session) error {
	return s.checker.System().WriteInfo(s.observer)
}

// ExportDiagram draws the diagram of the transition matrix for Graphviz.
func ExportDiagram(ctx context.Context, s *Session, path string) error {
	sys := s.checker.System()
	s.observer.Observe(DiagramExportStarted{path})
	return outfile.Write(path, s.observer, func(w *bufio.Writer) (err error) {
		abort := sys.Manager.Try(ctx, 0, func() { err = sys.WriteDot(w) })
		return errors.Join(abort, err)
	})
}
