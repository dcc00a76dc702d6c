package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/internal/tool/dddemo"
)

func newDDCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "dd",
		Short: "Demonstrate the decision diagram package and its debugging switches",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newDDDemoCommand(), newDDImageCommand())
	return cmd
}

func newDDDemoCommand() *cobra.Command {
	var options dd.Options
	cmd := &cobra.Command{
		Use:   "demo [NAME]",
		Short: "Run a small program with a deliberate fault, or list them",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			out, demos := cmd.OutOrStdout(), dddemo.All()
			if len(args) == 0 {
				return listDemos(out, demos)
			}
			i := slices.IndexFunc(demos, func(d dddemo.Demo) bool { return d.Name == args[0] })
			if i < 0 {
				return fmt.Errorf("there is no demo %q; \"refract dd demo\" lists them", args[0])
			}
			options.MaxBytes = demos[i].MaxBytes
			return withManager(cmd.Context(), out, options, func(m *dd.Manager) {
				m.SetNames(dddemo.Name)
				demos[i].Run(m, out)
			})
		},
	}
	addTrackingFlags(cmd.Flags(), &options)
	return cmd
}

func listDemos(out io.Writer, demos []dddemo.Demo) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, demo := range demos {
		if demo.CaughtBy != "" {
			demo.Summary += " (try " + demo.CaughtBy + ")"
		}
		fmt.Fprintf(table, "%s\t%s\n", demo.Name, demo.Summary)
	}
	return table.Flush()
}

// withManager runs a program on a fresh manager, and checks for leaks unless it was cut short by a misuse.
func withManager(ctx context.Context, out io.Writer, options dd.Options, program func(*dd.Manager)) error {
	log := &logger{out: out}
	options.Log = log
	m := dd.New(options)
	err := m.Try(ctx, 0, func() { program(m) })
	if _, misuse := errors.AsType[*dd.MisuseError](err); misuse {
		return err
	}
	return errors.Join(err, judgeLeaks(m.CheckLeaks(), options, log.Warnf))
}

const (
	mostImageBits      = 1_000_000
	mostMonolithicBits = 22 // 12.6 million nodes
)

func newDDImageCommand() *cobra.Command {
	var (
		options        dd.Options
		widths         []int
		skipMonolithic bool
	)
	cmd := &cobra.Command{
		Use:   "image",
		Short: "Compare early quantification with the monolithic image, on the identity relation",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			for _, bits := range widths {
				if bits < 1 || bits > mostImageBits {
					return fmt.Errorf("--bits must lie between 1 and %d, not %d", mostImageBits, bits)
				}
				if bits > mostMonolithicBits && !skipMonolithic {
					return fmt.Errorf("the monolithic image needs 3*2^%d-3 nodes; above %d bits, add --skip-monolithic", bits, mostMonolithicBits)
				}
			}
			return compareImages(cmd.Context(), cmd.OutOrStdout(), options, widths, skipMonolithic)
		},
	}
	cmd.Flags().IntSliceVar(&widths, "bits", []int{8, 12, 16}, "the numbers of state bits")
	cmd.Flags().BoolVar(&skipMonolithic, "skip-monolithic", false, "run only the early image")
	addTrackingFlags(cmd.Flags(), &options)
	return cmd
}

func compareImages(ctx context.Context, out io.Writer, options dd.Options, widths []int, skipMonolithic bool) error {
	const row = "%8v  %-10v  %10v  %12v\n"
	methods := []string{"monolithic", "early"}
	if skipMonolithic {
		methods = methods[1:]
	}
	fmt.Fprintf(out, row, "bits", "image", "peak nodes", "time")
	for _, bits := range widths {
		for _, method := range methods {
			err := withManager(ctx, out, options, func(m *dd.Manager) {
				image := m.EarlyImage
				if method == "monolithic" {
					image = m.MonolithicImage
				}
				start := time.Now()
				peak := dddemo.IdentityImage(m, bits, image)
				fmt.Fprintf(out, row, bits, method, peak, fmt.Sprintf("%.3f ms", time.Since(start).Seconds()*1000))
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}
