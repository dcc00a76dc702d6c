package cli

import (
	"errors"
	"os"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/regress"
)

// checkGates refuses a -test or an -assert that has nothing to judge, since it could only pass.
func (j *job) checkGates() error {
	c := j.config
	switch {
	case c.test != noTest && len(j.questions) == 0 && os.Getenv(regress.PropertiesOptional) == "":
		return errors.New("there is no property to test; give a properties file with // RESULT: comments")
	case c.assert && len(j.questions) == 0:
		return errors.New("-assert: there is no property to judge")
	case c.assert && j.onlyNumbers():
		return errors.New("-assert: no property is true or false; give a bound, as in P>=0.99 [ ... ] for P=? [ ... ]")
	}
	return nil
}

// onlyNumbers reports whether every question is known to ask for a number.
// One that cannot be resolved is left to report its own error.
func (j *job) onlyNumbers() bool {
	if j.firstErr != nil {
		return false
	}
	for _, q := range j.questions {
		p, err := model.ResolveProperty(j.first, j.properties, q.index, q.grid.At(0).Map())
		if err != nil || p.Expr.Type == model.Bool {
			return false
		}
	}
	return true
}
