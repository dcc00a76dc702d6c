package bench

import (
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"go.yaml.in/yaml/v3"
)

const maxSuiteBytes = 4 << 20

func readYAML(path string) (*yaml.Node, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	text, err := io.ReadAll(io.LimitReader(f, maxSuiteBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxSuiteBytes {
		return nil, fmt.Errorf("%s: a suite may have at most %d MiB", path, maxSuiteBytes>>20)
	}
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return nil, fmt.Errorf("%s: %s", path, strings.TrimPrefix(err.Error(), "yaml: "))
	}
	if len(document.Content) == 0 {
		return nil, fmt.Errorf("%s: the suite is empty; refract bench --example prints one", path)
	}
	return document.Content[0], nil
}

// decoder takes values from YAML nodes, which unlike decoded structs know their line
// and column. It keeps the first error. An absent (nil) node gives the zero value.
type decoder struct {
	path, dir string
	err       error
}

func (d *decoder) fail(n *yaml.Node, format string, args ...any) {
	if d.err == nil {
		d.err = fmt.Errorf("%s:%d:%d: %s", d.path, n.Line, n.Column, fmt.Sprintf(format, args...))
	}
}

func unalias(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// fields returns the values of a mapping, leaving out the null ones.
func (d *decoder) fields(n *yaml.Node, keys ...string) map[string]*yaml.Node {
	if n = unalias(n); n.Kind != yaml.MappingNode {
		d.fail(n, "expected a mapping with the keys %s", strings.Join(keys, ", "))
		return nil
	}
	values := map[string]*yaml.Node{}
	for entry := range slices.Chunk(n.Content, 2) {
		switch key, value := entry[0], unalias(entry[1]); {
		case !slices.Contains(keys, key.Value):
			d.fail(key, "unknown key %q; the keys here are %s", key.Value, strings.Join(keys, ", "))
		case values[key.Value] != nil:
			d.fail(key, "%q is given twice", key.Value)
		case value.Tag != "!!null":
			values[key.Value] = value
		}
	}
	return values
}

func (d *decoder) required(parent *yaml.Node, values map[string]*yaml.Node, key string) *yaml.Node {
	n := values[key]
	if n == nil || n.Value == "" && len(n.Content) == 0 {
		d.fail(parent, "%q is missing or empty", key)
	}
	return n
}

func (d *decoder) list(n *yaml.Node) []*yaml.Node {
	if n == nil {
		return nil
	}
	if n.Kind != yaml.SequenceNode {
		d.fail(n, "expected a list")
		return nil
	}
	return n.Content
}

func (d *decoder) text(n *yaml.Node) string {
	if n == nil {
		return ""
	}
	if n = unalias(n); n.Kind != yaml.ScalarNode {
		d.fail(n, "expected text; put it in quotes if it holds brackets, braces or a colon")
	}
	return n.Value
}

// words accepts a list, or text that is split at white space.
func (d *decoder) words(n *yaml.Node) []string {
	if n == nil {
		return nil
	}
	if n.Kind != yaml.SequenceNode {
		return strings.Fields(d.text(n))
	}
	var words []string
	for _, item := range n.Content {
		words = append(words, d.text(item))
	}
	return words
}

func (d *decoder) name(n *yaml.Node, taken map[string]bool) string {
	name := d.text(n)
	if taken[name] {
		d.fail(n, "the name %q is used twice", name)
	}
	if strings.ContainsFunc(name, unicode.IsControl) {
		d.fail(n, "a name must not hold control characters")
	}
	taken[name] = true
	return name
}

func (d *decoder) number(n *yaml.Node) float64 {
	x, err := strconv.ParseFloat(d.text(n), 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		d.fail(n, "expected a number, not %q", n.Value)
	}
	return x
}

func (d *decoder) duration(n *yaml.Node) time.Duration {
	t, err := time.ParseDuration(d.text(n))
	if err != nil {
		t, err = time.ParseDuration(n.Value + "s")
	}
	if err != nil || t <= 0 {
		d.fail(n, "expected a positive duration such as 90, 90s or 5m, not %q", n.Value)
	}
	return t
}
