package cli

import (
	"bufio"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/refract-mc/refract/internal/outfile"
	"github.com/refract-mc/refract/internal/syntax"
	"github.com/refract-mc/refract/internal/tool/audit"
	"github.com/refract-mc/refract/internal/tool/audit/diagram"
	"github.com/refract-mc/refract/internal/tool/audit/report"
)

// auditStatus is the exit code of each verdict that is no pass.
var auditStatus = map[audit.Verdict]error{audit.Fail: exitStatus(2), audit.Inconc: exitStatus(3)}

type auditFlags struct {
	constants, logs []string
	method, draw    string
	local, noLocal  bool
	witness, json   bool
	maxNodes        int
}

func newAuditCommand() *cobra.Command {
	var f auditFlags
	cmd := &cobra.Command{
		Use:   "audit MODEL [TRACE.htf...]",
		Short: "Check the logs of a distributed system against its model",
		Long: `Check the logs of a distributed system against its model.

MODEL is an interaction model (.hsf) or a PRISM model. The logs share no clock,
and any of them may have been cut short.

Verdicts and exit codes:
  Pass      0  the logs are those of a complete run
  WeakPass  0  each log is a prefix of what some run would have logged
  Fail      2  the logs deviate from the model
  Inconc    3  the method cannot tell, or reached its limit`,
		Example: `  refract audit shop.hsf order.htf --draw order.svg
  refract audit link.prism --log sender=sender.log --log receiver=receiver.log`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0], args[1:]) },
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.logs, "log", nil, "a log with one action on each line, as `NAME[,NAME...]=FILE`")
	flags.StringVar(&f.method, "method", "", "exact, accept, prefix, hide, simulate or slice (default: as the model says, or exact)")
	flags.BoolVar(&f.local, "local", false, "drop a search node once one log, taken alone, cannot fit")
	flags.BoolVar(&f.noLocal, "no-local", false, "search without those local analyses")
	flags.BoolVar(&f.witness, "witness", false, "print a run that explains the logs, or leads to the deviation")
	flags.StringVar(&f.draw, "draw", "", "draw that run as a sequence diagram in `FILE.svg`")
	flags.BoolVar(&f.json, "json", false, "print the result as JSON")
	flags.IntVar(&f.maxNodes, "max-nodes", 0, "give up a search after `N` nodes (default: 2000000, plus 16 for each log entry)")
	addAuditConstFlag(cmd, &f.constants)
	cmd.MarkFlagsMutuallyExclusive("local", "no-local")
	cmd.AddCommand(newAuditGenerateCommand())
	return cmd
}

func (f *auditFlags) run(cmd *cobra.Command, modelPath string, traces []string) error {
	model, err := loadAuditModel(modelPath, f.constants)
	if err != nil {
		return err
	}
	options, err := f.override(cmd, model.options)
	if err != nil {
		return err
	}
	logs, inputs, err := f.readLogs(model.Alphabet(), traces)
	if err != nil {
		return err
	}
	if f.draw != "" {
		if !strings.EqualFold(filepath.Ext(f.draw), ".svg") {
			return fmt.Errorf("--draw writes SVG, so %s must end in .svg", f.draw)
		}
		if err := outfile.Check(f.draw, append(inputs, modelPath)...); err != nil {
			return err
		}
	}
	result, err := audit.Check(cmd.Context(), model.Model, logs, options)
	if err != nil {
		return err
	}
	summary := report.New(model.Alphabet(), options.Method, result, f.witness)
	if f.draw != "" {
		err := outfile.Write(f.draw, nil, func(w *bufio.Writer) error {
			diagram.Write(w, model.Alphabet(), result, summary)
			return nil
		})
		if err != nil {
			return err
		}
	}
	if len(model.ignored) > 0 {
		summary.Notes = append(summary.Notes, "these options of the model have no effect: "+strings.Join(model.ignored, ", "))
	}
	write := summary.WriteText
	if f.json {
		write = summary.WriteJSON
	}
	if err := write(cmd.OutOrStdout()); err != nil {
		return err
	}
	return auditStatus[result.Verdict]
}

// override returns the options of a model file as the switches change them.
func (f *auditFlags) override(cmd *cobra.Command, options audit.Options) (_ audit.Options, err error) {
	if cmd.Flags().Changed("method") {
		if options.Method, err = audit.ParseMethod(f.method); err != nil {
			return options, err
		}
	}
	if cmd.Flags().Changed("local") {
		options.Local = &f.local
	} else if cmd.Flags().Changed("no-local") {
		options.Local = new(!f.noLocal)
	}
	if cmd.Flags().Changed("max-nodes") && (f.maxNodes < 1 || f.maxNodes > audit.MostNodes) {
		return options, fmt.Errorf("--max-nodes must be from 1 to %d", audit.MostNodes)
	}
	options.MaxNodes, options.WantRun = f.maxNodes, f.witness || f.draw != ""
	return options, nil
}

// readLogs returns the logs and the paths of their files.
func (f *auditFlags) readLogs(alphabet *audit.Alphabet, traces []string) ([]audit.Log, []string, error) {
	if len(traces)+len(f.logs) == 0 {
		return nil, nil, errors.New("no logs to check: give a multi-trace file or --log NAME=FILE")
	}
	reader := audit.NewReader(alphabet)
	var paths []string
	read := func(path string, parse func(*syntax.Source) error) error {
		source, err := syntax.ReadFile(path)
		if err != nil {
			return err
		}
		paths = append(paths, path)
		return parse(source)
	}
	for _, path := range traces {
		if err := read(path, reader.MultiTrace); err != nil {
			return nil, nil, err
		}
	}
	for _, log := range f.logs {
		group, path, ok := strings.Cut(log, "=")
		if !ok || path == "" {
			return nil, nil, fmt.Errorf("--log takes NAME=FILE, not %q", log)
		}
		err := read(path, func(source *syntax.Source) error {
			return reader.Lines(&syntax.Source{Name: "--log", Text: group}, source)
		})
		if err != nil {
			return nil, nil, err
		}
	}
	return reader.Logs, paths, nil
}
