package jani

import (
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/refract-mc/refract/internal/syntax"
	"github.com/refract-mc/refract/internal/textfile"
)

// IsName reports whether the name of a file says that it holds JANI.
func IsName(path string) bool { return strings.HasSuffix(strings.TrimSuffix(path, ".gz"), ".jani") }

// ReadFile reads a text of at most MaxFileSize bytes, which is compressed if its name ends in .gz.
func ReadFile(path string) (*syntax.Source, error) {
	opened, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer opened.Close() //nolint:errcheck // nothing was written
	var in io.Reader = opened
	var text strings.Builder
	if info, err := opened.Stat(); err == nil {
		text.Grow(int(min(info.Size(), MaxFileSize)))
	}
	if strings.HasSuffix(path, ".gz") {
		in, err = gzip.NewReader(opened)
	}
	if err == nil {
		_, err = io.Copy(&text, io.LimitReader(textfile.Decode(in), MaxFileSize+1))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	return &syntax.Source{Name: path, Text: text.String()}, nil
}

// file is a parsed model, and a model.FrontEnd.
type file struct {
	root     node
	kind     string
	embedded map[*syntax.Expr]embedded // the leaves of the properties and the values of the constants
}

var features = []string{
	"arrays", "derived-operators", "functions", "nondet-selection", "state-exit-rewards", "trigonometric-functions",
}

// Parse reads a model and its properties. The error is a *syntax.Error. A property that is malformed or
// not supported is no error until it is resolved.
func Parse(source *syntax.Source) (parsed *syntax.ModelFile, err error) {
	defer syntax.Catch(&err)
	if len(source.Text) > MaxFileSize {
		panic(syntax.Errorf(syntax.Pos{}, "%s is larger than the limit of %d MiB", source.Name, MaxFileSize>>20))
	}
	root := parseJSON(source)
	f := &file{root: root, embedded: map[*syntax.Expr]embedded{}}
	f.header()
	parsed = &syntax.ModelFile{Source: root.doc.source, Kind: f.kind, FrontEnd: f}
	for _, n := range root.get("constants").items() {
		parsed.Constants = append(parsed.Constants, f.constant(n))
	}
	parsed.Properties = f.properties()
	return parsed, nil
}

func (f *file) header() {
	if version := f.root.need("jani-version"); version.raw() != "1" {
		panic(version.errorf("only version 1 of JANI is supported"))
	}
	kind := f.root.need("type")
	switch f.kind = kind.text(); f.kind {
	case "dtmc", "ctmc", "mdp", "lts", "pta":
	case "sta": // it is a PTA unless it uses a continuous distribution or a real variable, which are refused
		f.kind = "pta"
	case "ma":
		panic(kind.errorf("Markov automata are not supported"))
	default:
		panic(kind.errorf("the model type %q is not supported; those that are: dtmc, ctmc, mdp, lts and pta", f.kind))
	}
	for _, feature := range f.root.get("features").items() {
		if name := feature.text(); !slices.Contains(features, name) {
			panic(feature.errorf("the extension %q is not supported%s", name, syntax.DidYouMean(name, features)))
		}
	}
	f.root.only("jani-version", "name", "metadata", "type", "features", "actions", "constants", "variables",
		"functions", "restrict-initial", "properties", "automata", "system")
}

// timed reports whether time passes in the model's states.
func (f *file) timed() bool { return f.kind == "ctmc" || f.kind == "pta" }

// constant describes a constant to those who hand out the values of -const.
func (f *file) constant(n node) *syntax.Constant {
	name := n.only("name", "type", "value").need("name")
	c := &syntax.Constant{Name: syntax.Name{Text: name.text(), Pos: name.pos()}, Type: typeOf(n.need("type")).base.String()}
	if value := n.get("value"); value.exists() {
		c.Value = f.embed(value, fmt.Sprintf("%.40s", strings.Join(strings.Fields(value.raw()), " ")), embedded{})
	}
	return c
}
