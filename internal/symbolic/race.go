package symbolic

import "context"

func (w *workshop) race(ctx context.Context, p *planner) (*search, error) {
	s := w.newSearch(p.groups)
	if err := w.try(ctx, 0, s.run); err != nil {
		s.scaffold.release()
		s.held.release()
		return nil, err
	}
	return s, nil
}
