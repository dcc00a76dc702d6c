package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/refract-mc/refract/internal/syntax"
)

// switchGroups is the table of the root command's switches, one group a line, in the order of the
// help. A group's function binds its switches to c, and may keep settings of its own in a closure.
func switchGroups(c *config) []switchGroup {
	return []switchGroup{
		inputSwitches(c),
		accuracySwitches(c),
		testSwitches(c),
		experimentSwitches(c),
		engineSwitches(c),
		methodSwitches(c),
		ddSwitches(c),
		simulationSwitches(c),
		timedSwitches(c),
		importSwitches(c),
		exportSwitches(c),
		runSwitches(c),
		idleSwitches(),
	}
}

// switchGroup holds the switches for one task.
type switchGroup struct {
	title    string
	switches []option
	finish   func() error // may be nil; runs once all the switches are read, used or not
}

// option is one switch.
type option struct {
	names string // the name and its aliases, with blanks between
	// args has a word for each argument, such as "FILE" or "OPTIONS FILE". One that starts with a
	// colon is instead joined to the name and may be left out, as in -intervaliter:upper.
	args string
	help string // if empty, the help only names the switch
	set  setter
}

// setter receives the arguments of a switch. Its error is reported after the name of the switch.
type setter func(args []string) error

// use is a switch as it was given, under its first name.
type use struct {
	name string
	args []string
}

func (o option) name() string { return strings.Fields(o.names)[0] }

func (o option) joined() bool { return strings.HasPrefix(o.args, ":") }

// arity counts the words that follow the switch.
func (o option) arity() int {
	if o.joined() {
		return 0
	}
	return len(strings.Fields(o.args))
}

// switchIndex finds a switch by any of its names.
type switchIndex map[string]option

func indexSwitches(groups []switchGroup) switchIndex {
	index := switchIndex{}
	for _, group := range slices.Backward(groups) { // the first to claim a name has it
		for _, o := range group.switches {
			for name := range strings.FieldsSeq(o.names) {
				index[name] = o
			}
		}
	}
	return index
}

// switchName returns what follows the one or two dashes of a switch.
func switchName(word string) (name string, isSwitch bool) {
	name, isSwitch = strings.CutPrefix(word, "-")
	return strings.TrimPrefix(name, "-"), isSwitch
}

// parseSwitches reads the root command's line.
func parseSwitches(args []string) (*config, error) {
	c := &config{args: args}
	groups := switchGroups(c)
	index := indexSwitches(groups)
	for len(args) > 0 {
		word := args[0]
		args = args[1:]
		name, isSwitch := switchName(word)
		if !isSwitch {
			c.files = append(c.files, word)
			continue
		}
		name, suffix, hasSuffix := strings.Cut(name, ":")
		o, known := index[name]
		switch {
		case !known:
			return nil, index.unknown(name)
		case hasSuffix && !o.joined():
			return nil, fmt.Errorf("the switch -%s takes no options after a colon", name)
		case len(args) < o.arity():
			return nil, fmt.Errorf("the switch -%s must be followed by %s", name, o.args)
		}
		values := args[:o.arity()]
		if args = args[o.arity():]; o.joined() {
			values = []string{suffix}
		}
		if err := o.set(values); err != nil {
			return nil, fmt.Errorf("-%s: %w", name, err)
		}
		c.used = append(c.used, use{o.name(), values})
		if c.help {
			if len(args) > 0 {
				c.helpTopic, _ = switchName(args[0])
			}
			return c, nil
		}
	}
	for _, group := range groups {
		if group.finish != nil {
			if err := group.finish(); err != nil {
				return nil, err
			}
		}
	}
	return c, nil
}

// unknown explains a name that is not in the index.
func (index switchIndex) unknown(name string) error {
	if feature := missingFeature(name); feature != "" {
		return fmt.Errorf("-%s is a switch of PRISM that refract does not support (%s)", name, feature)
	}
	if before, value, found := strings.Cut(name, "="); found && index[before].arity() > 0 {
		return fmt.Errorf("unknown switch -%s; write -%s %s", name, before, value)
	}
	var names []string
	for known := range index {
		names = append(names, known)
	}
	slices.Sort(names)
	best := syntax.Suggest(name, names)
	if i := slices.IndexFunc(names, func(n string) bool { return strings.HasPrefix(n, name) }); best == "" && i >= 0 && len(name) > 2 {
		best = names[i]
	}
	if best == "" {
		return fmt.Errorf("unknown switch -%s; refract -help lists them", name)
	}
	return fmt.Errorf("unknown switch -%s; did you mean -%s?", name, best)
}

// assign makes a switch without arguments store a value.
func assign[T any](field *T, value T) setter {
	return func([]string) error {
		*field = value
		return nil
	}
}

// parsed makes a switch store its one argument, as parse reads it.
func parsed[T any](field *T, parse func(string) (T, error)) setter {
	return func(args []string) (err error) {
		*field, err = parse(args[0])
		return err
	}
}

// verbatim makes a switch store its one argument.
func verbatim(field *string) setter {
	return parsed(field, func(text string) (string, error) { return text, nil })
}

// output makes a switch store the name of a file that the run will write.
func (c *config) output(field *string) setter {
	return func(args []string) error {
		*field = args[0]
		c.outputs = append(c.outputs, args[0])
		return nil
	}
}

// oneOf reads a word from a fixed list.
func oneOf(words ...string) func(string) (string, error) {
	return func(word string) (string, error) {
		if !slices.Contains(words, word) {
			return "", fmt.Errorf("%q is not one of %s", word, strings.Join(words, ", "))
		}
		return word, nil
	}
}

// positiveBelow reads a number above zero and below high.
func positiveBelow(high float64) func(string) (float64, error) {
	return func(text string) (float64, error) {
		x, err := strconv.ParseFloat(text, 64)
		switch {
		case err == nil && 0 < x && x < high:
			return x, nil
		case math.IsInf(high, 1):
			return 0, fmt.Errorf("%q is not a number above 0", text)
		}
		return 0, fmt.Errorf("%q is not a number above 0 and below %v", text, high)
	}
}

func positiveInt(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n <= 0 {
		return 0, fmt.Errorf("%q is not a positive whole number", text)
	}
	return n, nil
}

// splitOptions divides FILE:OPTIONS. The colon of a Windows drive belongs to the file.
func splitOptions(text string) (path, options string) {
	colon := strings.LastIndexByte(text, ':')
	if colon < 0 || strings.ContainsAny(text[colon:], `/\`) {
		return text, ""
	}
	return text[:colon], text[colon+1:]
}

var errNoModel = errors.New("no model file is given; refract -help shows how to give one")
