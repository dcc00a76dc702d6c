package model

import (
	"slices"

	"github.com/refract-mc/refract/internal/syntax"
)

// Undefined returns the constants that a model declares without a value, in order.
// Resolve needs values only for those that the model uses.
func Undefined(file *syntax.ModelFile) []*syntax.Constant {
	return slices.DeleteFunc(slices.Clone(file.Constants), func(c *syntax.Constant) bool { return c.Value != nil })
}

// UndefinedInProperty returns, in order, the undefined constants of a property file that one of its
// properties uses: directly, or through constants, labels and other properties.
func UndefinedInProperty(file *syntax.PropertyFile, index int) []*syntax.Constant {
	type reference struct {
		form syntax.Form
		name string
	}
	definitions := map[reference]*syntax.Expr{}
	for _, c := range file.Constants {
		definitions[reference{syntax.Identifier, c.Name.Text}] = c.Value
	}
	for _, l := range file.Labels {
		definitions[reference{syntax.Quoted, l.Name.Text}] = l.Value
	}
	used := map[reference]bool{}
	for pending := []*syntax.Expr{file.Properties[index].Expr}; len(pending) > 0; pending = pending[1:] {
		rewards := map[*syntax.Expr]bool{} // their names are quoted too, but are no labels
		sought := map[string]bool{}        // the variables of quantiles, which Storm lets a file declare as constants
		pending[0].Walk(func(e *syntax.Expr) {
			if e.Form == syntax.Sought {
				sought[e.Args[0].Text] = true
			} else if e.Form == syntax.Identifier && sought[e.Text] {
				return
			}
			if e.Query != nil {
				rewards[e.Query.Rewards] = true
			}
			if e.Bound != nil {
				rewards[e.Bound.Rewards] = true
			}
			if key := (reference{e.Form, e.Text}); !used[key] && (e.Form != syntax.Quoted || !rewards[e]) {
				used[key] = true
				pending = append(pending, definitions[key])
				if e.Form == syntax.Quoted {
					if i := slices.IndexFunc(file.Properties, func(p *syntax.Property) bool { return p.Name == e.Text }); i >= 0 {
						pending = append(pending, file.Properties[i].Expr)
					}
				}
			}
		})
	}
	return slices.DeleteFunc(slices.Clone(file.Constants), func(c *syntax.Constant) bool {
		return c.Value != nil || !used[reference{syntax.Identifier, c.Name.Text}]
	})
}
