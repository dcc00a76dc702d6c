// Package bench compares configurations of refract, or other programs, on a suite of cases.
//
// The work has three steps that share nothing but the results file. A Suite says what
// to run. Run appends a Plan and then each finished Run to the file, and skips what is
// there already. A Report or a Comparison is made from the file alone. Runs are tied to
// their case and configuration by a hash of all that can change them, the model's text
// and the program's bytes included, so a resumed suite never mixes old and new.
//
// A report is a list of tables, which the terminal, CSV and HTML forms only lay out.
package bench

import (
	_ "embed"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// Example is a suite that needs no other file.
//
//go:embed example.yaml
var Example string

const (
	suiteVersion       = 1
	defaultRepetitions = 5
	maxRepetitions     = 10000
	maxExpansion       = 10000 // of one case, by its properties and ranges
	defaultTimeout     = 5 * time.Minute
	// defaultTolerance lets two answers differ that are each within 1e-6 of the truth.
	defaultTolerance = 2e-6
	// defaultResult matches the answer of refract, PRISM and Storm.
	defaultResult = `^Result[^:]*:\s*(\S+)`
)

// Suite is what a suite file describes.
type Suite struct {
	Path           string
	Repetitions    int
	Timeout        time.Duration
	Tolerance      float64
	Baseline       string
	Configurations []Configuration
	Pairs          []Pair
	Cases          []Case
}

// Configuration is a way to answer the cases: refract with Switches, or any Command.
type Configuration struct {
	Name     string
	Switches []string
	Command  []string       // with placeholders; nil for refract
	Env      []string       // NAME=value
	Result   *regexp.Regexp // its one group is the answer
}

// Case is a question about a model.
type Case struct {
	Name      string
	Model     string // an absolute path, or "" if the suite holds the Source
	Source    string
	Property  string
	Constants string
	Expected  []string // nothing, an answer, or the two ends of an interval

	propertiesFile string // where the Property comes from, if not from the suite
}

// Pair names two configurations whose difference is reported.
type Pair struct {
	Old string `json:"old"`
	New string `json:"new"`
}

// ReadSuite reads and checks a suite file. Paths in it are relative to its directory.
func ReadSuite(path string) (*Suite, error) {
	root, err := readYAML(path)
	if err != nil {
		return nil, err
	}
	s := &Suite{Path: path, Repetitions: defaultRepetitions, Timeout: defaultTimeout, Tolerance: defaultTolerance}
	d := &decoder{path: path}
	if d.dir, err = filepath.Abs(filepath.Dir(path)); err != nil {
		return nil, err
	}
	d.suite(root, s)
	if d.err != nil {
		return nil, d.err
	}
	return s, nil
}

// Inputs returns the files that the suite reads.
func (s *Suite) Inputs() []string {
	paths := []string{s.Path}
	for _, c := range s.Cases {
		paths = append(paths, c.Model, c.propertiesFile)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

func (d *decoder) suite(root *yaml.Node, s *Suite) {
	f := d.fields(root, "version", "repetitions", "timeout", "tolerance", "baseline", "configurations", "pairs", "cases")
	if n := f["version"]; n != nil && d.number(n) != suiteVersion {
		d.fail(n, "this refract reads suites of version %d", suiteVersion)
	}
	if n := f["repetitions"]; n != nil {
		count := d.number(n)
		if s.Repetitions = int(count); count < 1 || count > maxRepetitions || count != math.Trunc(count) {
			d.fail(n, "repetitions must be a whole number from 1 to %d", maxRepetitions)
		}
	}
	if n := f["timeout"]; n != nil {
		s.Timeout = d.duration(n)
	}
	if n := f["tolerance"]; n != nil {
		if s.Tolerance = d.number(n); s.Tolerance < 0 {
			d.fail(n, "the tolerance must not be negative")
		}
	}

	configurations, cases := map[string]bool{}, map[string]bool{}
	for _, n := range d.list(d.required(root, f, "configurations")) {
		s.Configurations = append(s.Configurations, d.configuration(n, configurations))
	}
	for _, n := range d.list(d.required(root, f, "cases")) {
		s.Cases = append(s.Cases, d.cases(n, cases)...)
	}
	if d.err != nil {
		return
	}

	known := func(n *yaml.Node) string {
		name := d.text(n)
		if !configurations[name] {
			d.fail(n, "there is no configuration %q", name)
		}
		return name
	}
	s.Baseline = s.Configurations[0].Name
	if n := f["baseline"]; n != nil {
		s.Baseline = known(n)
	}
	for _, n := range d.list(f["pairs"]) {
		pair := d.fields(n, "old", "new")
		s.Pairs = append(s.Pairs, Pair{known(d.required(n, pair, "old")), known(d.required(n, pair, "new"))})
	}
	for _, c := range s.Configurations {
		if f["pairs"] == nil && c.Name != s.Baseline {
			s.Pairs = append(s.Pairs, Pair{s.Baseline, c.Name})
		}
	}
}

func (d *decoder) configuration(n *yaml.Node, taken map[string]bool) Configuration {
	f := d.fields(n, "name", "switches", "command", "env", "result")
	c := Configuration{
		Name:     d.name(d.required(n, f, "name"), taken),
		Switches: d.words(f["switches"]),
		Command:  d.words(f["command"]),
		Env:      d.words(f["env"]),
	}
	if command := f["command"]; command != nil {
		if f["switches"] != nil {
			d.fail(command, "a configuration has switches or a command, not both")
		}
		if !strings.Contains(strings.Join(c.Command, " "), "{model}") {
			d.fail(command, "the command does not mention {model}")
		}
	}
	if slices.ContainsFunc(c.Env, func(v string) bool { return strings.Index(v, "=") < 1 }) {
		d.fail(f["env"], "expected NAME=value")
	}
	pattern := defaultResult
	if f["result"] != nil {
		pattern = d.text(f["result"])
	}
	var err error
	if c.Result, err = regexp.Compile(pattern); err != nil {
		d.fail(f["result"], "%v", err)
	} else if c.Result.NumSubexp() != 1 {
		d.fail(f["result"], "the pattern must have exactly one group, around the answer")
	}
	return c
}

func (d *decoder) cases(n *yaml.Node, taken map[string]bool) []Case {
	f := d.fields(n, "name", "model", "source", "property", "properties", "constants", "expected")
	c := Case{
		Name:      d.name(d.required(n, f, "name"), taken),
		Source:    d.text(f["source"]),
		Property:  d.text(f["property"]),
		Constants: d.text(f["constants"]),
		Expected:  d.words(f["expected"]),
	}
	if (f["model"] == nil) == (f["source"] == nil) {
		d.fail(n, "a case needs either a model (a file) or a source (its text)")
	} else if f["model"] != nil {
		c.Model = d.file(f["model"])
	}
	if err := checkExpected(c.Expected); err != nil {
		d.fail(f["expected"], "%v", err)
	}
	properties, settings := propertiesOf(c.Property), settingsOf(c.Constants)
	if file := f["properties"]; file == nil {
		d.required(n, f, "property")
	} else if f["property"] != nil {
		d.fail(file, "a case has a property or a file of properties, not both")
	} else {
		var err error
		c.propertiesFile = d.file(file)
		if properties, err = readProperties(c.propertiesFile); err != nil {
			d.fail(file, "%v", err)
		}
	}
	if len(properties)*len(settings) > maxExpansion {
		d.fail(n, "the case stands for more than %d cases", maxExpansion)
	}
	if d.err != nil {
		return nil
	}
	cases := c.expand(properties, settings)
	for _, one := range cases {
		if one.Name != c.Name && taken[one.Name] {
			d.fail(n, "the name %q is used twice", one.Name)
		}
		taken[one.Name] = true
	}
	return cases
}

func (d *decoder) file(n *yaml.Node) string {
	path := filepath.FromSlash(d.text(n))
	if !filepath.IsAbs(path) {
		path = filepath.Join(d.dir, path)
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		d.fail(n, "there is no file %s", path)
	}
	return path
}

// arguments returns the command line for a case, after the program's name.
func (c Configuration) arguments(question Case, modelPath string) []string {
	template := slices.Concat([]string{"{model}", "-pf", "{property}", "-const", "{constants}"}, c.Switches)
	if c.Command != nil {
		template = c.Command[1:]
	}
	fill := strings.NewReplacer("{model}", modelPath, "{property}", question.Property, "{constants}", question.Constants)
	var args []string
	for i, word := range template {
		if word != "{constants}" || question.Constants != "" {
			args = append(args, fill.Replace(word))
		} else if i > 0 && strings.HasPrefix(template[i-1], "-") {
			args = args[:len(args)-1]
		}
	}
	return args
}

// String returns the configuration as one would type it.
func (c Configuration) String() string {
	if c.Command != nil {
		return strings.Join(slices.Concat(c.Env, c.Command), " ")
	}
	return strings.Join(slices.Concat(c.Env, []string{"refract"}, c.Switches), " ")
}

func checkExpected(expected []string) error {
	for _, text := range expected {
		if _, ok := parseNumber(text); !ok && (len(expected) > 1 || text != "true" && text != "false") {
			return fmt.Errorf("expected a number, true, false or an interval [low, high], not %q", text)
		}
	}
	if len(expected) > 2 {
		return fmt.Errorf("an interval has two ends, not %d", len(expected))
	}
	if low, high := ends(expected); low > high {
		return fmt.Errorf("the interval from %v to %v is empty", low, high)
	}
	return nil
}
