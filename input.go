package refract

import (
	"fmt"
	"maps"
	"slices"

	"github.com/refract-mc/refract/internal/experiment"
	"github.com/refract-mc/refract/internal/run"
	"github.com/refract-mc/refract/internal/syntax"
)

// Model is a parsed model. Its names and types are checked by Build, when its constants are known.
type Model struct{ file *syntax.ModelFile }

// ParseModel parses the text of a model, in the PRISM language or in JANI. Diagnostics give name as its file.
func ParseModel(name, text string) (*Model, error) {
	return guarded(func() (*Model, error) {
		file, err := run.ParseModel(&syntax.Source{Name: name, Text: text})
		return &Model{file}, err
	})
}

// ReadModel parses the model in a file. One whose name ends in .jani.gz is decompressed.
func ReadModel(path string) (*Model, error) {
	source, err := run.ReadModelSource(path)
	if err != nil {
		return nil, err
	}
	return ParseModel(source.Name, source.Text)
}

// Properties returns the properties that a JANI model holds. They can be checked on that model only.
func (m *Model) Properties() []Property {
	if m == nil || m.file == nil || m.file.Properties == nil {
		return nil
	}
	return propertiesOf(m.file.Properties)
}

// Property is a parsed property, with the constants, labels and named properties of the text that it is from.
// It belongs to no model.
type Property struct {
	file      *syntax.PropertyFile
	index     int
	constants map[string]string
}

// ParseProperties parses the text of a properties file. Diagnostics give name as its file.
func ParseProperties(name, text string) ([]Property, error) {
	return guarded(func() ([]Property, error) {
		file, err := syntax.ParseProperties(&syntax.Source{Name: name, Text: text})
		if err != nil {
			return nil, err
		}
		return propertiesOf(file), nil
	})
}

func propertiesOf(file *syntax.PropertyFile) []Property {
	properties := make([]Property, len(file.Properties))
	for i := range properties {
		properties[i] = Property{file: file, index: i}
	}
	return properties
}

// ReadProperties parses the properties in a file.
func ReadProperties(path string) ([]Property, error) {
	source, err := run.ReadSource(path)
	if err != nil {
		return nil, err
	}
	return ParseProperties(source.Name, source.Text)
}

// ParseProperty parses a text that holds one property. Diagnostics give "property" as its file.
func ParseProperty(text string) (Property, error) {
	properties, err := ParseProperties("property", text)
	if err != nil {
		return Property{}, err
	}
	if len(properties) != 1 {
		return Property{}, fmt.Errorf("expected one property, but the text has %d", len(properties))
	}
	return properties[0], nil
}

// Name returns the name that precedes the property, or "".
func (p Property) Name() string {
	if p.file == nil {
		return ""
	}
	return p.file.Properties[p.index].Name
}

// String spells the property, with its name.
func (p Property) String() string {
	if p.file == nil {
		return ""
	}
	return p.file.Properties[p.index].String()
}

// With returns the property with values for constants that its text leaves open. They are added to
// those that it has, or replace them.
func (p Property) With(constants Constants) Property {
	merged := map[string]string{}
	maps.Copy(merged, p.constants)
	maps.Copy(merged, constants.spelled())
	p.constants = merged
	return p
}

// Constants holds values by name. A value is a bool, an integer, a float, a *big.Int, a *big.Rat, or a
// string with an expression such as "1/3". A float stands for its shortest decimal, so 0.1 is one tenth.
type Constants map[string]any

func (c Constants) spelled() map[string]string {
	texts := map[string]string{}
	for name, value := range c {
		texts[name] = fmt.Sprint(value)
	}
	return texts
}

func axes(constants map[string]string) (axes []experiment.Axis) {
	for _, name := range slices.Sorted(maps.Keys(constants)) {
		axes = append(axes, experiment.Axis{Name: name, Values: []string{constants[name]}})
	}
	return axes
}
