package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/refract-mc/refract/internal/experiment"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
	"github.com/refract-mc/refract/internal/tool/audit"
	"github.com/refract-mc/refract/internal/tool/audit/generate"
	"github.com/refract-mc/refract/internal/tool/audit/interaction"
	"github.com/refract-mc/refract/internal/tool/audit/modules"
)

// auditModel is a model of either kind, with the options that its file sets.
type auditModel struct {
	generate.Model
	options audit.Options
	ignored []string
}

func addAuditConstFlag(cmd *cobra.Command, constants *[]string) {
	cmd.Flags().StringArrayVar(constants, "const", nil, "values for the constants of a PRISM model, as `NAME=VALUE,...`")
}

func loadAuditModel(path string, constants []string) (auditModel, error) {
	source, err := syntax.ReadFile(path)
	if err != nil {
		return auditModel{}, err
	}
	if !strings.EqualFold(filepath.Ext(path), ".hsf") {
		system, err := loadAuditModules(source, constants)
		return auditModel{Model: system}, err
	}
	if len(constants) > 0 {
		return auditModel{}, errors.New("an interaction model has no constants for --const to set")
	}
	parsed, err := interaction.Parse(source)
	if err != nil {
		return auditModel{}, err
	}
	return auditModel{parsed, parsed.Options, parsed.Ignored}, nil
}

func loadAuditModules(source *syntax.Source, constants []string) (*modules.System, error) {
	file, err := syntax.ParseModel(source)
	if err != nil {
		return nil, err
	}
	var axes []experiment.Axis
	for _, text := range constants {
		if axes, err = experiment.ParseAxes(axes, text); err != nil {
			return nil, err
		}
	}
	var undefined []string
	for _, constant := range model.Undefined(file) {
		undefined = append(undefined, constant.Name.Text)
	}
	values := map[string]string{}
	for _, axis := range axes {
		switch {
		case !slices.Contains(undefined, axis.Name):
			return nil, fmt.Errorf("the model has no undefined constant %s%s", axis.Name, syntax.DidYouMean(axis.Name, undefined))
		case axis.Ranges():
			return nil, fmt.Errorf("an audit takes one value for the constant %s, not a range", axis.Name)
		}
		values[axis.Name] = axis.Values[0]
	}
	resolved, err := model.Resolve(file, model.Settings{Constants: values})
	if err != nil {
		return nil, err
	}
	return modules.New(resolved)
}
