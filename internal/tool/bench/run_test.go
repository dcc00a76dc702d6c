package bench

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// TestMain lets the test binary play a checker that answers with its property.
func TestMain(m *testing.M) {
	if len(os.Args) < 4 || os.Args[2] != "-pf" {
		os.Exit(m.Run())
	}
	switch {
	case slices.Contains(os.Args, "-hang"):
		time.Sleep(time.Hour)
	case slices.Contains(os.Args, "-crash"):
		fmt.Println("Error: no \x1b[2Jluck\nGoodbye")
		os.Exit(1)
	}
	fmt.Printf("Result (for initial states): %s (exact)\r\n", os.Args[3])
}

func writeFile(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o666))
	return path
}

// runSuite returns the results, and "case/configuration" for each run that was made.
func runSuite(t *testing.T, dir, yaml string, minSeconds float64) (*Results, []string) {
	t.Helper()
	suite, err := ReadSuite(writeFile(t, dir, "suite.yaml", yaml))
	require.NoError(t, err)
	self, err := os.Executable()
	require.NoError(t, err)
	var log strings.Builder
	path := filepath.Join(dir, "results")
	results, err := suite.Run(t.Context(), Options{Refract: self, Results: path, MinSeconds: minSeconds, Progress: &log})
	require.NoError(t, err)
	stored, err := ReadResults(path)
	require.NoError(t, err)
	require.Equal(t, results, stored)
	var made []string
	for line := range strings.Lines(log.String()) {
		made = append(made, strings.Replace(strings.Split(line, ": ")[1], ", ", "/", 1))
	}
	return results, made
}

const twoByTwo = `
repetitions: 2
configurations: [{name: a}, {name: b, switches: -x}]
cases:
  - {name: p, source: dtmc, property: "0.5", expected: 1/2}
  - {name: q, model: q.pm, property: "true"}
`

func TestRunsAreInterleavedAndResumed(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir, "q.pm", "dtmc")
	results, made := runSuite(t, dir, twoByTwo, 0)
	require.Equal(t, []string{"p/a", "p/b", "q/a", "q/b", "p/b", "p/a", "q/b", "q/a"}, made)
	require.Empty(t, results.Report().problems().Rows)

	stored, err := os.ReadFile(filepath.Join(dir, "results"))
	require.NoError(t, err)
	require.Contains(t, string(stored), `"cpu_seconds":`)
	writeFile(t, dir, "results", string(stored[:len(stored)-9]))
	_, made = runSuite(t, dir, twoByTwo, 0)
	require.Equal(t, []string{"q/a"}, made, "only the line that was cut short is repeated")

	untidy := func(s string) string {
		return "\uFEFF" + strings.ReplaceAll(strings.TrimSpace(s), "\n", "\r\n\r\n")
	}
	writeFile(t, dir, "results", untidy(string(stored)))
	_, made = runSuite(t, dir, untidy(twoByTwo), 0)
	require.Empty(t, made)

	writeFile(t, dir, "q.pm", "mdp")
	_, made = runSuite(t, dir, twoByTwo, 0)
	require.Equal(t, []string{"q/a", "q/b", "q/b", "q/a"}, made, "a changed model is run again")

	_, made = runSuite(t, dir, strings.Replace(twoByTwo, "-x", "-y", 1), 0)
	require.Equal(t, []string{"p/b", "q/b", "p/b", "q/b"}, made, "so is a changed configuration")
}

func TestPropertiesAndRangesBecomeCases(t *testing.T) {
	dir := t.TempDir()
	props := writeFile(t, dir, "q.props", `const int k; label "l" = x>k; "a": P=? [ F "l" ]; 1-"a";`)
	suite, err := ReadSuite(writeFile(t, dir, "suite.yaml", `
configurations: [{name: a}]
cases:
  - {name: p, source: dtmc, property: "N; 2*N", constants: "N=1:2,p=0.5", expected: 4}
  - {name: q, source: dtmc, properties: q.props, constants: k=1}
`))
	require.NoError(t, err)
	var got []string
	for _, c := range suite.Cases {
		got = append(got, fmt.Sprint(c.Name, "|", c.Property, "|", c.Constants, "|", c.Expected))
	}
	const declarations = "const int k;\nlabel \"l\" = x>k;\n"
	require.Equal(t, []string{
		"p [1 N=1]|N|N=1,p=0.5|[]", "p [2 N=1]|2*N|N=1,p=0.5|[]", "p [1 N=2]|N|N=2,p=0.5|[]", "p [2 N=2]|2*N|N=2,p=0.5|[4]",
		"q [a]|" + declarations + `P=? [ F "l" ]|k=1|[]`, "q [2]|" + declarations + `1-(P=? [ F "l" ])|k=1|[]`,
	}, got)
	require.Contains(t, suite.Inputs(), props)
}

