package dd

import (
	"io"
	"os"
	"strconv"
)

// Options configure a Manager. The zero value of every field is its default.
type Options struct {
	MaxBytes int64 // the budget for nodes, table and cache; unlimited if zero

	Debug        bool     // give handles IDs, and report misuse at the faulty call
	Warnings     Warnings // what Debug does with a suspicious release
	Trace        []int    // the IDs whose events are printed; implies Debug
	TraceAll     bool     // trace every handle; implies Debug
	FollowCopies bool     // trace the copies of a traced handle too
	Sanity       bool     // check the arguments of operations, and the tables after a collection

	CollectAlways bool      // collect at every safe point: slow, but exposes a missing reference at once
	Log           io.Writer // receives traces and warnings; standard error if nil
}

// Warnings says what happens when a handle is released too often while others still hold its node.
type Warnings uint8

// The treatments of a warning.
const (
	WarningsPrinted Warnings = iota
	WarningsFatal
	WarningsOff
)

// A Manager owns a family of diagrams.
type Manager struct {
	nodeTable
	cache
	meter

	options Options
	frames  []frame // the open scopes, outermost first
	scopes  uint64  // how many were ever opened
	pins    []NodeID
	marks   bitset // all clear between traversals

	unaries      []func(float64) float64
	binaries     []customBinary
	semirings    int
	permutations [][]uint32

	checked     bool     // Debug or Sanity: arguments take the slow path
	tracker     *tracker // nil without Debug
	firstMisuse *MisuseError
	names       func(level int) string

	collectAt             int // a safe point collects once this many nodes are in use
	collectInSaturationAt int
	collections           int
	peakNodes             int
}

// New returns a manager with small tables, which grow on demand.
func New(options Options) *Manager {
	options.Debug = options.Debug || options.TraceAll || len(options.Trace) > 0
	if options.Log == nil {
		options.Log = os.Stderr
	}
	m := &Manager{options: options, checked: options.Debug || options.Sanity}
	if options.Debug {
		m.tracker = newTracker(options.Trace)
	}
	m.initTables()
	m.scheduleCollection()
	return m
}

// Options returns the options in force.
func (m *Manager) Options() Options { return m.options }

// SetNames gives the levels the names that witnesses, minterms and dot files show.
// A level whose name is empty keeps its default, such as "v3".
func (m *Manager) SetNames(names func(level int) string) { m.names = names }

// Name returns the name of a level.
func (m *Manager) Name(level int) string {
	if m.names != nil {
		if name := m.names(level); name != "" {
			return name
		}
	}
	return "v" + strconv.Itoa(level)
}

// Stats describes a manager's tables.
type Stats struct {
	Nodes       int // in use, with garbage not yet collected
	PeakNodes   int
	Bytes       int64
	Collections int
}

// Stats returns the present size of the tables.
func (m *Manager) Stats() Stats {
	return Stats{
		Nodes:       m.used,
		PeakNodes:   max(m.peakNodes, m.used),
		Bytes:       tableBytes(len(m.nodes), len(m.entries)),
		Collections: m.collections,
	}
}
