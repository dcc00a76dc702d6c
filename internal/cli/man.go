package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
)

func newManCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "man",
		Short:   "Print the manual page",
		Example: "  refract man | man -l -",
		Args:    cobra.NoArgs,
		Run:     func(cmd *cobra.Command, _ []string) { writeManPage(cmd.OutOrStdout()) },
	}
}

// writeManPage says in roff what the help says, and adds that of each command.
// cobra's generator knows only its own flags, and so would leave out the switches.
func writeManPage(w io.Writer) {
	section := func(title string) { fmt.Fprintf(w, ".SH %s\n", strings.ToUpper(title)) }
	prose := func(text string) { fmt.Fprintln(w, roff(text)) }
	literal := func(text string) { fmt.Fprintf(w, ".PP\n.nf\n%s\n.fi\n", roff(strings.TrimRight(text, "\n"))) }

	root := newRootCommand()
	fmt.Fprintf(w, ".TH REFRACT 1 \"\" \"refract %s\"\n", version())
	section("name")
	prose("refract - " + root.Short)
	section("synopsis")
	literal(root.Use + "\nrefract COMMAND ...")
	section("description")
	prose(summary)
	section("switches")
	for _, group := range switchGroups(new(config)) {
		fmt.Fprintf(w, ".SS %s\n", roff(group.title))
		if names := group.undescribed(); len(names) > 0 {
			prose(strings.Join(names, " "))
		}
		for _, o := range group.switches {
			if o.help != "" {
				fmt.Fprintf(w, ".TP\n\\fB%s\\fR\n%s\n", roff(o.usage()), roff(o.help))
			}
		}
	}
	section("commands")
	var describeAll func([]*cobra.Command)
	describeAll = func(commands []*cobra.Command) {
		for _, command := range commands {
			fmt.Fprintf(w, ".SS %s\n", roff(command.UseLine()))
			prose(command.Short)
			if command.HasAvailableLocalFlags() {
				literal(command.LocalFlags().FlagUsagesWrapped(72))
			}
			describeAll(command.Commands())
		}
	}
	describeAll(visibleCommands())
	section("examples")
	literal(usageExamples)
	section("exit status")
	literal(exitCodes)
}

// roff escapes text, so that no line of it is a request.
func roff(text string) string {
	return `\&` + strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "\n", "\n\\&").Replace(text)
}
