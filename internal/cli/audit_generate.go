package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/refract-mc/refract/internal/tool/audit/generate"
)

type auditGenerateFlags struct {
	plan                 generate.Plan
	constants, mutations []string
	out                  string
}

func newAuditGenerateCommand() *cobra.Command {
	var f auditGenerateFlags
	cmd := &cobra.Command{
		Use:   "generate MODEL --out DIRECTORY",
		Short: "Make accepted multi-traces of a model, prefixes of them, and mutants",
		Long: `Make accepted multi-traces of a model, prefixes of them, and mutants.

The size of a run is the number of iterations of each outermost loop of an
interaction model, or the number of labelled steps of a PRISM model.
The file ` + generate.IndexName + ` lists the traces and says which of them a run explains.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.out, "out", "", "the `DIRECTORY` for the traces")
	flags.IntVar(&f.plan.MinSize, "min-size", 1, "the size of the smallest runs")
	flags.IntVar(&f.plan.MaxSize, "max-size", 10, "the size of the largest runs")
	flags.IntVar(&f.plan.Runs, "runs", 1, "how many runs to make of each size")
	flags.IntVar(&f.plan.Inner, "inner", 4, "the most iterations of a loop inside another")
	flags.IntSliceVar(&f.plan.Observed, "observed", []int{100, 90, 80, 70, 60, 50, 40, 30, 20, 10}, "the `PERCENTAGES` of each run to keep")
	flags.StringSliceVar(&f.mutations, "mutate", []string{"append", "swap", "drop", "repeat"}, "the `MUTATIONS` to apply to each trace, or none")
	flags.Uint64Var(&f.plan.Seed, "seed", 1, "the seed of the random choices")
	addAuditConstFlag(cmd, &f.constants)
	return cmd
}

func (f *auditGenerateFlags) run(cmd *cobra.Command, modelPath string) error {
	plan, err := f.checkedPlan()
	if err != nil {
		return err
	}
	model, err := loadAuditModel(modelPath, f.constants)
	if err != nil {
		return err
	}
	cases, err := generate.Write(cmd.Context(), f.out, model.Model, plan)
	if err != nil {
		return err
	}
	count := map[string]int{}
	for _, c := range cases {
		count[c.Kind]++
	}
	complete, prefixes := count[generate.Complete], count[generate.Prefix]
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote %d traces to %s: %d complete, %d prefixes, %d mutants.\n",
		len(cases), f.out, complete, prefixes, len(cases)-complete-prefixes)
	return err
}

func (f *auditGenerateFlags) checkedPlan() (generate.Plan, error) {
	plan := f.plan
	switch {
	case f.out == "":
		return plan, errors.New("say where the traces go with --out DIRECTORY")
	case plan.MinSize < 0 || plan.MinSize > plan.MaxSize || plan.MaxSize > generate.MaxSteps:
		return plan, fmt.Errorf("the sizes must keep to 0 <= --min-size <= --max-size <= %d", generate.MaxSteps)
	case plan.Inner < 0 || plan.Inner > generate.MaxSteps:
		return plan, fmt.Errorf("--inner must be from 0 to %d", generate.MaxSteps)
	case plan.Runs < 1:
		return plan, errors.New("--runs must be at least 1")
	}
	for i, percent := range plan.Observed {
		if percent < 0 || percent > 100 || slices.Contains(plan.Observed[:i], percent) {
			return plan, errors.New("--observed takes distinct percentages from 0 to 100")
		}
	}
	if slices.Equal(f.mutations, []string{"none"}) {
		return plan, nil
	}
	for _, name := range f.mutations {
		mutation := generate.Mutation(name)
		if !slices.Contains(generate.Mutations, mutation) {
			return plan, fmt.Errorf("there is no mutation %q (choose from append, swap, drop, repeat; or none)", name)
		}
		if !slices.Contains(plan.Mutations, mutation) {
			plan.Mutations = append(plan.Mutations, mutation)
		}
	}
	return plan, nil
}
