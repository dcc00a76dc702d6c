package oracle

import "slices"

// forced is a reduction that is switched on or off, or left to refract if empty.
type forced string

const (
	on  forced = "on"
	off forced = "off"
)

const defaultEpsilon = 1e-6

// settings are the switches of one run.
type settings struct {
	exact, fair                   bool
	engine, method, image         string
	bisimulation, diagramAnalysis forced
	omega, epsilon                float64
}

// allSettings returns exact arithmetic, the defaults, and each engine with each reduction on and off.
// Methods and accuracies are drawn at random.
func (g *generator) allSettings(fair bool) []settings {
	defaults := settings{fair: fair, epsilon: defaultEpsilon}
	all := []settings{{exact: true, fair: fair}, defaults}
	for _, engine := range engines {
		for _, bisimulation := range []forced{on, off} {
			// The other engines analyse the graph on diagrams in any case.
			for _, diagramAnalysis := range map[bool][]forced{true: {on, off}, false: {on}}[engine == "sparse"] {
				s := defaults
				s.engine, s.bisimulation, s.diagramAnalysis, s.image = engine, bisimulation, diagramAnalysis, oneOf(g, images...)
				// The wider the bounds, the more of them is proof rather than margin.
				s.epsilon = oneOf(g, defaultEpsilon, defaultEpsilon, 1e-2, 1e-9)
				if g.chance(0.7) {
					s.method, s.omega = oneOf(g, methods...), oneOf(g, 0, 0, 0, 0.9)
				}
				all = append(all, s)
			}
		}
	}
	return slices.DeleteFunc(all, func(s settings) bool { return !g.affords(s) })
}

// affords reports whether a run would end soon.
func (g *generator) affords(s settings) bool {
	switch {
	case s.exact:
		return g.space != nil && !g.longFractions
	case g.space == nil && !g.large: // long rows, which cannot be listed
		return s.engine == "" || s.engine == "mtbdd" || s.bisimulation == on && s.engine != "explicit"
	case g.space == nil:
		return s.engine != "mtbdd"
	case g.large && s.engine == "mtbdd": // it takes a hundred times as long
		return g.chance(1.0 / 16)
	}
	return true
}
