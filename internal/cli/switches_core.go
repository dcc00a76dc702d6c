package cli

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/refract-mc/refract/internal/experiment"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/plan"
	"github.com/refract-mc/refract/internal/solve"
)

func inputSwitches(c *config) switchGroup {
	o := &c.Options
	return switchGroup{title: "Models and properties", switches: []option{
		{"pf pctl csl", "PROPERTIES", "check these properties, given as text", func(args []string) error {
			c.formula = &args[0]
			return nil
		}},
		{"prop property", "LIST", "check only these properties, by number or name: 3,safe", func(args []string) error {
			c.Selection = strings.Split(strings.TrimRight(args[0], ","), ",")
			return nil
		}},
		{"const", "VALUES", "define constants: N=5,p=0.1; or sweep them: N=1:10,p=0:0.05:1", func(args []string) (err error) {
			c.Constants, err = experiment.ParseAxes(c.Constants, args[0])
			return err
		}},
		{"dtmc", "", "treat the model as a DTMC, whatever it says", assign(&c.Kind, new(model.DTMC))},
		{"ctmc", "", "treat it as a CTMC", assign(&c.Kind, new(model.CTMC))},
		{"mdp", "", "treat it as an MDP", assign(&c.Kind, new(model.MDP))},
		{"fair", "", "consider only the fair strategies of an MDP", assign(&o.Fair, true)},
		{"nofair", "", "consider all strategies (the default)", assign(&o.Fair, false)},
		{"fixdl", "", "give deadlocks a self-loop, with a warning (the default)", assign(&o.KeepDeadlocks, false)},
		{"nofixdl", "", "make a deadlock an error", assign(&o.KeepDeadlocks, true)},
		{"noprobchecks", "", "allow probabilities that do not sum to 1", assign(&o.NoProbChecks, true)},
		{"sumroundoff", "X", "how far from 1 they may sum (default 1e-5)", parsed(&o.SumRoundOff, positiveBelow(1))},
		{"nobuild", "", "do not build the model unless a property needs it", assign(&c.NoBuild, true)},
	}}
}

func accuracySwitches(c *config) switchGroup {
	o := &c.Options
	return switchGroup{title: "Accuracy", switches: []option{
		{"epsilon e", "X", "the error to prove (default 1e-6)", parsed(&o.Epsilon, positiveBelow(math.Inf(1)))},
		{"relative rel", "", "the error is relative (the default)", assign(&o.Absolute, false)},
		{"absolute abs", "", "the error is absolute", assign(&o.Absolute, true)},
		{"exact", "", "compute with rational numbers", assign(&o.Exact, true)},
		{"maxiters", "N", "give up on an equation system after N sweeps", parsed(&o.MaxIters, positiveInt)},
	}}
}

func testSwitches(c *config) switchGroup {
	return switchGroup{title: "Testing and scripts", switches: []option{
		{"test", "", "compare each result with its // RESULT: comment; stop at a failure", assign(&c.test, testUntilFailure)},
		{"testall", "", "the same, but go on after a failure", assign(&c.test, testAll)},
		{"assert", "", "exit with status 2 if a property is false", assign(&c.assert, true)},
		{"json", "", "print a JSON object for each result, and the log on stderr", assign(&c.json, true)},
	}}
}

func engineSwitches(c *config) switchGroup {
	o := &c.Options
	engine := func(road plan.Road, engine plan.Engine) setter {
		return func([]string) error {
			o.Road, o.Engine = road, engine
			return nil
		}
	}
	return switchGroup{title: "Engines (chosen for you by default)", switches: []option{
		{"explicit ex", "", "list the states one by one, with no diagrams", engine(plan.ExplicitRoad, plan.Sparse)},
		{"sparse s", "", "build diagrams, then store the matrix and the vectors as arrays", engine(plan.SymbolicRoad, plan.Sparse)},
		{"hybrid h", "", "store the matrix as a diagram and the vectors as arrays", engine(plan.SymbolicRoad, plan.Hybrid)},
		{"mtbdd m", "", "store both as diagrams", engine(plan.SymbolicRoad, plan.MTBDD)},
		{"bisim", "", "always reduce the model by bisimulation", assign(&o.Bisimulation, plan.Always)},
		{"nobisim", "", "never do so", assign(&o.Bisimulation, plan.Never)},
		{"image", "NAME", "find reachable states by: saturation (the default), early, monolithic",
			parsed(&o.Image, oneOf("saturation", "early", "monolithic"))},
		{"nopre noprob0 noprob1", "", "leave the graph analysis to the engine", assign(&o.NoPre, true)},
		{"prebudget", "X", "give the graph analysis on diagrams X times its usual work", parsed(&o.PreBudget, positiveBelow(1e6))},
		{"bisimbudget", "X", "likewise the attempt at bisimulation", parsed(&o.BisimBudget, positiveBelow(1e6))},
		{"orderbudget", "X", "likewise the first order of the variables, before others race it", parsed(&o.OrderBudget, positiveBelow(1e6))},
		{"maxmem", "SIZE", "use at most this much memory: 500m, 4g", parsed(&o.MaxMemory, parseSize)},
	}}
}

