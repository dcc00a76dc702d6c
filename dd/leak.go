package dd

import (
	"fmt"
	"strings"
)

// A LeakError lists the references that remain.
type LeakError struct {
	References int
	OpenScopes int
	Sites      []LeakSite // with Options.Debug, in the order of their first IDs
}

// A LeakSite is a source line and the leaked handles that it made.
type LeakSite struct {
	Made    string
	LastRef string // where Ref was last called on the first of them, if anywhere
	IDs     []int
}

const idsShownPerSite = 10

func (e *LeakError) Error() string {
	var b strings.Builder
	fmt.Fprintf(&b, "leaked references to decision diagrams: %d", e.References)
	if e.OpenScopes > 0 {
		fmt.Fprintf(&b, "; scopes left open: %d", e.OpenScopes)
	}
	for _, site := range e.Sites {
		fmt.Fprintf(&b, "\n  made at %s: ID", site.Made)
		for _, id := range site.IDs[:min(len(site.IDs), idsShownPerSite)] {
			fmt.Fprintf(&b, " %d", id)
		}
		if more := len(site.IDs) - idsShownPerSite; more > 0 {
			fmt.Fprintf(&b, " and %d more", more)
		}
		if site.LastRef != "" && site.LastRef != site.Made {
			fmt.Fprintf(&b, "\n    last Ref at %s", site.LastRef)
		}
	}
	return b.String()
}

// CheckLeaks is for the end of a manager's life. It returns the first *MisuseError if there was
// one, or else a *LeakError if any reference or open scope remains. Without Options.Debug it
// overlooks references to the constants 0 and 1.
func (m *Manager) CheckLeaks() error {
	if m.firstMisuse != nil {
		return m.firstMisuse
	}
	leak := &LeakError{OpenScopes: len(m.frames)}
	if m.tracker != nil {
		m.tracker.listLeaks(leak)
		m.traceUnmade()
	} else {
		for _, n := range m.nodes[one+1 : m.fresh] {
			leak.References += int(n.refs)
		}
	}
	if leak.References == 0 && leak.OpenScopes == 0 {
		return nil
	}
	return leak
}

func (t *tracker) listLeaks(leak *LeakError) {
	positions := map[string]int{}
	lines := map[siteID]string{}
	for id, h := range t.handles {
		if h.refs <= 0 {
			continue
		}
		leak.References += int(h.refs)
		if lines[h.made] == "" {
			lines[h.made] = t.describe(h.made)
		}
		line := lines[h.made]
		if _, seen := positions[line]; !seen {
			positions[line] = len(leak.Sites)
			site := LeakSite{Made: line}
			if h.refed != 0 {
				site.LastRef = t.describe(h.refed)
			}
			leak.Sites = append(leak.Sites, site)
		}
		site := &leak.Sites[positions[line]]
		site.IDs = append(site.IDs, id)
	}
}
