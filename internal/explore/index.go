package explore

import "github.com/refract-mc/refract/internal/model"

// guardIndex lists, for each value of one variable, the commands whose guards may hold.
// Most large modules are state machines, in which that leaves one or two.
type guardIndex[W any] struct {
	variable int
	low      int64
	commands [][]*command[W] // nil if there is no index
}

const (
	minIndexedCommands = 4
	entriesPerCommand  = 64 // bounds the size of an index
)

// candidates returns the commands whose guards may hold in s, or have a fault there.
func (p *part[W]) candidates(s model.State) []*command[W] {
	if index := &p.index; index.commands != nil {
		if offset := uint64(s[index.variable] - index.low); offset < uint64(len(index.commands)) {
			return index.commands[offset]
		}
	}
	return p.commands
}

func newGuardIndex[W any](vars []*model.Var, commands []*command[W]) (index guardIndex[W]) {
	if len(commands) < minIndexedCommands {
		return index
	}
	ranges := make([]map[int]model.Test, len(commands))
	excluded := map[int]float64{} // for each variable, how many commands an average value rules out
	for i, c := range commands {
		tests, _ := model.LeadingTests(c.source.Guard.Conjuncts())
		ranges[i] = intersect(vars, tests)
		for v, test := range ranges[i] {
			excluded[v] += 1 - float64(max(test.High-test.Low+1, 0))/size(vars[v])
		}
	}
	best, n := -1, float64(len(commands))
	for v, gain := range excluded {
		affordable := size(vars[v])*(n-gain+1) <= entriesPerCommand*n && !vars[v].Unbounded
		if affordable && gain >= 1 && (gain > excluded[best] || gain == excluded[best] && v < best) {
			best = v
		}
	}
	if best < 0 {
		return index
	}
	v := vars[best]
	index = guardIndex[W]{best, v.Low, make([][]*command[W], v.High-v.Low+1)}
	for i, c := range commands {
		test, tested := ranges[i][best]
		if !tested {
			test.Low, test.High = v.Low, v.High
		}
		for value := test.Low; value <= test.High; value++ {
			index.commands[value-v.Low] = append(index.commands[value-v.Low], c)
		}
	}
	return index
}

func size(v *model.Var) float64 { return float64(v.High - v.Low + 1) }

// intersect returns, for each variable that is tested, the values in its range that pass all tests.
func intersect(vars []*model.Var, tests []model.Test) map[int]model.Test {
	ranges := map[int]model.Test{}
	for _, test := range tests {
		known, ok := ranges[test.Var]
		if !ok {
			known.Low, known.High = vars[test.Var].Low, vars[test.Var].High
		}
		ranges[test.Var] = model.Test{Var: test.Var, Low: max(known.Low, test.Low), High: min(known.High, test.High)}
	}
	return ranges
}
