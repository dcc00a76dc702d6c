package interaction

import (
	"maps"
	"slices"
	"strings"

	"github.com/refract-mc/refract/internal/tool/audit"
)

var analysisKinds = map[string]audit.Method{
	"accept":                 audit.Accept,
	"prefix":                 audit.Prefix,
	"hide":                   audit.Hide,
	"simulate":               audit.Simulate,
	"simulate[multi-prefix]": audit.Simulate,
	"simulate[multi-slice]":  audit.Slice,
}

// option reads one key and its value. Keys differ between versions of the format, so
// an unknown key is reported to the user rather than refused.
func (p *parser) option() {
	key := p.Name("an option")
	p.Expect("=")
	switch key {
	case "analysis_kind", "semantics":
		p.Options.Method = choose(p, key, analysisKinds)
	case "local_analysis", "use_locfront":
		p.Options.Local = new(choose(p, key, map[string]bool{"true": true, "false": false}))
	case "goal":
		p.Options.SettleForWeak = choose(p, key, map[string]bool{"Pass": false, "None": false, "WeakPass": true})
	case "strategy":
		p.Options.BreadthFirst = choose(p, key, map[string]bool{"DepthFS": false, "DFS": false, "BreadthFS": true, "BFS": true})
	default:
		p.Value()
		p.Ignored = append(p.Ignored, key)
	}
}

func choose[T any](p *parser, key string, choices map[string]T) T {
	at := p.Offset()
	value := p.Value()
	choice, ok := choices[value]
	if !ok {
		p.Failf(at, "%s cannot be %q (choose from %s)", key, value, strings.Join(slices.Sorted(maps.Keys(choices)), ", "))
	}
	return choice
}