func TestMinSeconds(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir, "q.pm", "dtmc")
	results, made := runSuite(t, dir, twoByTwo, 1000)
	require.Equal(t, []string{"p/a", "q/a"}, made)
	require.Contains(t, results.Report().Tables()[0].Note, "less than 1000 s: 2")
}

func TestFailuresAreRecordedOnce(t *testing.T) {
	const suite = "timeout: %s\nconfigurations: [{name: a, switches: %s}]\ncases: [{name: p, source: dtmc, property: '1'}]"
	results, made := runSuite(t, t.TempDir(), fmt.Sprintf(suite, "1m", "-crash"), 0)
	require.Len(t, made, 1)
	require.Equal(t, "exit status 1: Error: no  [2Jluck", results.Report().problems().Rows[0][3].Text)

	dir := t.TempDir()
	for _, step := range []struct {
		timeout string
		runs    int
	}{{"20ms", 1}, {"20ms", 0}, {"10ms", 0}, {"30ms", 1}} {
		results, made = runSuite(t, dir, fmt.Sprintf(suite, step.timeout, "-hang"), 0)
		require.Len(t, made, step.runs, "only a longer limit is worth another try")
		require.Equal(t, timedOut, results.Report().rows[0].outcomes[0].status)
	}
}

func TestOtherFilesAreNotAppendedTo(t *testing.T) {
	dir := t.TempDir()
	suite, err := ReadSuite(writeFile(t, dir, "suite.yaml", Example))
	require.NoError(t, err)
	self, err := os.Executable()
	require.NoError(t, err)
	for content, message := range map[string]string{
		"notes":                                  "not a results file",
		`{"format":"refract-bench","version":2}`: "has version 2",
		`{"format":"refract-bench","version":1}` + "\n{\n{}\n":       "results:2:",
		`{"format":"refract-bench","version":1}` + "\n{\"plan\":{}}": "damaged",
	} {
		path := writeFile(t, dir, "results", content)
		_, err := suite.Run(t.Context(), Options{Refract: self, Results: path, Progress: io.Discard})
		require.ErrorContains(t, err, message)
		after, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, content, string(after))
	}
}

func TestSuiteErrors(t *testing.T) {
	const valid = "configurations: [{name: a}]\ncases: [{name: p, source: x, property: y}]\n"
	for yaml, message := range map[string]string{
		"":                                       "the suite is empty",
		"- 1":                                    ":1:1: expected a mapping",
		"cases: [":                               "line 1",
		"configurations: []":                     `"configurations" is missing`,
		valid + "repetition: 3":                  `:3:1: unknown key "repetition"`,
		valid + "repetitions: 1.5":               ":3:14: repetitions must be",
		valid + "timeout: soon":                  "expected a positive duration",
		valid + "version: 2":                     "version 1",
		valid + "baseline: b":                    `no configuration "b"`,
		valid + "pairs: [{old: a}]":              `"new" is missing`,
		"configurations: [{name: a}, {name: a}]": "used twice",
		"configurations: [{name: a, command: x}]":               "{model}",
		"configurations: [{name: a, result: x}]":                "one group",
		"configurations: [{name: a, result: (}]":                "missing closing",
		"configurations: &c [*c]":                               "expected a mapping",
		strings.Replace(valid, "source", "model", 1):            "there is no file",
		strings.Replace(valid, "y}", "y, expected: yes}", 1):    "expected a number",
		strings.Replace(valid, "y}", "y, expected: [2, 1]}", 1): "is empty",
	} {
		_, err := ReadSuite(writeFile(t, t.TempDir(), "suite.yaml", yaml))
		require.ErrorContains(t, err, message, yaml)
	}
}

func TestArguments(t *testing.T) {
	c := Configuration{Command: strings.Fields("tool --in={model} --constants {constants} {property}")}
	require.Equal(t, []string{"--in=m", "--constants", "N=1", "a {model}; b"},
		c.arguments(Case{Property: "a {model}; b", Constants: "N=1"}, "m"))
	require.Equal(t, []string{"--in=m", "p"}, c.arguments(Case{Property: "p"}, "m"))
}
