// Package modeltest resolves models and properties from strings, for tests.
package modeltest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/syntax"
)

// Resolve parses and resolves a model, whose source is named "m".
func Resolve(text string, settings model.Settings) (*model.Model, error) {
	file, err := syntax.ParseModel(&syntax.Source{Name: "m", Text: text})
	if err != nil {
		return nil, err
	}
	return model.Resolve(file, settings)
}

// ResolveProperty parses a property file, whose source is named "p", and resolves its last property.
func ResolveProperty(m *model.Model, text string) (*model.Property, error) {
	file, err := syntax.ParseProperties(&syntax.Source{Name: "p", Text: text})
	if err != nil {
		return nil, err
	}
	return model.ResolveProperty(m, file, len(file.Properties)-1, nil)
}

// Model is Resolve with default settings, for a model that must have no error.
func Model(t testing.TB, text string) *model.Model {
	t.Helper()
	m, err := Resolve(text, model.Settings{})
	require.NoError(t, err)
	return m
}

// Property is ResolveProperty for a property that must have no error.
func Property(t testing.TB, m *model.Model, text string) *model.Property {
	t.Helper()
	p, err := ResolveProperty(m, text)
	require.NoError(t, err, text)
	return p
}
