package run

import (
	"strings"

	"github.com/refract-mc/refract/internal/jani"
	"github.com/refract-mc/refract/internal/syntax"
)

// Language is a modelling language.
type Language string

// The languages.
const (
	PRISM Language = "PRISM"
	JANI  Language = "JANI"
)

// LanguageOf tells the language of a model by its name, or else by its first character.
func LanguageOf(source *syntax.Source) Language {
	if jani.IsName(source.Name) || strings.HasPrefix(strings.TrimLeft(source.Text, "\ufeff \t\r\n"), "{") {
		return JANI
	}
	return PRISM
}

// ReadModelSource is ReadSource for a model in any language.
func ReadModelSource(path string) (*syntax.Source, error) {
	if jani.IsName(path) {
		return readWith(jani.ReadFile, path)
	}
	return ReadSource(path)
}

// ParseModel parses a model in any language.
func ParseModel(source *syntax.Source) (*syntax.ModelFile, error) {
	if LanguageOf(source) == JANI {
		return jani.Parse(source)
	}
	return syntax.ParseModel(source)
}