func methodSwitches(c *config) switchGroup {
	// PRISM's relaxed methods are the plain ones with a factor, which the others do not use.
	omega, relaxed := 0.9, false
	method := func(m solve.Method, relax bool) setter {
		return func([]string) error {
			c.Options.Method, relaxed = m, relax
			return nil
		}
	}
	return switchGroup{
		title: "Methods for the guess (the proof always follows)",
		switches: []option{
			{"power pow pwr valiter", "", "power method, or value iteration", method(solve.Jacobi, false)},
			{"intervaliter ii", ":OPTIONS", "the same; the options have no effect", method(solve.Jacobi, false)},
			{"jacobi jac", "", "Jacobi", method(solve.Jacobi, false)},
			{"gaussseidel gs pgaussseidel pgs", "", "Gauss-Seidel", method(solve.Seidel, false)},
			{"bgaussseidel bgs bpgaussseidel bpgs", "", "backward Gauss-Seidel", method(solve.BackwardSeidel, false)},
			{"jor", "", "relaxed Jacobi", method(solve.Jacobi, true)},
			{"sor psor", "", "relaxed Gauss-Seidel", method(solve.Seidel, true)},
			{"bsor bpsor", "", "relaxed backward Gauss-Seidel", method(solve.BackwardSeidel, true)},
			{"omega", "X", "the factor of the relaxed methods (default 0.9)", parsed(&omega, positiveBelow(2))},
			{"politer modpoliter", "", "policy iteration", method(solve.PolicyIteration, false)},
		},
		finish: func() error {
			if relaxed {
				c.Options.Omega = omega
			}
			return nil
		},
	}
}

func timedSwitches(c *config) switchGroup {
	methods := map[string]plan.TimedMethod{
		"auto": plan.EitherTimedMethod, "digital": plan.DigitalClocks,
		"zones": plan.Zones, "games": plan.Zones, "backwards": plan.Zones, "bw": plan.Zones,
	}
	return switchGroup{title: "Timed automata", switches: []option{
		{"ptamethod", "METHOD", "auto (default), digital, or zones where they apply; games and backwards mean zones", func(args []string) error {
			method, known := methods[args[0]]
			if !known {
				return fmt.Errorf("%q is not one of auto, zones, digital, games and backwards", args[0])
			}
			c.Options.Timed = method
			return nil
		}},
	}}
}

func runSwitches(c *config) switchGroup {
	return switchGroup{title: "Running", switches: []option{
		{"timeout", "TIME", "stop after this long, keeping the finished results: 90, 5m, 2h", parsed(&c.timeout, parseTime)},
		{"dir", "DIR", "find and write files relative to this directory", verbatim(&c.directory)},
		{"mainlog", "FILE[:append]", "write the log to a file", func(args []string) error {
			c.logFile, c.appendLog = strings.CutSuffix(args[0], ":append")
			c.outputs = append(c.outputs, c.logFile)
			return nil
		}},
		{"timing", "", "end with the time of each phase", assign(&c.timing, true)},
		{"cpuprofile", "FILE", "write a profile for go tool pprof", c.output(&c.cpuProfile)},
		{"version", "", "print the version and the commit", assign(&c.version, true)},
		{"help ?", "", "print this help, or that of the switch named next", assign(&c.help, true)},
	}}
}

// parseSize reads a number of bytes, such as 500m, 1.5g or 4GiB. Units are powers of 1024.
func parseSize(text string) (int64, error) {
	number := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(text), "b"), "i")
	unit := 1.0
	if i := strings.IndexAny(number, "kmgt"); i >= 0 && i == len(number)-1 {
		number, unit = number[:i], math.Pow(1024, float64(1+strings.IndexByte("kmgt", number[i])))
	}
	x, err := strconv.ParseFloat(number, 64)
	if x *= unit; err == nil && x >= 1 && x < 1<<62 {
		return int64(x), nil
	}
	return 0, fmt.Errorf("%q is not a size such as 500m or 4g", text)
}

// parseTime reads seconds, or a number with one of the units s, m, h, d and w. Zero is no limit.
func parseTime(text string) (time.Duration, error) {
	number, unit := text, 1.0
	for suffix, seconds := range map[string]float64{"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800} {
		if rest, ok := strings.CutSuffix(text, suffix); ok {
			number, unit = rest, seconds
		}
	}
	x, err := strconv.ParseFloat(number, 64)
	if x *= unit * float64(time.Second); err == nil && x >= 0 && x < 1<<62 {
		return time.Duration(math.Ceil(x)), nil
	}
	return 0, fmt.Errorf("%q is not a time such as 90, 5m or 2h", text)
}
