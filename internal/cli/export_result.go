package cli

import (
	"cmp"
	"context"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/run"
)

// resultExport writes a file about a property that has been checked.
type resultExport func(ctx context.Context, s *run.Session, p *model.Property, path string) error

func (x *exports) resultSwitches() []option {
	each := func(write resultExport) setter {
		return func(args []string) error {
			x.afterEach(args[0], write)
			return nil
		}
	}
	return []option{
		{"exportvector", "FILE", "write the value of the property in every state", each(run.ExportVector)},
		{"verbose v", "", "print the value of a P=?, R=? or S=? property in every state where it is not zero", assign(&x.Verbose, true)},
		{"exporttarget", "FILE", "write the initial and the target states of the property, as labels", each(run.ExportTarget)},
		{"exportstrat", "FILE[:OPTIONS]", "write an optimal strategy: its actions, or the chain it induces (.tra, .dot)", x.addStrategy},
		{"exportadv", "FILE", "write the DTMC that an optimal strategy induces", each(run.StrategyExport{Form: "induced"}.Write)},
		{"exportadvmdp", "FILE", "the same, as an MDP", each(run.StrategyExport{Form: "induced", Mode: "restrict"}.Write)},
	}
}

func (x *exports) afterEach(path string, write resultExport) {
	x.outputs = append(x.outputs, path)
	x.OnResult = append(x.OnResult, func(ctx context.Context, s *run.Session, p *model.Property) error {
		return write(ctx, s, p, path)
	})
}

func (x *exports) addStrategy(args []string) error {
	path, options := splitOptions(args[0])
	name := run.SplitName(path)
	e := run.StrategyExport{Form: cmp.Or(map[string]string{".tra": "induced", ".dot": "dot"}[name.Extension()], "actions")}
	var reach string
	err := setOptions(options, map[string]setter{
		"type": parsed(&e.Form, oneOf("actions", "induced", "dot")), "mode": parsed(&e.Mode, oneOf("reduce", "restrict")),
		"reach": parsed(&reach, oneOf("true", "false")), "states": boolean(&e.NoStates, "false"), "obs": boolean(new(bool), "true"),
	})
	e.Reachable = reach == "true" || reach == "" && e.Form == "dot"
	x.afterEach(name.String(), e.Write)
	return err
}
