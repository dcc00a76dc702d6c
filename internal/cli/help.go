package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/refract-mc/refract/internal/syntax"
)

const (
	summary = `refract checks DTMCs, CTMCs and MDPs written in the PRISM language, and proves each
number that it prints. Switches take one dash or two, and may stand anywhere.`

	usageExamples = `refract example die                          # writes die.pm and die.pm.props
refract die.pm die.pm.props                  # checks every property in the file
refract die.pm -pf 'P=? [ F face=6 ]'        # checks one
refract gambler.pm gambler.pm.props -const p=0.3:0.02:0.7 -prop wins -plot wins.svg
refract test .                               # compares with the // RESULT: comments`

	exitCodes = `0    success, even if a property is false
1    an error
2    a test or an assertion failed
124  the time of -timeout ran out
130  interrupted`
)

// writeHelp describes the root command, or the one switch named by topic.
func writeHelp(w io.Writer, topic string) error {
	groups := switchGroups(new(config))
	if topic != "" {
		index := indexSwitches(groups)
		o, known := index[topic]
		if !known {
			return index.unknown(topic)
		}
		writeEntry(w, o.usage(), cmp.Or(o.help, "accepted for PRISM's sake, without effect"))
		return nil
	}
	fmt.Fprintf(w, "Usage: refract MODEL [PROPERTIES] [switches]\n       refract COMMAND ...\n\n%s\n", summary)
	fmt.Fprintf(w, "\nExamples:\n%s\n\nCommands (refract COMMAND --help says more):\n", indent(usageExamples))
	for _, command := range visibleCommands() {
		writeEntry(w, command.Name(), command.Short)
	}
	for _, group := range groups {
		fmt.Fprintf(w, "\n%s:\n", group.title)
		for _, o := range group.switches {
			if o.help != "" {
				writeEntry(w, o.usage(), o.help)
			}
		}
		writeWrapped(w, group.undescribed())
	}
	fmt.Fprintf(w, "\nExit status:\n%s\n", indent(exitCodes))
	return nil
}

func visibleCommands() []*cobra.Command {
	root := newRootCommand()
	root.AddCommand(subcommands()...)
	root.InitDefaultCompletionCmd()
	return slices.DeleteFunc(root.Commands(), func(c *cobra.Command) bool { return c.Hidden })
}

// undescribed names the switches that have no help.
func (g switchGroup) undescribed() []string {
	var names []string
	for _, o := range g.switches {
		if o.help == "" {
			names = append(names, "-"+o.name())
		}
	}
	return names
}

// usage spells a switch with its aliases and arguments.
func (o option) usage() string {
	names := "-" + strings.Join(strings.Fields(o.names), ", -")
	if o.joined() {
		return names + "[" + o.args + "]"
	}
	return strings.TrimSpace(names + " " + o.args)
}

func writeEntry(w io.Writer, term, meaning string) {
	const width = 28
	if len(term) > width {
		fmt.Fprintf(w, "  %s\n", term)
		term = ""
	}
	fmt.Fprintf(w, "  %-*s  %s\n", width, term, meaning)
}

func writeWrapped(w io.Writer, words []string) {
	for line := range slices.Chunk(words, 6) {
		fmt.Fprintln(w, indent(strings.Join(line, " ")))
	}
}

func indent(text string) string { return "  " + strings.ReplaceAll(text, "\n", "\n  ") }

// completeSwitches offers the shell the switches, and otherwise leaves it to complete file names.
func completeSwitches(_ *cobra.Command, _ []string, word string) ([]cobra.Completion, cobra.ShellCompDirective) {
	prefix, isSwitch := switchName(word)
	if !isSwitch {
		return nil, cobra.ShellCompDirectiveDefault
	}
	var offers []cobra.Completion
	for name, o := range indexSwitches(switchGroups(new(config))) {
		if strings.HasPrefix(name, prefix) && o.help != "" {
			offers = append(offers, cobra.CompletionWithDesc(strings.TrimSuffix(word, prefix)+name, o.help))
		}
	}
	slices.Sort(offers)
	return offers, cobra.ShellCompDirectiveNoFileComp
}

// suggestFlag adds a suggestion to the error for a subcommand's unknown flag.
func suggestFlag(command *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	var names []string
	command.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	name := cmp.Or(unknown.GetSpecifiedShortnames(), unknown.GetSpecifiedName())
	if best := syntax.Suggest(name, names); best != "" {
		return fmt.Errorf("unknown flag --%s; did you mean --%s?", name, best)
	}
	return fmt.Errorf("unknown flag --%s; %s --help lists them", name, command.CommandPath())
}
