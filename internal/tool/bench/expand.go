package bench

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/refract-mc/refract/internal/experiment"
	"github.com/refract-mc/refract/internal/syntax"
)

// variant is one of the properties of a case, or one setting of its constants.
type variant struct {
	label string // tells it from the others; empty if there are none
	text  string
}

// expand returns a case for each property at each setting, since a run records one answer.
// What is expected is the last answer.
func (c Case) expand(properties, settings []variant) (cases []Case) {
	for _, setting := range settings {
		for _, property := range properties {
			one := c
			one.Property, one.Constants, one.Expected = property.text, setting.text, nil
			if labels := strings.TrimSpace(property.label + " " + setting.label); labels != "" {
				one.Name += " [" + labels + "]"
			}
			cases = append(cases, one)
		}
	}
	cases[len(cases)-1].Expected = c.Expected
	return cases
}

// settingsOf expands the ranges in some constants. Text that -const would refuse may suit another program, and is kept.
func settingsOf(constants string) (settings []variant) {
	axes, err := experiment.ParseAxes(nil, constants)
	grid := experiment.Grid(axes)
	if err != nil || grid.Len() == 1 {
		return []variant{{text: constants}}
	}
	for i := range grid.Len() {
		var all, ranging []string
		for j, setting := range grid.At(i) {
			definition := setting.Name + "=" + setting.Value
			all = append(all, definition)
			if grid[j].Ranges() {
				ranging = append(ranging, definition)
			}
		}
		settings = append(settings, variant{strings.Join(ranging, ","), strings.Join(all, ",")})
	}
	return settings
}

// propertiesOf splits a text that holds several properties. One that cannot be parsed may suit another program, and is kept.
func propertiesOf(text string) []variant {
	file, err := syntax.ParseProperties(&syntax.Source{Text: text})
	if err != nil || len(file.Properties) < 2 {
		return []variant{{text: text}}
	}
	return separate(file)
}

// readProperties returns the properties in a file, of which there is at least one.
func readProperties(path string) ([]variant, error) {
	source, err := syntax.ReadFile(path)
	if err != nil {
		return nil, err
	}
	file, err := syntax.ParseProperties(source)
	if err != nil {
		return nil, err
	}
	if len(file.Properties) == 0 {
		return nil, fmt.Errorf("%s holds no properties", path)
	}
	return separate(file), nil
}

// separate makes each property stand alone: it follows the file's declarations, and spells out the earlier properties that it names.
func separate(file *syntax.PropertyFile) (properties []variant) {
	earlier := map[string]string{}
	for i, p := range file.Properties {
		p.Expr.Walk(func(e *syntax.Expr) {
			if text, named := earlier[e.Text]; named && e.Form == syntax.Quoted {
				*e = syntax.Expr{Form: syntax.Identifier, Text: "(" + text + ")"}
			}
		})
		text := p.Expr.String()
		earlier[p.Name] = text
		properties = append(properties, variant{cmp.Or(p.Name, strconv.Itoa(i+1)), file.Declarations() + text})
	}
	return properties
}
